// When a Gather can stand for other movement, and is as quick.
#pragma once

#include <span>

#include "regraft/rewrite/pass.hpp"

namespace regraft::helpers {

/// Bounds the indices that the file must hold.
inline bool is_short_and_fixed(const dim& size) { return size.is_constant() && size.value() <= 2048; }

/// A Gather copies what lies behind its axis in one piece for each index, which short pieces make slow. It
/// takes no float of 8 bits and no type of fewer, and ONNX Runtime's copies only the first string of a piece.
inline outcome may_gather(const out_port& data, std::size_t axis) {
  constexpr int shortest_run = 16;
  if (!is_computable(data.element())) return refuse("a Gather may not take the element type");
  const dim run = product(std::span(data.shape().sizes()).subspan(axis + 1));
  return provably_less(run, shortest_run) ? refuse("a Gather would be slower") : outcome();
}

}  // namespace regraft::helpers
