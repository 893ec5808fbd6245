// Reshape(Gemm(Reshape(x, [-1, k]), w, b), [..., n])  ->  MatMul(x, w) + b, and the same around a MatMul
//
// The reshapes must only merge and restore the leading axes of x.
#pragma once

#include <algorithm>

#include "regraft/passes/helpers/affine.hpp"
#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct unflatten_matmul;
}

template <>
struct pass<passes::unflatten_matmul> : rounding_simplification {
  static constexpr auto rows = like<trait::reshape_like>("x"_c && has_known_rank, etc) && has_rank(2);
  static constexpr auto product =
      op<onnx_ops::gemm, onnx_ops::matmul>(rows, "w"_c && has_rank(2), maybe("b"_c && has_known_rank));
  static constexpr auto pattern = like<trait::reshape_like>("product"_c = product && used_once, etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    return fuse(m.root(), m["product"_c].producer(), m["x"_c], rw);
  }

  static outcome fuse(node root, node product_node, const out_port& x, rewriter& rw) {
    using onnx_ops::gemm;
    out_port w = product_node.operand(1);
    const out_port bias = product_node.operand(2);
    if (product_node[gemm::trans_a] != 0 || product_node[gemm::alpha] != 1 ||
        (bias && product_node[gemm::beta] != 1))
      return refuse("the Gemm scales or transposes");
    if (x.shape().rank() < 2 || x.shape()[-1] != product_node.operand(0).shape()[1] ||
        !provably_positive(x.shape()[-1]))
      return refuse("the first reshape changes the rows");
    if (bias && bias.shape().has_rank(2) && bias.shape()[0] != 1)
      return refuse("the addend differs between rows");
    if (bias && helpers::has_narrow_range(x.element()))
      return refuse("the product may overflow before the addend is added");
    if (std::ranges::any_of(product_node.operands(), helpers::is_dequantized))
      return refuse("the product is quantized");
    if (product_node[gemm::trans_b] != 0) {
      if (!helpers::may_change(w)) return refuse("the weights cannot be transposed");
      w = rw.constant(transposed(w.value(), {1, 0}));
    }
    out_port result = rw.make<onnx_ops::matmul>(x, w);
    if (bias) result = rw.make<onnx_ops::add>(result, bias);
    // A last reshape that does more stays, which pays only if the first one goes and no Add comes.
    const bool pays =
        result.shape() == root.out().shape() || (!bias && product_node.operand(0).use_count() == 1);
    return pays ? helpers::replace_with_reshaped(rw, root, result)
                : refuse("the last reshape does more than restore the axes");
  }
};

}  // namespace regraft
