// How ONNX's ops work in other layouts. The layout pass itself knows those that work by element or reshape.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "regraft/core/axis_map.hpp"
#include "regraft/core/dialect.hpp"
#include "regraft/dialects/onnx/semantics/slice.hpp"

namespace regraft::detail::onnx_axes {

namespace o = onnx_ops;
using maybe_map = std::optional<axis_map>;
using form = axis_setting::form;

inline maybe_map moving(node subject, std::size_t input_count = 1) {
  maybe_map map = axis_map::shared(subject, input_count);
  if (map) map->keeps_bits = true;
  return map;
}

inline maybe_map along(maybe_map map, std::int64_t axis) {
  return map && map->name_axis("axis", axis) ? map : std::nullopt;
}

/// Adds an input with `runs` entries for each axis. An absent or empty one needs no change.
inline bool add_per_axis(axis_map& map, node subject, std::size_t input, std::int64_t runs) {
  const out_port list = subject.operand(input);
  if (!list || list.shape() == shape{0}) return true;
  map.settings.push_back({.holds = form::per_axis, .input = input});
  return list.shape() == shape{runs * static_cast<std::int64_t>(map.rank)};
}

/// Adds a list of axes, which is an attribute where `input` is 0.
inline bool add_axes(axis_map& map, const std::optional<ints>& listed, std::size_t input,
                     element_type element = element_type::i64) {
  const auto axes = listed ? onnx_semantics::normalize_axes(*listed, map.rank) : std::nullopt;
  if (axes) map.settings.push_back({form::axes, input == 0 ? "axes" : "", input, as_ints(*axes), element});
  return axes.has_value();
}

inline maybe_map of_concat(node op) { return along(moving(op, op.input_count()), op[o::concat::axis]); }
inline maybe_map of_split(node op) { return along(moving(op), op[o::split::axis]); }
inline maybe_map of_gather_elements(node op) { return along(moving(op, 2), op[o::gather_elements::axis]); }
inline maybe_map of_lp_norm(node op) { return along(axis_map::shared(op), op[o::lp_normalization::axis]); }

inline maybe_map of_slice(node op) {
  maybe_map map = moving(op);
  const auto entries = onnx_semantics::listed_bounds(op);
  if (!map || !entries) return {};
  ints axes;
  for (const onnx_semantics::slice_bounds& entry : *entries) axes.push_back(entry.axis);
  const bool added =
      op.operand(1) ? add_axes(*map, axes, 3, op.operand(1).element()) : add_axes(*map, axes, 0);
  return added ? map : std::nullopt;
}

inline maybe_map of_pad(node op) {
  maybe_map map = moving(op);
  if (!map) return {};
  if (const out_port axes = op.operand(3))
    return add_axes(*map, axes.known().integers(), 3, axes.element()) ? map : std::nullopt;
  if (op.operand(1)) return add_per_axis(*map, op, 1, 2) ? map : std::nullopt;
  map->settings.push_back({.holds = form::per_axis, .attribute = o::pad::pads.name});
  return op[o::pad::pads].size() == 2 * map->rank ? map : std::nullopt;
}

inline maybe_map of_tile(node op) {
  maybe_map map = moving(op);
  return map && add_per_axis(*map, op, 1, 1) ? map : std::nullopt;
}

inline maybe_map of_expand(node op) {
  maybe_map map = axis_map::broadcasting(op, 1);
  if (map) map->keeps_bits = true;
  return map && add_per_axis(*map, op, 1, 1) ? map : std::nullopt;
}

inline maybe_map of_filling(node op) {
  if (!op.out().shape().has_rank()) return {};
  axis_map map{.rank = op.out().shape().rank(), .keeps_bits = true};
  map.outputs = {axis_range(0, map.rank)};
  return add_per_axis(map, op, 0, 1) ? maybe_map(map) : std::nullopt;
}

/// The axes of the indices stand, together, for the one that they pick from.
inline maybe_map of_gather(node op) {
  if (!op.operand(0) || !op.operand(1) || !op.operand(0).shape().has_rank() ||
      !op.operand(1).shape().has_rank())
    return {};
  axis_map map{.rank = op.operand(0).shape().rank(), .keeps_bits = true};
  if (!map.name_axis("axis", op[o::gather::axis])) return {};
  const std::int64_t axis = map.settings.back().axes.front();
  map.inputs = map.outputs = {axis_range(0, map.rank)};
  ints& picked = map.outputs.front();
  picked.insert(picked.erase(picked.begin() + axis), op.operand(1).shape().rank(), axis);
  return map;
}

inline maybe_map of_reduction(node op) {
  const auto axes = op.operand(0) ? onnx_semantics::reduced_axes(op) : std::nullopt;
  if (!axes) return {};
  const bool picks = op.is<o::arg_max, o::arg_min>();
  axis_map map{.rank = op.operand(0).shape().rank(), .keeps_bits = picks};
  map.inputs = map.outputs = {axis_range(0, map.rank)};
  if (!onnx_semantics::keeps_reduced_axes(op)) {
    for (const std::int64_t axis : as_ints(*axes)) std::erase(map.outputs.front(), axis);
  }
  if (picks) return along(map, op[o::arg_max::axis]);
  const bool names_none = axes->empty() || axes->size() == map.rank;
  return names_none || add_axes(map, as_ints(*axes), op.operand(1) ? 1 : 0) ? maybe_map(map) : std::nullopt;
}

inline maybe_map of_softmax(node op) {
  maybe_map map = axis_map::shared(op);
  const auto axes = onnx_semantics::softmax_axes(op);
  if (!map || !axes) return {};
  if (op.opset() >= 13) return along(map, static_cast<std::int64_t>(axes->front()));
  map->fixed_at_back = axes->size();
  return map;
}

inline maybe_map of_cum_sum(node op) {
  maybe_map map = axis_map::shared(op);
  const auto given = op.operand(1) ? op.operand(1).known().integers() : std::nullopt;
  if (!map || !given || given->size() != 1 || !map->name_axis("", given->front())) return {};
  map->settings.back().input = 1;
  map->settings.back().element = op.operand(1).element();
  return map;
}

inline maybe_map of_layer_norm(node op) {
  maybe_map map = axis_map::shared(op);
  const auto axis = map ? normalize_axis(op[o::layer_normalization::axis], map->rank) : std::nullopt;
  if (!axis) return {};
  map->fixed_at_back = map->rank - *axis;
  for (const out_port& weight : {op.operand(1), op.operand(2)}) {
    if (weight && (!weight.shape().has_rank() || weight.shape().rank() > map->fixed_at_back)) return {};
  }
  return map;
}

/// By one matrix, all rows are alike.
inline maybe_map of_matmul(node op) {
  const bool by_one_matrix = op.operand(1) && op.operand(1).shape().has_rank(2);
  maybe_map map = axis_map::shared(op, by_one_matrix ? 1 : 2);
  if (map) map->fixed_at_back = by_one_matrix ? 1 : 2;
  return map;
}

/// ONNX Runtime interpolates only behind a batch and channels, or linearly between them at rank 4.
inline bool runtimes_resize(node op, const ints& order) {
  const auto stays = [&](std::int64_t axis) { return op.operand(0).shape()[axis] == op.out().shape()[axis]; };
  if (op[o::resize::mode] == "nearest") return true;
  // Its kernels for integers round in ways of their own.
  if (order.size() < 3 || !is_floating(op.out().element())) return false;
  if (order == channels_first_order(order.size())) return stays(order[1]);
  return order.size() == 4 && order == channels_last_order(4) && stays(order[3]) &&
         op[o::resize::mode] == "linear" && op[o::resize::antialias] == 0;
}

inline maybe_map of_resize(node op) {
  maybe_map map = axis_map::shared(op);
  if (!map) return {};
  map->keeps_bits = op[o::resize::mode] == "nearest";
  map->accepts = runtimes_resize;
  if (!op[o::resize::axes].empty()) return add_axes(*map, op[o::resize::axes], 0) ? map : std::nullopt;
  if (!op[o::upsample::scales].empty()) {
    map->settings.push_back({.holds = form::per_axis, .attribute = o::upsample::scales.name});
    return op[o::upsample::scales].size() == map->rank ? map : std::nullopt;
  }
  const bool has_region = op.is<o::resize>() && op.opset() >= 11;
  const bool fits = add_per_axis(*map, op, 1, has_region ? 2 : 1) && add_per_axis(*map, op, 2, 1) &&
                    add_per_axis(*map, op, 3, 1);
  return fits ? map : std::nullopt;
}

inline maybe_map of_quantization(node op) {
  if (!op.operand(1)) return {};
  const bool is_blocked = op[o::quantize_linear::block_size] > 0;
  maybe_map map = moving(op, is_blocked ? 3 : 1);
  if (!is_blocked && op.operand(1).shape().element_count() == 1) return map;
  return op.opset() >= 13 ? along(map, op[o::quantize_linear::axis]) : std::nullopt;
}

inline void add_axis_maps(dialect& ops) {
  ops.map_axes<o::concat>(of_concat).map_axes<o::split>(of_split).map_axes<o::slice>(of_slice);
  ops.map_axes<o::pad>(of_pad).map_axes<o::tile>(of_tile).map_axes<o::expand>(of_expand);
  ops.map_axes<o::gather>(of_gather).map_axes<o::gather_elements>(of_gather_elements);
  ops.map_axes<o::arg_max, o::arg_min, o::reduce_l1, o::reduce_l2, o::reduce_log_sum, o::reduce_log_sum_exp,
               o::reduce_max, o::reduce_mean, o::reduce_min, o::reduce_prod, o::reduce_sum,
               o::reduce_sum_square>(of_reduction);
  ops.map_axes<o::softmax, o::log_softmax, o::hardmax>(of_softmax).map_axes<o::cum_sum>(of_cum_sum);
  ops.map_axes<o::layer_normalization, o::rms_normalization>(of_layer_norm);
  ops.map_axes<o::lp_normalization>(of_lp_norm).map_axes<o::matmul>(of_matmul);
  ops.map_axes<o::resize, o::upsample>(of_resize).map_axes<o::constant_of_shape>(of_filling);
  ops.map_axes<o::quantize_linear, o::dequantize_linear>(of_quantization);
}

}  // namespace regraft::detail::onnx_axes
