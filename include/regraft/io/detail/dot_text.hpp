// Nodes and edges in Graphviz's language.
#pragma once

#include <string>
#include <string_view>

#include "regraft/core/handles.hpp"

namespace regraft::detail::dot {

inline constexpr std::string_view style =
    "  graph [fontname=Helvetica, fontsize=12, ranksep=0.3];\n"
    "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"rounded,filled\", fillcolor=white];\n"
    "  edge [fontname=Helvetica, fontsize=9, fontcolor=gray30, arrowsize=0.7];\n";

/// One line of a label, in which nothing of `text` is taken for syntax. A long one is cut short.
inline std::string line(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string escaped;
  std::size_t length = 0;
  for (const char letter : printable(text)) {
    const bool continues_letter = (static_cast<unsigned char>(letter) & 0xc0U) == 0x80U;
    if (!continues_letter && ++length > longest) return escaped + "...\\n";
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '&') escaped += "amp;";
  }
  return escaped + "\\n";
}

/// A node's label and outline, as a list of attributes.
inline std::string looks_of(node subject) {
  if (subject.is<builtin_ops::constant>())
    return message("label=\"", line(to_string(subject.out().known())),
                   "\", shape=note, style=filled, fontsize=9");
  if (!is_operation(subject)) return message("label=\"", line(name_of(subject)), "\", shape=ellipse");
  std::string label = line(to_string(subject.op()));
  if (!name_of(subject).empty()) label += line(name_of(subject));
  for (const attribute& setting : subject.attributes()) label += line(to_string(setting));
  return message("label=\"", label, "\"");
}

/// The label of an edge from `value`. A constant's node has said it all.
inline std::string label_of(const out_port& value) {
  if (value.producer().is<builtin_ops::constant>()) return "";
  return line(message(" ", value.producer().output_count() > 1 ? message(value.index(), ": ") : "",
                      value.known().type()));
}

/// `prefix` tells apart two drawings of one node.
inline std::string node_statement(std::string_view prefix, node subject, std::string_view looks) {
  return message("  ", prefix, subject.id(), " [", looks, "];\n");
}

inline std::string edge_statement(std::string_view prefix, node from, node to, std::string_view label) {
  return message("  ", prefix, from.id(), " -> ", prefix, to.id(), " [label=\"", label, "\"];\n");
}

}  // namespace regraft::detail::dot
