// Gemm and GroupedMatMul  ->  MatMul, and MatMul  ->  Gemm or a MatMul of matrices
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

inline term transposed_if(std::int64_t wanted, const term& x) {
  return wanted != 0 && rank_of(x) > 1 ? move_axis(x, -1, -2) : x;
}

inline outcome gemm_as_matmul(const site& op) {
  using tag = o::gemm;
  // A factor may bring a sum back into the range of a narrow float.
  const auto operand = [&](std::size_t index) {
    return op[tag::alpha] == 1 ? op.in(index) : widened(op.in(index));
  };
  const term product =
      matmul(transposed_if(op[tag::trans_a], operand(0)), transposed_if(op[tag::trans_b], operand(1)));
  const term y = scaled(product, op[tag::alpha]);
  const bool has_bias = op.in(2) && op[tag::beta] != 0;
  return op.become(cast(has_bias ? y + scaled(operand(2), op[tag::beta]) : y, op.in().element()));
}

inline outcome matmul_as_gemm(const site& op) {
  if (!op.rw().takes<o::gemm>()) return unwanted();
  const term a = op.in();
  const term b = op.in(1);
  if (rank_of(a) < 2 || rank_of(b) != 2) return refuse("it does not multiply rows by one matrix");
  const term rows = merge_axes(a, 0, rank_of(a) - 1);
  const term y = op.rw().scope().opset() < 11 ? make<o::gemm>(rows, b, 0) : make<o::gemm>(rows, b);
  return op.become(replace_axes(y, 0, 1, sizes_of(a, 0, rank_of(a) - 1)));
}

inline outcome matmul_of_vectors(const site& op) {
  const bool is_row = rank_of(op.in()) == 1;
  const bool is_column = rank_of(op.in(1)) == 1;
  if (!is_row && !is_column) return refuse("no operand is a vector");
  const term y =
      matmul(is_row ? unsqueeze(op.in(), {0}) : op.in(), is_column ? unsqueeze(op.in(1), {1}) : op.in(1));
  return op.become(squeeze(y, axis_range(rank_of(y) - (is_row ? 2 : 1), rank_of(y) - (is_column ? 0 : 1))));
}

inline outcome grouped_matmul(const site& op) {
  const term chosen = gather(transposed_if(op[o::grouped_matmul::trans_b], op.in(1)), op.in(2));
  const term y = squeeze(matmul(unsqueeze(op.in(), {1, 2}), chosen), {2});
  return op.become(op.in(3) ? y + gather(op.in(3), op.in(2)) : y);
}

inline constexpr std::array product_rules{
    rule<o::gemm>(ranked<gemm_as_matmul>),
    rule<o::grouped_matmul>(ranked<grouped_matmul>),
    rule<o::matmul>(ranked<matmul_as_gemm>),
    rule<o::matmul>(ranked<matmul_of_vectors>),
};

}  // namespace decompositions

namespace passes {
struct decompose_products;
}

template <>
struct pass<passes::decompose_products> : decomposition {
  static constexpr const auto& rules = decompositions::product_rules;
};

}  // namespace regraft
