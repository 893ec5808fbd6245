// Reshape(x, computed)  ->  Reshape(x, constant), or an Unsqueeze, a Squeeze or a Flatten
//
// Sizes that x has in the same place become 0, and one more may become -1.
#pragma once

#include <optional>

#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fix_reshape_targets;
}

template <>
struct pass<passes::fix_reshape_targets> : simplification {
  static constexpr auto pattern = op<onnx_ops::reshape>("x"_c, "target"_c && !constant);

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (outcome done = helpers::replace_with_reshaped(rw, m.root(), m["x"_c])) return done;
    const auto target = same_target(m.root());
    return target ? rw.replace(m.root(), rw.make<onnx_ops::reshape>(m["x"_c], *target))
                  : refuse("no constant target gives the shape");
  }

  /// Keeps a -1 that the model has, which needs no proof: it fails on the very runs on which it did.
  static std::optional<ints> same_target(node reshape) {
    auto target = reshape.operand(1).known().elements();
    if (!target) return std::nullopt;
    for (std::size_t axis = 0; axis < target->size(); ++axis) {
      dim& size = (*target)[axis];
      const bool copied = size == reshape.operand(0).shape()[axis];
      if (size == 0 && !copied && reshape[onnx_ops::reshape::allowzero] != 0) return std::nullopt;
      if (copied && !size.is_constant()) size = 0;
    }
    return to_ints(*target);
  }
};

}  // namespace regraft
