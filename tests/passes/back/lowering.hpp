// The verifier checks each rewrite of these tests. What the runtime makes of them is left to the scripts in
// tests/checks.
#pragma once

#include <string>

#include "regraft/debug/verifier.hpp"
#include "regraft/passes/targets_pipeline.hpp"

#include "support/check.hpp"
#include "support/decompose.hpp"
#include "support/onnx_text.hpp"

namespace regraft::test {

inline const any_pipeline& back_passes() {
  static const any_pipeline passes = erased_decompositions().with(targets_pipeline{});
  return passes;
}

inline report lower(graph& whole, run_options options = {.target = "openvino"}) {
  verifier checking;
  options.observers.push_back(&checking);
  return back_passes().run(whole, options);
}

inline graph lowered(std::string_view text, int opset = 17) {
  graph whole = parse(text, opset);
  lower(whole);
  return whole;
}

inline ints list_at(node subject, std::size_t input) {
  return to_vector<std::int64_t>(subject.operand(input).value());
}

inline std::string reason_left(std::string_view text) {
  graph whole = parse(text);
  return error_of([&] { require_legal(lower(whole)); });
}

}  // namespace regraft::test
