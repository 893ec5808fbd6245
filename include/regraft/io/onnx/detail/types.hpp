// TypeProto to `value_type` and back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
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
    const std::vector<std::string_view> listed = wire_view(axes->text()).texts(shape_field::dim);
    check_limit(listed.size(), most_axes, "axes");
    dims sizes(listed.size());
    std::ranges::transform(listed, sizes.begin(), read_dim);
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

/// Reads and writes ValueInfoProtos. A model repeats a few types many times, so each is worked out once.
/// The bytes that it is given must outlive it.
class value_codec {
 public:
  const value_type& type_of(wire_view proto) {
    const std::string_view bytes = proto.text(value_field::type);
    const auto found = read_.find(bytes);
    return found != read_.end() ? found->second : read_.emplace(bytes, read_type(bytes)).first->second;
  }

  /// With whatever else `earlier` said of the value.
  wire_message write(std::string_view name, const value_type& type, wire_view earlier) {
    wire_message proto;
    proto.text(value_field::name, name);
    const wire_message& encoded = encode(type, earlier.text(value_field::type));
    if (encoded.size() > 0) proto.child(value_field::type, encoded);
    proto.encoded(earlier.without({value_field::name, value_field::type}));
    return proto;
  }

 private:
  struct encoding {
    value_type type;
    std::string_view earlier;
    wire_message proto;
  };

  const wire_message& encode(const value_type& type, std::string_view earlier) {
    const std::size_t key = mixed(hash_of(type.shape), std::hash<std::string_view>()(earlier)) +
                            static_cast<std::size_t>(type.element);
    encoding& known = written_[key];
    if (!identical(known.type, type) || known.earlier != earlier)
      known = {type, earlier, write_type(type, earlier)};
    return known.proto;
  }

  std::unordered_map<std::string_view, value_type> read_;
  /// By a hash of the type and what was said earlier.
  std::unordered_map<std::size_t, encoding> written_;
};

}  // namespace regraft::detail::onnx_io
