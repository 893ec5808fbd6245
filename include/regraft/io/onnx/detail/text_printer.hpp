// The bytes of a ModelProto to ONNX's textual syntax.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/io/onnx/detail/tensor_reader.hpp"
#include "regraft/io/onnx/detail/text_keywords.hpp"
#include "regraft/io/onnx/detail/text_remarks.hpp"

namespace regraft::detail::onnx_io::printing {

template <class Items, class Spell>
std::string joined(const Items& items, const Spell& spell, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += std::exchange(before, separator);
    append(text, spell(item));
  }
  return text;
}

template <class Items>
std::string joined(const Items& items) {
  return joined(items, std::identity());
}

inline std::string string_literal(std::string_view value) {
  std::string text = "\"";
  for (const char letter : value) {
    if (letter == '"' || letter == '\\' || letter == '\r') text += '\\';
    text += letter;
  }
  return text + '"';
}

/// For what stands within a line, which the remarks break.
inline std::string remarks(wire_view proto, const remark_fields& fields) {
  return print_remarks(proto, fields, "    ");
}

inline std::string quoted_name(std::string_view value) {
  if (!is_utf8(std::string(value)))
    fail("the name '", value, "' is not UTF-8, which text cannot hold; write a binary model");
  return string_literal(value);
}

inline std::string name(std::string_view value) {
  const bool plain = !value.empty() && !is_digit(value.front()) && std::ranges::all_of(value, is_word_letter);
  return plain && !starts_type(value) ? std::string(value) : quoted_name(value);
}

inline std::string dotted_name(std::string_view value) {
  for (std::string_view rest = value;;) {
    const std::string_view part = rest.substr(0, rest.find('.'));
    if (name(part) != part) return quoted_name(value);
    if (part.size() == rest.size()) return std::string(value);
    rest.remove_prefix(part.size() + 1);
  }
}

inline std::string_view element(element_type type) {
  const auto index = static_cast<std::size_t>(type);
  if (index >= element_names.size()) fail("the element type ", index, " has no textual form");
  return element_names[index];
}

inline std::string axis(wire_view proto) {
  const std::string before = remarks(proto, shape_field::remarks);
  if (proto.has(shape_field::dim_value)) return message(before, proto.integer(shape_field::dim_value));
  return before + (proto.has(shape_field::dim_param) ? name(proto.text(shape_field::dim_param)) : "?");
}

inline std::string element_and_shape(wire_view proto) {
  const std::string_view spelled = element(read_element(proto, type_field::elem_type));
  const std::vector<std::string_view> axes = proto.child(type_field::shape).texts(shape_field::dim);
  if (axes.empty() && proto.has(type_field::shape)) return std::string(spelled);
  return message(spelled, "[", joined(axes, axis, ","), "]");
}

inline std::string type_at(wire_view proto, int depth);

inline std::string bare_type(wire_view proto, int depth) {
  for (const wire_field& field : proto) {
    if (field.type != wire_type::length_delimited) continue;
    const wire_view inner = field.text();
    const auto nested = [&](field_number number) { return type_at(inner.child(number), depth + 1); };
    const auto part = [&](field_number number) {
      return inner.text(number).empty() ? "" : dotted_name(inner.text(number));
    };
    switch (field.number) {
      case type_field::tensor_type: return element_and_shape(inner);
      case type_field::sparse_tensor_type: return message("sparse_tensor(", element_and_shape(inner), ")");
      case type_field::sequence_type: return message("seq(", nested(type_field::elem_type), ")");
      case type_field::optional_type: return message("optional(", nested(type_field::elem_type), ")");
      case type_field::map_type:
        return message("map(", element(read_element(inner, type_field::key_type)), ", ",
                       nested(type_field::value_type), ")");
      case type_field::opaque_type: {
        const std::string domain = part(type_field::domain);
        return message("opaque(", domain, domain.empty() ? "" : ",", part(type_field::name), ")");
      }
      default: break;
    }
  }
  return {};
}

