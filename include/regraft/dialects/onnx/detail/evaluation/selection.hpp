// Picks and arranges elements of any fixed width. Like all the evaluators' building blocks, these give a
// null tensor for a null operand or one that does not fit, so only the end of a chain needs checking.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regraft/core/tensor_layout.hpp"
#include "regraft/dialects/onnx/semantics/axes.hpp"

namespace regraft::detail::evaluators {

using onnx_semantics::axes_between;
using onnx_semantics::axis_list;

/// No operand, result or intermediate may be larger, so sizes multiply without overflow.
inline constexpr std::int64_t most_elements = std::int64_t{1} << 31;

/// The limit for work whose size nothing in the file bears out, such as a loop over an empty tensor's rows.
inline constexpr std::int64_t most_unbacked_elements = std::int64_t{1} << 24;

/// An extent of 0 counts as 1, since loops still run over the others.
inline bool is_manageable(ints extents, std::int64_t most = most_elements) {
  std::ranges::replace(extents, 0, 1);
  return checked_product(extents).value_or(most + 1) <= most;
}

inline std::size_t as_size(std::int64_t count) { return static_cast<std::size_t>(count); }

/// The product of `extents` from axis `first` up to, and without, `last`.
inline std::int64_t volume(const ints& extents, std::size_t first = 0, std::size_t last = SIZE_MAX) {
  std::int64_t product = 1;
  for (std::size_t axis = first; axis < std::min(last, extents.size()); ++axis) product *= extents[axis];
  return product;
}

inline ints counting(std::int64_t count) {
  ints numbers(as_size(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// An index counted from the front. It is out of range if `index` was.
inline std::int64_t from_front(std::int64_t index, std::int64_t size) {
  return index < 0 ? index + size : index;
}

/// The numbers of the elements that `strided_read` would read.
inline ints strided_positions(const ints& extents, const ints& strides) {
  ints positions{0};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    ints finer;
    finer.reserve(positions.size() * as_size(extents[axis]));
    for (const std::int64_t base : positions) {
      for (std::int64_t i = 0; i < extents[axis]; ++i) finer.push_back(base + (i * strides[axis]));
    }
    positions = std::move(finer);
  }
  return positions;
}

inline std::optional<ints> common_extents(ints a, ints b) {
  if (a.size() < b.size()) a.swap(b);
  for (std::size_t axis = 0; axis < b.size(); ++axis) {
    std::int64_t& extent = a[a.size() - b.size() + axis];
    if (extent == 1) extent = b[axis];
  }
  return broadcasts_to(b, a) && is_manageable(a) ? std::optional(std::move(a)) : std::nullopt;
}

/// The elements of an integer or bool tensor.
inline std::optional<ints> integers(const tensor& x) { return x ? facts(x).integers() : std::nullopt; }

inline tensor reshaped(const tensor& x, ints extents) {
  return x && checked_product(extents) == x.size() ? x.reshaped(std::move(extents)) : tensor();
}

inline tensor flat(const tensor& x) { return x ? x.reshaped({x.size()}) : x; }

/// Appends axes of size 1 up to `rank`, so that `x` broadcasts along trailing axes.
inline tensor extended(const tensor& x, std::size_t rank) {
  if (!x || x.rank() > rank) return {};
  ints extents = x.extents();
  extents.resize(rank, 1);
  return x.reshaped(std::move(extents));
}

inline tensor stretched(const tensor& x, const ints& extents) {
  return x && is_manageable(extents) && broadcasts_to(x.extents(), extents) ? broadcast_to(x, extents)
                                                                            : tensor();
}

inline tensor permuted(const tensor& x, const axis_list& order) {
  return x && x.rank() == order.size() ? transposed(x, ints(order.begin(), order.end())) : tensor();
}

/// Swaps the last two axes.
inline tensor flipped(const tensor& x) {
  if (!x || x.rank() < 2) return x;
  axis_list order = axes_between(0, x.rank());
  std::iter_swap(order.end() - 1, order.end() - 2);
  return permuted(x, order);
}

/// Every bit is 0.
inline tensor zeros(element_type element, const ints& extents) {
  return is_manageable(extents) ? tensor::owning(element, extents, zeroed_bytes(element, extents)) : tensor();
}

inline tensor joined(const tensors& parts, std::size_t axis) {
  for (const tensor& part : parts) {
    if (!part || axis >= part.rank() || part.element() != parts.front().element()) return {};
    ints extents = part.extents();
    extents[axis] = parts.front().extents()[axis];
    if (extents != parts.front().extents()) return {};
  }
  return parts.empty() ? tensor() : concatenated(parts, axis);
}

/// `count` slices along `axis`, from `first` on.
inline tensor part_of(const tensor& x, std::size_t axis, std::int64_t first, std::int64_t count) {
  if (!x || axis >= x.rank() || first < 0 || count < 0 || count > x.extents()[axis] - first) return {};
  const ints strides = row_major_strides(x.extents());
  ints extents = x.extents();
  extents[axis] = count;
  return strided_read(x, std::move(extents), strides, first * strides[axis]);
}

/// Adds slices that are filled with the one element of `fill`.
inline tensor padded(const tensor& x, std::size_t axis, std::int64_t before, std::int64_t after,
                     const tensor& fill) {
  if (!x || axis >= x.rank()) return {};
  const auto margin = [&](std::int64_t count) {
    ints extents = x.extents();
    extents[axis] = count;
    return stretched(reshaped(fill, {}), extents);
  };
  return before == 0 && after == 0 ? x : joined({margin(before), x, margin(after)}, axis);
}

/// The slices at `positions` along `axis`.
inline tensor taken(const tensor& x, std::size_t axis, const ints& positions) {
  if (!x || axis >= x.rank()) return {};
  const element_type element = x.element();
  ints extents = x.extents();
  const std::int64_t size = std::exchange(extents[axis], std::ssize(positions));
  const auto outside = [&](std::int64_t position) { return position < 0 || position >= size; };
  if (!is_manageable(extents) || std::ranges::any_of(positions, outside)) return {};
  if (is_sub_byte(element)) return packed_bits(element, taken(unpacked_bits(x), axis, positions));
  byte_buffer buffer = zeroed_bytes(element, extents);
  const std::size_t run = as_size(volume(extents, axis + 1) * (bit_width(element) / 8));
  const std::byte* from = x.bytes().data();
  for (std::byte* to = buffer.data(); to != buffer.data() + buffer.size(); from += as_size(size) * run) {
    for (const std::int64_t position : positions) {
      // A copy of a size that the compiler knows needs no call.
      if (run == sizeof(float)) {
        std::memcpy(to, from + (as_size(position) * sizeof(float)), sizeof(float));
      } else {
        std::memcpy(to, from + (as_size(position) * run), run);
      }
      to += run;
    }
  }
  return tensor::owning(element, std::move(extents), std::move(buffer));
}

/// Element by element `yes` or `no`, all three broadcast.
inline tensor chosen(const tensor& condition, const tensor& yes, const tensor& no) {
  if (!condition || !yes || !no || condition.element() != element_type::boolean) return {};
  auto extents = common_extents(yes.extents(), no.extents());
  if (extents) extents = common_extents(*extents, condition.extents());
  if (!extents) return {};
  ints positions = to_vector<std::int64_t>(broadcast_to(condition, *extents));
  for (std::int64_t index = 0; std::int64_t& position : positions) {
    position = (position * std::ssize(positions)) + index++;
  }
  const tensor both = joined({flat(stretched(no, *extents)), flat(stretched(yes, *extents))}, 0);
  return reshaped(taken(both, 0, positions), *extents);
}

/// The axes that are not among `axes`, and then those.
inline axis_list moved_last(const axis_list& axes, std::size_t rank) {
  axis_list order = axes_between(0, rank);
  std::erase_if(order, [&](std::size_t axis) { return std::ranges::find(axes, axis) != axes.end(); });
  order.insert(order.end(), axes.begin(), axes.end());
  return order;
}

/// A matrix whose rows run along `axes`.
inline tensor to_rows(const tensor& x, const axis_list& axes) {
  const tensor moved = x ? permuted(x, moved_last(axes, x.rank())) : x;
  if (!moved) return {};
  const std::size_t kept = x.rank() - axes.size();
  return moved.reshaped({volume(moved.extents(), 0, kept), volume(moved.extents(), kept)});
}

/// The tensor of `extents` that `to_rows` would turn into `rows`.
inline tensor from_rows(const tensor& rows, const axis_list& axes, const ints& extents) {
  const axis_list order = moved_last(axes, extents.size());
  if (order.size() != extents.size()) return {};
  ints moved(order.size());
  axis_list inverse(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    moved[axis] = extents[order[axis]];
    inverse[order[axis]] = axis;
  }
  return permuted(reshaped(rows, moved), inverse);
}

}  // namespace regraft::detail::evaluators
