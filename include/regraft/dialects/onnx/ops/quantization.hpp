// Quantization.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct dequantize_linear : detail::onnx_tag<"DequantizeLinear", 10, trait::pure | trait::unfoldable> {
  static constexpr attribute_key<dequantize_linear, std::int64_t> axis{"axis", 1};  // from opset 13
  static constexpr attribute_key<dequantize_linear, std::int64_t> block_size{"block_size",
                                                                             0};  // from opset 21
  static constexpr attribute_key<dequantize_linear, std::int64_t> output_dtype{"output_dtype",
                                                                               0};  // from opset 23
};

struct dequantize_packed : detail::onnx_tag<"DequantizePacked", 29, trait::pure | trait::unfoldable> {
  static constexpr attribute_key<dequantize_packed, std::string> format{"format"};
  static constexpr attribute_key<dequantize_packed, std::int64_t> output_dtype{"output_dtype", 1};
  static constexpr attribute_key<dequantize_packed, ints> shape{"shape"};
};

struct dynamic_quantize_linear : detail::onnx_tag<"DynamicQuantizeLinear", 11> {
  static bool quantizes(node /*subject*/) { return true; }
};

struct quantize_linear : detail::onnx_tag<"QuantizeLinear", 10, trait::pure | trait::unfoldable> {
  static constexpr attribute_key<quantize_linear, std::int64_t> axis{"axis", 1};              // from opset 13
  static constexpr attribute_key<quantize_linear, std::int64_t> block_size{"block_size", 0};  // from opset 21
  static constexpr attribute_key<quantize_linear, std::int64_t> output_dtype{"output_dtype",
                                                                             0};            // from opset 21
  static constexpr attribute_key<quantize_linear, std::int64_t> precision{"precision", 0};  // from opset 23
  static constexpr attribute_key<quantize_linear, std::int64_t> saturate{"saturate", 1};    // from opset 19
  static bool quantizes(node /*subject*/) { return true; }
};

}  // namespace regraft::onnx_ops
