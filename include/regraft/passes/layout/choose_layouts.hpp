// Transpose(f(Transpose(x)))  ->  f'(x), for whole regions f, and wherever else fewer elements then move
//
// Each node that has an axis map, works by element or reshapes may take another layout. A rewrite is one
// minimum cut between the layouts that a region has and one other, and stands only if it saves elements.
#pragma once

#include <set>
#include <unordered_set>
#include <vector>

#include "regraft/passes/layout/rebuild.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {
namespace layouts {

/// Tries each layout in which a value comes or is wanted. `root` stands for the rewrite in reports.
inline bool improve_around(search& walk, const out_port& value, node root) {
  std::set<layout> orders{walk.given(value)};
  const layout given = memory_key(*orders.begin(), value.shape());
  for (const use& reader : uses_of(value, walk.scope)) {
    const layout wanted = walk.wanted(reader);
    if (!reads_sizes(reader.port.consumer(), walk.scope) && memory_key(wanted, value.shape()) != given)
      orders.insert(wanted);
  }
  if (orders.size() == 1) return false;
  for (const layout& order : orders) {
    if (walk.tried[value].contains(order)) continue;
    region candidates(walk, {value, order});
    if (candidates.choose() && walk.rw->attempt(root, [&] { return rebuild(candidates, *walk.rw).run(); }))
      return true;
  }
  return false;
}

/// One walk over a body. Returns whether it rewrote anything.
inline bool improve(search walk) {
  bool improved = false;
  std::unordered_set<out_port> seen;
  const auto visit = [&](const out_port& value, node root) {
    const out_port start = view_of(value, walk.scope).root;
    if (seen.insert(start).second) improved = improve_around(walk, start, root) || improved;
  };
  for (const node member : walk.scope.nodes()) {
    if (transposition(member, walk.scope)) {
      visit(member.operand(0), member);
    } else if (member && walk.is_channels_last(member)) {
      visit(member.operand(0), member);
      if (member) visit(member.out(), member);
    }
  }
  return improved;
}

}  // namespace layouts

namespace passes {
struct choose_layouts;
struct lay_out_for_target;
}  // namespace passes

template <>
struct pass<passes::choose_layouts> : simplification {
  static void run(body scope, rewriter& rw) { layouts::improve({scope, &rw}); }
};

/// The same, with the Transposes in mind that the target's channels-last ops will bring. It runs right before
/// they are lowered, since a simplification would take back what it does.
template <>
struct pass<passes::lay_out_for_target> {
  static constexpr phase stage = phase::back;

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target.has_channels_last_ops();
  }

  static void run(body scope, rewriter& rw) {
    while (layouts::improve({scope, &rw, &rw.options().target})) {
    }
  }
};

}  // namespace regraft
