// Reshape(Reshape(x, a), b)  ->  Reshape(x, b), and the same for Flatten, Squeeze and Unsqueeze
//
// A 0 in `b` copies a size of the intermediate, so `b` is kept only if no such 0 would copy another size of
// x; else the target is derived from the inferred shape.
#pragma once

#include <algorithm>

#include "regraft/dialects/onnx/semantics/reshape.hpp"
#include "regraft/passes/helpers/reshaping.hpp"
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
      return helpers::replace_with_reshaped(rw, m.root(), m["x"_c]);
    m.root().in(0).connect(m["x"_c]);
    return {};
  }

  static bool keeps_its_meaning(node outer, const shape& source) {
    if (!outer.is<onnx_ops::reshape>() || !outer.operand(1)) return false;
    if (outer[onnx_ops::reshape::allowzero] != 0) return true;
    const auto target = outer.operand(1).known().elements();
    // A literal 0 is respelled even where it would copy the same size, since a plainer op may then do.
    const auto is_size = [](const dim& size) { return size.is_known() && size != 0; };
    return target && std::ranges::all_of(*target, is_size) &&
           onnx_semantics::reshapes_alike(outer.operand(0).shape(), source, *target);
  }
};

}  // namespace regraft
