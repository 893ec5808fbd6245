// The axes on which an op works.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/dialects/onnx/semantics/op_view.hpp"

namespace regraft::onnx_semantics {

/// Axes counted from the front.
using axis_list = std::vector<std::size_t>;

/// The axes from `first` up to, and without, `last`.
inline axis_list axes_between(std::size_t first, std::size_t last) {
  axis_list axes(last > first ? last - first : 0);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

/// In the order given. Nothing if one is out of range or repeated.
inline std::optional<axis_list> normalize_axes(const ints& listed, std::size_t rank) {
  axis_list axes;
  std::vector<bool> seen(rank);
  for (const std::int64_t item : listed) {
    const auto axis = normalize_axis(item, rank);
    if (!axis || seen[*axis]) return std::nullopt;
    seen[*axis] = true;
    axes.push_back(*axis);
  }
  return axes;
}

/// The same in rising order.
inline std::optional<axis_list> sorted_axes(const ints& listed, std::size_t rank) {
  auto axes = normalize_axes(listed, rank);
  if (axes) std::ranges::sort(*axes);
  return axes;
}

/// The axes of a Squeeze, an Unsqueeze or a Reduce op as the model spells them. Empty if it names none.
inline std::optional<ints> listed_axes(const op_view& op) {
  const auto listed = op.list(onnx_ops::squeeze::axes, 1);
  return listed ? to_ints(*listed) : std::nullopt;
}

/// The axes of its input that a Squeeze removes, in rising order.
inline std::optional<axis_list> squeezed_axes(const op_view& op) {
  const shape& sizes = op.input(0).shape;
  const auto listed = listed_axes(op);
  if (!listed || !sizes.has_rank()) return std::nullopt;
  if (!listed->empty()) return sorted_axes(*listed, sizes.rank());
  // An empty list means no axis to the specification, and every axis of size 1 to ONNX Runtime.
  const bool disputed = op.has_input(1) || op.subject().find(onnx_ops::squeeze::axes) != nullptr;
  axis_list axes;
  for (std::size_t axis = 0; axis < sizes.rank(); ++axis) {
    if (provably_different(sizes[axis], 1)) continue;
    if (disputed || sizes[axis] != 1) return std::nullopt;
    axes.push_back(axis);
  }
  return axes;
}

/// The axes of its output that an Unsqueeze adds, in rising order.
inline std::optional<axis_list> unsqueezed_axes(const op_view& op) {
  const shape& sizes = op.input(0).shape;
  const auto listed = listed_axes(op);
  if (!listed || !sizes.has_rank()) return std::nullopt;
  return sorted_axes(*listed, sizes.rank() + listed->size());
}

/// The axes that a Reduce op, an ArgMax or an ArgMin reduces, in rising order. With
/// `noop_with_empty_axes` there may be none.
inline std::optional<axis_list> reduced_axes(const op_view& op) {
  const shape& sizes = op.input(0).shape;
  const bool single = op.subject().is<onnx_ops::arg_max, onnx_ops::arg_min>();
  const auto listed = single ? ints{op[onnx_ops::arg_max::axis]} : listed_axes(op);
  if (!listed || !sizes.has_rank()) return std::nullopt;
  if (!listed->empty()) return sorted_axes(*listed, sizes.rank());
  return axes_between(0, op[onnx_ops::reduce_sum::noop_with_empty_axes] != 0 ? 0 : sizes.rank());
}

/// Whether a Reduce op, an ArgMax or an ArgMin leaves its axes in place, with size 1.
inline bool keeps_reduced_axes(const op_view& op) { return op[onnx_ops::reduce_sum::keepdims] != 0; }

/// For each output axis of a Transpose, the input axis that it comes from.
inline std::optional<axis_list> permutation(const op_view& op) {
  const shape& sizes = op.input(0).shape;
  const ints& listed = op[onnx_ops::transpose::perm];
  if (listed.empty()) {
    if (!sizes.has_rank()) return std::nullopt;
    const axis_list rising = axes_between(0, sizes.rank());
    return axis_list(rising.rbegin(), rising.rend());
  }
  if ((sizes.has_rank() && sizes.rank() != listed.size()) || std::ranges::min(listed) < 0)
    return std::nullopt;
  return normalize_axes(listed, listed.size());
}

/// The adjacent axes that a Softmax, a LogSoftmax or a Hardmax treats as one. Before opset 13 they run
/// from `axis` to the last.
inline std::optional<axis_list> softmax_axes(const op_view& op) {
  const std::size_t rank = op.input(0).shape.sizes().size();
  const bool flattens = op.opset() < 13;
  const std::int64_t* given = op.subject().find(onnx_ops::softmax::axis);
  const std::int64_t fallback = flattens ? 1 : -1;
  const auto axis = normalize_axis(given != nullptr ? *given : fallback, rank);
  if (!axis) return std::nullopt;
  return axes_between(*axis, flattens ? rank : *axis + 1);
}

}  // namespace regraft::onnx_semantics
