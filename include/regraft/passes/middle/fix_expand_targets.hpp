// Expand(x, computed)  ->  Expand(x, constant)
//
// Each size that is not a number must be one that x already has.
#pragma once

#include <cstdint>
#include <optional>

#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct fix_expand_targets;
}

template <>
struct pass<passes::fix_expand_targets> : simplification {
  static constexpr auto pattern = op<onnx_ops::expand>("x"_c && has_known_rank, "target"_c && !constant);

  static outcome rewrite(const auto& m, rewriter& rw) {
    std::optional<dims> target = m["target"_c].known().elements();
    for (std::size_t axis = 0; target && axis < target->size(); ++axis) {
      const auto from_back = static_cast<std::int64_t>(axis) - static_cast<std::int64_t>(target->size());
      if ((*target)[axis] == m["x"_c].shape()[from_back]) (*target)[axis] = 1;
    }
    const auto sizes = target ? to_ints(*target) : std::nullopt;
    return sizes ? rw.replace(m.root(), rw.make_like(m.root(), m["x"_c], *sizes))
                 : refuse("it expands to a dynamic size");
  }
};

}  // namespace regraft
