// QUANTIZE and DEQUANTIZE, and the shift between signed and unsigned integers of 8 bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "regraft/passes/back/tflite/helpers/lowering.hpp"

namespace regraft::to_tflite {

using to::quantization;

/// Integers, with what they stand for.
struct quantized {
  term value;
  quantization steps;

  [[nodiscard]] term real() const { return make<to::dequantize>(value, steps.of_operand(0)); }

  /// The same numbers in `wanted`, of the given type.
  [[nodiscard]] quantized as(const quantization& wanted, element_type element) const {
    if (wanted == steps && element == value.element()) return *this;
    return {make<to::quantize>(value, steps.of_operand(0), wanted.of_result(element)), wanted};
  }

  /// The same numbers in the other type of 8 bits, whose zero point lies 128 away.
  [[nodiscard]] quantized shifted() const {
    const bool is_signed = value.element() == element_type::i8;
    const element_type other = is_signed ? element_type::u8 : element_type::i8;
    quantization moved = steps;
    for (std::int64_t& zero : moved.zero_points) zero += is_signed ? 128 : -128;
    if (!value.value()) return as(moved, other);
    const auto produce = [source = value.value()](const byte_sink& sink) {
      source.stream([&](byte_span piece) {
        byte_buffer flipped(piece.begin(), piece.end());
        for (std::byte& item : flipped) item ^= std::byte{0x80};
        sink(flipped);
      });
    };
    return {in_place_of(value, tensor::deferred(other, value.value().extents(), produce)), std::move(moved)};
  }
};

/// Whether the node is what `quantized::shifted` makes.
inline bool is_shift(node subject) {
  if (!subject.is<to::quantize>()) return false;
  const quantization before = to::operand_quantization(subject, 0);
  const quantization after = to::result_quantization(subject);
  const element_type source = subject.operand(0).element();
  const element_type target = subject.out().element();
  return before.is_per_tensor() && before.scales == after.scales && source != target &&
         bit_width(source) == 8 && bit_width(target) == 8 &&
         after.zero_points[0] - before.zero_points[0] == (source == element_type::i8 ? 128 : -128);
}

}  // namespace regraft::to_tflite
