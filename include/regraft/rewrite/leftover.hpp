// What a target cannot run, and no rule could lower.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {

/// Stands for all such nodes of one op.
struct leftover {
  struct attempt {
    std::string_view pass;
    std::string refusal;
  };

  /// With its domain.
  std::string op;
  node first;
  /// `to_string(first)`, which outlasts the graph.
  std::string label;
  std::size_t count = 1;
  /// All of them, in order.
  std::vector<node> nodes{};
  /// Why the target does not take `first` as it is; empty if it has no such op at all.
  std::string objection{};
  std::vector<attempt> tried{};
  /// A small set of other ops with which a rule could lower it. It may be empty.
  std::vector<std::string> needs{};
  /// Its inputs have lost their shapes to another leftover, without which it may well be lowered.
  bool is_consequence = false;
};

/// Such as `Softmax 's' and 3 more (decompose_softmax leaves Exp; the target would need [Exp])`.
inline std::string to_string(const leftover& left) {
  std::string causes = left.objection;
  const auto add = [&](const auto&... parts) { causes += message(causes.empty() ? "" : "; ", parts...); };
  for (const leftover::attempt& failed : left.tried) add(failed.pass, ": ", failed.refusal);
  if (left.tried.empty()) add("no rule lowers ", left.op);
  if (!left.needs.empty()) add("it can be lowered if the target takes ", left.needs);
  return message(left.label, left.count > 1 ? message(" and ", left.count - 1, " more") : "", " (", causes,
                 ")");
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const leftover& left) {
  return stream << printable(to_string(left));
}

}  // namespace regraft
