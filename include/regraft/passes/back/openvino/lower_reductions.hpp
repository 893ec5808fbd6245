// Reductions and matrix products, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/passes/back/openvino/detail/empty_axes.hpp"
#include "regraft/passes/back/openvino/detail/narrow_integers.hpp"
#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// Null if it is unknown whether the node lists any.
inline out_port reduction_axes(const lowering& op) {
  if (const auto axes = onnx_semantics::reduced_axes(op.subject())) return op.value(as_ints(*axes));
  return op.in(1) && provably_positive(op.in(1).shape().element_count()) ? op.in(1) : out_port();
}

template <op_type Op>
out_port reduction(const lowering& op, const out_port& data, const out_port& axes) {
  if (axes.shape()[0] == 0) return data;
  return op.make<Op>(tensor_type(data.element(), op.out().shape()), {data, axes},
                     {Op::keep_dims = op[from::reduce_sum::keepdims]});
}

/// The greatest element is taken out first, so that the exponentials cannot overflow.
inline out_port log_sum_exp(const lowering& op, const out_port& x, const out_port& axes) {
  if (axes.shape()[0] == 0) return x;
  const auto finite = [&](const out_port& peak) {
    return op.select(op.apply<to::is_inf>(peak), op.scalar(0, x.element()), peak);
  };
  const out_port peak = op.make<to::reduce_max>(tensor_type(x.element(), shape::of_rank(x.shape().rank())),
                                                {x, axes}, {to::reduce_max::keep_dims = 1});
  const out_port powers = op.apply<to::exp>(op.apply<to::subtract>(x, finite(peak)));
  return op.apply<to::add>(op.apply<to::log>(reduction<to::reduce_sum>(op, powers, axes)),
                           finite(reduction<to::reduce_max>(op, x, axes)));
}

inline out_port sum_square(const lowering& op, const out_port& x, const out_port& axes) {
  return reduction<to::reduce_sum>(op, op.apply<to::multiply>(x, x), axes);
}

inline out_port log_sum(const lowering& op, const out_port& x, const out_port& axes) {
  return op.apply<to::log>(reduction<to::reduce_sum>(op, x, axes));
}

inline out_port sum_magnitudes(const lowering& op, const out_port& x, const out_port& axes) {
  return reduction<to::reduce_sum>(op, op.apply<to::abs>(x), axes);
}

inline out_port length(const lowering& op, const out_port& x, const out_port& axes) {
  return axes.shape()[0] == 0 ? op.apply<to::abs>(x) : reduction<to::reduce_l2>(op, x, axes);
}

template <op_type Op>
out_port extreme(const lowering& op, const out_port& x, const out_port& axes) {
  if (is_floating(x.element()) && axes.shape()[0] != 0)
    return doubled_after_search(op, reduction<Op>(op, halved_for_search(op, x), axes));
  if (x.element() != element_type::boolean) return reduction<Op>(op, x, axes);
  return op.apply<to::greater>(reduction<Op>(op, converted(op, x, element_type::i32), axes), 0);
}

template <out_port (*Reduce)(const lowering&, const out_port&, const out_port&)>
outcome reduce(const lowering& op) {
  const bool rounds =
      op.subject().is<from::reduce_mean, from::reduce_l2, from::reduce_log_sum, from::reduce_log_sum_exp>();
  if (rounds && !is_floating(op.in().element())) return refuse("OpenVINO would round the integers otherwise");
  const out_port axes = reduction_axes(op);
  if (!axes) return refuse("its list of axes may be empty");
  const out_port result = Reduce(op, op.in(), axes);
  return result == op.in() ? pass_through(op) : op.become(result);
}

template <op_type Op>
outcome global_pool(const lowering& op) {
  return op.become(reduced<Op>(op, op.in(), range_of_axes(2, rank_of(op.in()))));
}

inline outcome cum_sum(const lowering& op) {
  return op.become<to::cum_sum>({op.in(), as_scalar(op, op.in(1))},
                                {to::cum_sum::exclusive = op[from::cum_sum::exclusive],
                                 to::cum_sum::reverse = op[from::cum_sum::reverse]});
}

