// Rearranges the elements of tensors of any type but string, bit for bit. Light: it needs no xtensor.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regraft/core/detail/strided_copy.hpp"
#include "regraft/core/tensor.hpp"

namespace regraft {

/// From this many elements on, a weight is better computed while it is written.
inline constexpr std::int64_t worth_deferring = std::int64_t{1} << 18;

/// How many elements apart neighbours along each axis lie. All 0 if there are no elements.
[[nodiscard]] inline ints row_major_strides(const ints& extents) {
  ints strides(extents.size());
  std::int64_t stride = checked_product(extents).value_or(0) > 0 ? 1 : 0;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= extents[axis];
  }
  return strides;
}

namespace detail {

/// In bytes. The source of a larger deferred read is never resident as a whole.
inline constexpr std::int64_t most_in_one_sweep = std::int64_t{64} << 20U;

inline bool is_sub_byte(element_type element) { return bit_width(element) % 8 != 0; }

inline byte_buffer zeroed_bytes(element_type element, const ints& extents) {
  const auto size = packed_size(element, extents);
  if (!size) fail("cannot lay out a tensor of ", element, extents);
  return byte_buffer(*size);
}

/// Whether a strided read, of at least one element, stays inside `size` elements.
inline bool stays_inside(std::int64_t size, const ints& extents, const ints& strides, std::int64_t offset) {
  std::int64_t lowest = offset;
  std::int64_t highest = offset;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    std::int64_t& bound = strides[axis] < 0 ? lowest : highest;
    const auto reach = checked_multiply(extents[axis] - 1, strides[axis]);
    const auto moved = reach ? checked_add(bound, *reach) : std::nullopt;
    if (!moved) return false;
    bound = *moved;
  }
  return lowest >= 0 && highest < size;
}

/// Fills `block` with the rows of a strided read that `part` has. It goes through a large source a stretch at
/// a time, and lets go of each.
inline void read_block(const tensor& source, const std::byte* from, ints part, const ints& strides,
                       byte_buffer& block) {
  constexpr std::int64_t most_resident = std::int64_t{16} << 20U;
  const std::int64_t width = bit_width(source.element()) / 8;
  const ints dense = row_major_strides(part);
  const auto reach = [&](std::int64_t axis) {
    const auto index = static_cast<std::size_t>(axis);
    return (part[index] - 1) * std::abs(strides[index]);
  };
  const auto outer = static_cast<std::size_t>(std::ranges::max(axis_range(0, part.size()), {}, reach));
  const std::int64_t count = part[outer];
  const bool is_large = std::cmp_greater(source.byte_size(), most_in_one_sweep);
  const std::int64_t step =
      is_large ? std::max<std::int64_t>(most_resident / std::max(std::abs(strides[outer]) * width, width), 1)
               : count;
  for (std::int64_t first = 0; first < count; first += step) {
    part[outer] = std::min(step, count - first);
    copy_strided(from + (first * strides[outer] * width), block.data() + (first * dense[outer] * width), part,
                 strides, dense, width);
    if (is_large) source.storage()->release();
  }
}

/// Computes a strided read as it is streamed, a few rows at a time, so that it never lies whole in memory.
inline void stream_read(const tensor& source, const ints& extents, const ints& strides, std::int64_t offset,
                        const byte_sink& sink) {
  constexpr std::int64_t fewest_rows = 16;
  // Each block maps a large source anew, so those are few.
  const std::int64_t block_size =
      std::cmp_greater(source.byte_size(), most_in_one_sweep) ? 32 << 20 : 1 << 20;
  const std::int64_t width = bit_width(source.element()) / 8;
  std::size_t axis = 0;
  while (extents[axis] == 1) ++axis;
  const std::int64_t row_size = source.size() / extents[axis] * width;
  const std::int64_t rows = std::max<std::int64_t>(block_size / row_size / fewest_rows, 1) * fewest_rows;
  // A source that is itself deferred lies in memory only while this one is streamed.
  byte_buffer computed;
  if (!source.storage()->is_at_hand()) {
    computed.reserve(source.byte_size());
    source.stream([&](byte_span piece) { computed.insert(computed.end(), piece.begin(), piece.end()); });
  }
  const std::byte* from = computed.empty() ? source.bytes().data() : computed.data();
  byte_buffer block;
  ints part = extents;
  for (std::int64_t first = 0; first < extents[axis]; first += rows) {
    part[axis] = std::min(rows, extents[axis] - first);
    block.resize(static_cast<std::size_t>(part[axis] * row_size));
    read_block(source, from + ((offset + (first * strides[axis])) * width), part, strides, block);
    sink(block);
  }
  source.storage()->release();
}

/// The elements of another tensor, each once.
class reordered_storage final : public deferred_storage {
 public:
  reordered_storage(const tensor& source, producer produce)
      : deferred_storage(source.byte_size(), std::move(produce)), source_(source.storage()) {}

  void stream_unordered(const byte_sink& sink) const override {
    const std::shared_ptr<const tensor_storage> source = source_.lock();
    source ? source->stream_unordered(sink) : stream(sink);
  }

 private:
  std::weak_ptr<const tensor_storage> source_;
};

/// Whether no element is read twice, since each stride passes all that the smaller ones reach.
inline bool reads_each_once(const ints& extents, const ints& strides) {
  std::vector<std::pair<std::int64_t, std::int64_t>> steps;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] > 1) steps.emplace_back(std::abs(strides[axis]), extents[axis]);
  }
  std::ranges::sort(steps);
  std::int64_t reached = 0;
  return std::ranges::all_of(steps, [&](const auto& step) {
    return step.first > std::exchange(reached, reached + (step.first * (step.second - 1)));
  });
}

