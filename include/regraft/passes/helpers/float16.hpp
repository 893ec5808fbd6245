// Weights of float32 as float16. Both functions stream, so a large weight never lies whole in memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "regraft/core/tensor_layout.hpp"

namespace regraft::helpers {

inline constexpr float largest_float16 = 65504;
/// Below this float16 loses digits, and some hardware has only 0.
inline constexpr float least_normal_float16 = 0x1p-14F;

/// Of the elements that are finite and not 0. Both are 0 if there are none.
struct magnitudes {
  float least = 0;
  float largest = 0;
};

/// `weight` must hold float32.
inline magnitudes magnitudes_of(const tensor& weight) {
  constexpr auto infinity = std::bit_cast<std::int32_t>(std::numeric_limits<float>::infinity());
  std::int32_t least = infinity;
  std::int32_t largest = 0;
  weight.stream([&](byte_span piece) {
    // Floats without their signs are in the order of their bits. Locals let the loop use vector instructions.
    std::int32_t low = least;
    std::int32_t high = largest;
    for (std::size_t at = 0; at < piece.size() / sizeof(float); ++at) {
      std::int32_t bits = 0;
      std::memcpy(&bits, piece.data() + (at * sizeof(bits)), sizeof(bits));
      bits &= std::numeric_limits<std::int32_t>::max();
      const std::int32_t finite = bits & -static_cast<std::int32_t>(bits < infinity);
      const std::int32_t nonzero = bits | (infinity & -static_cast<std::int32_t>(bits == 0));
      high = finite > high ? finite : high;
      low = nonzero < low ? nonzero : low;
    }
    least = low;
    largest = high;
  });
  return {largest == 0 ? 0 : std::bit_cast<float>(least), std::bit_cast<float>(largest)};
}

/// The bits of the nearest float16, with ties to even. It has no branch, for the sake of vector instructions.
inline std::uint16_t float16_bits(std::uint32_t single) {
  constexpr unsigned dropped = 13;
  constexpr std::int32_t rebias = (127 - 15) << 23;
  const auto size = static_cast<std::int32_t>(single & 0x7fffffffU);
  const auto choose = [](bool first, std::int32_t a, std::int32_t b) {
    return b ^ ((a ^ b) & -static_cast<std::int32_t>(first));
  };
  const std::int32_t normal = (size - rebias + 0xfff + ((size >> dropped) & 1)) >> dropped;
  // The last digit of a sum with one half is worth float16's least step, so the addition rounds to that.
  const std::int32_t small =
      std::bit_cast<std::int32_t>(std::bit_cast<float>(size) + 0.5F) - std::bit_cast<std::int32_t>(0.5F);
  const std::int32_t special = choose(size > 0x7f800000, 0x7e00, 0x7c00);
  const std::int32_t finite = choose(size < std::bit_cast<std::int32_t>(least_normal_float16), small, normal);
  const std::int32_t bits = choose(size < std::bit_cast<std::int32_t>(0x1p16F), finite, special);
  return static_cast<std::uint16_t>(static_cast<std::uint32_t>(bits) | ((single >> 16U) & 0x8000U));
}

/// `weight` must hold float32. A large one is converted only while it is written.
inline tensor as_float16(const tensor& weight) {
  const tensor narrow =
      tensor::deferred(element_type::f16, weight.extents(), [weight](const byte_sink& sink) {
        constexpr std::size_t block_size = std::size_t{1} << 17U;
        byte_buffer block;
        weight.stream([&](byte_span piece) {
          while (!piece.empty()) {
            const std::size_t count = std::min(piece.size() / sizeof(float), block_size);
            block.resize(count * sizeof(std::uint16_t));
            const std::byte* from = piece.data();
            std::byte* to = block.data();
            for (std::size_t at = 0; at < count; ++at) {
              std::uint32_t single = 0;
              std::memcpy(&single, from + (at * sizeof(single)), sizeof(single));
              const std::uint16_t half = float16_bits(single);
              std::memcpy(to + (at * sizeof(half)), &half, sizeof(half));
            }
            sink(block);
            piece = piece.subspan(count * sizeof(float));
          }
        });
      });
  constexpr std::int64_t most_kept = 1024;
  if (weight.size() > most_kept) return narrow;
  return tensor::owning(element_type::f16, weight.extents(), {narrow.bytes().begin(), narrow.bytes().end()});
}

}  // namespace regraft::helpers
