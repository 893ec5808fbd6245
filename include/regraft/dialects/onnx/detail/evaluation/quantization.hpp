// Quantization, and products of quantized operands.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "regraft/dialects/onnx/detail/evaluation/windows.hpp"

namespace regraft::detail::evaluators {

/// Input `index` of a QuantizeLinear or a DequantizeLinear as `element`s that broadcast against input 0.
inline tensor quantization_parameter(const evaluation& op, std::size_t index, element_type element) {
  if (!op.has_input(index)) return zeros(element, {});
  const tensor given = converted(op.input(index), element);
  if (!given || given.size() == 1) return reshaped(given, {});
  const ints& extents = op.input(0).extents();
  const auto axis = axis_of(op, onnx_ops::quantize_linear::axis);
  const std::int64_t block = op[onnx_ops::quantize_linear::block_size];
  if (!axis) return {};
  if (block <= 0) return extended(reshaped(given, {extents[*axis]}), extents.size() - *axis);
  ints blocks = counting(extents[*axis]);
  for (std::int64_t& position : blocks) position /= block;
  return taken(given, *axis, blocks);
}

/// Rounds, shifts and saturates. `steps` and `zero_point` are floats, and a NaN has no integer.
inline tensor quantized(const tensor& steps, const tensor& zero_point, element_type element) {
  if (!is_integer(element) || bit_width(element) > 32) return {};
  const auto bounds = bounds_of<std::int64_t>(element);
  const auto place = [&](double step, double zero) {
    return std::clamp(std::rint(step) + zero, static_cast<double>(bounds.first),
                      static_cast<double>(bounds.second));
  };
  return converted(combined_reals(steps, zero_point, place), element);
}

inline tensor quantize_linear(evaluation& op) {
  const element_type element = op.expected().element;
  const tensor zero_point = quantization_parameter(op, 2, element_type::f32);
  const auto dividing_in = [&](element_type precision) {
    const tensor steps = converted(
        over(converted(op.input(0), precision), quantization_parameter(op, 1, precision)), element_type::f32);
    if (is_integer(element)) return quantized(steps, zero_point, element);
    return converted(op.has_input(2) ? plus(steps, zero_point) : steps, element,
                     op[onnx_ops::quantize_linear::saturate] != 0);
  };
  // The specification divides in the scale's type or the stated one, and ONNX Runtime in f32.
  const std::int64_t stated = op[onnx_ops::quantize_linear::precision];
  const element_type precision = stated != 0 ? static_cast<element_type>(stated) : op.input(1).element();
  if (!is_computable(precision)) return {};
  const tensor result = dividing_in(element_type::f32);
  return precision == element_type::f32 || dividing_in(precision) == result ? result : tensor();
}

inline tensor dequantize_linear(evaluation& op) {
  const tensor steps =
      minus(converted(op.input(0), element_type::f64), quantization_parameter(op, 2, element_type::f64));
  const tensor values =
      times(converted(steps, element_type::f32), quantization_parameter(op, 1, element_type::f32));
  return converted(values, op.expected().element);
}

/// An input of zeros alone has no scale.
inline tensor dynamic_quantize_linear(evaluation& op) {
  const tensor values = joined({flat(op.input(0)), zeros(element_type::f32, {1})}, 0);
  const tensor lowest = minimum_over(values, {0});
  const tensor scale = over(minus(maximum_over(values, {0}), lowest), make_scalar(255));
  const tensor zero_point = quantized(scaled(over(lowest, scale), -1), make_scalar(0), element_type::u8);
  deliver(op, 1, scale);
  deliver(op, 2, zero_point);
  return quantized(over(op.input(0), scale), zero_point, element_type::u8);
}

/// Where an op on quantized operands finds one of them, and the rank that its parameters need to broadcast.
struct quantized_operand {
  std::size_t values;
  std::size_t zero_point;
  std::size_t parameter_rank;

  [[nodiscard]] tensor parameter(const evaluation& op, std::size_t index, element_type element) const {
    const tensor given = op.has_input(index) ? converted(op.input(index), element) : zeros(element, {});
    if (given && given.size() == 1) return given.reshaped({});
    return given && given.rank() == 1 ? extended(given, parameter_rank) : given;
  }

  [[nodiscard]] tensor centered(const evaluation& op) const {
    const tensor result =
        minus(converted(op.input(values), element_type::i32), parameter(op, zero_point, element_type::i32));
    return reshaped(result, op.input(values).extents());
  }
};

/// Scales the i32 `sums` of a QLinearMatMul or a QLinearConv to its output.
inline tensor requantized(const evaluation& op, const tensor& sums, const tensor& left_scale,
                          const tensor& right_scale) {
  const tensor factor = over(times(left_scale, right_scale), reshaped(op.input(6), {}));
  return quantized(times(converted(sums, element_type::f32), factor), reshaped(op.input(7), {}),
                   op.expected().element);
}

inline tensor qlinear_matmul(evaluation& op) {
  const quantized_operand a{0, 2, 2};
  const quantized_operand b{3, 5, 1};
  return requantized(op, matrix_product(a.centered(op), b.centered(op)),
                     a.parameter(op, 1, element_type::f32), b.parameter(op, 4, element_type::f32));
}

inline tensor qlinear_conv(evaluation& op) {
  const quantized_operand x{0, 2, 0};
  const quantized_operand weights{3, 5, op.input(3).rank()};
  const tensor sums = convolved(op, x.centered(op), weights.centered(op));
  return requantized(op, op.has_input(8) ? plus(sums, extended(op.input(8), 2)) : sums,
                     reshaped(op.input(1), {}), extended(op.input(4), 2));
}

inline void add_quantization(dialect& ops) {
  define<onnx_ops::conv_integer, 2>(ops, [](evaluation& op) {
    return convolved(op, quantized_operand{0, 2, 0}.centered(op),
                     quantized_operand{1, 3, op.input(1).rank()}.centered(op));
  });
  define<onnx_ops::dequantize_linear, dequantize_linear, 2>(ops);
  define<onnx_ops::dynamic_quantize_linear, dynamic_quantize_linear>(ops);
  define<onnx_ops::matmul_integer, 2>(ops, [](evaluation& op) {
    return matrix_product(quantized_operand{0, 2, 2}.centered(op), quantized_operand{1, 3, 1}.centered(op));
  });
  define<onnx_ops::qlinear_conv, qlinear_conv, 8>(ops);
  define<onnx_ops::qlinear_matmul, qlinear_matmul, 8>(ops);
  define<onnx_ops::quantize_linear, quantize_linear, 2>(ops);
}

}  // namespace regraft::detail::evaluators
