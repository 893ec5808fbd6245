// Arithmetic and logic, for OpenVINO IR.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"
#include "regraft/passes/back/openvino/helpers/narrow_integers.hpp"

namespace regraft {
namespace to_openvino {

template <op_type Op>
outcome of_two(const site& op) {
  return op.root().input_count() == 2 ? elementwise<Op>(op) : refuse("it has not two operands");
}

/// The runtime drops an Abs from arithmetic on sizes, as if that were never negative.
inline outcome magnitude(const site& op) {
  return is_signed_integer(op.in().element()) ? op.become(max(op.in(), -op.in())) : elementwise<to::abs>(op);
}

inline outcome divide(const site& op) {
  return op.become(broadcasting<to::divide>(op.in(0), op.in(1), to::divide::m_pythondiv = 0));
}

inline outcome modulo(const site& op) {
  const bool truncates = op[from::mod::fmod] != 0;
  if (!is_floating(op.in().element()))
    return truncates ? elementwise<to::mod>(op) : elementwise<to::floor_mod>(op);
  if (!truncates) return refuse("OpenVINO's floored remainder differs at infinity");
  // The runtime gives NaN for an infinite divisor.
  const term x = op.in(0);
  const term rest = broadcasting<to::mod>(x, op.in(1));
  const bool is_finite = all_elements(op.in(1).value(), [](double number) { return std::isfinite(number); });
  return op.become(is_finite ? rest : select(abs(x) < abs(op.in(1)), x, rest));
}

/// OpenVINO wants one type for both operands, which must lose nothing of the exponent.
inline outcome power(const site& op) {
  const element_type base = op.in(0).element();
  const element_type exponent = op.in(1).element();
  element_type common = is_floating(exponent) && !is_floating(base) ? exponent : base;
  if (base != exponent && bit_width(common) < 32) common = element_type::f32;
  return op.become(
      converted(broadcasting<to::power>(converted(op.in(0), common), converted(op.in(1), common)), base));
}

inline outcome round_to_even(const site& op) {
  return op.become<to::round>(op.in(), to::round::mode = "half_to_even");
}

inline outcome clamp(const site& op) {
  const element_type element = op.in().element();
  const auto bound = [&](std::size_t index, const attribute_key<from::clip, float>& key) {
    if (op.opset() < 11) return scalar_like(op.in(), op[key]);
    return op.in(index) ? as_scalar(op.in(index)) : op.in(index);
  };
  const term least = bound(1, from::clip::min);
  const term most = bound(2, from::clip::max);
  if (!least && !most) return pass_through(op);
  if (least && most && least.value() && most.value() && is_floating(element) && bit_width(element) <= 32) {
    const auto low = to_scalar<float>(least.value());
    const auto high = to_scalar<float>(most.value());
    if (std::isfinite(high - low) && low <= high) return op.become(clamped(op.in(), low, high));
  }
  const term raised = least ? max(op.in(), least) : op.in();
  return op.become(most ? min(raised, most) : raised);
}

/// With AVX-512, the runtime finds NaN greater than any number.
template <op_type Op>
outcome mirrored(const site& op) {
  return op.become(broadcasting<Op>(op.in(1), op.in()));
}

/// In a fused kernel, the runtime's IsNaN and IsInf overwrite their operand for its other readers.
inline outcome is_not_a_number(const site& op) {
  return op.become(broadcasting<to::not_equal>(op.in(), op.in()));
}

inline double largest_finite(element_type element) {
  if (element == element_type::f16) return 65504;
  if (element == element_type::bf16) return 0x1.FEp127;
  return element == element_type::f32 ? std::numeric_limits<float>::max()
                                      : std::numeric_limits<double>::max();
}

inline outcome is_infinite(const site& op) {
  const term x = op.in();
  const double largest = largest_finite(x.element());
  const bool below = op[from::is_inf::detect_negative] != 0;
  if (op[from::is_inf::detect_positive] != 0) return op.become((below ? abs(x) : x) > largest);
  return op.become(x < (below ? -largest : -std::numeric_limits<double>::infinity()));
}

/// OpenVINO leaves undefined a shift that is negative or as long as the type. In ONNX it shifts out every
/// bit.
inline outcome shift(const site& op) {
  const term x = op.in(0);
  const term places = op.in(1);
  const term defined = logical_and(places >= 0, places < bit_width(x.element()));
  term emptied = scalar_like(x, 0);
  if (op[from::bit_shift::direction] == "LEFT")
    return op.become(select(defined, broadcasting<to::bitwise_left_shift>(x, places), emptied));
  if (is_signed_integer(x.element())) emptied = select(x < 0, -1, emptied);
  return op.become(select(defined, broadcasting<to::bitwise_right_shift>(x, places), emptied));
}

inline constexpr std::array arithmetic_rules{
    rule<from::abs>(checked<wrapping<magnitude>>),
    rule<from::acos>(checked<elementwise<to::acos>>),
    rule<from::acosh>(checked<elementwise<to::acosh>>),
    rule<from::add>(checked<wrapping<elementwise<to::add>>>),
    rule<from::and_>(checked<elementwise<to::logical_and>>),
    rule<from::asin>(checked<elementwise<to::asin>>),
    rule<from::asinh>(checked<elementwise<to::asinh>>),
    rule<from::atan>(checked<elementwise<to::atan>>),
    rule<from::atanh>(checked<elementwise<to::atanh>>),
    rule<from::bit_shift>(checked<wrapping<shift>>),
    rule<from::bitwise_and>(checked<elementwise<to::bitwise_and>>),
    rule<from::bitwise_not>(checked<wrapping<elementwise<to::bitwise_not>>>),
    rule<from::bitwise_or>(checked<elementwise<to::bitwise_or>>),
    rule<from::bitwise_xor>(checked<elementwise<to::bitwise_xor>>),
    rule<from::ceil>(checked<elementwise<to::ceiling>>),
    rule<from::clip>(checked<clamp>),
    rule<from::cos>(checked<elementwise<to::cos>>),
    rule<from::cosh>(checked<elementwise<to::cosh>>),
    rule<from::div>(checked<wrapping<divide>>),
    rule<from::equal>(checked<elementwise<to::equal>>),
    rule<from::erf>(checked<elementwise<to::erf>>),
    rule<from::exp>(checked<elementwise<to::exp>>),
    rule<from::floor>(checked<elementwise<to::floor>>),
    rule<from::greater>(checked<mirrored<to::less>>),
    rule<from::greater_or_equal>(checked<mirrored<to::less_equal>>),
    rule<from::is_inf>(checked<is_infinite>),
    rule<from::is_nan>(checked<is_not_a_number>),
    rule<from::less>(checked<elementwise<to::less>>),
    rule<from::less_or_equal>(checked<elementwise<to::less_equal>>),
    rule<from::log>(checked<elementwise<to::log>>),
    rule<from::max>(checked<of_two<to::maximum>>),
    rule<from::min>(checked<of_two<to::minimum>>),
    rule<from::mod>(checked<wrapping<modulo>>),
    rule<from::mul>(checked<wrapping<elementwise<to::multiply>>>),
    rule<from::neg>(checked<wrapping<elementwise<to::negative>>>),
    rule<from::not_>(checked<elementwise<to::logical_not>>),
    rule<from::or_>(checked<elementwise<to::logical_or>>),
    rule<from::pow>(checked<power>),
    rule<from::round>(checked<round_to_even>),
    rule<from::sign>(checked<elementwise<to::sign>>),
    rule<from::sin>(checked<elementwise<to::sin>>),
    rule<from::sinh>(checked<elementwise<to::sinh>>),
    rule<from::sqrt>(checked<elementwise<to::sqrt>>),
    rule<from::sub>(checked<wrapping<elementwise<to::subtract>>>),
    rule<from::tan>(checked<elementwise<to::tan>>),
    rule<from::where>(checked<elementwise<to::select>>),
    rule<from::xor_>(checked<elementwise<to::logical_xor>>),
};

}  // namespace to_openvino

namespace passes {
struct lower_arithmetic;
}

template <>
struct pass<passes::lower_arithmetic> {
  static constexpr const auto& rules = to_openvino::arithmetic_rules;
};

}  // namespace regraft
