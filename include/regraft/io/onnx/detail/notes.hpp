// What the reader leaves in annotations for the writer. Each `rest` holds, still encoded, the fields of a
// message that the graph has no place for. Rewrites pass notes on, so the writer checks that they still fit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/io/onnx/detail/schema.hpp"

namespace regraft::detail::onnx_io {

/// On the main body.
struct model_note {
  std::int64_t ir_version = 0;
  int opset = 0;
  /// Those that the model imported or used.
  std::set<std::string, std::less<>> domains;
  std::size_t value_info_size = 0;
  bool has_external_data = false;
  bool has_training = false;
  /// The `id` of the last node that was read.
  std::uint32_t last_node = 0;
  std::string rest;
};

/// On the main body and nested ones.
struct graph_note {
  std::string name;
  std::string rest;
  /// Of the attribute that held a nested body.
  bool in_list = false;
  std::string attribute_rest;
};

struct function_note {
  std::string rest;
};

struct node_note {
  std::uint64_t op_hash = 0;
  std::string rest;
};

/// A ValueInfoProto: on a parameter or a result for its declaration, and on a value for its `value_info`.
struct value_note {
  std::string proto;
  /// Of the value's producer.
  std::uint64_t op_hash = 0;
};

enum class tensor_form : std::uint8_t {
  raw,
  varints,
  /// The tensor's bytes are the fields that held them, since its element type is newer than the library.
  encoded,
};

struct tensor_note {
  tensor_form form = tensor_form::raw;
  std::string name;
  std::string rest;
};

/// On an attribute, which includes a constant's value and a parameter's default.
struct attribute_note {
  /// Of an opaque attribute, a reference or a type, this has all but the name.
  std::string rest;
  std::vector<tensor_note> tensors;
  /// The field in which a Constant node held the value; 0 for an initializer.
  field_number constant_field = 0;
  bool is_sparse_initializer = false;
};

/// An empty note where there is none.
template <class Note>
const Note& note_in(const annotations& notes) {
  static const Note none{};
  const Note* found = notes.find<Note>();
  return found != nullptr ? *found : none;
}

/// Whether inference has no way to learn about the node's outputs.
inline bool is_opaque(node subject) {
  return is_operation(subject) && subject.description().infer == nullptr && !subject.callee();
}

/// The opaque attribute that holds a sparse initializer, on an ONNX Constant or on a parameter.
inline constexpr std::string_view sparse_value = "sparse_value";

/// The attribute of a Constant node that has its value in `field`; empty if that is no dense value.
inline std::string_view constant_attribute(field_number field) {
  switch (field) {
    case attribute_field::t: return "value";
    case attribute_field::f: return "value_float";
    case attribute_field::i: return "value_int";
    case attribute_field::s: return "value_string";
    case attribute_field::floats: return "value_floats";
    case attribute_field::ints: return "value_ints";
    case attribute_field::strings: return "value_strings";
    default: return {};
  }
}

}  // namespace regraft::detail::onnx_io
