// Reductions and matrix products, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/back/openvino/helpers/empty_axes.hpp"
#include "regraft/passes/back/openvino/helpers/infinities.hpp"
#include "regraft/passes/back/openvino/helpers/narrow_integers.hpp"

namespace regraft {
namespace to_openvino {

/// Null if it is unknown whether the node lists any.
inline term reduction_axes(const site& op) {
  if (const auto axes = onnx_semantics::reduced_axes(op.root())) return numbers(op.in(), as_ints(*axes));
  return op.in(1) && provably_positive(op.in(1).shape().element_count()) ? op.in(1) : op.rw()[{}];
}

template <op_type Op>
outcome reduction(const site& op) {
  const term x = op.in();
  if (op.root().is<from::reduce_mean, from::reduce_l2>() && !is_floating(x.element()))
    return refuse("OpenVINO would round the integers otherwise");
  if (x.element() == element_type::boolean) return refuse("it works on truth values");
  const term axes = reduction_axes(op);
  if (!axes) return refuse("its list of axes may be empty");
  if (axes.shape()[0] == 0) return op.root().is<from::reduce_l2>() ? op.become(abs(x)) : pass_through(op);
  const bool searches = op.root().is<from::reduce_max, from::reduce_min>() && is_floating(x.element());
  const term found =
      make<Op>(searches ? halved_for_search(x) : x, axes, Op::keep_dims = op[from::reduce_sum::keepdims]);
  return op.become(searches ? doubled_after_search(found) : found);
}

inline outcome cum_sum(const site& op) {
  return op.become<to::cum_sum>(op.in(), as_scalar(op.in(1)),
                                to::cum_sum::exclusive = op[from::cum_sum::exclusive],
                                to::cum_sum::reverse = op[from::cum_sum::reverse]);
}

/// A MatMul, or a Gemm without factors.
inline outcome matrix_product(const site& op) {
  const bool has_bias = op.in(2) && op[from::gemm::beta] != 0;
  if (op[from::gemm::alpha] != 1 || (has_bias && op[from::gemm::beta] != 1)) return refuse("it has a factor");
  const std::int64_t transpose_a = op[from::gemm::trans_a] != 0 ? 1 : 0;
  const std::int64_t transpose_b = op[from::gemm::trans_b] != 0 ? 1 : 0;
  const term b = op.in(1);
  if (op.in().shape()[-1 - transpose_a] == 0) {
    if (const term zeros = zeros_for_output(op)) return op.become(has_bias ? zeros + op.in(2) : zeros);
  }
  // The runtime cannot fuse two products if one has a single weight.
  if (transpose_a == 0 && b.shape() == shape{1, 1})
    return op.become(has_bias ? (op.in() * reshape(b, {1})) + op.in(2) : op.in() * reshape(b, {1}));
  // The runtime drops the leading axes that quantized weights have beyond those of the data.
  const std::int64_t missing = rank_of(op.in()) > 1 ? rank_of(b) - rank_of(op.in()) : 0;
  const term a = unsqueeze(op.in(), axis_range(0, std::max<std::int64_t>(missing, 0)));
  // Nor does it broadcast data at dynamic sizes along a stack of weights, if that has three axes.
  if (rank_of(a) == 3 && rank_of(b) == 3 && b.shape().is_static() && !a.shape().is_static() &&
      b.shape()[0] != 1 && !provably_different(a.shape()[0], 1))
    return op.become(squeeze(matmul(unsqueeze(a, {0}), unsqueeze(b, {0})), {0}));
  const std::int64_t summed_of_a = rank_of(a) - 1 - transpose_a;
  const std::int64_t summed_of_b = std::max<std::int64_t>(rank_of(b) - 2 + transpose_b, 0);
  term sums =
      make<to::matmul>(a, b, to::matmul::transpose_a = transpose_a, to::matmul::transpose_b = transpose_b);
  // With nothing to sum, the runtime leaves the output of the run before.
  if (may_sum_nothing(op, a.shape()[summed_of_a], b.shape()[summed_of_b]))
    sums = select(size_of(b, summed_of_b) > 0, sums, 0);
  return op.become(has_bias ? sums + op.in(2) : sums);
}

/// With its output stated, which the runtime gets wrong if one term repeats a letter.
inline std::string explicit_equation(std::string equation) {
  std::erase(equation, ' ');
  if (equation.find("->") != std::string::npos) return equation;
  std::string output = equation.find("...") != std::string::npos ? "..." : "";
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (std::ranges::count(equation, letter) == 1) output += letter;
  }
  return message(equation, "->", output);
}

/// The axes of `factor` that may be empty, and whose `letters` are not among those of `output`.
inline ints empty_summed_axes(const site& op, const out_port& factor, std::string_view letters,
                              std::string_view output) {
  ints axes;
  for (std::size_t place = 0; place < letters.size(); ++place) {
    if (letters[place] == '.' || output.find(letters[place]) != std::string_view::npos) continue;
    const auto axis = static_cast<std::int64_t>(place) +
                      (letters.find('.') < place ? rank_of(factor) - std::ssize(letters) : 0);
    if (may_sum_nothing(op, factor.shape()[axis], factor.shape()[axis])) axes.push_back(axis);
  }
  return axes;
}

inline outcome einsum(const site& op) {
  const std::string equation = explicit_equation(std::string(op[from::einsum::equation]));
  std::string_view inputs = std::string_view(equation).substr(0, equation.find("->"));
  const std::string_view output = std::string_view(equation).substr(inputs.size());
  std::vector<out_port> factors = op.root().operands();
  const auto is_vector = [](const out_port& factor) { return rank_of(factor) == 1; };
  const auto is_full = [](const out_port& factor) {
    return provably_positive(factor.shape().element_count());
  };
  if (factors.size() > 1 && std::ranges::any_of(factors, is_vector) && !std::ranges::all_of(factors, is_full))
    return refuse("the runtime fails on a product of a vector with nothing");
  for (out_port& factor : factors) {
    const std::string_view letters = inputs.substr(0, inputs.find(','));
    inputs.remove_prefix(std::min(letters.size() + 1, inputs.size()));
    factor = never_empty(op.rw()[factor], empty_summed_axes(op, factor, letters, output));
  }
  return op.become<to::einsum>(factors, to::einsum::equation = equation);
}

inline constexpr std::array reductions_rules{
    rule<from::cum_sum>(checked<cum_sum>),
    rule<from::einsum>(checked<wrapping<einsum>>),
    rule<from::gemm, from::matmul>(checked<matrix_product>),
    rule<from::reduce_l2>(checked<reduction<to::reduce_l2>>),
    rule<from::reduce_max>(checked<reduction<to::reduce_max>>),
    rule<from::reduce_mean>(checked<reduction<to::reduce_mean>>),
    rule<from::reduce_min>(checked<reduction<to::reduce_min>>),
    rule<from::reduce_prod>(checked<reduction<to::reduce_prod>>),
    rule<from::reduce_sum>(checked<reduction<to::reduce_sum>>),
};

}  // namespace to_openvino

namespace passes {
struct lower_reductions;
}

template <>
struct pass<passes::lower_reductions> {
  static constexpr const auto& rules = to_openvino::reductions_rules;
};

}  // namespace regraft
