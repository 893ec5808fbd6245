// Concat(a, Concat(b, c))       ->  Concat(a, b, c), on one axis, where nothing else reads the inner one
// Concat(a, empty, b)           ->  Concat(a, b)
// Concat(all parts of Split(x)) ->  x, in order and on the Split's axis, also among other operands
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_concats;
}

template <>
struct pass<passes::fuse_concats> : simplification {
  /// From the outside in, so that a tree is flattened at once. Step by step, a chain would take quadratic
  /// time.
  static void run(body scope, rewriter& rw) {
    const std::vector<node> members = scope.nodes();
    for (auto next = members.rbegin(); next != members.rend(); ++next) {
      const node root = *next;
      if (root && root.has(trait::concat_like)) rw.attempt(root, [&] { return fuse(root, rw); });
    }
  }

  static outcome fuse(node root, rewriter& rw) {
    if (root.output_count() != 1 || !root.out().shape().has_rank()) return refuse("the rank is unknown");
    const std::size_t rank = root.out().shape().rank();
    const auto axis = axis_from_front(root, rank);
    if (!axis) return refuse("the axis is unknown");
    const auto is_on_axis = [&](node maker) {
      return maker.scope() == root.scope() && axis_from_front(maker, rank) == axis;
    };
    std::vector<out_port> parts;
    for (std::vector<out_port> pending = last_first(root); !pending.empty();) {
      const out_port part = pending.back();
      if (!part) return refuse("an input is absent");
      pending.pop_back();
      const node maker = part.producer();
      if (maker.op() == root.op() && part.use_count() == 1 && is_on_axis(maker)) {
        std::ranges::copy(last_first(maker), std::back_inserter(pending));
      } else if (maker.has(trait::split_like) && is_on_axis(maker) && ends_all_outputs(part, parts)) {
        parts.resize(parts.size() - part.index());
        parts.push_back(maker.operand(0));
      } else {
        parts.push_back(part);
      }
    }
    std::erase_if(parts, [&](const out_port& part) { return part.shape()[*axis] == 0; });
    if (parts == root.operands() || parts.empty()) return refuse("there is nothing to fuse");
    return rw.replace(root, parts.size() == 1 ? parts.front() : rw.make_like(root, parts));
  }

  static std::vector<out_port> last_first(node joiner) {
    std::vector<out_port> operands = joiner.operands();
    std::ranges::reverse(operands);
    return operands;
  }

  /// Whether `part` is the last output of its producer, and `before` ends in all the others.
  static bool ends_all_outputs(const out_port& part, std::span<const out_port> before) {
    const node split = part.producer();
    if (part.index() + 1 != split.output_count() || part.index() > before.size()) return false;
    for (std::size_t back = 1; back <= part.index(); ++back) {
      if (before[before.size() - back] != split.out(part.index() - back)) return false;
    }
    return true;
  }
};

}  // namespace regraft
