// Removes what no result depends on. Rewrites never need this; it is for what a source model left lying
// about.
#pragma once

#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft::detail {

/// Whether the node can go without a trace. An op that the dialect does not describe might have effects.
inline bool is_dead(node subject) {
  const bool understood =
      !subject.record().kind->description.id.name.empty() || subject.is<builtin_ops::constant>();
  return understood && !subject.is_used() && !has_effects(subject);
}

/// Erases the dead nodes of `scope` and of the bodies inside it. Parameters stay.
inline void erase_dead_nodes(body scope) {
  const std::vector<node> members = scope.nodes();
  for (std::size_t index = members.size(); index-- > 0;) {
    if (is_dead(members[index])) {
      members[index].erase();
    } else {
      for (const body nested : members[index].bodies()) erase_dead_nodes(nested);
    }
  }
}

}  // namespace regraft::detail
