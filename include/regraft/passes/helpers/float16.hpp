// Weights of float32 as float16. They are streamed, so a large weight never lies whole in memory.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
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

/// The bits of so many floats. Compilers turn a loop of a fixed length into vector instructions, even at -O2.
using float_lanes = std::array<std::uint32_t, 32>;

/// Calls `visit(lanes, count)` for each stretch of `floats`. The last is filled up with zeros.
template <std::invocable<const float_lanes&, std::size_t> Visit>
void for_each_stretch(byte_span floats, const Visit& visit) {
  float_lanes lanes{};
  for (; floats.size() >= sizeof(lanes); floats = floats.subspan(sizeof(lanes))) {
    std::memcpy(lanes.data(), floats.data(), sizeof(lanes));
    visit(lanes, lanes.size());
  }
  if (floats.empty()) return;
  lanes = {};
  std::memcpy(lanes.data(), floats.data(), floats.size());
  visit(lanes, floats.size() / sizeof(float));
}

/// `weight` must hold float32.
inline magnitudes magnitudes_of(const tensor& weight) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::array<float, float_lanes().size()> least{};
  std::array<float, float_lanes().size()> largest{};
  least.fill(infinity);
  weight.storage()->stream_unordered([&](byte_span piece) {
    auto low = least;
    auto high = largest;
    for_each_stretch(piece, [&](const float_lanes& lanes, std::size_t /*count*/) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const auto size = static_cast<std::int32_t>(lanes[lane] & 0x7fffffffU);
        // Of what does not count, these make 0 and a NaN, which no comparison takes.
        const auto finite = std::bit_cast<float>(size & -static_cast<std::int32_t>(size < 0x7f800000));
        const auto nonzero = std::bit_cast<float>(size | -static_cast<std::int32_t>(size == 0));
        high[lane] = finite > high[lane] ? finite : high[lane];
        low[lane] = nonzero < low[lane] ? nonzero : low[lane];
      }
    });
    least = low;
    largest = high;
  });
  const float most = std::ranges::max(largest);
  return {most == 0 ? 0 : std::ranges::min(least), most};
}

/// The bits of the nearest float16, with ties to even. It has no branch, for the sake of vector instructions.
[[gnu::always_inline]] inline std::uint16_t float16_bits(std::uint32_t single) {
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
  const std::int32_t special = choose(size > 0x7f800000, 0x7e00 | ((size >> dropped) & 0x3ff), 0x7c00);
  const std::int32_t finite = choose(size < std::bit_cast<std::int32_t>(least_normal_float16), small, normal);
  const std::int32_t bits = choose(size < std::bit_cast<std::int32_t>(0x1p16F), finite, special);
  return static_cast<std::uint16_t>(static_cast<std::uint32_t>(bits) | ((single >> 16U) & 0x8000U));
}

/// `halves` has half the size of `floats`.
inline void narrow_portably(byte_span floats, std::byte* halves) {
  for_each_stretch(floats, [&](const float_lanes& lanes, std::size_t count) {
    std::array<std::uint16_t, float_lanes().size()> narrow{};
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) narrow[lane] = float16_bits(lanes[lane]);
    std::memcpy(halves, narrow.data(), count * sizeof(std::uint16_t));
    halves += count * sizeof(std::uint16_t);
  });
}

#ifdef __x86_64__
/// Gives the same bits, by the instruction that most such processors have for it.
[[gnu::target("avx,f16c")]] inline void narrow_by_f16c(byte_span floats, std::byte* halves) {
  using singles [[gnu::vector_size(32)]] = float;
  constexpr int to_nearest = 0;
  const std::size_t whole = floats.size() / sizeof(singles) * sizeof(singles);
  for (std::size_t done = 0; done < whole; done += sizeof(singles)) {
    singles wide;
    std::memcpy(&wide, floats.data() + done, sizeof(wide));
    const auto narrow = __builtin_ia32_vcvtps2ph256(wide, to_nearest);
    std::memcpy(halves + (done / 2), &narrow, sizeof(narrow));
  }
  narrow_portably(floats.subspan(whole), halves + (whole / 2));
}
#endif

inline void narrow_floats(byte_span floats, std::byte* halves) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("f16c")) return narrow_by_f16c(floats, halves);
#endif
  narrow_portably(floats, halves);
}

inline void stream_as_float16(const tensor& weight, const byte_sink& sink) {
  constexpr std::size_t block_size = std::size_t{512} << 10U;
  byte_buffer block;
  weight.stream([&](byte_span piece) {
    for (; !piece.empty(); piece = piece.subspan(2 * block.size())) {
      block.resize(std::min(piece.size(), block_size) / 2);
      narrow_floats(piece.first(2 * block.size()), block.data());
      sink(block);
    }
  });
}

/// `weight` must hold float32. A large one is converted only while it is written.
inline tensor as_float16(const tensor& weight) {
  tensor narrow = tensor::deferred(element_type::f16, weight.extents(),
                                   [weight](const byte_sink& sink) { stream_as_float16(weight, sink); });
  constexpr std::int64_t most_kept = 1024;
  if (weight.size() > most_kept) return narrow;
  return tensor::owning(element_type::f16, weight.extents(), {narrow.bytes().begin(), narrow.bytes().end()});
}

}  // namespace regraft::helpers
