// How OpenVINO IR spells the types of elements.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "regraft/core/element_type.hpp"
#include "regraft/core/error.hpp"

namespace regraft::openvino_ops {

struct element_spelling {
  element_type element = element_type::unknown;
  /// As in `element_type="f32"`.
  std::string_view name{};
  /// As in `precision="FP32"`.
  std::string_view precision{};
};

inline constexpr auto element_spellings = [] {
  using enum element_type;
  return std::to_array<element_spelling>({
      {f64, "f64", "FP64"},
      {f32, "f32", "FP32"},
      {f16, "f16", "FP16"},
      {bf16, "bf16", "BF16"},
      {f8e4m3fn, "f8e4m3", "F8E4M3"},
      {f8e5m2, "f8e5m2", "F8E5M2"},
      {f8e8m0, "f8e8m0", "F8E8M0"},
      {f4e2m1, "f4e2m1", "F4E2M1"},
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
}();

inline bool has_spelling(element_type element) {
  return std::ranges::count(element_spellings, element, &element_spelling::element) > 0;
}

/// An error for a type that the IR lacks.
inline element_spelling spelling_of(element_type element) {
  if (element == element_type::unknown) fail("the element type is unknown");
  if (!has_spelling(element)) fail("elements of type ", element, " cannot be written as OpenVINO IR");
  return *std::ranges::find(element_spellings, element, &element_spelling::element);
}

inline std::string type_name(element_type element) { return std::string(spelling_of(element).name); }

/// Unknown for a name that the IR lacks.
inline element_type element_named(std::string_view name) {
  for (const element_spelling& entry : element_spellings) {
    if (entry.name == name) return entry.element;
  }
  return element_type::unknown;
}

/// Whether the runtime can keep weights of the type `stored`, and convert them only as it computes.
constexpr bool decompresses(element_type stored, element_type computed) {
  return (stored == element_type::f16 || stored == element_type::bf16) && computed == element_type::f32;
}

}  // namespace regraft::openvino_ops
