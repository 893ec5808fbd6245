// Reductions and matrix products, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <string>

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

inline outcome matmul(const lowering& op) {
  return op.become<to::matmul>({op.in(0), op.in(1)},
                               {to::matmul::transpose_a = 0, to::matmul::transpose_b = 0});
}

inline outcome gemm(const lowering& op) {
  const float alpha = op[from::gemm::alpha];
  const float beta = op[from::gemm::beta];
  if (!is_floating(op.out().element()) && (alpha != 1 || beta != 1)) return refuse("it scales integers");
  const out_port plain =
      op.make<to::matmul>(type_of(op.out()), {op.in(0), op.in(1)},
                          {to::matmul::transpose_a = op[from::gemm::trans_a] != 0 ? 1 : 0,
                           to::matmul::transpose_b = op[from::gemm::trans_b] != 0 ? 1 : 0});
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

inline outcome einsum(const lowering& op) {
  const std::vector<out_port> factors = op.subject().operands();
  const node made = op.add_node(to::einsum::id, std::array{type_of(op.out())},
                                std::vector<operand>(factors.begin(), factors.end()));
  made.set(to::einsum::equation = explicit_equation(std::string(op[from::einsum::equation])));
  return op.become(made.out());
}

inline constexpr std::array reductions_rules{
    rule<from::cum_sum>(cum_sum),
    rule<from::einsum>(einsum),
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
