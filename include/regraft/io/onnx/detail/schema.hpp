// The field numbers of onnx.proto, and the limits on what is read.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "regraft/io/detail/wire.hpp"

namespace regraft::detail::onnx_io {

/// Of bodies within bodies, and of types within types.
inline constexpr int most_nesting = 64;
inline constexpr std::size_t most_axes = 256;
/// The attributes of one node, and the opsets of one model or function.
inline constexpr std::size_t most_entries = 4096;

inline void check_nesting(int depth) {
  if (depth > most_nesting) fail("graphs or types are nested more than ", most_nesting, " deep");
}

inline void check_limit(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit) fail("there are ", count, " ", what, "; the limit is ", limit);
}

/// Before this IR version, every initializer had to be listed as an input.
inline constexpr std::int64_t ir_with_constants = 4;

inline std::string_view plain_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

namespace model_field {
inline constexpr field_number ir_version = 1, producer_name = 2, producer_version = 3, domain = 4,
                              model_version = 5, doc_string = 6, graph = 7, opset_import = 8,
                              metadata_props = 14, training_info = 20, functions = 25;
}
namespace training_field {
inline constexpr field_number initialization = 1, algorithm = 2, initialization_binding = 3,
                              update_binding = 4;
}
namespace annotation_field {
inline constexpr field_number tensor_name = 1, parameters = 2;
}
namespace opset_field {
inline constexpr field_number domain = 1, version = 2;
}
namespace entry_field {
inline constexpr field_number key = 1, value = 2;
}
namespace graph_field {
inline constexpr field_number node = 1, name = 2, initializer = 5, doc_string = 10, input = 11, output = 12,
                              value_info = 13, quantization_annotation = 14, sparse_initializer = 15,
                              metadata_props = 16;
}
namespace function_field {
inline constexpr field_number name = 1, input = 4, output = 5, attribute = 6, node = 7, doc_string = 8,
                              opset_import = 9, domain = 10, attribute_proto = 11, value_info = 12,
                              overload = 13, metadata_props = 14;
}
namespace node_field {
inline constexpr field_number input = 1, output = 2, name = 3, op_type = 4, attribute = 5, doc_string = 6,
                              domain = 7, overload = 8, metadata_props = 9;
}
namespace attribute_field {
inline constexpr field_number name = 1, f = 2, i = 3, s = 4, t = 5, g = 6, floats = 7, ints = 8, strings = 9,
                              tensors = 10, graphs = 11, doc_string = 13, tp = 14, type_protos = 15,
                              type = 20, ref_attr_name = 21, sparse_tensor = 22, sparse_tensors = 23;
}
namespace value_field {
inline constexpr field_number name = 1, type = 2, doc_string = 3, metadata_props = 4;
}
namespace tensor_field {
inline constexpr field_number dims = 1, data_type = 2, float_data = 4, int32_data = 5, string_data = 6,
                              int64_data = 7, name = 8, raw_data = 9, double_data = 10, uint64_data = 11,
                              doc_string = 12, external_data = 13, data_location = 14, metadata_props = 16;
}
namespace sparse_field {
inline constexpr field_number values = 1, indices = 2;
}
namespace type_field {
inline constexpr field_number tensor_type = 1, sequence_type = 4, map_type = 5, denotation = 6,
                              opaque_type = 7, sparse_tensor_type = 8, optional_type = 9;
// Within those.
inline constexpr field_number elem_type = 1, shape = 2, key_type = 1, value_type = 2, domain = 1, name = 2;
}  // namespace type_field
namespace shape_field {
inline constexpr field_number dim = 1;
// Within that.
inline constexpr field_number dim_value = 1, dim_param = 2, denotation = 3;
}  // namespace shape_field

/// One of the types that an attribute can have.
struct attribute_kind {
  std::int64_t code;
  field_number field;
  std::string_view name;
  /// For a list, the field that would hold one item; else 0.
  field_number item_field = 0;
};

inline constexpr auto attribute_kinds = std::to_array<attribute_kind>({
    {1, attribute_field::f, "float"},
    {2, attribute_field::i, "int"},
    {3, attribute_field::s, "string"},
    {4, attribute_field::t, "tensor"},
    {5, attribute_field::g, "graph"},
    {6, attribute_field::floats, "floats", attribute_field::f},
    {7, attribute_field::ints, "ints", attribute_field::i},
    {8, attribute_field::strings, "strings", attribute_field::s},
    {9, attribute_field::tensors, "tensors", attribute_field::t},
    {10, attribute_field::graphs, "graphs", attribute_field::g},
    {11, attribute_field::sparse_tensor, "sparse_tensor"},
    {12, attribute_field::sparse_tensors, "sparse_tensors", attribute_field::sparse_tensor},
    {13, attribute_field::tp, "type_proto"},
    {14, attribute_field::type_protos, "type_protos", attribute_field::tp},
});

/// The kind whose `member` is `wanted`; one with only zeros if there is none.
template <class T>
attribute_kind kind_with(T attribute_kind::* member, std::type_identity_t<T> wanted) {
  const auto found = std::ranges::find(attribute_kinds, wanted, member);
  return found != attribute_kinds.end() ? *found : attribute_kind{};
}

/// The oldest files state no type, and leave it to the field that is present.
inline attribute_kind kind_of_attribute(wire_view proto) {
  if (const std::int64_t code = proto.integer(attribute_field::type))
    return kind_with(&attribute_kind::code, code);
  for (const wire_field& field : proto) {
    if (const attribute_kind kind = kind_with(&attribute_kind::field, field.number); kind.code != 0)
      return kind;
  }
  return {};
}

inline wire_message string_entry(std::string_view key, std::string_view value) {
  return wire_message().text(entry_field::key, key).text(entry_field::value, value);
}

}  // namespace regraft::detail::onnx_io
