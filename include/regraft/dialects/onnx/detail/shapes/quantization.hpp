// Shape rules of quantization and bit packing.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "regraft/dialects/microsoft/ops.hpp"
#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

inline void quantize_linear(inference& op) {
  const element_type implied = op.has_input(2) ? op.input(2).element : element_type::u8;
  set_tensor(op, element_or(op, onnx_ops::quantize_linear::output_dtype, implied), op.input(0).shape);
}

inline void dequantize_linear(inference& op) {
  const element_type implied = op.opset() < 19 ? element_type::f32 : op.input(1).element;
  set_tensor(op, element_or(op, onnx_ops::dequantize_linear::output_dtype, implied), op.input(0).shape);
}

inline void dynamic_quantize_linear(inference& op) {
  set_tensor(op, element_type::u8, op.input(0).shape);
  set_tensor(op, element_type::f32, shape::scalar(), 1);
  set_tensor(op, element_type::u8, shape::scalar(), 2);
}

inline void dequantize_packed(inference& op) {
  set_tensor(op, element_numbered(op[onnx_ops::dequantize_packed::output_dtype]),
             op[onnx_ops::dequantize_packed::shape]);
}

/// The bits that Pack needs for `count` codes.
inline dim packed_bits(const inference& op, const dim& count) {
  using tag = onnx_ops::pack;
  if (const std::int64_t* bits = op.subject().find(tag::bits)) return count * *bits;
  const std::int64_t radix = op[tag::radix];
  const std::int64_t group = op[tag::group_size];
  if (radix < 2 || group < 1) return {};
  std::optional<std::int64_t> choices = 1;
  for (std::int64_t digit = 0; digit < group && choices; ++digit) choices = checked_multiply(*choices, radix);
  return choices ? ceil_div(count, group) * std::bit_width(static_cast<std::uint64_t>(*choices - 1)) : dim();
}

inline void pack(inference& op) {
  const shape& sizes = op.input(0).shape;
  const element_type word = element_numbered(op[onnx_ops::pack::output_type]);
  const auto axis = input_axis(op, op[onnx_ops::pack::axis]);
  set_tensor(
      op, word,
      axis ? with_size(sizes, *axis, ceil_div(packed_bits(op, sizes[*axis]), bit_width(word))) : shape());
}

inline void unpack(inference& op) {
  const auto axis = input_axis(op, op[onnx_ops::unpack::axis]);
  set_tensor(op, element_type::u8, axis ? with_size(op.input(0).shape, *axis, scalar_input(op, 1)) : shape());
}

inline void add_quantization_rules(dialect& ops) {
  // Even a dialect that knows nothing else of these must keep the rounding ahead of them.
  using microsoft_ops::quantizer;
  ops.declare<quantizer<"QuantizeLinear">, quantizer<"DynamicQuantizeMatMul">,
              quantizer<"DynamicQuantizeLSTM">, quantizer<"QuantizeWithOrder">,
              microsoft_ops::matmul_n_bits>();
  namespace o = onnx_ops;
  ops.infer<o::quantize_linear>(needing<2, quantize_linear>);
  ops.infer<o::dequantize_linear>(needing<2, dequantize_linear>);
  ops.infer<o::dynamic_quantize_linear>(needing<1, dynamic_quantize_linear>);
  ops.infer<o::dequantize_packed>(needing<1, dequantize_packed>);
  ops.infer<o::pack>(needing<1, pack>);
  ops.infer<o::unpack>(needing<2, unpack>);
}

}  // namespace regraft::detail::onnx_shapes
