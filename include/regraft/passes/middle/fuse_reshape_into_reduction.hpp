// Unsqueeze(ReduceSum(x, axes, keepdims = 0), axes)  ->  ReduceSum(x, axes, keepdims = 1), and the reverse
//
// It serves every Reduce op, ArgMax and ArgMin, and any reshape that only restores or drops the reduced axes.
#pragma once

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_reshape_into_reduction;
}

template <>
struct pass<passes::fuse_reshape_into_reduction> : simplification {
  static constexpr auto reduction =
      op<onnx_ops::reduce_sum, onnx_ops::reduce_mean, onnx_ops::reduce_max, onnx_ops::reduce_min,
         onnx_ops::reduce_prod, onnx_ops::reduce_l1, onnx_ops::reduce_l2, onnx_ops::reduce_sum_square,
         onnx_ops::reduce_log_sum, onnx_ops::reduce_log_sum_exp, onnx_ops::arg_max, onnx_ops::arg_min>;
  static constexpr auto pattern = like<trait::reshape_like>(reduction && used_once, etc);

  static outcome rewrite(const auto& m, rewriter& rw) { return fuse(m.root(), rw); }

  static outcome fuse(node root, rewriter& rw) {
    const node reduce = root.operand(0).producer();
    const bool keeps = onnx_semantics::keeps_reduced_axes(reduce);
    const out_port flipped =
        rw.make_like(reduce, reduce.operands(), onnx_ops::reduce_sum::keepdims = keeps ? 0 : 1);
    if (flipped.shape() != root.out().shape() || flipped.shape() == reduce.out().shape())
      return refuse("the reshape does something else");
    return rw.replace(root, flipped);
  }
};

}  // namespace regraft
