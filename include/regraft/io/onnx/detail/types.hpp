// TypeProto to `value_type` and back.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/facts.hpp"
#include "regraft/io/onnx/detail/schema.hpp"

namespace regraft::detail::onnx_io {

/// Exporters use some names for sizes that have nothing to do with each other.
inline dim read_dim(wire_view proto) {
  if (const auto number = proto.find(shape_field::dim_value)) {
    return number->integer() >= 0 ? dim(number->integer()) : dim();
  }
  const std::string_view name = proto.text(shape_field::dim_param);
  return name.empty() || name == "?" || name == "None" || name == "-1" ? dim() : dim::symbol(name);
}

inline element_type read_element(wire_view proto, field_number number) {
  return static_cast<element_type>(static_cast<std::int32_t>(proto.integer(number)));
}

/// The fields that lead from a TypeProto to the one that describes its tensors.
inline std::vector<field_number> wrappers_of(value_kind kind) {
  switch (kind) {
    case value_kind::sequence: return {type_field::sequence_type};
    case value_kind::optional_tensor: return {type_field::optional_type};
    case value_kind::optional_sequence: return {type_field::optional_type, type_field::sequence_type};
    default: return {};
  }
}

inline bool holds_tensors(value_kind kind) {
  return kind != value_kind::unknown && kind != value_kind::other;
}

inline value_type read_type(wire_view proto) {
  if (proto.bytes().empty()) return {};
  const auto unwrap = [&](field_number wrapper) {
    const auto found = proto.find(wrapper);
    if (found) proto = wire_view(found->text()).child(type_field::elem_type);
    return found.has_value();
  };
  const bool optional = unwrap(type_field::optional_type);
  const bool sequence = unwrap(type_field::sequence_type);
  if (!proto.has(type_field::tensor_type)) return {value_kind::other};

  const wire_view inner = proto.child(type_field::tensor_type);
  value_type type = tensor_type(read_element(inner, type_field::elem_type));
  if (sequence) type.kind = value_kind::sequence;
  if (optional) type.kind = sequence ? value_kind::optional_sequence : value_kind::optional_tensor;
  if (const auto axes = inner.find(type_field::shape)) {
    dims sizes;
    for (const wire_view axis : wire_view(axes->text()).texts(shape_field::dim))
      sizes.push_back(read_dim(axis));
    check_limit(sizes.size(), most_axes, "axes");
    type.shape = std::move(sizes);
  }
  return type;
}

inline wire_message write_shape(const shape& sizes, wire_view earlier) {
  std::vector<std::string_view> axes = earlier.texts(shape_field::dim);
  if (axes.size() != sizes.rank()) axes.assign(sizes.rank(), {});
  wire_message proto;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const dim& size = sizes[index];
    if (identical(size, read_dim(axes[index]))) {
      proto.text(shape_field::dim, axes[index]);
      continue;
    }
    wire_message axis;
    if (size.is_constant()) {
      axis.integer(shape_field::dim_value, size.value());
    } else if (size.is_known()) {
      axis.text(shape_field::dim_param, to_string(size));
    }
    axis.encoded(wire_view(axes[index]).without({shape_field::dim_value, shape_field::dim_param}));
    proto.child(shape_field::dim, axis);
  }
  return proto.encoded(earlier.without({shape_field::dim}));
}

inline wire_message write_wrapped(const value_type& type, std::span<const field_number> wrappers,
                                  wire_view earlier) {
  const field_number field = wrappers.empty() ? type_field::tensor_type : wrappers.front();
  const wire_view before = earlier.child(field);
  wire_message inner;
  if (wrappers.empty()) {
    if (type.element != element_type::unknown) {
      inner.integer(type_field::elem_type, static_cast<std::int64_t>(type.element));
    }
    if (type.shape.has_rank())
      inner.child(type_field::shape, write_shape(type.shape, before.child(type_field::shape)));
    inner.encoded(before.without({type_field::elem_type, type_field::shape}));
  } else {
    inner.child(type_field::elem_type,
                write_wrapped(type, wrappers.subspan(1), before.child(type_field::elem_type)));
    inner.encoded(before.without({type_field::elem_type}));
  }
  return wire_message().child(field, inner).encoded(earlier.without({field}));
}

/// `earlier` as far as it still fits, with its denotations and its spellings of unknown sizes.
inline wire_message write_type(const value_type& type, wire_view earlier = {}) {
  const value_type before = read_type(earlier);
  if (identical(type, before)) return wire_message().encoded(earlier.bytes());
  if (!holds_tensors(type.kind)) return {};
  return write_wrapped(type, wrappers_of(type.kind), type.kind == before.kind ? earlier : wire_view());
}

/// A ValueInfoProto, with whatever else `earlier` said of the value.
inline wire_message write_value(std::string_view name, const value_type& type, wire_view earlier = {}) {
  wire_message proto;
  proto.text(value_field::name, name);
  const wire_message encoded = write_type(type, earlier.child(value_field::type));
  if (encoded.size() > 0) proto.child(value_field::type, encoded);
  return proto.encoded(earlier.without({value_field::name, value_field::type}));
}

inline value_type type_of_value(wire_view proto) { return read_type(proto.child(value_field::type)); }

}  // namespace regraft::detail::onnx_io
