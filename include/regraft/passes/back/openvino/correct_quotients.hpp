// Divide(x, d)  ->  q + (x - q * d) / d, where q = x * (1 / d), if the quotient is rounded to a whole number
//
// The runtime multiplies by the reciprocal, which may miss the last digit: 41 / 41 is then less than 1. With
// both factors split into halves of 12 bits, the remainder x - q * d is exact.
#pragma once

#include <cmath>
#include <limits>
#include <utility>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {
namespace to_openvino {

/// Whether `value` is rounded within `steps` layers that only bound or move it, or divide by it.
inline bool is_rounded_soon(const out_port& value, int steps) {
  return steps > 0 && value.any_destination([&](const in_port& use) {
    const node reader = use.consumer();
    if (reader.is<to::round, to::floor, to::ceiling>()) return true;
    if (reader.is<to::convert>() && is_integer(reader.out().element())) return true;
    const bool hands_on = reader.is<to::maximum, to::minimum, to::clamp, to::select, to::convert, to::reshape,
                                    to::squeeze, to::unsqueeze>() ||
                          (reader.is<to::divide>() && use.index() == 1);
    return hands_on && is_rounded_soon(reader.out(), steps - 1);
  });
}

inline bool has_exact_reciprocal(const out_port& divisor) {
  return all_elements(divisor.value(), [](double number) {
    int exponent = 0;
    return std::abs(std::frexp(number, &exponent)) == 0.5;
  });
}

inline term corrected_quotient(const term& x, const term& divisor) {
  const auto times = [](const term& a, const auto& b) { return computed(broadcasting<to::multiply>(a, b)); };
  const auto minus = [](const term& a, const term& b) { return computed(broadcasting<to::subtract>(a, b)); };
  const auto halves = [&](const term& whole) {
    const term spread = times(whole, 4097);
    const term high = minus(spread, minus(spread, whole));
    return std::pair(high, minus(whole, high));
  };
  const term inverse = computed(broadcasting<to::power>(divisor, -1));
  const term rough = times(x, inverse);
  const auto [rough_high, rough_low] = halves(rough);
  const auto [divisor_high, divisor_low] = halves(divisor);
  term rest = minus(x, times(rough_high, divisor_high));
  rest = minus(rest, times(rough_high, divisor_low));
  rest = minus(rest, times(rough_low, divisor_high));
  rest = minus(rest, times(rough_low, divisor_low));
  const term error = times(rest, inverse);
  // Near an infinity the steps overflow.
  const term is_finite = broadcasting<to::less>(make<to::abs>(error), std::numeric_limits<float>::max());
  return broadcasting<to::select>(is_finite, broadcasting<to::add>(rough, error), rough);
}

}  // namespace to_openvino

namespace passes {
struct correct_quotients;
struct enclose_bodies;
}  // namespace passes

template <>
struct pass<passes::correct_quotients> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::enclose_bodies>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    constexpr int most_steps = 6;
    for (const node quotient : scope.nodes()) {
      if (!quotient.is<to::divide>() || quotient.out().element() != element_type::f32 ||
          has_exact_reciprocal(quotient.operand(1)) || !is_rounded_soon(quotient.out(), most_steps))
        continue;
      rw.attempt(quotient, [&] {
        return rw.replace(quotient, corrected_quotient(rw[quotient.operand(0)], rw[quotient.operand(1)]));
      });
    }
  }
};

}  // namespace regraft
