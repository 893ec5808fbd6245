// Removes what no result depends on. Rewrites never need this; it is for what a source model left lying
// about.
#pragma once

#include <vector>

#include "regraft/core/transaction.hpp"

namespace regraft::detail {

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
