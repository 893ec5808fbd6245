// Removes what no result depends on. Rewrites never need this; it is for what a source model left lying
// about.
#pragma once

#include <algorithm>
#include <vector>

#include "regraft/core/graph.hpp"

namespace regraft {

/// Whether the node can go without a trace. An op that the dialect does not describe might have effects.
inline bool is_dead(node subject) {
  const bool understood =
      !subject.record().kind->description.id.name.empty() || subject.is<builtin_ops::constant>();
  return understood && !subject.is_used() && !has_effects(subject);
}

/// Erases the dead nodes of `scope` and of the bodies inside it. Parameters stay.
inline void erase_dead_nodes(body scope) {
  const std::vector<node> members = scope.nodes();
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    if (is_dead(*member)) {
      member->erase();
    } else {
      for (const body nested : member->bodies()) erase_dead_nodes(nested);
    }
  }
}

/// Erases the functions that the main body does not call, directly or through others.
inline void erase_uncalled_functions(graph& whole) {
  std::vector<body> reached{whole.main()};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for_each_node(reached[next], [&](node member) {
      const body function = member.callee();
      if (function && std::ranges::find(reached, function) == reached.end()) reached.push_back(function);
    });
  }
  for (const body function : whole.functions()) {
    if (std::ranges::find(reached, function) == reached.end()) whole.erase_function(function);
  }
}

}  // namespace regraft
