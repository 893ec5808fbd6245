// GridSample  ->  a Gather for each neighbour, and their weighted sum
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// One neighbour of each point. A null member stands for 1, or for true.
struct neighbour {
  /// Among all places of all images.
  term index;
  term weight;
  term is_inside;
};

/// Each of `found` goes on to its neighbours along the spatial axis `axis`.
inline std::vector<neighbour> neighbours_along(const site& op, const std::vector<neighbour>& found,
                                               std::int64_t axis, bool is_nearest) {
  const term grid = widened(op.in(1));
  const term count = size_of(op.in(), axis);
  const term last = folded(cast(count, grid.element()) - 1);
  const term share = (gather(grid, rank_of(grid) - 1 - axis, -1) + 1) * 0.5;
  term place = op[o::grid_sample::align_corners] != 0 ? share * last : (share * folded(last + 1)) - 0.5;
  const bool has_zeros = op[o::grid_sample::padding_mode] == "zeros";
  if (!has_zeros) place = min(max(place, 0), last);
  const term below = is_nearest ? round(place) : floor(place);
  const term fraction = place - below;
  const term none = op.rw()[{}];
  std::vector<neighbour> further;
  for (int step = 0; step < (is_nearest ? 1 : 2); ++step) {
    const term wanted = step == 0 ? below : below + 1;
    const term taken = min(max(wanted, 0), last);
    const term index = cast(taken, element_type::i64);
    const term weight = is_nearest ? none : step == 0 ? 1 - fraction : fraction;
    const term is_inside = has_zeros ? equal(wanted, taken) : none;
    for (const neighbour& each : found) {
      further.push_back({(each.index * count) + index, each.weight ? each.weight * weight : weight,
                         each.is_inside ? logical_and(each.is_inside, is_inside) : is_inside});
    }
  }
  return further;
}

inline outcome grid_sample(const site& op) {
  const std::string* given = op.root().find(o::grid_sample::mode);
  const std::string mode = given != nullptr ? *given : "linear";
  const std::int64_t rank = rank_of(op.in());
  if (mode.ends_with("cubic") || op[o::grid_sample::padding_mode] == "reflection")
    return refuse("it is cubic, or reflects");
  if (rank < 3 || rank > 5 || rank_of(op.in(1)) != rank || !is_floating(op.in().element()))
    return refuse("it needs floats with one to three spatial axes");
  const term none = op.rw()[{}];
  std::vector<neighbour> found{{along_axis(positions(op.in(), 0), 0, rank - 1), none, none}};
  for (const std::int64_t axis : axis_range(2, rank))
    found = neighbours_along(op, found, axis, mode == "nearest");
  const term rows = merge_axes(move_axis(widened(op.in()), 1, -1), 0, rank - 1);
  term sum = none;
  for (const neighbour& each : found) {
    term value = gather(rows, each.index);
    if (each.is_inside) value = select(unsqueeze(each.is_inside, {rank - 1}), value, 0);
    if (each.weight) value = value * cast(unsqueeze(each.weight, {rank - 1}), value.element());
    sum = plus(value, sum);
  }
  return op.become(cast(move_axis(sum, -1, 1), op.in().element()));
}

}  // namespace decompositions

namespace passes {
struct decompose_sampling;
}

template <>
struct pass<passes::decompose_sampling> : decomposition {
  static constexpr std::array rules{
      rule<onnx_ops::grid_sample>(decompositions::ranked<decompositions::grid_sample>)};
};

}  // namespace regraft
