// When a Gather is as quick as the movement that it would replace.
#pragma once

#include <span>

#include "regraft/core/shape.hpp"

namespace regraft::detail {

/// Bounds the indices that the file must hold.
inline bool is_short_and_fixed(const dim& size) { return size.is_constant() && size.value() <= 2048; }

/// A Gather copies what lies behind its axis in one piece for each index, which short pieces make slow.
inline bool gathers_long_runs(const shape& sizes, std::size_t axis) {
  constexpr int shortest_run = 16;
  return !provably_less(product(std::span(sizes.sizes()).subspan(axis + 1)), shortest_run);
}

}  // namespace regraft::detail
