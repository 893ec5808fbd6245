// Formulas that work element by element, reductions and products.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "regraft/passes/onnx_builders.hpp"

namespace regraft::formulas {

template <class T>
concept operand =
    number<T> || std::convertible_to<T, out_port> || std::same_as<T, tensor> || std::same_as<T, ints>;

/// Operands of which at least one is a term.
template <class... Ts>
concept operands = (operand<Ts> && ...) && (std::same_as<Ts, term> || ...);

/// Any op, with the arguments of `rewriter::make`, of which one must be a term.
template <op_type Op, node_argument... Arguments>
  requires(std::same_as<Arguments, term> || ...)
term make(const Arguments&... arguments) {
  rewriter* rw = nullptr;
  const auto look_at = [&]<class T>(const T& argument) {
    if constexpr (std::same_as<T, term>) rw = &argument.rw();
  };
  (look_at(arguments), ...);
  return {rw->make<Op>(arguments...), *rw};
}

/// A scalar of the type of `x`.
inline term scalar_like(const term& x, double value) {
  return x.rw()[x.rw().constant(make_scalar(x.element(), value))];
}

inline term operator-(const term& x) { return make<onnx_ops::neg>(x); }
inline term logical_not(const term& x) { return make<onnx_ops::not_>(x); }
inline term abs(const term& x) { return make<onnx_ops::abs>(x); }
inline term ceil(const term& x) { return make<onnx_ops::ceil>(x); }
inline term cos(const term& x) { return make<onnx_ops::cos>(x); }
inline term erf(const term& x) { return make<onnx_ops::erf>(x); }
inline term exp(const term& x) { return make<onnx_ops::exp>(x); }
inline term floor(const term& x) { return make<onnx_ops::floor>(x); }
inline term log(const term& x) { return make<onnx_ops::log>(x); }
inline term reciprocal(const term& x) { return make<onnx_ops::reciprocal>(x); }
inline term relu(const term& x) { return make<onnx_ops::relu>(x); }
inline term round(const term& x) { return make<onnx_ops::round>(x); }
inline term sigmoid(const term& x) { return make<onnx_ops::sigmoid>(x); }
inline term sign(const term& x) { return make<onnx_ops::sign>(x); }
inline term sin(const term& x) { return make<onnx_ops::sin>(x); }
inline term sqrt(const term& x) { return make<onnx_ops::sqrt>(x); }
inline term tanh(const term& x) { return make<onnx_ops::tanh>(x); }
inline term is_inf(const term& x) { return make<onnx_ops::is_inf>(x); }
inline term is_nan(const term& x) { return make<onnx_ops::is_nan>(x); }

template <class A, operands<A> B>
term operator+(const A& a, const B& b) {
  return make<onnx_ops::add>(a, b);
}

template <class A, operands<A> B>
term operator-(const A& a, const B& b) {
  return make<onnx_ops::sub>(a, b);
}

template <class A, operands<A> B>
term operator*(const A& a, const B& b) {
  return make<onnx_ops::mul>(a, b);
}

template <class A, operands<A> B>
term operator/(const A& a, const B& b) {
  return make<onnx_ops::div>(a, b);
}

template <class A, operands<A> B>
term operator<(const A& a, const B& b) {
  return make<onnx_ops::less>(a, b);
}

template <class A, operands<A> B>
term operator>(const A& a, const B& b) {
  return make<onnx_ops::greater>(a, b);
}

template <class A, operands<A> B>
term operator<=(const A& a, const B& b) {
  return make<onnx_ops::less_or_equal>(a, b);
}

template <class A, operands<A> B>
term operator>=(const A& a, const B& b) {
  return make<onnx_ops::greater_or_equal>(a, b);
}

template <class A, operands<A> B>
term equal(const A& a, const B& b) {
  return make<onnx_ops::equal>(a, b);
}

template <class A, operands<A> B>
term logical_and(const A& a, const B& b) {
  return make<onnx_ops::and_>(a, b);
}

template <class A, operands<A> B>
term logical_or(const A& a, const B& b) {
  return make<onnx_ops::or_>(a, b);
}

template <class A, operands<A> B>
term pow(const A& a, const B& b) {
  return make<onnx_ops::pow>(a, b);
}

/// Min and Max broadcast from opset 8 on.
template <op_type Op, class A, operands<A> B>
term extreme(const A& a, const B& b) {
  const term made = make<Op>(a, b);
  const node picker = made.producer();
  const bool broadcasts = picker.opset() < 8 && picker.operand(0).shape() != picker.operand(1).shape();
  return broadcasts ? make<Op>(a, b, at_opset{8}) : made;
}

template <class A, operands<A> B>
term min(const A& a, const B& b) {
  return extreme<onnx_ops::min>(a, b);
}

template <class A, operands<A> B>
term max(const A& a, const B& b) {
  return extreme<onnx_ops::max>(a, b);
}

template <class A, operands<A> B>
term matmul(const A& a, const B& b) {
  return make<onnx_ops::matmul>(a, b);
}

/// ONNX's Where.
template <class Condition, class Yes, operands<Condition, Yes> No>
term select(const Condition& condition, const Yes& yes, const No& no) {
  return make<onnx_ops::where>(condition, yes, no);
}

/// `x` as a constant if inference knows its value, as it does for arithmetic on static sizes.
inline term folded(const term& x) {
  return x.value() && !is<builtin_ops::constant>(x) ? x.rw()[x.rw().constant(x.value())] : x;
}

/// `x` itself if the factor is 1.
inline term scaled(const term& x, double factor) { return factor == 1 ? x : x * factor; }

/// `x` itself if `addend` is an absent operand.
inline term plus(const term& x, const term& addend) { return addend ? x + addend : x; }

inline term clip(const term& x, double least, double most) {
  using op = onnx_ops::clip;
  if (x.rw().scope().opset() >= 11) return make<op>(x, least, most);
  return make<op>(x, op::min = static_cast<float>(least), op::max = static_cast<float>(most));
}

/// `x` itself if it has that type.
inline term cast(const term& x, element_type element) {
  if (x.element() == element) return x;
  return make<onnx_ops::cast>(x, onnx_ops::cast::to = static_cast<std::int64_t>(element));
}

/// `x` in float32 if it is a narrower float, in which sums and squares overflow.
inline term widened(const term& x) {
  return is_floating(x.element()) && bit_width(x.element()) < 32 ? cast(x, element_type::f32) : x;
}

/// `Op` is a Reduce op. Over no axes it is `x` itself.
template <op_type Op>
term reduce(const term& x, const ints& axes, bool keeps_axes = true) {
  if (axes.empty()) return x;
  return x.rw()[make_with_axes<Op>(x.rw(), x, axes, Op::keepdims = keeps_axes ? 1 : 0)];
}

}  // namespace regraft::formulas