inline tensor deferred_read(const tensor& source, const ints& extents, const ints& strides,
                            std::int64_t offset) {
  const auto produce = [=](const byte_sink& sink) { stream_read(source, extents, strides, offset, sink); };
  return {source.element(), extents, std::make_shared<reordered_storage>(source, produce)};
}

}  // namespace detail

/// The tensor whose element (i, j, ...) is element number `offset + i * strides[0] + j * strides[1] + ...`
/// of `source`. A stride may be 0 or negative. A read of the whole in order shares the bytes, untouched;
/// one that reorders a large tensor is deferred.
[[nodiscard]] inline tensor strided_read(const tensor& source, ints extents, const ints& strides,
                                         std::int64_t offset = 0) {
  const element_type element = source.element();
  const auto count = checked_product(extents);
  if (!count || strides.size() != extents.size() ||
      (*count > 0 && !detail::stays_inside(source.size(), extents, strides, offset))) {
    fail("cannot read ", extents, " with strides ", strides, " at ", offset, " from ", source.extents());
  }
  const ints dense = row_major_strides(extents);
  bool in_order = *count == source.size();
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    in_order = in_order && (extents[axis] == 1 || strides[axis] == dense[axis]);
  }
  if (in_order) return source.reshaped(std::move(extents));
  if (detail::is_sub_byte(element)) {
    return detail::packed_bits(
        element, strided_read(detail::unpacked_bits(source), std::move(extents), strides, offset));
  }
  if (*count == source.size() && *count >= worth_deferring && bit_width(element) > 0 &&
      detail::reads_each_once(extents, strides))
    return detail::deferred_read(source, extents, strides, offset);
  byte_buffer buffer = detail::zeroed_bytes(element, extents);
  const std::int64_t width = bit_width(element) / 8;
  if (!buffer.empty()) {
    detail::copy_strided(source.bytes().data() + (offset * width), buffer.data(), extents, strides, dense,
                         width);
  }
  return tensor::owning(element, std::move(extents), std::move(buffer));
}

/// Axis `i` of the result is axis `permutation[i]` of `source`.
[[nodiscard]] inline tensor transposed(const tensor& source, const ints& permutation) {
  const ints dense = row_major_strides(source.extents());
  std::vector<bool> taken(source.rank());
  ints extents;
  ints strides;
  for (const std::int64_t entry : permutation) {
    const auto axis = static_cast<std::size_t>(entry);
    if (axis >= taken.size() || taken[axis]) break;
    taken[axis] = true;
    extents.push_back(source.extents()[axis]);
    strides.push_back(dense[axis]);
  }
  if (extents.size() != source.rank() || permutation.size() != source.rank()) {
    fail(permutation, " is no permutation of the axes of ", source.extents());
  }
  return strided_read(source, std::move(extents), strides);
}

/// Whether NumPy's broadcasting stretches `from` to exactly `to`.
[[nodiscard]] inline bool broadcasts_to(const ints& from, const ints& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](std::int64_t have, std::int64_t want) { return have == want || have == 1; });
}

[[nodiscard]] inline tensor broadcast_to(const tensor& source, ints extents) {
  if (!broadcasts_to(source.extents(), extents)) fail("cannot broadcast ", source.extents(), " to ", extents);
  const ints dense = row_major_strides(source.extents());
  ints strides(extents.size());
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    if (source.extents()[axis] != 1) strides[extents.size() - source.rank() + axis] = dense[axis];
  }
  return strided_read(source, std::move(extents), strides);
}

/// The parts must agree in type and in every other extent.
[[nodiscard]] inline tensor concatenated(std::span<const tensor> parts, std::size_t axis) {
  if (parts.empty() || axis >= parts.front().rank()) fail("there is no axis ", axis, " to concatenate along");
  const element_type element = parts.front().element();
  ints extents = parts.front().extents();
  std::optional<std::int64_t> total = 0;
  for (const tensor& part : parts) {
    if (part.rank() == extents.size()) extents[axis] = part.extents()[axis];
    total = checked_add(*total, extents[axis]);
    if (!total || part.element() != element || part.extents() != extents) {
      fail("cannot concatenate ", element, parts.front().extents(), " and ", part.element(), part.extents(),
           " along axis ", axis);
    }
  }
  extents[axis] = *total;
  if (parts.size() == 1) return parts.front();
  if (detail::is_sub_byte(element)) {
    std::vector<tensor> codes(parts.size());
    std::ranges::transform(parts, codes.begin(), detail::unpacked_bits);
    return detail::packed_bits(element, concatenated(codes, axis));
  }
  byte_buffer buffer = detail::zeroed_bytes(element, extents);
  if (!buffer.empty()) {
    const std::int64_t rows = checked_product(std::span(extents).first(axis)).value_or(1);
    const std::int64_t pitch = std::ssize(buffer) / rows;
    std::byte* to = buffer.data();
    for (const tensor& part : parts) {
      const std::int64_t run = std::ssize(part.bytes()) / rows;
      if (run == 0) continue;
      const std::array<detail::copy_axis, 2> axes{{{}, {rows, run, pitch}}};
      detail::copy_axes(part.bytes().data(), to, axes, static_cast<std::size_t>(run));
      to += run;
    }
  }
  return tensor::owning(element, std::move(extents), std::move(buffer));
}

}  // namespace regraft
