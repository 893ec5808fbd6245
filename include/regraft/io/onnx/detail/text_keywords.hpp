// The keywords of ONNX's textual syntax.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "regraft/io/detail/text_scanner.hpp"
#include "regraft/io/onnx/detail/schema.hpp"

namespace regraft::detail::onnx_io {

/// Indexed by `element_type`.
inline constexpr auto element_names = std::to_array<std::string_view>(
    {"undefined",      "float",      "uint8",          "int8",       "uint16",    "int16",
     "int32",          "int64",      "string",         "bool",       "float16",   "double",
     "uint32",         "uint64",     "complex64",      "complex128", "bfloat16",  "float8e4m3fn",
     "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4",      "int4",      "float4e2m1",
     "float8e8m0",     "uint2",      "int2",           "float6e2m3", "float6e3m2"});

inline std::optional<element_type> element_named(std::string_view word) {
  const auto found = std::ranges::find(element_names, word);
  if (found == element_names.end()) return std::nullopt;
  return static_cast<element_type>(found - element_names.begin());
}

inline bool starts_type(std::string_view word) {
  return element_named(word) || word == "seq" || word == "map" || word == "optional" ||
         word == "sparse_tensor" || word == "opaque";
}

inline bool spells_number(std::string_view word) {
  return same_but_for_case(word, "inf") || same_but_for_case(word, "infinity") ||
         same_but_for_case(word, "nan");
}

/// A keyword of the `<...>` block before a model or a function.
struct header_key {
  enum class form : std::uint8_t { integer, string, opsets, entries };

  std::string_view name;
  field_number field;
  form value = form::string;
};

inline constexpr auto model_keys = std::to_array<header_key>({
    {"ir_version", model_field::ir_version, header_key::form::integer},
    {"opset_import", model_field::opset_import, header_key::form::opsets},
    {"producer_name", model_field::producer_name},
    {"producer_version", model_field::producer_version},
    {"domain", model_field::domain},
    {"model_version", model_field::model_version, header_key::form::integer},
    {"doc_string", model_field::doc_string},
    {"metadata_props", model_field::metadata_props, header_key::form::entries},
});

inline constexpr auto function_keys = std::to_array<header_key>({
    {"domain", function_field::domain},
    {"overload", function_field::overload},
    {"opset_import", function_field::opset_import, header_key::form::opsets},
    {"doc_string", function_field::doc_string},
});

}  // namespace regraft::detail::onnx_io
