// The fields that ONNX's textual syntax has no place for. Each is a comment `#@ key: value` of one line, just
// before the thing that it belongs to.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "regraft/io/detail/text_scanner.hpp"
#include "regraft/io/onnx/detail/schema.hpp"

namespace regraft::detail::onnx_io {

/// The fields of one kind of message. 0 stands for one that it lacks, or that the syntax has.
struct remark_fields {
  field_number doc_string = 0;
  field_number metadata_props = 0;
  field_number denotation = 0;
  /// A bit for each field that the syntax has. Unless there is none, the rest are kept as `other_fields`.
  std::uint32_t spelled = 0;
};

constexpr std::uint32_t field_bits(std::initializer_list<field_number> numbers) {
  std::uint32_t bits = 0;
  for (const field_number number : numbers) bits |= 1U << number;
  return bits;
}

namespace model_field {
inline constexpr remark_fields remarks{
    .spelled = field_bits({ir_version, producer_name, producer_version, domain, model_version, doc_string,
                           graph, opset_import, metadata_props, functions})};
}
namespace graph_field {
inline constexpr remark_fields remarks{
    .doc_string = doc_string,
    .metadata_props = metadata_props,
    .spelled = field_bits({node, name, initializer, input, output, value_info})};
}
namespace function_field {
inline constexpr remark_fields remarks{
    .metadata_props = metadata_props,
    .spelled = field_bits({name, input, output, attribute, node, doc_string, opset_import, domain,
                           attribute_proto, value_info, overload})};
}
namespace node_field {
inline constexpr remark_fields remarks{
    .doc_string = doc_string,
    .metadata_props = metadata_props,
    .spelled = field_bits({input, output, name, op_type, attribute, domain, overload})};
}
namespace attribute_field {
inline constexpr remark_fields remarks{
    .doc_string = doc_string,
    .spelled = field_bits(
        {name, f, i, s, t, g, floats, ints, strings, tensors, graphs, tp, type_protos, type, ref_attr_name})};
}
namespace value_field {
inline constexpr remark_fields remarks{
    .doc_string = doc_string, .metadata_props = metadata_props, .spelled = field_bits({name, type})};
}
namespace tensor_field {
inline constexpr remark_fields remarks{
    .doc_string = doc_string,
    .metadata_props = metadata_props,
    .spelled = field_bits({dims, data_type, float_data, int32_data, string_data, int64_data, name, raw_data,
                           double_data, uint64_data, external_data, data_location})};
}
namespace type_field {
inline constexpr remark_fields remarks{.denotation = denotation};
}
namespace shape_field {
inline constexpr remark_fields remarks{.denotation = denotation};
}

inline constexpr std::string_view remark_mark = "#@";

/// Any bytes, as one line of UTF-8 in quotes.
inline std::string quote_remark(std::string_view value) {
  std::string text = "\"";
  for (const char letter : value) {
    if (letter == '"' || letter == '\\' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  return printable(text) + '"';
}

inline std::string unquote_remark(text_scanner& in) {
  if (in.peek() != '"') in.expected("a string");
  const std::string_view text = in.rest();
  std::string value;
  for (std::size_t next = 1; next < text.size(); ++next) {
    const std::string_view ahead = text.substr(next, 4);
    if (ahead.front() == '"') {
      in.accept(text.substr(0, next + 1));
      return value;
    }
    if (ahead.starts_with("\\x")) {
      unsigned char code = 0;
      const char* const end = ahead.data() + ahead.size();
      if (std::from_chars(ahead.data() + 2, end, code, 16).ptr != end) in.refuse("\\x needs two hex digits");
      value += static_cast<char>(code);
      next += 3;
    } else if (ahead.front() == '\\' && ahead.size() > 1) {
      value += ahead[1] == 'n' ? '\n' : ahead[1];
      ++next;
    } else {
      value += ahead.front();
    }
  }
  in.refuse("the string does not end on its line");
}

/// Each remark ends its line, and `indent` starts the next.
inline std::string print_remarks(wire_view proto, const remark_fields& fields, std::string_view indent) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view value) {
    text += message(remark_mark, " ", key, ": ", value, "\n", indent);
  };
  std::string others;
  for (const wire_field& field : proto) {
    if (field.number == fields.doc_string || field.number == fields.denotation) {
      add(field.number == fields.doc_string ? "doc_string" : "denotation", quote_remark(field.text()));
    } else if (field.number == fields.metadata_props) {
      const wire_view entry = field.text();
      add("metadata_props", message("[", quote_remark(entry.text(entry_field::key)), " : ",
                                    quote_remark(entry.text(entry_field::value)), "]"));
    } else if (fields.spelled != 0 && (field.number >= 32 || (fields.spelled >> field.number) % 2 == 0)) {
      others += field.whole;
    }
  }
  if (!others.empty()) add("other_fields", quote_remark(others));
  return text;
}

/// The fields that the remarks before the next token give. Those of other keys are for something else that
/// starts there, as a type starts a declaration.
inline wire_message parse_remarks(text_scanner& before, const remark_fields& fields) {
  wire_message proto;
  for (text_scanner& in : before.comments_marked(remark_mark)) {
    const std::string_view key = in.word();
    if (!in.accept(":")) continue;
    if (key == "doc_string" && fields.doc_string != 0) proto.text(fields.doc_string, unquote_remark(in));
    if (key == "denotation" && fields.denotation != 0) proto.text(fields.denotation, unquote_remark(in));
    if (key == "other_fields" && fields.spelled != 0) proto.encoded(unquote_remark(in));
    if (key != "metadata_props" || fields.metadata_props == 0) continue;
    in.expect("[");
    in.list_until("]", [&] {
      const std::string name = unquote_remark(in);
      in.expect(":");
      proto.child(fields.metadata_props, string_entry(name, unquote_remark(in)));
    });
  }
  return proto;
}

}  // namespace regraft::detail::onnx_io
