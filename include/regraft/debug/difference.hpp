// Compares tensors up to rounding.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "regraft/core/tensor_values.hpp"

namespace regraft {

/// Says how `found` departs from `expected`, or nothing if it does not. Floats may differ by `tolerance`
/// times the sum of their own size and the tensor's typical one.
inline std::optional<std::string> difference(const tensor& expected, const tensor& found, double tolerance) {
  if (expected == found) return std::nullopt;
  if (!expected || !found || expected.element() != found.element() || expected.extents() != found.extents() ||
      !is_floating(expected.element()) || !is_computable(expected.element())) {
    return message("expected ", expected, ", found ", found);
  }
  const std::vector<double> wanted = to_vector<double>(expected);
  const std::vector<double> got = to_vector<double>(found);
  // Masks hold huge numbers, which would hide every other difference.
  constexpr double most_typical = 100;
  double typical = 0;
  for (const double value : wanted)
    typical += std::abs(value) < most_typical ? std::abs(value) / static_cast<double>(wanted.size()) : 0;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const bool same = wanted[index] == got[index] || (std::isnan(wanted[index]) && std::isnan(got[index]));
    const bool close = std::isfinite(wanted[index]) && std::abs(wanted[index] - got[index]) <=
                                                           tolerance * (std::abs(wanted[index]) + typical);
    if (!same && !close)
      return message("element ", index, " should be ", wanted[index], ", but is ", got[index]);
  }
  return std::nullopt;
}

}  // namespace regraft
