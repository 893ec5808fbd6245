// Arithmetic, logic and casts, for OpenVINO IR.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "regraft/passes/back/openvino/detail/narrow_integers.hpp"
#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

template <op_type Op>
out_port combined(const lowering& op) {
  out_port total = op.in();
  for (std::size_t index = 1; index < op.subject().input_count(); ++index)
    total = op.apply<Op>(total, op.in(index));
  return total;
}

template <op_type Op>
outcome variadic(const lowering& op) {
  return op.subject().input_count() == 1 ? pass_through(op) : op.become(combined<Op>(op));
}

inline outcome mean(const lowering& op) {
  return op.become(
      op.apply<to::divide>(combined<to::add>(op), static_cast<double>(op.subject().input_count())));
}

inline outcome divide(const lowering& op) {
  const out_port quotient = op.apply<to::divide>(op.in(0), op.in(1));
  quotient.producer().set(to::divide::m_pythondiv = 0);
  return op.become(quotient);
}

inline outcome reciprocal(const lowering& op) {
  return op.become(op.apply<to::divide>(op.scalar(1, op.in().element()), op.in()));
}

inline outcome modulo(const lowering& op) {
  if (op[from::mod::fmod] != 0) return elementwise<to::mod>(op);
  return is_floating(op.in().element()) ? refuse("OpenVINO's floored remainder differs at infinity")
                                        : elementwise<to::floor_mod>(op);
}

/// OpenVINO wants one type for both operands, which must lose nothing of the exponent.
inline outcome power(const lowering& op) {
  const element_type base = op.in(0).element();
  const element_type exponent = op.in(1).element();
  element_type common = is_floating(exponent) && !is_floating(base) ? exponent : base;
  if (base != exponent && bit_width(common) < 32) common = element_type::f32;
  const out_port raised =
      op.apply<to::power>(converted(op, op.in(0), common), converted(op, op.in(1), common));
  return op.become(converted(op, raised, base));
}

inline outcome clip(const lowering& op) {
  const element_type element = op.in().element();
  const auto bound = [&](std::size_t index, const attribute_key<from::clip, float>& key) {
    if (op.subject().opset() < 11) return op.scalar(op[key], element);
    return op.in(index) ? as_scalar(op, op.in(index)) : out_port();
  };
  const out_port least = bound(1, from::clip::min);
  const out_port most = bound(2, from::clip::max);
  if (!least && !most) return pass_through(op);
  if (least && most && least.value() && most.value() && is_floating(element) && bit_width(element) <= 32) {
    const auto low = to_scalar<float>(least.value());
    const auto high = to_scalar<float>(most.value());
    if (std::isfinite(high - low) && low <= high) return op.become(clamped(op, op.in(), low, high));
  }
  const out_port raised = least ? op.apply<to::maximum>(op.in(), least) : op.in();
  return op.become(most ? op.apply<to::minimum>(raised, most) : raised);
}

inline outcome cast(const lowering& op) {
  const element_type element = op.out().element();
  if (element == op.in().element()) return pass_through(op);
  if (element == element_type::boolean) return op.become(op.apply<to::not_equal>(op.in(), 0));
  const element_type source = op.in().element();
  const bool fits =
      bit_width(source) < bit_width(element) && (is_signed_integer(element) || !is_signed_integer(source));
  const bool wraps = is_integer(source) && is_narrow_integer(element) && !fits;
  return op.become(wraps ? wrapped(op, op.in(), element) : converted(op, op.in(), element));
}

inline outcome is_infinite(const lowering& op) {
  return op.become<to::is_inf>({op.in()}, {to::is_inf::detect_negative = op[from::is_inf::detect_negative],
                                           to::is_inf::detect_positive = op[from::is_inf::detect_positive]});
}

