// What the tags of OpenVINO's operations share, and how the IR spells types.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "regraft/core/handles.hpp"

namespace regraft::openvino_ops {

inline constexpr std::string_view domain = "openvino";

/// `Type` is the layer's type, with `-N` after it for the form of opset N, as in "Gather-8". Without that it
/// is the form of opset 1. Attribute keys are named as in the IR, and a flag is 0 or 1.
template <fixed_string Type>
struct operation : op_tag<"openvino", Type> {
  static constexpr trait traits = trait::pure;
};

}  // namespace regraft::openvino_ops

namespace regraft::detail {

struct ir_element {
  element_type element = element_type::unknown;
  /// As in `element_type="f32"`.
  std::string_view name{};
  /// As in `precision="FP32"`.
  std::string_view precision{};
};

/// An error for a type that the IR lacks.
inline ir_element ir_element_of(element_type element) {
  using enum element_type;
  constexpr auto table = std::to_array<ir_element>({
      {f64, "f64", "FP64"},
      {f32, "f32", "FP32"},
      {f16, "f16", "FP16"},
      {bf16, "bf16", "BF16"},
      {i64, "i64", "I64"},
      {i32, "i32", "I32"},
      {i16, "i16", "I16"},
      {i8, "i8", "I8"},
      {i4, "i4", "I4"},
      {u64, "u64", "U64"},
      {u32, "u32", "U32"},
      {u16, "u16", "U16"},
      {u8, "u8", "U8"},
      {u4, "u4", "U4"},
      {boolean, "boolean", "BOOL"},
  });
  for (const ir_element& entry : table) {
    if (entry.element == element) return entry;
  }
  if (element == unknown) fail("the element type is unknown");
  fail("elements of type ", element, " cannot be written as OpenVINO IR");
}

/// On a node that a back pass had to leave as it was. The writer quotes it.
struct lowering_refusal {
  std::string reason;
};

}  // namespace regraft::detail
