// ONNX's textual syntax to the bytes of a ModelProto.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/io/onnx/detail/elements.hpp"
#include "regraft/io/onnx/detail/text_keywords.hpp"
#include "regraft/io/onnx/detail/text_remarks.hpp"
#include "regraft/io/onnx/detail/types.hpp"

namespace regraft::detail::onnx_io {

class text_parser {
 public:
  explicit text_parser(std::string_view text) : in_(text) {}

  wire_message model() {
    if (in_.at_end()) fail("the text is empty");
    wire_message proto = in_.peek() == '<' ? parse_remarks(in_, model_field::remarks) : wire_message();
    proto.append(header(model_keys));
    proto.child(model_field::graph, graph(0));
    while (!in_.at_end()) proto.child(model_field::functions, function());
    return proto;
  }

 private:
  wire_message header(std::span<const header_key> keys) {
    wire_message proto;
    if (!in_.accept("<")) return proto;
    in_.list_until(">", [&] {
      const auto key = std::ranges::find(keys, in_.peek_word(), &header_key::name);
      if (key == keys.end()) in_.expected(message("a keyword such as ", keys.front().name));
      in_.word();
      in_.expect(":");
      switch (key->value) {
        case header_key::form::integer: proto.integer(key->field, in_.number<std::int64_t>()); break;
        case header_key::form::string: proto.text(key->field, in_.string()); break;
        default: entries(proto, key->field, key->value == header_key::form::opsets);
      }
    });
    return proto;
  }

  /// `["key": value, ...]`. An opset has the same field numbers as a pair of strings.
  void entries(wire_message& proto, field_number field, bool numeric) {
    in_.expect("[");
    in_.list_until("]", [&] {
      wire_message entry;
      entry.text(entry_field::key, in_.string());
      in_.expect(":");
      proto.child(field, numeric ? entry.integer(opset_field::version, in_.number<std::int64_t>())
                                 : entry.text(entry_field::value, in_.string()));
    });
  }

  // Types and tensors.

  element_type element() {
    const auto found = element_named(in_.peek_word());
    if (!found) in_.expected("a type");
    in_.word();
    return *found;
  }

  /// `float` is a scalar, and `float[]` has unknown rank.
  wire_message element_and_shape() {
    wire_message proto;
    if (const element_type type = element(); type != element_type::unknown) {
      proto.integer(type_field::elem_type, static_cast<std::int64_t>(type));
    }
    wire_message sizes;
    if (in_.accept("[")) {
      if (in_.accept("]")) return proto;
      in_.list_until("]", [&] {
        const wire_message remarks = parse_remarks(in_, shape_field::remarks);
        wire_message axis;
        if (in_.at_name()) {
          axis.text(shape_field::dim_param, in_.name());
        } else if (!in_.accept("?")) {
          axis.integer(shape_field::dim_value, in_.number<std::int64_t>());
        }
        sizes.child(shape_field::dim, axis.append(remarks));
      });
    }
    return proto.child(type_field::shape, sizes);
  }

  /// A name with dots, as the part before the last dot and the part after.
  std::pair<std::string, std::string> qualified_name() {
    std::string domain;
    std::string last = in_.name();
    while (in_.accept(".")) domain += (domain.empty() ? "" : ".") + std::exchange(last, in_.name());
    return {domain, last};
  }

  wire_message opaque_type() {
    const auto dotted = [&] {
      if (!in_.at_name()) return std::string();
      const auto [domain, last] = qualified_name();
      return domain.empty() ? last : message(domain, ".", last);
    };
    wire_message proto;
    std::string name = dotted();
    if (in_.accept(",")) proto.text(type_field::domain, std::exchange(name, dotted()));
    return proto.text_if_any(type_field::name, name);
  }

  wire_message type(int depth = 0) {
    check_nesting(depth);
    const wire_message remarks = parse_remarks(in_, type_field::remarks);
    if (element_named(in_.peek_word()) || !starts_type(in_.peek_word())) {
      return wire_message().child(type_field::tensor_type, element_and_shape()).append(remarks);
    }
    const std::string_view word = in_.word();
    in_.expect("(");
    wire_message proto;
    if (word == "sparse_tensor") {
      proto.child(type_field::sparse_tensor_type, element_and_shape());
    } else if (word == "opaque") {
      proto.child(type_field::opaque_type, opaque_type());
    } else if (word == "map") {
      wire_message inner;
      inner.integer(type_field::key_type, static_cast<std::int64_t>(element()));
      in_.expect(",");
      if (in_.peek() != ')') inner.child(type_field::value_type, type(depth + 1));
      proto.child(type_field::map_type, inner);
    } else {
      wire_message inner;
      if (in_.peek() != ')') inner.child(type_field::elem_type, type(depth + 1));
      proto.child(word == "seq" ? type_field::sequence_type : type_field::optional_type, inner);
    }
    in_.expect(")");
    return proto.append(remarks);
  }

