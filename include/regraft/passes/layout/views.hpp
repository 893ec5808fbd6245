// Looks through Transposes: what they give is one value, the root, in several layouts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "regraft/core/axis_map.hpp"
#include "regraft/dialects/onnx/semantics/axes.hpp"

namespace regraft::layouts {

/// For each place, the axis of the root that lies there: the `perm` of a Transpose of the root.
using layout = ints;

struct view {
  out_port root;
  layout order;
};

/// A reader of a root that is no Transpose, with the layout in which it gets it.
struct use {
  in_port port;
  layout order;
};

/// The `perm` of a Transpose in `scope` whose input has a known rank.
inline std::optional<ints> transposition(node subject, body scope) {
  if (!subject.is<onnx_ops::transpose>() || subject.scope() != scope || !subject.operand(0) ||
      !subject.operand(0).shape().has_rank())
    return std::nullopt;
  const auto order = onnx_semantics::permutation(subject);
  return order ? std::optional(as_ints(*order)) : std::nullopt;
}

/// The value's rank must be known.
inline view view_of(const out_port& value, body scope) {
  view seen{value, axis_range(0, value.shape().rank())};
  while (const auto order = transposition(seen.root.producer(), scope))
    seen = {seen.root.producer().operand(0), permuted(*order, seen.order)};
  return seen;
}

/// Those in `scope` and in the bodies inside it.
inline std::vector<use> uses_of(const out_port& root, body scope) {
  std::vector<use> uses;
  for (std::vector<view> pending{{root, axis_range(0, root.shape().rank())}}; !pending.empty();) {
    const view seen = std::move(pending.back());
    pending.pop_back();
    for (const in_port& reader : seen.root.destinations()) {
      if (const auto order = transposition(reader.consumer(), scope)) {
        pending.push_back({reader.consumer().out(), permuted(seen.order, *order)});
      } else if (scope.encloses(reader.consumer().scope())) {
        uses.push_back({reader, seen.order});
      }
    }
  }
  return uses;
}

/// The `perm` that takes a value from one layout to another.
inline ints conversion(const layout& from, const layout& to) {
  return permuted(inverse_permutation(from), to);
}

/// Equal for layouts that give the same tensor, since axes of size 1 cannot be told apart.
inline layout tensor_key(layout order, const shape& sizes) {
  std::ranges::replace_if(order, [&](std::int64_t axis) { return sizes[axis] == 1; }, -1);
  return order;
}

/// Equal for layouts that differ by a reshape at most.
inline layout memory_key(layout order, const shape& sizes) {
  std::erase_if(order, [&](std::int64_t axis) { return sizes[axis] == 1; });
  return order;
}

/// Whether the node reads only its operand's sizes, which any layout can give.
inline bool reads_sizes(node reader, body scope) {
  return reader.is<onnx_ops::shape, onnx_ops::size>() && reader.scope() == scope;
}

}  // namespace regraft::layouts
