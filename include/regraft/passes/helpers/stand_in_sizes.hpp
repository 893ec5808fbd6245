// Weighs values against each other where their sizes are symbolic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "regraft/core/shape.hpp"

namespace regraft::helpers {

/// About how many elements a value has: each named or unknown size counts as 256, within its bounds. It is
/// small enough that millions of them can be added.
inline std::int64_t likely_elements(const shape& sizes) {
  constexpr std::int64_t stand_in = 256;
  constexpr double most = 0x1p36;
  const auto number = [](std::string_view /*name*/) { return std::optional(dim(stand_in)); };
  double count = sizes.has_rank() ? 1 : stand_in;
  for (const dim& size : sizes) {
    const size_range bounds = bounds_of(size);
    const std::int64_t guess =
        size.is_constant()
            ? size.value()
            : std::max<std::int64_t>(substitute(size, number).constant().value_or(stand_in), 1);
    count *= static_cast<double>(std::max(std::min(guess, bounds.most), bounds.least));
  }
  return static_cast<std::int64_t>(std::min(count, most));
}

}  // namespace regraft::helpers
