// AttributeProto to `attribute`, and the attributes that stand for initializers and Constant nodes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/attribute.hpp"
#include "regraft/io/onnx/detail/tensor_reader.hpp"
#include "regraft/io/onnx/detail/tensor_writer.hpp"

namespace regraft::detail::onnx_io {

/// With its tensors inside, since the data file will not lie beside what is written.
inline wire_message self_contained_sparse(wire_view proto, tensor_reader& source) {
  wire_message copy;
  for (const wire_field& field : proto) {
    const bool is_tensor = field.number == sparse_field::values || field.number == sparse_field::indices;
    if (is_tensor && wire_view(field.text()).integer(tensor_field::data_location) == 1) {
      tensor_note note;
      const tensor value = source.read(field.text(), note);
      copy.child(field.number, tensor_writer().write(value, note.name, note));
    } else {
      copy.encoded(field.whole);
    }
  }
  return copy;
}

inline std::string opaque_fields(wire_view proto, tensor_reader& source) {
  wire_message copy;
  for (const wire_field& field : proto) {
    if (field.number == attribute_field::sparse_tensor || field.number == attribute_field::sparse_tensors) {
      copy.child(field.number, self_contained_sparse(field.text(), source));
    } else if (field.number != attribute_field::name) {
      copy.encoded(field.whole);
    }
  }
  return std::string(as_text(copy.flattened()));
}

inline attribute_value read_attribute_value(wire_view proto, field_number field, tensor_reader& source,
                                            attribute_note& note) {
  if (const std::string_view target = proto.text(attribute_field::ref_attr_name); !target.empty()) {
    note.rest = proto.without({attribute_field::name, attribute_field::ref_attr_name});
    return attribute_reference{std::string(target)};
  }
  note.rest =
      proto.without({attribute_field::name, attribute_field::type, attribute_field::ref_attr_name, field});
  switch (field) {
    case attribute_field::i: return proto.integer(field);
    case attribute_field::ints: return proto.integers(field);
    case attribute_field::floats: return proto.floats(field);
    case attribute_field::s: return std::string(proto.text(field));
    case attribute_field::t: return source.read(proto.text(field), note.tensors.emplace_back());
    case attribute_field::f: {
      const floats given = proto.floats(field);
      return given.empty() ? 0.0F : given.back();
    }
    case attribute_field::strings: {
      const std::vector<std::string_view> items = proto.texts(field);
      return strings(items.begin(), items.end());
    }
    case attribute_field::tensors: {
      tensors items;
      for (const wire_view item : proto.texts(field))
        items.push_back(source.read(item, note.tensors.emplace_back()));
      return items;
    }
    default: note.rest = opaque_fields(proto, source);
  }
  if (field == attribute_field::tp) {
    // Types that `value_type` cannot tell apart must not compare as the same.
    if (value_type type = read_type(proto.child(field)); holds_tensors(type.kind)) return type;
  }
  return opaque_attribute{};
}

inline attribute noted_attribute(std::string_view name, attribute_value value, attribute_note note) {
  attribute setting{std::string(name), std::move(value)};
  if (!note.rest.empty() || !note.tensors.empty() || note.constant_field != 0)
    setting.notes.set(std::move(note));
  return setting;
}

inline attribute read_attribute(wire_view proto, tensor_reader& source) {
  const std::string_view name = proto.text(attribute_field::name);
  const error_context where([&] { return message("attribute '", name, "'"); });
  attribute_note note;
  attribute_value value = read_attribute_value(proto, kind_of_attribute(proto).field, source, note);
  return noted_attribute(name, std::move(value), std::move(note));
}

inline attribute read_initializer(std::string_view name, wire_view proto, tensor_reader& source) {
  tensor_note read;
  tensor value = source.read(proto, read);
  attribute_note note;
  // An initializer is written under its value's name.
  if (read.form != tensor_form::raw || !read.rest.empty()) note.tensors.push_back(std::move(read));
  return noted_attribute(name, std::move(value), std::move(note));
}

inline attribute read_sparse_initializer(wire_view proto, tensor_reader& source) {
  wire_message fields;
  fields.integer(attribute_field::type,
                 kind_with(&attribute_kind::field, attribute_field::sparse_tensor).code);
  fields.child(attribute_field::sparse_tensor, self_contained_sparse(proto, source));
  attribute_note note;
  note.rest = as_text(fields.flattened());
  note.is_sparse_initializer = true;
  return noted_attribute(sparse_value, opaque_attribute{}, std::move(note));
}

/// The `value` of the builtin constant for a Constant node with this attribute, if it is dense and fixed.
inline std::optional<attribute> read_constant(wire_view proto, tensor_reader& source) {
  attribute_note note;
  note.constant_field = kind_of_attribute(proto).field;
  const std::string_view name = constant_attribute(note.constant_field);
  if (name.empty() || name != proto.text(attribute_field::name) ||
      !proto.text(attribute_field::ref_attr_name).empty()) {
    return std::nullopt;
  }
  const auto as_tensor = []<class T>(const T& held) {
    if constexpr (std::same_as<T, tensor>) {
      return held;
    } else if constexpr (number<T>) {
      return make_tensor(element_type_of<T>, {}, std::vector{held});
    } else if constexpr (std::same_as<T, ints> || std::same_as<T, floats>) {
      return make_tensor(element_type_of<typename T::value_type>, {std::ssize(held)}, held);
    } else if constexpr (std::same_as<T, std::string>) {
      return string_tensor({}, {held});
    } else if constexpr (std::same_as<T, strings>) {
      return string_tensor({std::ssize(held)}, std::vector<std::string_view>(held.begin(), held.end()));
    } else {
      return tensor();
    }
  };
  tensor value = std::visit(as_tensor, read_attribute_value(proto, note.constant_field, source, note));
  return noted_attribute("value", std::move(value), std::move(note));
}

}  // namespace regraft::detail::onnx_io
