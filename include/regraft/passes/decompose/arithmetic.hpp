// Arithmetic ops  ->  one another. Some of these rules undo each other.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// Sum, Max or Min of other than two operands.
template <op_type Binary>
outcome pairwise(const site& op) {
  if (is<Binary>(op.root()) && op.root().input_count() == 2) return refuse("it has two operands already");
  term total = op.in();
  for (std::size_t index = 1; index < op.root().input_count(); ++index)
    total = make<Binary>(total, op.in(index));
  return op.become(total);
}

inline term mean_formula(const site& op, const term& first) {
  term total = first;
  for (std::size_t index = 1; index < op.root().input_count(); ++index) total = total + widened(op.in(index));
  return total / op.root().input_count();
}

/// A factor that gives the least divisors a finite reciprocal. It is 1 for all but tiny ones.
inline term subnormal_lift(const term& divisor) {
  const bool is_double = divisor.element() == element_type::f64;
  const term raised = divisor * (is_double ? 0x1p990 : 0x1p110);
  return reciprocal(raised * raised + 1) * (is_double ? 0x1p53 : 0x1p24) + 1;
}

inline outcome div_as_mul(const site& op) {
  if (!is_floating(op.in().element())) return refuse("it does not divide floats");
  if (op.rw().is_exact()) return refuse("a product would round differently");
  const tensor& divisor = op.in(1).value();
  constexpr double safe = 0x1p126;
  if (divisor &&
      !all_elements(divisor, [](double d) { return std::abs(d) >= 1 / safe && std::abs(d) <= safe; }))
    return refuse("the divisor has no normal reciprocal");
  const term x = widened(op.in());
  const term by = widened(op.in(1));
  if (divisor || op.in().element() == element_type::f16 || is<o::sqrt>(op.in(1)))
    return op.become(cast(x * reciprocal(by), op.in().element()));
  const term lift = subnormal_lift(by);
  return op.become(cast(x * reciprocal(by * lift) * lift, op.in().element()));
}

