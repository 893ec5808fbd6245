// Gemm(Transpose(a), b)  ->  Gemm(a, b) with transA flipped, and the same for b and for a MatMul
//
// Both operands must be float matrices.
#pragma once

#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_transpose_into_gemm;
}

template <>
struct pass<passes::fuse_transpose_into_gemm> : rounding_simplification {
  static constexpr auto flipped =
      op<onnx_ops::transpose>("matrix"_c && has_rank(2) && !constant && !like<trait::unfoldable>);
  static constexpr auto product = op<onnx_ops::gemm, onnx_ops::matmul>;
  static constexpr auto pattern =
      (product("a"_c = flipped, has_rank(2), etc) || product(has_rank(2), "b"_c = flipped, etc)) && is_float;

  static outcome rewrite(const auto& m, rewriter& rw) { return fuse(m.root(), m["a"_c] ? 0 : 1, rw); }

  static outcome fuse(node root, std::size_t side, rewriter& rw) {
    using onnx_ops::gemm;
    const node transpose = root.operand(side).producer();
    if (onnx_semantics::permutation(transpose) != onnx_semantics::axis_list{1, 0})
      return refuse("the Transpose does nothing");
    if (!root.operand(2) && root.opset() < 11) return refuse("a Gemm needs an addend before opset 11");
    std::vector<out_port> operands = root.operands();
    operands[side] = transpose.operand(0);
    const auto& key = side == 0 ? gemm::trans_a : gemm::trans_b;
    const std::vector<attribute> settings(root.attributes().begin(), root.attributes().end());
    return rw.replace(root, rw.make<gemm>(operands, settings, key = root[key] != 0 ? 0 : 1));
  }
};

}  // namespace regraft
