// QuantizeLinear and DequantizeLinear, for TFLite. Unsigned integers become signed ones, which its kernels
// with a scale for each channel need. `fuse_tflite_quantizers` then makes integer ops of what lies between.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "regraft/passes/back/tflite/helpers/steps.hpp"

namespace regraft {
namespace to_tflite {

/// None unless the scales and zero points are constants, for the whole tensor or for one axis.
inline quantization stated_steps(const site& op) {
  const term zeros = op.in(2);
  if (!op.in(1).value() || op.in(1).element() != element_type::f32 || (zeros && !zeros.known().integers()) ||
      op[from::quantize_linear::block_size] != 0 || rank_of(op.in(1)) > 1)
    return {};
  quantization steps{to_vector<float>(op.in(1).value())};
  steps.zero_points = zeros ? zeros.known().integers().value_or(ints()) : ints(steps.scales.size());
  if (!steps.is_per_tensor()) steps.axis = from_front(op[from::quantize_linear::axis], op.in());
  const bool is_usual =
      std::ranges::all_of(steps.scales, [](float scale) { return std::isnormal(scale) && scale > 0; });
  return is_usual && steps.zero_points.size() == steps.scales.size() ? steps : quantization();
}

inline outcome quantize(const site& op) {
  if (const term known = computed(op.rw()[op.out()]); known != op.out()) return op.become(known);
  const element_type element = op.out().element();
  quantization steps = stated_steps(op);
  if (op.rw().options().exact) return refuse("TFLite's may round the other way");
  if (!steps.is_per_tensor() || !is_integer(element) || bit_width(element) != 8)
    return refuse("TFLite's takes one constant scale, and gives 8 bits");
  if (element == element_type::u8) steps.zero_points[0] -= 128;
  const quantized made{make<to::quantize>(op.in(), steps.of_result(element_type::i8)), steps};
  return op.become(element == element_type::u8 ? made.shifted().value : made.value);
}

inline outcome dequantize(const site& op) {
  const term x = is<from::quantize_linear>(op.in()) ? computed(op.in()) : op.in();
  // A bias, which the writer makes integers of again.
  if (x.element() == element_type::i32 && x.value()) return op.become(computed(op.rw()[op.out()]));
  const quantized given{x, stated_steps(op)};
  if (!given.steps || (!given.steps.is_per_tensor() && !x.value()) || !is_integer(x.element()) ||
      bit_width(x.element()) != 8 || op.out().element() != element_type::f32)
    return refuse("TFLite's takes 8 bits, and constant scales");
  return op.become((x.element() == element_type::u8 ? given.shifted() : given).real());
}

inline constexpr std::array quantization_rules{
    rule<from::dequantize_linear>(kernel<dequantize>),
    rule<from::quantize_linear>(kernel<quantize, reals>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_quantization;
}

template <>
struct pass<passes::lower_tflite_quantization> {
  static constexpr const auto& rules = to_tflite::quantization_rules;
};

}  // namespace regraft