inline std::string type_at(wire_view proto, int depth) {
  check_nesting(depth);
  const std::string bare = bare_type(proto, depth);
  return bare.empty() ? bare : remarks(proto, type_field::remarks) + bare;
}

inline std::string type(wire_view proto) { return type_at(proto, 0); }

inline std::string declaration(wire_view proto) {
  const std::string declared = type(proto.child(value_field::type));
  return message(remarks(proto, value_field::remarks), declared, declared.empty() ? "" : " ",
                 name(proto.text(value_field::name)));
}

inline std::string elements(const tensor& value) {
  if (value.element() == element_type::string) return joined(strings_in(value), string_literal);
  switch (typed_field(value.element())) {
    case tensor_field::float_data: return joined(decode_elements<float>(element_type::f32, value.bytes()));
    case tensor_field::double_data: return joined(decode_elements<double>(element_type::f64, value.bytes()));
    case tensor_field::uint64_data: return joined(to_vector<std::uint64_t>(value));
    default: return joined(unpack_integers(value));
  }
}

inline std::string tensor_literal(wire_view proto, bool is_initializer) {
  tensor_note note;
  const tensor value = tensor_reader(lender_for({})).read(proto, note);
  std::string text = message(remarks(proto, tensor_field::remarks), element(value.element()));
  if (value.rank() > 0) text += message("[", joined(value.extents(), std::identity(), ","), "]");
  // In an attribute the name means nothing, and ONNX's parser takes none in quotes.
  if (is_initializer || name(note.name) == note.name) text += message(" ", name(note.name), " =");
  return message(text, " {", elements(value), "}");
}

inline std::string graph(wire_view proto, const std::string& indent);

inline std::string setting(wire_view proto, const std::string& indent) {
  const attribute_kind kind = kind_of_attribute(proto);
  const std::string label = name(proto.text(attribute_field::name));
  const std::string head =
      message(remarks(proto, attribute_field::remarks), label, kind.code != 0 ? ": " : "", kind.name, " = ");
  if (proto.has(attribute_field::ref_attr_name))
    return message(head, "@", name(proto.text(attribute_field::ref_attr_name)));
  const auto nested = [&](wire_view inner) { return graph(inner, indent); };
  const auto literal = [](wire_view inner) { return tensor_literal(inner, false); };
  std::string items;
  switch (kind.item_field != 0 ? kind.item_field : kind.field) {
    case attribute_field::i: items = joined(proto.integers(kind.field)); break;
    case attribute_field::f: items = joined(proto.floats(kind.field)); break;
    case attribute_field::s: items = joined(proto.texts(kind.field), string_literal); break;
    case attribute_field::t: items = joined(proto.texts(kind.field), literal); break;
    case attribute_field::tp: items = joined(proto.texts(kind.field), type); break;
    case attribute_field::g: items = joined(proto.texts(kind.field), nested); break;
    default: fail("the attribute ", label, " has no textual form");
  }
  return kind.item_field != 0 ? message(head, "[", items, "]") : head + items;
}

inline std::string operation(wire_view proto, const std::string& indent) {
  const std::string outputs = joined(proto.texts(node_field::output), name);
  const error_context where([&] { return message(proto.text(node_field::op_type), " ", outputs); });
  std::string text = indent + print_remarks(proto, node_field::remarks, indent);
  if (proto.has(node_field::name)) text += message("[", name(proto.text(node_field::name)), "] ");
  text += outputs + " = ";
  if (proto.has(node_field::domain)) text += dotted_name(proto.text(node_field::domain)) + ".";
  text += name(proto.text(node_field::op_type));
  if (proto.has(node_field::overload)) text += ":" + name(proto.text(node_field::overload));

  const std::vector<std::string_view> all = proto.texts(node_field::attribute);
  const auto spell = [&](wire_view item) { return setting(item, indent); };
  const std::string settings = all.empty() ? "" : message(" <", joined(all, spell), ">");
  const std::string inputs = message(" (", joined(proto.texts(node_field::input), name), ")");
  const bool has_bodies = std::ranges::any_of(
      all, [](wire_view item) { return item.has(attribute_field::g) || item.has(attribute_field::graphs); });
  return text + (has_bodies ? inputs + settings : settings + inputs) + "\n";
}

