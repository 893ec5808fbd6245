// The loops behind tensor_layout.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "regraft/core/tensor.hpp"

namespace regraft::detail {

/// One loop of a copy. The steps are in bytes.
struct copy_axis {
  std::int64_t count = 1;
  std::int64_t from_step = 0;
  std::int64_t to_step = 0;
};

/// Copies in tiles that stay in the cache. `Cell` is `cell` where that is known at compile time, else 0.
template <std::size_t Cell>
void copy_plane(const std::byte* from, std::byte* to, copy_axis rows, copy_axis columns, std::size_t cell) {
  constexpr std::int64_t tile = 32;
  const std::int64_t width = rows.count == 1 ? columns.count : tile;
  for (std::int64_t top = 0; top < rows.count; top += tile) {
    for (std::int64_t left = 0; left < columns.count; left += width) {
      const std::int64_t right = std::min(left + width, columns.count);
      for (std::int64_t row = top; row < std::min(top + tile, rows.count); ++row) {
        for (std::int64_t column = left; column < right; ++column) {
          std::memcpy(to + (row * rows.to_step) + (column * columns.to_step),
                      from + (row * rows.from_step) + (column * columns.from_step), Cell != 0 ? Cell : cell);
        }
      }
    }
  }
}

/// Transposes four rows of four words in vector registers.
inline void transpose_square(const std::byte* from, std::int64_t from_step, std::byte* to,
                             std::int64_t to_step) {
  using words [[gnu::vector_size(16)]] = std::uint32_t;
  const auto load = [&](std::int64_t row) {
    words loaded;
    std::memcpy(&loaded, from + (row * from_step), sizeof(words));
    return loaded;
  };
  const auto store = [&](std::int64_t row, words upper, words lower) {
    const words first = __builtin_shufflevector(upper, lower, 0, 1, 4, 5);
    const words second = __builtin_shufflevector(upper, lower, 2, 3, 6, 7);
    std::memcpy(to + (row * to_step), &first, sizeof(words));
    std::memcpy(to + ((row + 1) * to_step), &second, sizeof(words));
  };
  const words a = load(0);
  const words b = load(1);
  const words c = load(2);
  const words d = load(3);
  store(0, __builtin_shufflevector(a, b, 0, 4, 1, 5), __builtin_shufflevector(c, d, 0, 4, 1, 5));
  store(2, __builtin_shufflevector(a, b, 2, 6, 3, 7), __builtin_shufflevector(c, d, 2, 6, 3, 7));
}

inline constexpr std::int64_t tile_side = 64;

/// Transposes at most `tile_side` rows of as many words, both multiples of four. Rows of the result that lie
/// a power of two apart would crowd each other out of the cache, so it is put together apart from them.
/// `readable` counts the source's rows, with those of later tiles.
inline void transpose_tile(const std::byte* from, std::byte* to, copy_axis rows, copy_axis columns,
                           std::int64_t readable) {
  constexpr std::int64_t word = 4;
  constexpr std::int64_t line = 16;
  constexpr std::int64_t pitch = (tile_side + line) * word;
  alignas(64) std::array<std::byte, tile_side * pitch> tile;  // NOLINT(*-pro-type-member-init)
  for (std::int64_t column = 0; column < columns.count; column += word) {
    const std::byte* const source = from + (column * columns.from_step);
    for (std::int64_t row = 0; row < rows.count; row += word) {
      // Each of the source's rows lies in a page of its own, where the processor would not look ahead.
      const std::int64_t ahead = line + (row % line / word);
      if (column + ahead < readable)
        __builtin_prefetch(source + (ahead * columns.from_step) + (row / line * line * word));
      transpose_square(source + (row * word), columns.from_step,
                       tile.data() + (row * pitch) + (column * word), pitch);
    }
  }
  for (std::int64_t row = 0; row < rows.count; ++row)
    std::memcpy(to + (row * rows.to_step), tile.data() + (row * pitch),
                static_cast<std::size_t>(columns.count * word));
}

/// `copy_plane` for words that are adjacent along the source's `rows` and the result's `columns`.
inline void transpose_words(const std::byte* from, std::byte* to, copy_axis rows, copy_axis columns) {
  constexpr std::int64_t word = 4;
  const std::int64_t height = rows.count / word * word;
  const std::int64_t width = columns.count / word * word;
  for (std::int64_t left = 0; left < width; left += tile_side) {
    for (std::int64_t top = 0; top < height; top += tile_side) {
      transpose_tile(from + (left * columns.from_step) + (top * word),
                     to + (top * rows.to_step) + (left * word),
                     {std::min(tile_side, height - top), word, rows.to_step},
                     {std::min(tile_side, width - left), columns.from_step, word}, width - left);
    }
  }
  if (height < rows.count)
    copy_plane<word>(from + (height * word), to + (height * rows.to_step),
                     {rows.count - height, word, rows.to_step}, columns, word);
  if (width < columns.count)
    copy_plane<word>(from + (width * columns.from_step), to + (width * word), {height, word, rows.to_step},
                     {columns.count - width, columns.from_step, word}, word);
}

inline void copy_axes(const std::byte* from, std::byte* to, std::span<const copy_axis> axes,
                      std::size_t cell) {
  if (axes.size() > 2) {
    for (std::int64_t i = 0; i < axes[0].count; ++i) {
      copy_axes(from + (i * axes[0].from_step), to + (i * axes[0].to_step), axes.subspan(1), cell);
    }
    return;
  }
  if (cell == 4 && axes[0].from_step == 4 && axes[1].to_step == 4)
    return transpose_words(from, to, axes[0], axes[1]);
  switch (cell) {
    case 1: return copy_plane<1>(from, to, axes[0], axes[1], cell);
    case 2: return copy_plane<2>(from, to, axes[0], axes[1], cell);
    case 4: return copy_plane<4>(from, to, axes[0], axes[1], cell);
    case 8: return copy_plane<8>(from, to, axes[0], axes[1], cell);
    default: return copy_plane<0>(from, to, axes[0], axes[1], cell);
  }
}

/// The strides of both sides count elements of `width` bytes, and no extent is 0.
inline void copy_strided(const std::byte* from, std::byte* to, const ints& extents, const ints& strides,
                         const ints& to_strides, std::int64_t width) {
  std::vector<copy_axis> axes;  // innermost first, until reversed
  std::int64_t cell = width;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    if (extents[axis] == 1) continue;
    const std::int64_t from_step = strides[axis] * width;
    const std::int64_t to_step = to_strides[axis] * width;
    if (axes.empty() && from_step == cell && to_step == cell) {
      cell *= extents[axis];
    } else if (!axes.empty() && from_step == axes.back().from_step * axes.back().count &&
               to_step == axes.back().to_step * axes.back().count) {
      axes.back().count *= extents[axis];
    } else {
      axes.push_back({extents[axis], from_step, to_step});
    }
  }
  if (axes.size() < 2) axes.resize(2);
  // The tiles span the axis that is densest in the result and the one that is densest in the source.
  std::iter_swap(axes.begin() + 1,
                 std::min_element(axes.begin() + 1, axes.end(), [](const copy_axis& a, const copy_axis& b) {
                   return std::abs(a.from_step) < std::abs(b.from_step);
                 }));
  std::reverse(axes.begin(), axes.end());
  copy_axes(from, to, axes, static_cast<std::size_t>(cell));
}