/// OpenVINO leaves undefined a shift that is negative or as long as the type. In ONNX it shifts out every
/// bit.
inline outcome shift(const lowering& op) {
  const out_port x = op.in(0);
  const out_port places = op.in(1);
  const out_port defined = op.apply<to::logical_and>(op.apply<to::greater_equal>(places, 0),
                                                     op.apply<to::less>(places, bit_width(x.element())));
  out_port emptied = op.scalar(0, x.element());
  if (op[from::bit_shift::direction] == "LEFT")
    return op.become(op.select(defined, op.apply<to::bitwise_left_shift>(x, places), emptied));
  if (is_signed_integer(x.element()))
    emptied = op.select(op.apply<to::less>(x, 0), op.scalar(-1, x.element()), emptied);
  return op.become(op.select(defined, op.apply<to::bitwise_right_shift>(x, places), emptied));
}

inline constexpr std::array arithmetic_rules{
    rule<from::abs>(wrapping<elementwise<to::abs>>),
    rule<from::acos>(elementwise<to::acos>),
    rule<from::acosh>(elementwise<to::acosh>),
    rule<from::add>(wrapping<elementwise<to::add>>),
    rule<from::and_>(elementwise<to::logical_and>),
    rule<from::asin>(elementwise<to::asin>),
    rule<from::asinh>(elementwise<to::asinh>),
    rule<from::atan>(elementwise<to::atan>),
    rule<from::atanh>(elementwise<to::atanh>),
    rule<from::bit_shift>(wrapping<shift>),
    rule<from::bitwise_and>(elementwise<to::bitwise_and>),
    rule<from::bitwise_not>(wrapping<elementwise<to::bitwise_not>>),
    rule<from::bitwise_or>(elementwise<to::bitwise_or>),
    rule<from::bitwise_xor>(elementwise<to::bitwise_xor>),
    rule<from::cast, from::cast_like>(cast),
    rule<from::ceil>(elementwise<to::ceiling>),
    rule<from::clip>(clip),
    rule<from::cos>(elementwise<to::cos>),
    rule<from::cosh>(elementwise<to::cosh>),
    rule<from::div>(wrapping<divide>),
    rule<from::equal>(elementwise<to::equal>),
    rule<from::erf>(elementwise<to::erf>),
    rule<from::exp>(elementwise<to::exp>),
    rule<from::floor>(elementwise<to::floor>),
    rule<from::greater>(elementwise<to::greater>),
    rule<from::greater_or_equal>(elementwise<to::greater_equal>),
    rule<from::is_inf>(is_infinite),
    rule<from::is_nan>(elementwise<to::is_nan>),
    rule<from::less>(elementwise<to::less>),
    rule<from::less_or_equal>(elementwise<to::less_equal>),
    rule<from::log>(elementwise<to::log>),
    rule<from::max>(variadic<to::maximum>),
    rule<from::mean>(mean),
    rule<from::min>(variadic<to::minimum>),
    rule<from::mod>(wrapping<modulo>),
    rule<from::mul>(wrapping<elementwise<to::multiply>>),
    rule<from::neg>(wrapping<elementwise<to::negative>>),
    rule<from::not_>(elementwise<to::logical_not>),
    rule<from::or_>(elementwise<to::logical_or>),
    rule<from::pow>(power),
    rule<from::reciprocal>(reciprocal),
    rule<from::round>([](const lowering& op) { return op.become(rounded(op, op.in())); }),
    rule<from::sign>(elementwise<to::sign>),
    rule<from::sin>(elementwise<to::sin>),
    rule<from::sinh>(elementwise<to::sinh>),
    rule<from::sqrt>(elementwise<to::sqrt>),
    rule<from::sub>(wrapping<elementwise<to::subtract>>),
    rule<from::sum>(variadic<to::add>),
    rule<from::tan>(elementwise<to::tan>),
    rule<from::where>([](const lowering& op) { return op.become(op.select(op.in(0), op.in(1), op.in(2))); }),
    rule<from::xor_>(elementwise<to::logical_xor>),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_arithmetic;
}

template <>
struct pass<passes::lower_arithmetic>
    : detail::to_openvino::table_pass<detail::to_openvino::arithmetic_rules> {};

}  // namespace regraft