  template <class T>
  void pack_real(wire_message& packed) {
    const T value = in_.number<T>();
    packed.encoded(as_text(std::as_bytes(std::span(&value, 1))));
  }

  /// Narrow floats are given by their bits, and elements of 2 and 4 bits by the byte.
  void pack_integer(wire_message& packed, element_type type) {
    const auto bits = static_cast<unsigned>(bits_per_integer(type));
    const text_scanner before = in_;
    const std::int64_t value = type == element_type::u64
                                   ? static_cast<std::int64_t>(in_.number<std::uint64_t>())
                                   : in_.number<std::int64_t>();
    if (bits < 64 && (value >> bits > 0 || value >> (bits - 1) < -1)) {
      before.refuse(message(value, " does not fit in ", bits, " bits"));
    }
    packed.varint(static_cast<std::uint64_t>(value));
  }

  /// The braces or the external data that follow a tensor's type and name.
  wire_message contents(const wire_message& type_proto, std::string_view name) {
    const byte_buffer encoded = type_proto.flattened();
    const value_type declared = read_type(as_text(encoded));
    const auto extents = declared.shape.extents();
    if (declared.kind != value_kind::tensor || declared.element == element_type::unknown || !extents) {
      in_.refuse("a tensor with values needs an element type, and a number for each size");
    }
    wire_message proto;
    for (const std::int64_t extent : *extents) proto.integer(tensor_field::dims, extent);
    proto.integer(tensor_field::data_type, static_cast<std::int64_t>(declared.element));
    proto.text_if_any(tensor_field::name, name);
    if (in_.peek() == '[') {
      entries(proto, tensor_field::external_data, false);
      return proto.integer(tensor_field::data_location, 1);
    }
    const field_number field = typed_field(declared.element);
    wire_message packed;
    in_.expect("{");
    in_.list_until("}", [&] {
      switch (field) {
        case tensor_field::string_data: proto.text(field, in_.string()); break;
        case tensor_field::float_data: pack_real<float>(packed); break;
        case tensor_field::double_data: pack_real<double>(packed); break;
        default: pack_integer(packed, declared.element);
      }
    });
    return packed.size() > 0 ? proto.child(field, packed) : proto;
  }

  // Attributes.

  /// Which field the next value belongs in, going by its looks.
  field_number next_value_field() {
    const std::string_view word = in_.peek_word();
    text_scanner ahead = in_;
    if (in_.peek() == '"') {
      ahead.string();
      return ahead.peek() == '(' ? attribute_field::g : attribute_field::s;
    }
    if (word.empty() || spells_number(word))
      return in_.at_integer() ? attribute_field::i : attribute_field::f;
    if (!starts_type(word)) return attribute_field::g;
    type();
    const bool has_values = in_.peek() == '{' || in_.peek() == '[' || in_.peek() == '=' || in_.at_name();
    in_ = ahead;
    return has_values ? attribute_field::t : attribute_field::tp;
  }

  /// Reads a value such as the field `item` holds, into `field`.
  void value(wire_message& proto, field_number item, field_number field, int depth) {
    switch (item) {
      case attribute_field::i: proto.integer(field, in_.number<std::int64_t>()); break;
      case attribute_field::f: proto.real(field, in_.number<float>()); break;
      case attribute_field::s: proto.text(field, in_.string()); break;
      case attribute_field::g: proto.child(field, graph(depth + 1)); break;
      case attribute_field::tp: proto.child(field, type()); break;
      case attribute_field::t: {
        const wire_message remarks = parse_remarks(in_, tensor_field::remarks);
        const wire_message declared = type();
        const std::string name = in_.at_name() ? in_.name() : "";
        in_.accept("=");
        proto.child(field, contents(declared, name).append(remarks));
        break;
      }
      default: in_.refuse("sparse tensors have no textual form");
    }
  }

  /// What follows the attribute's name.
  wire_message setting(std::string_view name, int depth) {
    wire_message proto;
    proto.text(attribute_field::name, name);
    attribute_kind kind{};
    if (in_.accept(":")) {
      kind = kind_with(&attribute_kind::name, in_.peek_word());
      if (kind.code == 0) in_.expected("an attribute type");
      in_.word();
    }
    in_.expect("=");
    if (in_.accept("@")) {
      proto.text(attribute_field::ref_attr_name, in_.name());
    } else if (kind.code != 0 ? kind.item_field != 0 : in_.peek() == '[') {
      in_.expect("[");
      if (kind.code == 0 && in_.peek() == ']')
        in_.refuse("an empty list needs a type, as in `axes: ints = []`");
      if (kind.code == 0) kind = kind_with(&attribute_kind::item_field, next_value_field());
      in_.list_until("]", [&] { value(proto, kind.item_field, kind.field, depth); });
    } else {
      if (kind.code == 0) kind = kind_with(&attribute_kind::field, next_value_field());
      value(proto, kind.field, kind.field, depth);
    }
    return kind.code != 0 ? proto.integer(attribute_field::type, kind.code) : proto;
  }

