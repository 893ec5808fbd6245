// Slice(x, 0, p), Slice(x, p, q), Slice(x, q, end)  ->  Split(x, [p, q - p, end - q])
//
// Two or more Slices must tile one axis of fixed size, with steps of 1, and leave the other axes whole.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "regraft/dialects/onnx/semantics/slice.hpp"
#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct slices_to_split;
struct fuse_scale_into_weights;
struct fuse_slices;
}  // namespace passes

template <>
struct pass<passes::slices_to_split> : simplification {
  using run_after = list<passes::fuse_slices, passes::fuse_scale_into_weights>;
  static constexpr auto pattern = op<onnx_ops::slice>("x"_c && has_known_rank, etc);

  struct piece : onnx_semantics::axis_cut {
    node slice;
  };

  static outcome rewrite(const auto& m, rewriter& rw) { return gather_siblings(m.root(), rw); }

  static outcome gather_siblings(node root, rewriter& rw) {
    const out_port x = root.operand(0);
    const auto head = piece_of(root);
    if (!head || head->range.start != 0) return refuse("it is not the first piece of one axis");
    std::unordered_map<std::int64_t, piece> by_start;
    for (const in_port& reader : x.destinations()) {
      const auto sibling = reader.index() == 0 && reader.consumer().scope() == root.scope()
                               ? piece_of(reader.consumer())
                               : std::nullopt;
      if (sibling && sibling->axis == head->axis) by_start.emplace(sibling->range.start, *sibling);
    }
    std::vector<piece> pieces{*head};
    const std::int64_t size = x.shape()[head->axis].value();
    while (pieces.back().range.end < size) {
      const auto next = by_start.find(pieces.back().range.end);
      if (next == by_start.end()) return refuse("the Slices leave a gap");
      pieces.push_back(next->second);
    }
    ints lengths;
    for (const piece& part : pieces) lengths.push_back(std::min(part.range.end, size) - part.range.start);
    const node split = make_split(rw, x, static_cast<std::int64_t>(head->axis), lengths);
    for (std::size_t index = 0; index < pieces.size(); ++index) {
      if (outcome done = rw.replace(pieces[index].slice, split.out(index)); !done) return done;
    }
    return {};
  }

  static std::optional<piece> piece_of(node slice) {
    const auto cut = slice.is<onnx_ops::slice>() ? onnx_semantics::only_cut(slice) : std::nullopt;
    return cut ? std::optional(piece{*cut, slice}) : std::nullopt;
  }
};

}  // namespace regraft
