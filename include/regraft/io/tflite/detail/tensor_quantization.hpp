// A node says what its integers stand for, and a file says that of a tensor. This finds it for each value.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "regraft/dialects/tflite/quantization.hpp"

namespace regraft::detail::tflite_io {

/// What the first reader that cares makes of a value, however it is moved on the way.
inline tflite_ops::quantization wanted_quantization(const out_port& value) {
  if (!is_integer(value.element()) || bit_width(value.element()) > 16) return {};
  for (std::vector<out_port> pending{value}; !pending.empty();) {
    const std::vector<in_port> uses = pending.back().destinations();
    pending.pop_back();
    for (const in_port& use : uses) {
      const node reader = use.consumer();
      if (auto steps = tflite_ops::operand_quantization(reader, use.index()); steps.is_per_tensor())
        return steps;
      if (tflite_ops::moved_operand(reader) != use.index()) continue;
      for (const out_port& output : reader.outputs()) pending.push_back(output);
    }
  }
  return {};
}

/// A bias in floats, in the units of its op's integer sums.
inline tensor integer_bias(const tensor& bias, const tflite_ops::quantization& steps) {
  std::vector<double> values = to_vector<double>(bias);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = std::nearbyint(values[index] / steps.scales.at(steps.is_per_tensor() ? 0 : index));
    if (!(std::abs(values[index]) < 0x1p31)) fail("a bias is too large for the scales of its op");
  }
  return make_tensor(element_type::i32, bias.extents(), values);
}

}  // namespace regraft::detail::tflite_io
