// Draws a graph for Graphviz. Nested bodies and functions are boxes, and edges carry their types.
#pragma once

#include <filesystem>
#include <string>

#include "regraft/core/graph.hpp"
#include "regraft/io/detail/dot_text.hpp"
#include "regraft/io/text_file.hpp"

namespace regraft {
namespace detail::dot {

/// Edges come after all nodes, since one that is stated inside a box pulls its other end in.
class drawing {
 public:
  void add_body(body scope) {
    for (const node member : scope.nodes()) {
      nodes_ += node_statement("n", member, looks_of(member));
      for (const out_port& operand : member.operands()) {
        if (operand) edges_ += edge_statement("n", operand.producer(), member, label_of(operand));
      }
      for (const body nested : member.bodies()) {
        add_box(nested, nested.name());
        for (const node result : nested.results()) edges_ += edge_statement("n", result, member, "");
      }
    }
  }

  void add_box(body scope, std::string_view title) {
    nodes_ += message("  subgraph cluster_", ++boxes_, " {\n  label=\"", line(title), "\";\n");
    add_body(scope);
    nodes_ += "  }\n";
  }

  [[nodiscard]] std::string text() const {
    return message("digraph model {\n", style, nodes_, edges_, "}\n");
  }

 private:
  std::string nodes_;
  std::string edges_;
  std::size_t boxes_ = 0;
};

}  // namespace detail::dot

inline std::string to_dot(const graph& whole) {
  infer_shapes(whole);
  detail::dot::drawing picture;
  picture.add_body(whole.main());
  for (const body function : whole.functions()) picture.add_box(function, to_string(function.function_id()));
  return picture.text();
}

inline void write_dot(const graph& whole, const std::filesystem::path& path) {
  write_text_file(path, to_dot(whole), source_files_of(whole));
}

}  // namespace regraft
