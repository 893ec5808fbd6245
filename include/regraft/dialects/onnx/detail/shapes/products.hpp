// Shape rules of matrix products.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

/// The shape of input 0 times input `second`.
inline shape matrix_product(inference& op, std::size_t second) {
  if (!ranked(op, 0, 1) || !ranked(op, second, 1)) return {};
  const shape& a = op.input(0).shape;
  const shape& b = op.input(second).shape;
  op.require_equal(a[-1], b[b.rank() == 1 ? -1 : -2], "the inner sizes");
  const auto stack = [](const shape& sizes) {
    return shape(part(sizes, 0, std::max<std::size_t>(sizes.rank(), 2) - 2));
  };
  dims sizes = require_broadcast(op, stack(a), stack(b)).sizes();
  if (a.rank() > 1) sizes.push_back(a[-2]);
  if (b.rank() > 1) sizes.push_back(b[-1]);
  return sizes;
}

inline void matmul(inference& op) { set_tensor(op, common_element(op), matrix_product(op, 1)); }
inline void matmul_integer(inference& op) { set_tensor(op, element_type::i32, matrix_product(op, 1)); }
inline void qlinear_matmul(inference& op) { set_tensor(op, op.input(7).element, matrix_product(op, 3)); }

inline void gemm(inference& op) {
  const element_type element = common_element(op);
  const bool any_rank = op.opset() >= 29;
  if (any_rank && !ranked(op, 0, 1)) return set_tensor(op, element);
  dims sizes = any_rank ? op.input(0).shape.sizes() : of_rank(op, 0, 2).sizes();
  if (op[onnx_ops::gemm::trans_a] != 0 && sizes.size() > 1) std::swap(sizes.back(), sizes[sizes.size() - 2]);
  const shape b = of_rank(op, 1, 2);
  const bool flipped = op[onnx_ops::gemm::trans_b] != 0;
  op.require_equal(sizes.back(), b[flipped ? 1 : 0], "the inner sizes");
  sizes.back() = b[flipped ? 0 : 1];
  set_tensor(op, element, std::move(sizes));
  require_stretchable(op, 2, op.output().shape);
}

inline void grouped_matmul(inference& op) {
  const shape tokens = of_rank(op, 0, 2);
  const shape weights = of_rank(op, 1, 3);
  const shape groups = of_rank(op, 2, 2);
  const bool flipped = op[onnx_ops::grouped_matmul::trans_b] != 0;
  op.require_equal(tokens[1], weights[flipped ? 2 : 1], "the inner sizes");
  set_shape(op,
            {op.require_equal(tokens[0], groups[0], "the row counts"), groups[1], weights[flipped ? 1 : 2]});
}

inline void det(inference& op) {
  const shape& sizes = op.input(0).shape;
  if (!ranked(op, 0, 2)) return set_shape(op, {});
  op.require_equal(sizes[-2], sizes[-1], "the matrix's sides");
  set_shape(op, part(sizes, 0, sizes.rank() - 2));
}

inline void einsum(inference& op) {
  const element_type element = common_element(op);
  for (std::size_t input = 0; input < op.input_count(); ++input) {
    if (!op.input(input).shape.has_rank()) return set_tensor(op, element);
  }
  const auto labels = labelled_axes(op);
  if (!labels)
    return op.contradiction("the equation '", op[onnx_ops::einsum::equation], "' does not suit its inputs");
  std::map<std::int64_t, dim> labelled;
  std::map<std::int64_t, dim> first_seen;
  for (std::size_t input = 0; input < labels->inputs.size(); ++input) {
    for (std::size_t axis = 0; const std::int64_t label : labels->inputs[input]) {
      first_seen.try_emplace(label, op.input(input).shape[axis]);
      dim& size = labelled.try_emplace(label, 1).first->second;
      size = require_broadcast(op, size, op.input(input).shape[axis++]);
    }
  }
  dims sizes;
  for (const std::int64_t label : labels->output) {
    // Runtimes broadcast a letter's sizes, where ONNX's own inference takes the first.
    const bool disputed = label >= 0 && first_seen[label] == 1 && labelled[label] != 1;
    sizes.push_back(disputed ? dim() : labelled[label]);
  }
  set_tensor(op, element, std::move(sizes));
}

inline void add_product_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::matmul>(needing<2, matmul>);
  ops.infer<o::matmul_integer>(needing<2, matmul_integer>);
  ops.infer<o::qlinear_matmul>(needing<8, qlinear_matmul>);
  ops.infer<o::gemm>(needing<2, gemm>);
  ops.infer<o::grouped_matmul>(needing<3, grouped_matmul>);
  ops.infer<o::det>(needing<1, det>);
  ops.infer<o::einsum>(needing<1, einsum>);
}

}  // namespace regraft::detail::onnx_shapes
