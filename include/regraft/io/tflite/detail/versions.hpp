// The lowest version of an operator's kernel that serves a node. An older runtime then refuses only the
// models that it cannot run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

#include "regraft/dialects/tflite/quantization.hpp"

namespace regraft::detail::tflite_io {

/// The version in which a kernel first took each type of data, and a fifth axis. 0 where that is the first.
struct kernel_history {
  int i8 = 0, i16 = 0, i32 = 0, i64 = 0, boolean = 0, five_axes = 0;
};

inline kernel_history history_of(std::string_view op) {
  static const std::map<std::string_view, kernel_history> histories{
      {"ABS", {.i32 = 5}},
      {"ADD", {.i8 = 2, .i64 = 4}},
      {"ARG_MAX", {.i8 = 2, .boolean = 3}},
      {"ARG_MIN", {.i8 = 2, .boolean = 3}},
      {"AVERAGE_POOL_2D", {.i8 = 2}},
      {"BATCH_MATMUL", {.i8 = 2}},
      {"BROADCAST_TO", {.i8 = 3, .i16 = 3}},
      {"CONCATENATION", {.i8 = 2, .i16 = 3}},
      {"CONV_2D", {.i8 = 3}},
      {"DEPTHWISE_CONV_2D", {.i8 = 3}},
      {"DEPTH_TO_SPACE", {.i8 = 2}},
      {"DEQUANTIZE", {.i8 = 2, .i16 = 3}},
      {"DIV", {.five_axes = 2}},
      {"FILL", {.i8 = 3, .i16 = 3, .boolean = 2}},
      {"FULLY_CONNECTED", {.i8 = 4}},
      {"GATHER", {.i8 = 2, .i16 = 4, .boolean = 3}},
      {"GATHER_ND", {.i16 = 3, .boolean = 5}},
      {"LOGISTIC", {.i8 = 2}},
      {"MAXIMUM", {.i8 = 2, .five_axes = 3}},
      {"MAX_POOL_2D", {.i8 = 2}},
      {"MEAN", {.i8 = 2}},
      {"MINIMUM", {.i8 = 2, .five_axes = 3}},
      {"MIRROR_PAD", {.i8 = 2, .i16 = 3}},
      {"MUL", {.i8 = 2, .i64 = 5}},
      {"PAD", {.i8 = 2, .five_axes = 4}},
      {"PADV2", {.i8 = 2, .five_axes = 4}},
      {"RANGE", {.i64 = 2}},
      {"RELU", {.i8 = 2}},
      {"RELU6", {.i8 = 2}},
      {"RESIZE_BILINEAR", {.i8 = 2}},
      {"RESIZE_NEAREST_NEIGHBOR", {.i8 = 2}},
      {"SIGN", {.i32 = 2}},
      {"SLICE", {.i8 = 2, .i16 = 4, .five_axes = 5}},
      {"SOFTMAX", {.i8 = 2}},
      {"SPACE_TO_DEPTH", {.i8 = 2}},
      {"SPLIT", {.i8 = 2, .i16 = 4, .i32 = 3}},
      {"SPLIT_V", {.i8 = 2}},
      {"STRIDED_SLICE", {.i8 = 2, .boolean = 3, .five_axes = 4}},
      {"SUB", {.i8 = 2, .i64 = 4, .five_axes = 3}},
      {"TANH", {.i8 = 2}},
      {"TILE", {.i8 = 3}},
      {"TRANSPOSE", {.i8 = 2, .i16 = 5, .boolean = 3, .five_axes = 4}},
      {"TRANSPOSE_CONV", {.i8 = 2}},
  };
  const auto found = histories.find(op);
  return found != histories.end() ? found->second : kernel_history();
}

inline int version_for_data(node op) {
  const out_port data =
      op.operand(op.is<tflite_ops::fill, tflite_ops::split, tflite_ops::transpose_conv>() ? 1 : 0);
  if (!data) return 0;
  const kernel_history history = history_of(op.op().name);
  const bool is_high = std::max(data.shape().sizes().size(), op.out().shape().sizes().size()) > 4;
  const int least = is_high ? history.five_axes : 0;
  switch (data.element()) {
    case element_type::i8: return std::max(least, history.i8);
    case element_type::i16: return std::max(least, history.i16);
    case element_type::i32: return std::max(least, history.i32);
    case element_type::i64: return std::max(least, history.i64);
    case element_type::boolean: return std::max(least, history.boolean);
    default: return least;
  }
}

inline int cast_version(element_type from, element_type to) {
  const auto since = [](element_type element) {
    switch (element) {
      case element_type::u32: return 2;
      case element_type::i8: return 3;
      case element_type::u16: return 4;
      case element_type::f16:
      case element_type::f64: return 5;
      case element_type::i4: return 6;
      case element_type::bf16: return 7;
      case element_type::u4: return 8;
      default: return 1;
    }
  };
  return std::max(since(from), since(to));
}

inline int version_for_options(node op) {
  namespace t = tflite_ops;
  const auto scale = [](const t::quantization& steps) { return steps ? steps.scales.front() : 0.0F; };
  if (op.is<t::cast>()) return cast_version(op.operand(0).element(), op.out().element());
  if (op.is<t::broadcast_to>()) return 2;
  if (op.is<t::conv_2d>() && provably_different(op.operand(0).shape()[3], op.operand(1).shape()[3])) return 6;
  if (op.is<t::depthwise_conv_2d>() &&
      op[t::conv_2d::dilation_h_factor] * op[t::conv_2d::dilation_w_factor] > 1)
    return 2;
  if (op.is<t::transpose_conv>() && op[t::add::fused_activation_function] != t::activations::none) return 4;
  if (op.is<t::transpose_conv>() && op.operand(3)) return 3;
  if (op.is<t::fully_connected>() && op[t::fully_connected::keep_num_dims] != 0) return 5;
  if (op.is<t::gather>() && op[t::gather::batch_dims] != 0) return 5;
  if (op.is<t::dequantize>() && op.operand(0).element() == element_type::f16) return 3;
  if (op.is<t::dequantize>() && t::operand_quantization(op, 0).scales.size() > 1) return 5;
  if (op.is<t::quantize>() && op.out().element() == element_type::i16) return 2;
  if (op.is<t::resize_bilinear, t::resize_nearest_neighbor>() &&
      op[t::resize_bilinear::half_pixel_centers] != 0)
    return 3;
  if (op.is<t::resize_nearest_neighbor>() && op[t::resize_bilinear::align_corners] != 0) return 3;
  if (op.is<t::where>() && op.operand(0).element() != element_type::boolean) return 2;
  const bool enlarges = op.is<t::mul>() && t::result_quantization(op) &&
                        scale(t::operand_quantization(op, 0)) * scale(t::operand_quantization(op, 1)) >=
                            scale(t::result_quantization(op));
  return enlarges ? 3 : 1;
}

inline int version_of(node op) { return std::max(version_for_data(op), version_for_options(op)); }

}  // namespace regraft::detail::tflite_io
