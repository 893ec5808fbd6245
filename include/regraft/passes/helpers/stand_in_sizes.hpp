// Weighs values against each other where their sizes are symbolic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "regraft/core/shape.hpp"

namespace regraft::helpers {

inline constexpr std::int64_t usual_stand_in = 256;

/// The elements of a value if each named or unknown size is `stand_in`, as far as its bounds allow.
inline double elements_at(const shape& sizes, std::int64_t stand_in) {
  const auto number = [&](std::string_view /*name*/) { return std::optional(dim(stand_in)); };
  double count = sizes.has_rank() ? 1 : static_cast<double>(stand_in);
  for (const dim& size : sizes) {
    const size_range bounds = bounds_of(size);
    const std::int64_t guess =
        size.is_constant()
            ? size.value()
            : std::max<std::int64_t>(substitute(size, number).constant().value_or(stand_in), 1);
    count *= static_cast<double>(std::max(std::min(guess, bounds.most), bounds.least));
  }
  return count;
}

/// The same, but so few at most that millions of them can be added.
inline std::int64_t likely_elements(const shape& sizes, std::int64_t stand_in = usual_stand_in) {
  constexpr double most = 0x1p36;
  return static_cast<std::int64_t>(std::min(most, elements_at(sizes, stand_in)));
}

}  // namespace regraft::helpers
