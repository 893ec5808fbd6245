// Comparisons, and operations on truth values and bits.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct and_ : detail::onnx_tag<"And", 1, detail::pure_commutative> {};

struct bit_shift : detail::onnx_tag<"BitShift", 11, detail::pure_elementwise> {
  static constexpr attribute_key<bit_shift, std::string> direction{"direction"};
};

struct bitwise_and : detail::onnx_tag<"BitwiseAnd", 18, detail::pure_commutative> {};
struct bitwise_not : detail::onnx_tag<"BitwiseNot", 18, detail::pure_elementwise> {};
struct bitwise_or : detail::onnx_tag<"BitwiseOr", 18, detail::pure_commutative> {};
struct bitwise_xor : detail::onnx_tag<"BitwiseXor", 18, detail::pure_commutative> {};
struct equal : detail::onnx_tag<"Equal", 1, detail::pure_commutative> {};
struct greater : detail::onnx_tag<"Greater", 1, detail::pure_elementwise> {};
struct greater_or_equal : detail::onnx_tag<"GreaterOrEqual", 12, detail::pure_elementwise> {};
struct less : detail::onnx_tag<"Less", 1, detail::pure_elementwise> {};
struct less_or_equal : detail::onnx_tag<"LessOrEqual", 12, detail::pure_elementwise> {};
struct not_ : detail::onnx_tag<"Not", 1, detail::pure_elementwise> {};
struct or_ : detail::onnx_tag<"Or", 1, detail::pure_commutative> {};
struct xor_ : detail::onnx_tag<"Xor", 1, detail::pure_commutative> {};

}  // namespace regraft::onnx_ops
