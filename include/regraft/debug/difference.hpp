// Compares tensors up to rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "regraft/core/tensor_values.hpp"

namespace regraft {

namespace detail {

/// Masks hold huge negative numbers, which would hide every other difference. So large values count only
/// where a quarter of all are large and positive.
inline double typical_size(std::vector<double> values) {
  constexpr double most_averaged = 100;
  double mean = 0;
  for (const double value : values)
    mean += std::abs(value) < most_averaged ? std::abs(value) / static_cast<double>(values.size()) : 0;
  const std::size_t count = values.size();
  std::erase_if(values, [](double value) { return !std::isfinite(value) || value < most_averaged; });
  const std::size_t rank = count / 4;
  if (rank == 0 || values.size() <= rank) return mean;
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank), std::greater{});
  return values[rank];
}

}  // namespace detail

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
  const double typical = detail::typical_size(wanted);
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
