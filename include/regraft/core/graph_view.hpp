// A body as a read-only Boost graph, for `topological_sort`, `write_graphviz` and users' own algorithms.
#pragma once

#include <cstddef>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include <boost/graph/adjacency_list.hpp>

#include "regraft/core/handles.hpp"

namespace regraft {

/// The bundle of an edge. For a capture, `destination` lies inside the bodies of the edge's target.
struct graph_edge {
  out_port source;
  in_port destination;
};

/// Edges follow the data. `view[vertex]` is a `node`, and `view[edge]` a `graph_edge`.
using graph_view =
    const boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, node, graph_edge>;

/// A snapshot, with no tombstones, whose vertices are numbered as in `scope.nodes()`.
inline std::remove_const_t<graph_view> view_of(body scope) {
  const std::vector<node> members = scope.nodes();
  std::unordered_map<node, std::size_t> vertex_of;
  std::remove_const_t<graph_view> view(members.size());
  for (std::size_t vertex = 0; vertex < members.size(); ++vertex) {
    view[vertex] = members[vertex];
    vertex_of.emplace(members[vertex], vertex);
    detail::node_record& record = detail::record_of(members[vertex]);
    const auto add = [&](const detail::use_link& use) {
      if (use.producer == nullptr || use.producer->scope != record.scope) return;
      const graph_edge bundle{detail::source_of(use), {node(use.consumer), use.input}};
      boost::add_edge(vertex_of[node(use.producer)], vertex, bundle, view);
    };
    for (const detail::use_link* use : record.inputs) add(*use);
    detail::for_each_capture(record, add);
  }
  return view;
}

}  // namespace regraft