inline out_port matrix_product(const lowering& op, bool transpose_a, bool transpose_b) {
  out_port a = op.in(0);
  out_port b = op.in(1);
  const std::int64_t summed_of_a = rank_of(a) - (transpose_a ? 2 : 1);
  const std::int64_t summed_of_b = std::max<std::int64_t>(rank_of(b) - (transpose_b ? 1 : 2), 0);
  if (may_sum_nothing(op, a.shape()[summed_of_a], b.shape()[summed_of_b])) {
    a = never_empty(op, a, {summed_of_a});
    b = never_empty(op, b, {summed_of_b});
  }
  return op.make<to::matmul>(
      type_of(op.out()), {a, b},
      {to::matmul::transpose_a = transpose_a ? 1 : 0, to::matmul::transpose_b = transpose_b ? 1 : 0});
}

inline outcome matmul(const lowering& op) { return op.become(matrix_product(op, false, false)); }

inline outcome gemm(const lowering& op) {
  const float alpha = op[from::gemm::alpha];
  const float beta = op[from::gemm::beta];
  if (!is_floating(op.out().element()) && (alpha != 1 || beta != 1)) return refuse("it scales integers");
  const out_port plain = matrix_product(op, op[from::gemm::trans_a] != 0, op[from::gemm::trans_b] != 0);
  const out_port sum = scaled(op, plain, alpha);
  return op.become(op.in(2) && beta != 0 ? op.apply<to::add>(sum, scaled(op, op.in(2), beta)) : sum);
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

/// The axes of `factor` that may be empty, and whose letters in `term` are not among those of `output`.
inline ints empty_summed_axes(const lowering& op, const out_port& factor, std::string_view term,
                              std::string_view output) {
  ints axes;
  for (std::size_t place = 0; place < term.size(); ++place) {
    if (term[place] == '.' || output.find(term[place]) != std::string_view::npos) continue;
    const auto axis =
        static_cast<std::int64_t>(place) + (term.find('.') < place ? rank_of(factor) - std::ssize(term) : 0);
    if (may_sum_nothing(op, factor.shape()[axis], factor.shape()[axis])) axes.push_back(axis);
  }
  return axes;
}

inline outcome einsum(const lowering& op) {
  const std::string equation = explicit_equation(std::string(op[from::einsum::equation]));
  std::string_view terms = std::string_view(equation).substr(0, equation.find("->"));
  const std::string_view output = std::string_view(equation).substr(terms.size());
  std::vector<operand> factors;
  for (const out_port& factor : op.subject().operands()) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    factors.emplace_back(never_empty(op, factor, empty_summed_axes(op, factor, term, output)));
  }
  const node made = op.add_node(to::einsum::id, std::array{type_of(op.out())}, factors);
  made.set(to::einsum::equation = equation);
  return op.become(made.out());
}

inline constexpr std::array reductions_rules{
    rule<from::cum_sum>(cum_sum),
    rule<from::einsum>(wrapping<einsum>),
    rule<from::gemm>(gemm),
    rule<from::global_average_pool>(global_pool<to::reduce_mean>),
    rule<from::global_max_pool>(global_pool<to::reduce_max>),
    rule<from::matmul>(matmul),
    rule<from::reduce_l1>(reduce<sum_magnitudes>),
    rule<from::reduce_l2>(reduce<length>),
    rule<from::reduce_log_sum>(reduce<log_sum>),
    rule<from::reduce_log_sum_exp>(reduce<log_sum_exp>),
    rule<from::reduce_max>(reduce<extreme<to::reduce_max>>),
    rule<from::reduce_mean>(reduce<reduction<to::reduce_mean>>),
    rule<from::reduce_min>(reduce<extreme<to::reduce_min>>),
    rule<from::reduce_prod>(reduce<reduction<to::reduce_prod>>),
    rule<from::reduce_sum>(reduce<reduction<to::reduce_sum>>),
    rule<from::reduce_sum_square>(reduce<sum_square>),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_reductions;
}

template <>
struct pass<passes::lower_reductions>
    : detail::to_openvino::table_pass<detail::to_openvino::reductions_rules> {};

}  // namespace regraft