/// The bit patterns of elements narrower than a byte, as a u8 tensor.
inline tensor unpacked_bits(const tensor& source) {
  const auto bits = static_cast<std::size_t>(bit_width(source.element()));
  const byte_span packed = source.bytes();
  byte_buffer codes(static_cast<std::size_t>(source.size()));
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const std::size_t shift = i * bits % 8;
    std::byte code = packed[i * bits / 8] >> shift;
    if (shift + bits > 8) code |= packed[(i * bits / 8) + 1] << (8 - shift);
    codes[i] = code & (std::byte{0xff} >> (8 - bits));
  }
  return tensor::owning(element_type::u8, source.extents(), std::move(codes));
}

/// The inverse of `unpacked_bits`. It ignores the high bits of each byte.
inline tensor packed_bits(element_type element, const tensor& unpacked) {
  const auto bits = static_cast<std::size_t>(bit_width(element));
  const byte_span codes = unpacked.bytes();
  byte_buffer packed(((codes.size() * bits) + 7) / 8);
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const std::size_t shift = i * bits % 8;
    const std::byte code = codes[i] & (std::byte{0xff} >> (8 - bits));
    packed[i * bits / 8] |= code << shift;
    if (shift + bits > 8) packed[(i * bits / 8) + 1] |= code >> (8 - shift);
  }
  return tensor::owning(element, unpacked.extents(), std::move(packed));
}

}  // namespace regraft::detail
