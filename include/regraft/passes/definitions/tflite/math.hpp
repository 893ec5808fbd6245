// TFLite's elementwise operators and reductions, in ONNX's ops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>

#include "regraft/passes/definitions/tflite/call.hpp"

namespace regraft::tflite_definitions {

template <std::int64_t Activation>
outcome rectify(const call& op) {
  return op.give(activated(op.in(), Activation));
}

inline outcome relu_0_to_1(const call& op) { return op.give(clip(op.in(), 0, 1)); }
inline outcome rsqrt(const call& op) { return op.give(reciprocal(sqrt(op.in()))); }
inline outcome square(const call& op) { return op.give(op.in() * op.in()); }
inline outcome not_equal(const call& op) { return op.give(logical_not(equal(op.in(0), op.in(1)))); }
inline outcome maximum(const call& op) { return op.give(max(op.in(0), op.in(1))); }
inline outcome minimum(const call& op) { return op.give(min(op.in(0), op.in(1))); }
inline outcome requantize(const call& op) { return op.give(op.in()); }
inline outcome dequantize(const call& op) { return op.give(cast(op.in(), element_type::f32)); }

inline outcome convert(const call& op) {
  return op.become(cast(op.in(), static_cast<element_type>(op[t::cast::to])));
}

inline outcome zeros_like(const call& op) {
  return op.give(filled(shape_of(op.in()), make_scalar(op.in().element(), 0)));
}

inline outcome gelu(const call& op) {
  return op.give(
      make<o::gelu>(op.in(), o::gelu::approximate = op[t::gelu::approximate] != 0 ? "tanh" : "none"));
}

inline outcome leaky_relu(const call& op) {
  return op.give(make<o::leaky_relu>(op.in(), o::leaky_relu::alpha = op[t::leaky_relu::alpha]));
}

inline outcome squared_difference(const call& op) {
  const term difference = op.in(0) - op.in(1);
  return op.give(difference * difference);
}

inline outcome floor_quotient(const call& op) {
  if (is_floating(op.in().element())) return op.give(floor(op.in(0) / op.in(1)));
  return op.give((op.in(0) - make<o::mod>(op.in(0), op.in(1))) / op.in(1));
}

inline outcome floor_remainder(const call& op) {
  const term divisor = op.in(1);
  if (!is_floating(divisor.element())) return op.give(make<o::mod>(op.in(0), divisor));
  const term rest = make<o::mod>(op.in(0), divisor, o::mod::fmod = 1);
  return op.give(select(rest * sign(divisor) < 0, rest + divisor, rest));
}

inline outcome atan2(const call& op) {
  const term y = op.in(0);
  const term x = op.in(1);
  const term slope = select(equal(y, 0), y, y / x);
  const term half_turn = select(y < 0, scalar_like(y, -std::numbers::pi), scalar_like(y, std::numbers::pi));
  const term angle = make<o::atan>(slope);
  return op.give(select(x < 0, angle + half_turn, angle));
}

/// SELECT alone may have a condition for each row.
inline outcome choose(const call& op) {
  const bool by_rows = op.root().is<t::select>() && rank_of(op.in(0)) == 1;
  const term condition = by_rows ? along_axis(op.in(0), 0, rank_of(op.in(1))) : op.in(0);
  if (op.in(1).element() != element_type::boolean) return op.give(select(condition, op.in(1), op.in(2)));
  const term if_false = logical_and(logical_not(condition), op.in(2));
  return op.give(logical_or(logical_and(condition, op.in(1)), if_false));
}

inline outcome add_all(const call& op) {
  term total = op.in(0);
  for (std::size_t index = 1; index < op.inputs().size(); ++index) total = plus(total, op.in(index));
  return op.give(total);
}

/// Truth values are reduced as numbers.
template <op_type Twin>
outcome reduction(const call& op) {
  auto axes = op.list(1);
  if (!axes) return refuse("its axes are not constant");
  for (std::int64_t& axis : *axes) axis = from_front(axis, op.in());
  std::ranges::sort(*axes);
  axes->erase(std::unique(axes->begin(), axes->end()), axes->end());
  const bool is_logic = op.in().element() == element_type::boolean;
  const term y =
      reduce<Twin>(is_logic ? cast(op.in(), element_type::i32) : op.in(), *axes, op[t::sum::keep_dims] != 0);
  return op.give(is_logic ? y > 0 : y);
}

template <op_type Twin>
outcome search(const call& op) {
  const auto axis = op.axis(1, rank_of(op.in()));
  if (!axis) return refuse("its axis is not constant");
  const term x = op.in().element() == element_type::boolean ? cast(op.in(), element_type::i32) : op.in();
  const term places = make<Twin>(x, Twin::axis = *axis, Twin::keepdims = 0);
  return op.become(cast(places, static_cast<element_type>(op[t::arg_max::to])));
}

inline outcome top_k(const call& op) {
  const node found = make<o::top_k>(op.in(), reshape(op.longs(1), {1}), outputs{2}).producer();
  return op.give_all({op.rounded(op.rw()[found.out(0)]), cast(op.rw()[found.out(1)], element_type::i32)});
}

inline outcome running_sum(const call& op) {
  return op.give(make<o::cum_sum>(op.in(), as_scalar(op.in(1)),
                                  o::cum_sum::exclusive = op[t::cumsum::exclusive],
                                  o::cum_sum::reverse = op[t::cumsum::reverse]));
}

template <op_type Twin>
outcome softmax(const call& op) {
  return op.give(make<Twin>(scaled(op.in(), op[t::softmax::beta]), Twin::axis = rank_of(op.in()) - 1));
}

inline outcome l2_normalization(const call& op) {
  constexpr double least_norm = 1e-6;
  return op.give(op.in() / max(reduce<o::reduce_l2>(op.in(), {rank_of(op.in()) - 1}), least_norm));
}

inline void define_math(dialect& ops) {
  define_builtin<t::abs>(ops, with<1, same_as<o::abs>>);
  define_builtin<t::cast>(ops, with<1, convert>);
  define_builtin<t::ceil>(ops, with<1, same_as<o::ceil>>);
  define_builtin<t::cos>(ops, with<1, same_as<o::cos>>);
  define_builtin<t::dequantize>(ops, with<1, dequantize>);
  define_builtin<t::elu>(ops, with<1, same_as<o::elu>>);
  define_builtin<t::exp>(ops, with<1, same_as<o::exp>>);
  define_builtin<t::floor>(ops, with<1, same_as<o::floor>>);
  define_builtin<t::gelu>(ops, with<1, gelu>);
  define_builtin<t::hard_swish>(ops, with<1, same_as<o::hard_swish>>);
  define_builtin<t::leaky_relu>(ops, with<1, leaky_relu>);
  define_builtin<t::log>(ops, with<1, same_as<o::log>>);
  define_builtin<t::logical_not>(ops, with<1, same_as<o::not_>>);
  define_builtin<t::logistic>(ops, with<1, same_as<o::sigmoid>>);
  define_builtin<t::neg>(ops, with<1, same_as<o::neg>>);
  define_builtin<t::quantize>(ops, with<1, requantize>);
  define_builtin<t::relu>(ops, with<1, rectify<t::activations::relu>>);
  define_builtin<t::relu6>(ops, with<1, rectify<t::activations::relu6>>);
  define_builtin<t::relu_0_to_1>(ops, with<1, relu_0_to_1>);
  define_builtin<t::relu_n1_to_1>(ops, with<1, rectify<t::activations::relu_n1_to_1>>);
  define_builtin<t::round>(ops, with<1, same_as<o::round>>);
  define_builtin<t::rsqrt>(ops, with<1, rsqrt>);
  define_builtin<t::sign>(ops, with<1, same_as<o::sign>>);
  define_builtin<t::sin>(ops, with<1, same_as<o::sin>>);
  define_builtin<t::sqrt>(ops, with<1, same_as<o::sqrt>>);
  define_builtin<t::square>(ops, with<1, square>);
  define_builtin<t::tanh>(ops, with<1, same_as<o::tanh>>);
  define_builtin<t::zeros_like>(ops, with<1, zeros_like>);

  define_builtin<t::add>(ops, with<2, same_as<o::add>>);
  define_builtin<t::add_n>(ops, with<1, add_all>);
  define_builtin<t::atan2>(ops, with<2, atan2>);
  define_builtin<t::bitwise_xor>(ops, with<2, same_as<o::bitwise_xor>>);
  define_builtin<t::div>(ops, with<2, same_as<o::div>>);
  define_builtin<t::equal>(ops, with<2, same_as<o::equal>>);
  define_builtin<t::floor_div>(ops, with<2, floor_quotient>);
  define_builtin<t::floor_mod>(ops, with<2, floor_remainder>);
  define_builtin<t::greater>(ops, with<2, same_as<o::greater>>);
  define_builtin<t::greater_equal>(ops, with<2, same_as<o::greater_or_equal>>);
  define_builtin<t::less>(ops, with<2, same_as<o::less>>);
  define_builtin<t::less_equal>(ops, with<2, same_as<o::less_or_equal>>);
  define_builtin<t::logical_and>(ops, with<2, same_as<o::and_>>);
  define_builtin<t::logical_or>(ops, with<2, same_as<o::or_>>);
  define_builtin<t::maximum>(ops, with<2, maximum>);
  define_builtin<t::minimum>(ops, with<2, minimum>);
  define_builtin<t::mul>(ops, with<2, same_as<o::mul>>);
  define_builtin<t::not_equal>(ops, with<2, not_equal>);
  define_builtin<t::pow>(ops, with<2, same_as<o::pow>>);
  define_builtin<t::prelu>(ops, with<2, same_as<o::prelu>>);
  define_builtin<t::select>(ops, with<3, choose>);
  define_builtin<t::select_v2>(ops, with<3, choose>);
  define_builtin<t::squared_difference>(ops, with<2, squared_difference>);
  define_builtin<t::sub>(ops, with<2, same_as<o::sub>>);

  define_builtin<t::arg_max>(ops, with<2, search<o::arg_max>>);
  define_builtin<t::arg_min>(ops, with<2, search<o::arg_min>>);
  define_builtin<t::cumsum>(ops, with<2, running_sum>);
  define_builtin<t::l2_normalization>(ops, with<1, l2_normalization>);
  define_builtin<t::log_softmax>(ops, with<1, softmax<o::log_softmax>>);
  define_builtin<t::mean>(ops, with<2, reduction<o::reduce_mean>>);
  define_builtin<t::reduce_all>(ops, with<2, reduction<o::reduce_min>>);
  define_builtin<t::reduce_any>(ops, with<2, reduction<o::reduce_max>>);
  define_builtin<t::reduce_max>(ops, with<2, reduction<o::reduce_max>>);
  define_builtin<t::reduce_min>(ops, with<2, reduction<o::reduce_min>>);
  define_builtin<t::reduce_prod>(ops, with<2, reduction<o::reduce_prod>>);
  define_builtin<t::softmax>(ops, with<1, softmax<o::softmax>>);
  define_builtin<t::sum>(ops, with<2, reduction<o::reduce_sum>>);
  define_builtin<t::topk_v2>(ops, with<2, top_k>);
}

}  // namespace regraft::tflite_definitions
