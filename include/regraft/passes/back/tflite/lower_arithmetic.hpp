// Elementwise ops, for TFLite.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "regraft/passes/back/tflite/helpers/shapes.hpp"

namespace regraft {
namespace to_tflite {

inline term stretched(const term& x, const term& other) {
  return broadcast(x.shape(), other.shape()) == x.shape() ? x : make<from::expand>(x, shape_of(other));
}

/// For a kernel that broadcasts over four axes at most.
template <op_type Op>
term broadcasting(const term& a, const term& b) {
  if (std::max(rank_of(a), rank_of(b)) <= 4) return make<Op>(a, b);
  const term first = stretched(a, b);
  return make<Op>(first, stretched(b, a));
}

template <op_type Op>
outcome binary(const site& op) {
  return op.become(broadcasting<Op>(op.in(0), op.in(1)));
}

/// Beside a stored scalar, the runtime keeps NaN. Beside anything else it need not.
template <op_type Op>
term extreme(const term& a, const term& b) {
  const auto is_number = [](const term& given) { return given.value() && given.value().size() == 1; };
  if (!is_floating(a.element())) return make<Op>(a, b);
  if (!is_number(a) && !is_number(b))
    return with_nan_of(make<Op>(a, b), computed(tanh(a)) + computed(tanh(b)));
  const term number = is_number(a) ? a : b;
  const term x = is_number(a) ? b : a;
  return make<Op>(number.value().reshaped({}), unsqueeze(x, axis_range(0, rank_of(number) - rank_of(x))));
}

template <op_type Op>
outcome pairwise(const site& op) {
  term total = op.in(0);
  for (std::size_t index = 1; index < op.root().input_count(); ++index)
    total = computed(extreme<Op>(total, op.in(index)));
  return op.become(total);
}

inline outcome exponential(const site& op) {
  return op.become(with_nan_of(make<to::exp>(op.in()), tanh(op.in())));
}

/// Whether 32 bits hold each element: it is a small constant, a size or an index.
inline bool fits_word(out_port value) {
  while (value.producer().has(trait::reshape_like) ||
         is<from::abs, from::expand, from::gather, from::slice, from::transpose>(value)) {
    if (value.known().is_partly_known()) break;
    value = value.producer().operand(0);
  }
  if (value.value()) return all_elements(value.value(), [](double item) { return std::abs(item) < 0x1p31; });
  const auto is_size = [](const dim& item) {
    return item.is_known() && std::in_range<std::int32_t>(item.constant().value_or(0));
  };
  if (const auto items = value.known().elements(); items && std::ranges::all_of(*items, is_size)) return true;
  if (is<from::cast>(value))
    return carrier_of(value.producer().operand(0).element(), set_of({element_type::i32})) ==
           element_type::i32;
  if (is<from::range>(value)) return std::ranges::all_of(value.producer().operands(), fits_word);
  return is_index(value);
}

/// TFLite cannot divide int64. But once the remainder is taken off, float32 finds 19 more bits of the
/// quotient in each round. It aims a little low, so that no estimate overflows.
inline term long_quotient(const term& dividend, const term& divisor) {
  constexpr int rounds = 4;
  const term factor = computed(0.999999 / computed(cast(divisor, element_type::f32)));
  term rest = dividend - make<from::mod>(dividend, divisor, from::mod::fmod = 1);
  term quotient = dividend.rw()[{}];
  for (int turn = 1; turn <= rounds; ++turn) {
    const term part = cast(round(cast(rest, element_type::f32) * factor), element_type::i64);
    quotient = plus(part, quotient);
    if (turn < rounds) rest = rest - (part * divisor);
  }
  return quotient;
}

inline outcome divide(const site& op) {
  if (op.in().element() != element_type::i64) return op.become<to::div>(op.in(0), op.in(1));
  if (fits_word(op.in(0)) && fits_word(op.in(1))) return compute_in(op, element_type::i64, element_type::i32);
  return op.become(long_quotient(op.in(0), op.in(1)));
}

inline outcome modulo(const site& op) {
  if (op[from::mod::fmod] == 0) return binary<to::floor_mod>(op);
  if (is_integer(op.in().element())) {
    // The least integer has no magnitude, so the remainder is moved to the dividend's side instead.
    const term rest = broadcasting<to::floor_mod>(op.in(0), op.in(1));
    const term is_below = op.in(0) < 0;
    const term is_astray = select(op.in(1) < 0, logical_not(is_below), is_below);
    return op.become(select(logical_and(is_astray, logical_not(equal(rest, 0))), rest - op.in(1), rest));
  }
  const term magnitude = abs(op.in(0));
  const term rest = broadcasting<to::floor_mod>(magnitude, abs(op.in(1)));
  return op.become(select(op.in(0) < 0, -rest, rest));
}

inline outcome power(const site& op) {
  const term x = op.in(0);
  const auto exponent = decompositions::lone_number(op.in(1), x);
  if (exponent == 2) return op.become<to::square>(x);
  if (exponent == 3) return op.become(make<to::square>(x) * x);
  return op.become(broadcasting<to::pow>(x, computed(cast(op.in(1), element_type::f32))));
}

inline outcome reciprocal_of(const site& op) { return op.become<to::div>(make_scalar(1.0F), op.in()); }

inline outcome convert(const site& op) {
  using enum element_type;
  constexpr element_set castable = set_of({i16, u16, u32, f16, bf16, f64}, movable);
  const element_type source = op.in().element();
  const element_type target = op.out().element();
  if (source == target) return op.become(op.in());
  // Runtimes unpack such a weight once.
  if (source == f16 && target == f32 && op.in().value()) return op.become<to::dequantize>(op.in());
  if (source == i4 || source == u4) {
    if (target != f32) return op.become(cast(cast(op.in(), f32), target));
  } else if (!holds(castable, source) || !holds(castable, target)) {
    return refuse("TFLite does not cast ", source, " to ", target);
  }
  return op.become<to::cast>(op.in(), to::cast::to = static_cast<std::int64_t>(target));
}

inline outcome rectify_between(const site& op) {
  constexpr double most = std::numeric_limits<float>::max();
  const auto bound = [&](std::size_t index, const auto& key) -> std::optional<double> {
    return op.in(index) ? decompositions::lone_number(op.in(index), op.in()) : op[key];
  };
  const auto lower = bound(1, from::clip::min);
  const auto upper = bound(2, from::clip::max);
  if (lower == 0 && upper >= most) return op.become<to::relu>(op.in());
  if (lower == 0 && upper == 6) return op.become<to::relu6>(op.in());
  if (lower == 0 && upper == 1) return op.become<to::relu_0_to_1>(op.in());
  return lower == -1 && upper == 1 ? op.become<to::relu_n1_to_1>(op.in()) : refuse("");
}

/// The ADD takes the RELU6 in, which every delegate runs.
inline outcome hard_sigmoid(const site& op) {
  const term raised = scaled(op.in(), static_cast<float>(6.0 * op[from::hard_sigmoid::alpha])) +
                      (6.0 * op[from::hard_sigmoid::beta]);
  return op.become(make<to::relu6>(raised) * (1.0 / 6));
}

inline outcome leaky_relu(const site& op) {
  return op.become<to::leaky_relu>(op.in(), to::leaky_relu::alpha = op[from::leaky_relu::alpha]);
}

inline outcome parametric_relu(const site& op) {
  return op.in().shape() == op.out().shape() ? binary<to::prelu>(op) : refuse("its slopes may enlarge it");
}

inline outcome elu(const site& op) {
  return op[from::elu::alpha] == 1 ? op.become<to::elu>(op.in()) : refuse("");
}

inline outcome gelu(const site& op) {
  return op.become<to::gelu>(op.in(), to::gelu::approximate = op[from::gelu::approximate] == "tanh" ? 1 : 0);
}

/// GELU(u) is u * (1 + erf(u / sqrt 2)) / 2. Beyond these bounds, float32 cannot tell erf from 0 or 1.
inline outcome error_function(const site& op) {
  const term u = clip(abs(op.in()) * std::numbers::sqrt2, 1e-10, 9);
  return op.become(sign(op.in()) * ((make<to::gelu>(u) / u * 2) - 1));
}

inline outcome arc(const site& op) {
  const term x = op.in();
  if (op.root().is<from::atan>()) return op.become<to::atan2>(x, filled(shape_of(x), make_scalar(1.0F)));
  const term below = 1 - x;
  const term side = sqrt(below * (1 + x));
  return op.root().is<from::asin>() ? op.become<to::atan2>(x, side) : op.become<to::atan2>(side, x);
}

inline outcome complement(const site& op) { return op.become(-1 - op.in()); }

inline outcome is_not_itself(const site& op) { return op.become<to::not_equal>(op.in(), op.in()); }

inline constexpr std::array arithmetic_rules{
    rule<from::abs>(kernel<same_as<to::abs>, narrow_numbers>),
    rule<from::acos, from::asin, from::atan>(kernel<arc, reals>),
    rule<from::add>(kernel<same_as<to::add>, plain_numbers>),
    rule<from::and_>(kernel<binary<to::logical_and>, truths>),
    rule<from::bitwise_not>(kernel<complement, plain_numbers>),
    rule<from::bitwise_xor>(kernel<binary<to::bitwise_xor>, set_of({element_type::i32})>),
    rule<from::cast>(kernel<convert>),
    rule<from::ceil>(kernel<same_as<to::ceil>, reals>),
    rule<from::clip>(kernel<rectify_between, reals>),
    rule<from::cos>(kernel<same_as<to::cos>, reals>),
    rule<from::div>(kernel<divide, plain_numbers>),
    rule<from::elu>(kernel<elu, reals>),
    rule<from::equal>(kernel<binary<to::equal>, plain_values>),
    rule<from::erf>(kernel<error_function, reals>),
    rule<from::exp>(kernel<exponential, reals>),
    rule<from::floor>(kernel<same_as<to::floor>, reals>),
    rule<from::gelu>(kernel<gelu, reals>),
    rule<from::greater>(kernel<binary<to::greater>, plain_numbers>),
    rule<from::greater_or_equal>(kernel<binary<to::greater_equal>, plain_numbers>),
    rule<from::hard_sigmoid>(kernel<hard_sigmoid, reals>),
    rule<from::hard_swish>(kernel<same_as<to::hard_swish>, reals>),
    rule<from::is_nan>(kernel<is_not_itself, reals>),
    rule<from::leaky_relu>(kernel<leaky_relu, reals>),
    rule<from::less>(kernel<binary<to::less>, plain_numbers>),
    rule<from::less_or_equal>(kernel<binary<to::less_equal>, plain_numbers>),
    rule<from::log>(kernel<same_as<to::log>, reals>),
    rule<from::max>(kernel<pairwise<to::maximum>, plain_numbers>),
    rule<from::min>(kernel<pairwise<to::minimum>, plain_numbers>),
    rule<from::mod>(kernel<modulo, plain_numbers>),
    rule<from::mul>(kernel<same_as<to::mul>, plain_numbers>),
    rule<from::neg>(kernel<same_as<to::neg>, plain_numbers>),
    rule<from::not_>(kernel<same_as<to::logical_not>, truths>),
    rule<from::or_>(kernel<binary<to::logical_or>, truths>),
    rule<from::pow>(kernel<power, reals>),
    rule<from::prelu>(kernel<parametric_relu, reals>),
    rule<from::reciprocal>(kernel<reciprocal_of, reals>),
    rule<from::relu>(kernel<same_as<to::relu>, reals>),
    rule<from::round>(kernel<same_as<to::round>, reals>),
    rule<from::sigmoid>(kernel<same_as<to::logistic>, reals>),
    rule<from::sign>(kernel<same_as<to::sign>, narrow_numbers>),
    rule<from::sin>(kernel<same_as<to::sin>, reals>),
    rule<from::sqrt>(kernel<same_as<to::sqrt>, reals>),
    rule<from::sub>(kernel<same_as<to::sub>, plain_numbers>),
    rule<from::tanh>(kernel<same_as<to::tanh>, reals>),
    rule<from::where>(kernel<same_as<to::select_v2>, plain_values, 1>),
    rule<from::xor_>(kernel<binary<to::not_equal>, truths>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_arithmetic;
}

template <>
struct pass<passes::lower_tflite_arithmetic> {
  static constexpr const auto& rules = to_tflite::arithmetic_rules;
};

}  // namespace regraft
