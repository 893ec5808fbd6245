// The 16-bit floats, which C++20 lacks.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace regraft::detail {

/// An IEEE 754 format of 16 bits with `Mantissa` stored fraction bits.
template <unsigned Mantissa>
class narrow_float {
 public:
  narrow_float() = default;

  /// Rounds once, to nearest with ties to even.
  explicit narrow_float(double value) {
    const auto wide = std::bit_cast<std::uint64_t>(value);
    const auto sign = static_cast<std::uint16_t>((wide >> 48U) & 0x8000U);
    const int exponent = static_cast<int>((wide >> 52U) & 0x7ffU) - 1023 + bias;
    const std::uint64_t significand = (wide & (hidden_bit - 1)) | hidden_bit;
    const unsigned dropped = 52 - Mantissa + static_cast<unsigned>(std::max(1 - exponent, 0));
    std::uint64_t magnitude = 0;
    if (value != value) {
      magnitude = infinity | (1U << (Mantissa - 1));
    } else if (dropped < 64) {
      const std::uint64_t odd = (significand >> dropped) & 1U;
      const std::uint64_t rounded = (significand + (std::uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
      // The hidden bit of `rounded` carries into the exponent field.
      const auto field = static_cast<std::uint64_t>(std::max(exponent - 1, 0)) << Mantissa;
      magnitude = std::min<std::uint64_t>(field + rounded, infinity);
    }
    bits_ = static_cast<std::uint16_t>(sign | magnitude);
  }

  explicit operator double() const {
    const std::uint64_t magnitude = bits_ & 0x7fffU;
    const std::uint64_t shifted = magnitude << (52 - Mantissa);
    // Multiplying rebiases normal and subnormal values alike.
    constexpr auto rebias = std::bit_cast<double>(std::uint64_t{2046 - bias} << 52U);
    const double value = magnitude >= infinity
                             ? std::bit_cast<double>(shifted | (std::uint64_t{0x7ff} << 52U))
                             : std::bit_cast<double>(shifted) * rebias;
    return (bits_ & 0x8000U) != 0 ? -value : value;
  }

 private:
  static constexpr int bias = static_cast<int>((1U << (14 - Mantissa)) - 1);
  static constexpr std::uint32_t infinity = 0x7fffU >> Mantissa << Mantissa;
  static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52U;

  std::uint16_t bits_ = 0;
};

using float16 = narrow_float<10>;
using bfloat16 = narrow_float<7>;

}  // namespace regraft::detail
