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
  static constexpr auto pattern = like<trait::concat_like>(each(anything)) && has_known_rank;

  static outcome rewrite(const auto& m, rewriter& rw) { return fuse(m.root(), rw); }

  static outcome fuse(node root, rewriter& rw) {
    const std::size_t rank = root.out().shape().rank();
    const auto axis = axis_from_front(root, rank);
    if (!axis) return refuse("the axis is unknown");
    const std::vector<out_port> given = root.operands();
    std::vector<out_port> parts;
    for (std::size_t index = 0; index < given.size(); ++index) {
      const node maker = given[index].producer();
      const bool same_axis = maker.scope() == root.scope() && axis_from_front(maker, rank) == axis;
      if (same_axis && maker.op() == root.op() && given[index].use_count() == 1) {
        std::ranges::copy(maker.operands(), std::back_inserter(parts));
      } else if (same_axis && maker.has(trait::split_like) &&
                 lists_all_outputs(maker, std::span(given).subspan(index))) {
        parts.push_back(maker.operand(0));
        index += maker.output_count() - 1;
      } else if (given[index].shape()[*axis] != 0) {
        parts.push_back(given[index]);
      }
    }
    if (parts == given || parts.empty()) return refuse("there is nothing to fuse");
    return rw.replace(root, parts.size() == 1 ? parts.front() : rw.make_like(root, parts));
  }

  static bool lists_all_outputs(node split, std::span<const out_port> listed) {
    return listed.front().index() == 0 && split.output_count() <= listed.size() &&
           std::ranges::equal(split.outputs(), listed.first(split.output_count()));
  }
};

}  // namespace regraft