  // Nodes, graphs and functions.

  /// A name left out before a comma is an empty one.
  void names(wire_message& proto, field_number field) {
    while (in_.at_name() || in_.peek() == ',') {
      proto.text(field, in_.at_name() ? in_.name() : "");
      if (!in_.accept(",")) break;
    }
  }

  wire_message operation(int depth) {
    wire_message proto = parse_remarks(in_, node_field::remarks);
    const auto settings = [&] {
      if (!in_.accept("<")) return;
      in_.list_until(">", [&] {
        const wire_message remarks = parse_remarks(in_, attribute_field::remarks);
        proto.child(node_field::attribute, setting(in_.name(), depth).append(remarks));
      });
    };
    if (in_.accept("[")) {
      if (in_.at_name()) proto.text(node_field::name, in_.name());
      in_.expect("]");
    } else if (!in_.at_name() && in_.peek() != ',' && in_.peek() != '=') {
      in_.expected("a node or '}'");
    }
    names(proto, node_field::output);
    in_.expect("=");
    const auto [domain, op] = qualified_name();
    proto.text(node_field::op_type, op).text_if_any(node_field::domain, domain);
    if (in_.accept(":")) proto.text(node_field::overload, in_.name());
    settings();
    in_.expect("(");
    names(proto, node_field::input);
    in_.expect(")");
    settings();
    return proto;
  }

  void operations(wire_message& proto, field_number field, int depth) {
    in_.expect("{");
    while (!in_.accept("}")) proto.child(field, operation(depth));
  }

  struct declaration {
    std::optional<wire_message> type;
    std::string name;
    wire_message remarks;

    [[nodiscard]] wire_message proto() const {
      wire_message value;
      value.text(value_field::name, name);
      if (type) value.child(value_field::type, *type);
      return value.append(remarks);
    }
  };

  declaration declare() {
    declaration made;
    made.remarks = parse_remarks(in_, value_field::remarks);
    text_scanner ahead = in_;
    if (starts_type(ahead.word()) && ahead.peek() != ',' && ahead.peek() != ')') made.type = type();
    made.name = in_.name();
    return made;
  }

  /// A declaration in a graph. An input may have a default; any other value that has one is an initializer.
  void declare_in(wire_message& proto, field_number field) {
    const wire_message remarks =
        field == graph_field::value_info ? parse_remarks(in_, tensor_field::remarks) : wire_message();
    const declaration made = declare();
    const bool initialized = field != graph_field::output && in_.accept("=");
    if (initialized) {
      proto.child(graph_field::initializer,
                  contents(made.type.value_or(wire_message()), made.name).append(remarks));
    }
    if (!initialized || field == graph_field::input) proto.child(field, made.proto());
  }

  wire_message graph(int depth) {
    check_nesting(depth);
    wire_message proto = parse_remarks(in_, graph_field::remarks);
    proto.text(graph_field::name, in_.name());
    if (in_.accept("(")) in_.list_until(")", [&] { declare_in(proto, graph_field::input); });
    in_.expect("=>");
    in_.expect("(");
    in_.list_until(")", [&] { declare_in(proto, graph_field::output); });
    if (in_.accept("<")) in_.list_until(">", [&] { declare_in(proto, graph_field::value_info); });
    operations(proto, graph_field::node, depth);
    return proto;
  }

  wire_message function() {
    wire_message proto = header(function_keys);
    proto.append(parse_remarks(in_, function_field::remarks));
    proto.text(function_field::name, in_.name());
    if (in_.accept("<")) {
      in_.list_until(">", [&] {
        const wire_message remarks = parse_remarks(in_, attribute_field::remarks);
        const std::string name = in_.name();
        const bool has_default = in_.peek() == ':' || in_.peek() == '=';
        has_default ? proto.child(function_field::attribute_proto, setting(name, 0).append(remarks))
                    : proto.text(function_field::attribute, name);
      });
    }
    for (const field_number field : {function_field::input, function_field::output}) {
      if (field == function_field::output) in_.expect("=>");
      in_.expect("(");
      in_.list_until(")", [&] {
        const declaration made = declare();
        proto.text(field, made.name);
        if (made.type) proto.child(function_field::value_info, made.proto());
      });
    }
    if (in_.accept("<"))
      in_.list_until(">", [&] { proto.child(function_field::value_info, declare().proto()); });
    operations(proto, function_field::node, 0);
    return proto;
  }

  text_scanner in_;
};

inline byte_buffer text_to_bytes(std::string_view text) { return text_parser(text).model().flattened(); }

}  // namespace regraft::detail::onnx_io
