// Reshape(Reshape(x, a), b)  ->  Reshape(x, b), and the same for Flatten, Squeeze and Unsqueeze
//
// A 0 in `b` copies a size of the intermediate, so `b` is kept only if no such 0 would copy another size of
// x; else the target is derived from the inferred shape.
#pragma once

#include <algorithm>

#include "regraft/passes/detail/reshaping.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_reshapes_sequence;
}

template <>
struct pass<passes::fuse_reshapes_sequence> : simplification {
  static constexpr auto pattern = like<trait::reshape_like>(like<trait::reshape_like>("x"_c, etc), etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (!keeps_its_meaning(m.root(), m["x"_c].shape()))
      return detail::replace_with_reshaped(rw, m.root(), m["x"_c]);
    m.root().in(0).connect(m["x"_c]);
    return {};
  }

  static bool keeps_its_meaning(node outer, const shape& source) {
    if (!outer.is<onnx_ops::reshape>() || !outer.operand(1)) return false;
    if (outer[onnx_ops::reshape::allowzero] != 0) return true;
    const auto target = outer.operand(1).known().elements();
    if (!target) return false;
    // A computed size can come to 0 only where the intermediate is empty, and never beside a -1.
    const bool solves_one = std::ranges::find(*target, dim(-1)) != target->end();
    for (std::size_t axis = 0; axis < target->size(); ++axis) {
      const dim& size = (*target)[axis];
      const dim& copied = outer.operand(0).shape()[axis];
      if (!size.is_known() || size == 0) return false;
      const bool may_copy = !solves_one && !provably_different(size, 0) && !provably_positive(copied);
      if (may_copy && copied != source[axis]) return false;
    }
    return true;
  }
};

}  // namespace regraft
