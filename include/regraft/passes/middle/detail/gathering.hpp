// When a Gather is as quick as the movement that it would replace.
#pragma once

#include <span>

#include "regraft/core/shape.hpp"

namespace regraft::detail {

/// A Gather copies what lies behind its axis in one piece for each index, which short pieces make slow.
inline bool gathers_long_runs(const shape& sizes, std::size_t axis) {
  constexpr int shortest_run = 16;
  return !provably_less(product(std::span(sizes.sizes()).subspan(axis + 1)), shortest_run);
}

}  // namespace regraft::detail
