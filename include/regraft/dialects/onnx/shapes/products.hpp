// Shape rules of matrix products.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "regraft/dialects/onnx/shapes/support.hpp"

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

/// The sizes that an Einsum's operands give to its letters and to its ellipsis.
struct einsum_labels {
  static constexpr std::string_view ellipsis = "...";

  std::map<char, dim> sizes;
  std::map<char, int> uses;
  shape unnamed = shape::scalar();

  /// False if the term does not suit the operand.
  bool read(inference& op, std::string term, const shape& operand) {
    const std::size_t gap = term.find(ellipsis);
    if (gap != std::string::npos) term.erase(gap, ellipsis.size());
    if (term.find('.') != std::string::npos || term.size() > operand.rank()) return false;
    const std::size_t skipped = operand.rank() - term.size();
    if (gap == std::string::npos && skipped > 0) return false;
    if (skipped > 0) unnamed = require_broadcast(op, unnamed, shape(part(operand, gap, gap + skipped)));
    for (std::size_t index = 0; index < term.size(); ++index) {
      dim& size = sizes.try_emplace(term[index], 1).first->second;
      size = require_broadcast(op, size, operand[index < gap ? index : index + skipped]);
      ++uses[term[index]];
    }
    return true;
  }

  [[nodiscard]] std::string implicit_output() const {
    std::string term(ellipsis);
    for (const auto& [letter, count] : uses) {
      if (count == 1) term += letter;
    }
    return term;
  }

  [[nodiscard]] std::optional<dims> output(std::string_view term) const {
    dims made;
    while (!term.empty()) {
      const bool gap = term.starts_with(ellipsis);
      if (!gap && !sizes.contains(term.front())) return std::nullopt;
      made = joined(std::move(made), gap ? unnamed.sizes() : dims{sizes.at(term.front())});
      term.remove_prefix(gap ? ellipsis.size() : 1);
    }
    return made;
  }
};

inline void einsum(inference& op) {
  set_tensor(op, common_element(op));
  std::string equation(op[onnx_ops::einsum::equation]);
  std::erase(equation, ' ');
  const auto refuse = [&] { op.contradiction("the equation '", equation, "' does not suit its inputs"); };
  const std::size_t arrow = equation.find("->");
  const std::string terms = equation.substr(0, arrow) + ',';
  if (!std::cmp_equal(std::ranges::count(terms, ','), op.input_count())) return refuse();
  einsum_labels labels;
  for (std::size_t input = 0, first = 0; input < op.input_count(); ++input) {
    const std::size_t comma = terms.find(',', first);
    if (!op.input(input).shape.has_rank()) return;
    if (!labels.read(op, terms.substr(first, comma - first), op.input(input).shape)) return refuse();
    first = comma + 1;
  }
  const auto sizes =
      labels.output(arrow == std::string::npos ? labels.implicit_output() : equation.substr(arrow + 2));
  if (!sizes) return refuse();
  op.output().shape = *sizes;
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
