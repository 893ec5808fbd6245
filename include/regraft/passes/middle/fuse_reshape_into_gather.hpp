// Reshape(Gather(x, indices))  ->  Gather(x, the indices in another shape), and so for any reshape
//
// The indices must be constant, and the reshape must leave the axes before and after theirs as they are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/helpers/weights.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_reshape_into_gather;
struct share_sizes;
}  // namespace passes

template <>
struct pass<passes::fuse_reshape_into_gather> : simplification {
  using run_after = list<passes::share_sizes>;
  static constexpr auto pattern =
      like<trait::reshape_like>(op<onnx_ops::gather>(has_known_rank, constant) && used_once, etc) &&
      has_known_rank;

  static outcome rewrite(const auto& m, rewriter& rw) { return fuse(m.root(), rw); }

  static outcome fuse(node root, rewriter& rw) {
    const node gather = root.operand(0).producer();
    const out_port indices = gather.operand(1);
    const std::span<const dim> from = gather.operand(0).shape().sizes();
    const std::span<const dim> to = root.out().shape().sizes();
    const auto axis = normalize_axis(gather[onnx_ops::gather::axis], from.size());
    if (!axis || to.size() + 1 < from.size()) return refuse("the reshape merges other axes");
    const auto extents = to_ints(to.subspan(*axis, to.size() + 1 - from.size()));
    if (!extents || checked_product(*extents) != indices.value().size() || !helpers::may_change(indices))
      return refuse("the indices cannot take the shape");
    const out_port fused = rw.make_like(gather, gather.operand(0), indices.value().reshaped(*extents));
    return fused.shape() == root.out().shape() ? rw.replace(root, fused)
                                               : refuse("the reshape changes other axes");
  }
};

}  // namespace regraft
