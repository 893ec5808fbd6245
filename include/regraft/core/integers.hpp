// Integer arithmetic for sizes and axes, which never overflows.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace regraft {

using ints = std::vector<std::int64_t>;

constexpr std::optional<std::int64_t> checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::nullopt : std::optional(sum);
}

constexpr std::optional<std::int64_t> checked_multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
}

/// The number of elements, or nothing if an extent is negative or the product overflows.
constexpr std::optional<std::int64_t> checked_product(std::span<const std::int64_t> extents) {
  std::int64_t product = 1;
  bool empty = false;
  bool overflows = false;
  for (const std::int64_t extent : extents) {
    if (extent < 0) return std::nullopt;
    empty |= extent == 0;
    overflows |= __builtin_mul_overflow(product, extent, &product);
  }
  return overflows && !empty ? std::nullopt : std::optional(product);
}

/// An axis counted from the front, or nothing if `axis` lies outside [-rank, rank).
constexpr std::optional<std::size_t> normalize_axis(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) return std::nullopt;
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

/// Unsigned indices, such as axes, as the signed numbers that attributes hold.
inline ints as_ints(const std::vector<std::size_t>& indices) {
  ints numbers;
  numbers.reserve(indices.size());
  for (const std::size_t index : indices) numbers.push_back(static_cast<std::int64_t>(index));
  return numbers;
}

/// The axes from `first` up to, and without, `end`.
template <std::integral First, std::integral End>
ints axis_range(First first, End end) {
  const auto start = static_cast<std::int64_t>(first);
  ints axes(static_cast<std::size_t>(std::max<std::int64_t>(static_cast<std::int64_t>(end) - start, 0)));
  for (std::size_t index = 0; index < axes.size(); ++index)
    axes[index] = start + static_cast<std::int64_t>(index);
  return axes;
}

template <std::integral Axis>
ints inverse_permutation(const std::vector<Axis>& order) {
  ints inverse(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis)
    inverse.at(static_cast<std::size_t>(order[axis])) = static_cast<std::int64_t>(axis);
  return inverse;
}

}  // namespace regraft
