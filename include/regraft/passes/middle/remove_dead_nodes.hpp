// Removes the nodes that no output depends on. Inputs stay, and so do unknown ops, which may have effects.
#pragma once

#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_dead_nodes;
}

template <>
struct pass<passes::remove_dead_nodes> : simplification {
  static constexpr auto pattern = where("a dead node", [](node subject) { return is_dead(subject); });

  static outcome rewrite(const auto& m, rewriter& /*rw*/) {
    m.root().erase();
    return {};
  }
};

}  // namespace regraft
