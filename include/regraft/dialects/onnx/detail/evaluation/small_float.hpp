// The floats of 8 bits and fewer.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "regraft/core/element_type.hpp"

namespace regraft::detail::evaluators {

class small_float {
 public:
  /// Nothing for any other type, and for e8m0, which has neither a sign nor a fraction.
  static std::optional<small_float> of(element_type element) {
    switch (element) {
      case element_type::f8e4m3fn: return small_float(8, 3, 7, specials::nan_on_top);
      case element_type::f8e4m3fnuz: return small_float(8, 3, 8, specials::nan_for_minus_zero);
      case element_type::f8e5m2: return small_float(8, 2, 15, specials::ieee);
      case element_type::f8e5m2fnuz: return small_float(8, 2, 16, specials::nan_for_minus_zero);
      case element_type::f6e2m3: return small_float(6, 3, 1, specials::none);
      case element_type::f6e3m2: return small_float(6, 2, 3, specials::none);
      case element_type::f4e2m1: return small_float(4, 1, 1, specials::none);
      default: return std::nullopt;
    }
  }

  [[nodiscard]] bool has_minus_zero() const { return specials_ != specials::nan_for_minus_zero; }

  [[nodiscard]] double decode(int code) const {
    const int magnitude = code % sign_;
    const int field = std::max(magnitude / steps_, 1);
    double value = std::ldexp(magnitude - ((field - 1) * steps_), field - bias_) / steps_;
    if (magnitude > largest() || (code == sign_ && !has_minus_zero())) {
      const bool infinite = specials_ == specials::ieee && magnitude == largest() + 1;
      value = infinite ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
    }
    return code >= sign_ ? -value : value;
  }

  /// Rounds to nearest, ties to even. Nothing for a NaN in a format that has none.
  [[nodiscard]] std::optional<int> encode(double value, bool saturate) const {
    const int sign = std::signbit(value) ? sign_ : 0;
    const int nan = has_minus_zero() ? sign + sign_ - 1 : sign_;
    if (std::isnan(value)) return specials_ == specials::none ? std::nullopt : std::optional(nan);
    const double size = std::min(std::abs(value), 2 * decode(largest()));
    const int field = size == 0 ? 1 : std::max(std::ilogb(size) + bias_, 1);
    int magnitude =
        ((field - 1) * steps_) + static_cast<int>(std::rint(std::ldexp(size * steps_, bias_ - field)));
    if (saturate || specials_ == specials::none) magnitude = std::min(magnitude, largest());
    if (magnitude > largest()) return specials_ == specials::ieee ? sign + largest() + 1 : nan;
    return magnitude == 0 && !has_minus_zero() ? 0 : sign + magnitude;
  }

 private:
  enum class specials : std::uint8_t { none, ieee, nan_on_top, nan_for_minus_zero };

  small_float(unsigned bits, unsigned fraction_bits, int bias, specials kind)
      : sign_(static_cast<int>(1U << (bits - 1))),
        steps_(static_cast<int>(1U << fraction_bits)),
        bias_(bias),
        specials_(kind) {}

  /// The code of the largest finite value.
  [[nodiscard]] int largest() const {
    if (specials_ == specials::ieee) return sign_ - 1 - steps_;
    return specials_ == specials::nan_on_top ? sign_ - 2 : sign_ - 1;
  }

  int sign_;
  /// The number of codes with one exponent.
  int steps_;
  int bias_;
  specials specials_;
};

}  // namespace regraft::detail::evaluators
