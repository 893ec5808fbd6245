// Reshape(Reshape(x, a), b)  ->  Reshape(x, b), and the same for Flatten, Squeeze and Unsqueeze
//
// A 0 in `b` copies a size of the intermediate, so `b` is kept only if it has none; else the target is
// derived from the inferred shape.
#pragma once

#include <algorithm>

#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/reshaping.hpp"

namespace regraft {

namespace passes {
struct fuse_reshapes_sequence;
}

template <>
struct pass<passes::fuse_reshapes_sequence> : simplification {
  static constexpr auto pattern = like<trait::reshape_like>(like<trait::reshape_like>("x"_c, etc), etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (!copies_no_size(m.root())) return replace_with_reshaped(rw, m.root(), m["x"_c]);
    m.root().in(0).connect(m["x"_c]);
    return {};
  }

  static bool copies_no_size(node outer) {
    if (!outer.is<onnx_ops::reshape>() || !outer.operand(1)) return false;
    if (outer[onnx_ops::reshape::allowzero] != 0) return true;
    const auto target = outer.operand(1).known().elements();
    return target &&
           std::ranges::all_of(*target, [](const dim& size) { return size.is_known() && size != 0; });
  }
};

}  // namespace regraft
