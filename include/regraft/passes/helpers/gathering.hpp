// When a Gather can stand for other movement, and is as quick.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "regraft/dialects/onnx/ops.hpp"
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

/// If a Gather's indices transpose its axis as a matrix, the number of rows.
inline std::optional<std::int64_t> shuffled_groups(node gather) {
  const auto indices =
      gather.operand(1).shape().has_rank(1) ? gather.operand(1).known().integers() : std::nullopt;
  if (!indices || indices->size() < 4 ||
      gather.operand(0).shape()[gather[onnx_ops::gather::axis]] != indices->size())
    return std::nullopt;
  const std::int64_t members = (*indices)[1];
  if (members < 2 || std::ssize(*indices) % members != 0) return std::nullopt;
  const std::int64_t groups = std::ssize(*indices) / members;
  for (std::int64_t place = 0; const std::int64_t index : *indices) {
    if (index != (place % groups * members) + (place / groups)) return std::nullopt;
    ++place;
  }
  return groups;
}

}  // namespace regraft::helpers