/// The `<...>` of a graph or a function, if it has `locals`, and its nodes.
inline std::string block(const strings& locals, const std::vector<std::string_view>& nodes,
                         const std::string& indent) {
  const std::string inner = indent + "  ";
  const std::string start =
      locals.empty()
          ? " "
          : message("\n", inner, "<", joined(locals, std::identity(), ",\n " + inner), ">\n", indent);
  return message(start, "{\n",
                 joined(nodes, [&](wire_view item) { return operation(item, inner); }, ""), indent, "}");
}

inline std::string graph(wire_view proto, const std::string& indent) {
  if (proto.has(graph_field::sparse_initializer)) fail("sparse initializers have no textual form");
  strings locals;
  for (const wire_view item : proto.texts(graph_field::initializer))
    locals.push_back(tensor_literal(item, true));
  for (const wire_view item : proto.texts(graph_field::value_info)) locals.push_back(declaration(item));
  return message(print_remarks(proto, graph_field::remarks, indent), name(proto.text(graph_field::name)),
                 " (", joined(proto.texts(graph_field::input), declaration), ") => (",
                 joined(proto.texts(graph_field::output), declaration), ")",
                 block(locals, proto.texts(graph_field::node), indent));
}

inline std::string header(wire_view proto, std::span<const header_key> keys) {
  strings lines;
  for (const header_key& key : keys) {
    if (!proto.has(key.field)) continue;
    const auto entry = [&](wire_view pair) {
      const bool opset = key.value == header_key::form::opsets;
      return message(string_literal(pair.text(entry_field::key)), " : ",
                     opset ? message(pair.integer(opset_field::version))
                           : string_literal(pair.text(entry_field::value)));
    };
    std::string& line = lines.emplace_back(message(key.name, ": "));
    switch (key.value) {
      case header_key::form::integer: line += message(proto.integer(key.field)); break;
      case header_key::form::string: line += string_literal(proto.text(key.field)); break;
      default: line += message("[", joined(proto.texts(key.field), entry), "]");
    }
  }
  return message("<", joined(lines), ">\n");
}

inline std::string function(wire_view proto) {
  strings settings;
  for (const std::string_view item : proto.texts(function_field::attribute)) settings.push_back(name(item));
  for (const wire_view item : proto.texts(function_field::attribute_proto))
    settings.push_back(setting(item, ""));
  strings locals;
  for (const wire_view item : proto.texts(function_field::value_info)) locals.push_back(declaration(item));
  return message("\n", header(proto, function_keys), print_remarks(proto, function_field::remarks, ""),
                 name(proto.text(function_field::name)),
                 settings.empty() ? "" : message(" <", joined(settings), ">"), " (",
                 joined(proto.texts(function_field::input), name), ") => (",
                 joined(proto.texts(function_field::output), name), ")",
                 block(locals, proto.texts(function_field::node), ""), "\n");
}

}  // namespace regraft::detail::onnx_io::printing

namespace regraft::detail::onnx_io {

inline std::string bytes_to_text(byte_span bytes, bool with_header) {
  const wire_view proto = as_text(bytes);
  return message(
      with_header ? print_remarks(proto, model_field::remarks, "") + printing::header(proto, model_keys) : "",
      printing::graph(proto.child(model_field::graph), ""), "\n",
      printing::joined(proto.texts(model_field::functions), printing::function, ""));
}

}  // namespace regraft::detail::onnx_io
