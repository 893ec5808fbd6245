// Runs stock middle passes on a small graph, and checks that its numbers stay the same.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regraft::test {

struct simplify_options {
  int opset = 17;
  bool exact = false;
  /// Off for ops that the interpreter lacks.
  bool compare = true;
};

/// The operations left by the named passes, separated by commas, or by all of them if `passes` is empty.
///
/// Inputs whose names start with `w` become seeded constants, and with `v` positive ones. The numbers are
/// compared at several sizes, and again with each intermediate in turn made an output as well.
std::string simplify(std::string_view passes, std::string_view text, simplify_options options = {});

}  // namespace regraft::test