/// `exponent` is positive.
inline term whole_power(const term& x, std::int64_t exponent) {
  if (exponent == 1) return x;
  const term root = whole_power(x, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * x;
}

/// The base of a fractional power. Minus infinity has the powers of infinity, but no root or logarithm.
inline term without_minus_infinity(const term& x) {
  if (x.producer().is<o::abs, o::exp, o::relu>()) return x;
  const double largest = x.element() == element_type::f64 ? std::numeric_limits<double>::max()
                                                          : std::numeric_limits<float>::max();
  return max(x, x * -0.5 - largest);
}

inline outcome pow_as_products(const site& op) {
  constexpr double greatest = 16;
  const double exponent = lone_number(op.in(1), op.in()).value_or(0);
  const double size = std::abs(exponent);
  const bool is_whole = size == std::floor(size);
  if (!(size > 0 && size <= greatest) || (!is_whole && size * 2 != std::floor(size * 2)))
    return refuse("its exponent is not a small multiple of 1/2");
  if (!is_floating(op.in().element()) && (exponent < 0 || !is_whole))
    return refuse("the power of an integer would be a fraction");
  const term x = size == 1 || exponent == 2 ? op.in() : widened(op.in());
  const auto whole = static_cast<std::int64_t>(size);
  const term base = exponent < 0 && is_whole ? 1 / x : x;
  if (is_whole) return op.become(cast(whole_power(base, whole), op.in().element()));
  const term radicand = without_minus_infinity(x);
  const term power = whole == 0 ? sqrt(radicand) : whole_power(radicand, whole) * sqrt(radicand);
  return op.become(cast(exponent < 0 ? 1 / power : power, op.in().element()));
}

/// 1 for an odd whole number, and 0 for an even one.
inline term parity(const term& x) { return x - floor(x * 0.5) * 2; }

inline term pow_formula(const site& op, const term& x) {
  const term y = cast(op.in(1), x.element());
  const auto is_plain = [](double base) { return base > 0 && base != 1 && std::isfinite(base); };
  const auto is_fraction = [](double exponent) { return exponent > std::floor(exponent); };
  if (all_elements(op.in().value(), is_plain)) return exp(y * log(x));
  if (all_elements(op.in(1).value(), is_fraction)) return exp(y * log(without_minus_infinity(x)));
  const term is_one = logical_or(logical_or(equal(y, 0), equal(x, 1)), logical_and(equal(x, -1), is_inf(y)));
  const term size = select(is_one, 1, exp(y * log(abs(x))));
  const term undefined = logical_and(logical_and(x<0, x> - infinity), floor(y) < y);
  return select(undefined, std::numeric_limits<double>::quiet_NaN(),
                select(logical_and(x < 0, equal(parity(y), 1)), -size, size));
}

/// Halves go to the even neighbour.
inline term round_formula(const site& /*op*/, const term& x) {
  const term below = floor(x);
  const term rest = x - below;
  const term odd_half = logical_and(logical_not(rest < 0.5), parity(below) > 0);
  return select(logical_or(rest > 0.5, odd_half), below + 1, below);
}

inline outcome integer_mod(const site& op) {
  if (!is_integer(op.in().element())) return refuse("the remainder of floats would lose its digits");
  const term divisor = op.in(1);
  const term rest = op.in() - op.in() / divisor * divisor;
  if (op[o::mod::fmod] != 0 || is_unsigned_integer(rest.element())) return op.become(rest);
  const term differ = logical_or(logical_and(divisor < 0, rest > 0), logical_and(divisor > 0, rest < 0));
  return op.become(select(differ, rest + divisor, rest));
}

inline outcome sign_by_selection(const site& op) {
  const term x = op.in();
  return op.become(select(x > 0, 1, is_unsigned_integer(x.element()) ? x : select(x < 0, -1, x)));
}

inline constexpr std::array arithmetic_rules{
    rule<o::abs>([](const site& op) {
      return op.become(is_unsigned_integer(op.in().element()) ? op.in() : max(op.in(), -op.in()));
    }),
    rule<o::add>(
        [](const site& op) { return op.rw().takes<o::sub>() ? op.become(op.in() - -op.in(1)) : unwanted(); }),
    rule<o::ceil>([](const site& op) { return op.become(-floor(-op.in())); }),
    rule<o::div>(div_as_mul),
    rule<o::floor>(
        [](const site& op) { return op.rw().takes<o::ceil>() ? op.become(-ceil(-op.in())) : unwanted(); }),
    rule<o::max>(pairwise<o::max>),
    rule<o::mean>(in_float32<mean_formula>),
    rule<o::min>(pairwise<o::min>),
    rule<o::mod>(integer_mod),
    rule<o::neg>([](const site& op) { return op.become(op.in() * -1); }),
    // 0 - 0 would have the wrong sign.
    rule<o::neg>(
        [](const site& op) { return op.rw().takes<o::sub>() ? op.become(-0.0 - op.in()) : unwanted(); }),
    rule<o::pow>(pow_as_products),
    rule<o::pow>(in_float32<pow_formula>),
    rule<o::reciprocal>([](const site& op) { return op.become(1 / op.in()); }),
    rule<o::reciprocal>(
        [](const site& op) { return op.rw().takes<o::pow>() ? op.become(pow(op.in(), -1)) : unwanted(); }),
    rule<o::round>(in_float32<round_formula>),
    rule<o::sign>(sign_by_selection),
    // Minus infinity has a power, but no root.
    rule<o::sqrt>([](const site& op) { return op.become(pow(max(op.in(), -1), 0.5)); }),
    rule<o::sub>([](const site& op) { return op.become(op.in() + -op.in(1)); }),
    rule<o::sum>(pairwise<o::add>),
};

}  // namespace decompositions

namespace passes {
struct decompose_arithmetic;
}

template <>
struct pass<passes::decompose_arithmetic> : decomposition {
  static constexpr const auto& rules = decompositions::arithmetic_rules;
};

}  // namespace regraft
