// Ops that read or write at places that another tensor names.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/definition.hpp"

namespace regraft::detail::evaluators {

/// The entries of `indices` counted from the front of `size` elements. Nothing if one is out of range.
inline std::optional<ints> positions_in(const tensor& indices, std::int64_t size) {
  auto positions = integers(indices);
  if (!positions) return std::nullopt;
  for (std::int64_t& position : *positions) {
    position = from_front(position, size);
    if (position < 0 || position >= size) return std::nullopt;
  }
  return positions;
}

/// The number of the element that each index of a GatherElements or a ScatterElements names.
inline std::optional<ints> element_positions(const evaluation& op) {
  const ints& extents = op.input(0).extents();
  const ints& reach = op.input(1).extents();
  const auto axis = axis_of(op, onnx_ops::gather_elements::axis);
  if (!axis || reach.size() != extents.size()) return std::nullopt;
  for (std::size_t other = 0; other < extents.size(); ++other) {
    if (other != *axis && reach[other] > extents[other]) return std::nullopt;
  }
  const auto indices = positions_in(op.input(1), extents[*axis]);
  if (!indices) return std::nullopt;
  ints strides = row_major_strides(extents);
  const std::int64_t stride = std::exchange(strides[*axis], 0);
  ints positions = strided_positions(reach, strides);
  for (std::size_t index = 0; index < positions.size(); ++index)
    positions[index] += (*indices)[index] * stride;
  return positions;
}

/// The numbers of the elements in the slices that the tuples of a GatherND or a ScatterND name.
inline std::optional<ints> tuple_positions(const evaluation& op) {
  const ints& extents = op.input(0).extents();
  const ints& reach = op.input(1).extents();
  const std::size_t batch_axes = as_size(op[onnx_ops::gather_nd::batch_dims]);
  const auto indices = integers(op.input(1));
  if (!indices || batch_axes >= reach.size() || batch_axes + as_size(reach.back()) > extents.size() ||
      volume(reach, 0, batch_axes) != volume(extents, 0, batch_axes)) {
    return std::nullopt;
  }
  const std::size_t indexed = batch_axes + as_size(reach.back());
  const std::int64_t tuples = volume(reach, 0, reach.size() - 1);
  const std::int64_t per_batch = volume(reach, batch_axes, reach.size() - 1);
  const std::int64_t run = volume(extents, indexed);
  if (!is_manageable({tuples, run})) return std::nullopt;
  ints positions;
  auto next = indices->begin();
  for (std::int64_t tuple = 0; tuple < tuples; ++tuple) {
    std::int64_t slice = tuple / per_batch;
    for (std::size_t axis = batch_axes; axis < indexed; ++axis) {
      const std::int64_t index = from_front(*next++, extents[axis]);
      if (index < 0 || index >= extents[axis]) return std::nullopt;
      slice = (slice * extents[axis]) + index;
    }
    for (std::int64_t offset = 0; offset < run; ++offset) positions.push_back((slice * run) + offset);
  }
  return positions;
}

inline tensor gather(evaluation& op) {
  const auto axis = axis_of(op, onnx_ops::gather::axis);
  const auto positions = axis ? positions_in(op.input(1), op.input(0).extents()[*axis]) : std::nullopt;
  return axis && positions ? taken(op.input(0), *axis, *positions) : tensor();
}

inline tensor gathered(const evaluation& op, const std::optional<ints>& positions) {
  return positions ? taken(flat(op.input(0)), 0, *positions) : tensor();
}

/// Null if two updates have one target, since their order is undefined.
inline tensor overwritten(const tensor& data, const ints& targets, const tensor& updates) {
  ints sources = counting(data.size());
  for (std::int64_t update = data.size(); const std::int64_t target : targets) {
    if (std::exchange(sources[as_size(target)], update++) != target) return {};
  }
  return taken(joined({flat(data), flat(updates)}, 0), 0, sources);
}

template <class Function>
tensor accumulated(const tensor& data, const ints& targets, const tensor& updates, Function function) {
  return with_carrier(data, [&]<class T>(T) {
    std::vector<T> values = to_vector<T>(data);
    const std::vector<T> given = to_vector<T>(updates);
    for (std::size_t index = 0; index < targets.size(); ++index) {
      T& value = values[as_size(targets[index])];
      value = function(value, given[index]);
    }
    return make_tensor(data.element(), data.extents(), values);
  });
}

inline tensor scattered(const evaluation& op, const std::optional<ints>& targets) {
  const tensor& data = op.input(0);
  const tensor& updates = op.input(2);
  if (!targets || std::ssize(*targets) != updates.size() || updates.element() != data.element()) return {};
  const std::string_view reduction = op[onnx_ops::scatter_elements::reduction];
  if (reduction == "none") return overwritten(data, *targets, updates);
  if (reduction == "add") return accumulated(data, *targets, updates, add);
  if (reduction == "mul") return accumulated(data, *targets, updates, multiply);
  if (reduction == "max") return unless_nan(accumulated(data, *targets, updates, greatest));
  if (reduction == "min") return unless_nan(accumulated(data, *targets, updates, least));
  if (reduction != "mean") return {};
  ints counts(as_size(data.size()), 1);
  for (const std::int64_t target : *targets) ++counts[as_size(target)];
  return over(flat(accumulated(real(data), *targets, updates, add)), make_tensor(counts));
}

inline tensor tensor_scatter(evaluation& op) {
  const ints& extents = op.input(0).extents();
  const tensor& update = op.input(1);
  const std::size_t axis = axis_of(op, onnx_ops::tensor_scatter::axis).value_or(0);
  if (axis == 0 || update.rank() != extents.size()) return {};
  const auto starts = op.has_input(2) ? integers(op.input(2)) : ints(as_size(extents[0]));
  const std::int64_t size = extents[axis];
  const std::int64_t length = update.extents()[axis];
  const std::int64_t run = volume(extents, axis + 1);
  const bool circular = op[onnx_ops::tensor_scatter::mode] == "circular";
  if (!starts || std::ssize(*starts) != extents[0] || length > size) return {};
  ints targets;
  for (std::int64_t row = 0; row < volume(extents, 0, axis); ++row) {
    const std::int64_t start = (*starts)[as_size(row / volume(extents, 1, axis))];
    if (start < 0 || (!circular && start > size - length)) return {};
    for (std::int64_t offset = 0; offset < length * run; ++offset) {
      targets.push_back((row * size * run) + (((start % size * run) + offset) % (size * run)));
    }
  }
  return std::ssize(targets) == update.size() ? overwritten(op.input(0), targets, update) : tensor();
}

inline tensor reverse_sequence(evaluation& op) {
  const ints& extents = op.input(0).extents();
  const std::int64_t time_axis = op[onnx_ops::reverse_sequence::time_axis];
  const auto lengths = integers(op.input(1));
  if (extents.size() < 2 || (time_axis != 0 && time_axis != 1) ||
      op[onnx_ops::reverse_sequence::batch_axis] != 1 - time_axis || !lengths ||
      std::ssize(*lengths) != extents[as_size(1 - time_axis)]) {
    return {};
  }
  ints positions = counting(extents[0] * extents[1]);
  for (std::int64_t& position : positions) {
    const std::int64_t time = time_axis == 0 ? position / extents[1] : position % extents[1];
    const std::int64_t length =
        (*lengths)[as_size(time_axis == 0 ? position % extents[1] : position / extents[1])];
    if (length < 0 || length > extents[as_size(time_axis)]) return {};
    if (time < length) position += (length - 1 - (2 * time)) * (time_axis == 0 ? extents[1] : 1);
  }
  return taken(reshaped(op.input(0), {std::ssize(positions), volume(extents, 2)}), 0, positions);
}

inline std::optional<ints> nonzero_positions(const tensor& x) {
  const auto flags = integers(converted(x, element_type::boolean));
  if (!flags) return std::nullopt;
  ints positions = counting(x.size());
  std::erase_if(positions, [&](std::int64_t position) { return (*flags)[as_size(position)] == 0; });
  return positions;
}

inline bool compress(evaluation& op) {
  if (!has_usable_inputs(op, 2)) return false;
  const bool flattens = op.subject().find(onnx_ops::compress::axis) == nullptr;
  const auto axis = flattens ? 0 : axis_of(op, onnx_ops::compress::axis);
  const auto positions = nonzero_positions(op.input(1));
  return axis && positions &&
         op.set_output(0, taken(flattens ? flat(op.input(0)) : op.input(0), *axis, *positions));
}

/// For a scalar, the specification and ONNX Runtime give different shapes.
inline bool non_zero(evaluation& op) {
  const auto positions = has_usable_inputs(op, 1) ? nonzero_positions(op.input(0)) : std::nullopt;
  if (!positions || op.input(0).rank() == 0) return false;
  const ints& extents = op.input(0).extents();
  const ints strides = row_major_strides(extents);
  ints coordinates;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    for (const std::int64_t position : *positions)
      coordinates.push_back(position / strides[axis] % extents[axis]);
  }
  return op.set_output(
      0, make_tensor(element_type::i64, {std::ssize(extents), std::ssize(*positions)}, coordinates));
}

inline void add_indexing(dialect& ops) {
  ops.evaluate<onnx_ops::compress>(compress);
  ops.evaluate<onnx_ops::non_zero>(non_zero);
  define<onnx_ops::gather, gather, 2>(ops);
  define<onnx_ops::gather_elements, 2>(ops,
                                       [](evaluation& op) { return gathered(op, element_positions(op)); });
  define<onnx_ops::gather_nd, 2>(ops, [](evaluation& op) { return gathered(op, tuple_positions(op)); });
  define<onnx_ops::reverse_sequence, reverse_sequence, 2>(ops);
  define<onnx_ops::scatter, 3>(ops, [](evaluation& op) { return scattered(op, element_positions(op)); });
  define<onnx_ops::scatter_elements, 3>(ops,
                                        [](evaluation& op) { return scattered(op, element_positions(op)); });
  define<onnx_ops::scatter_nd, 3>(ops, [](evaluation& op) { return scattered(op, tuple_positions(op)); });
  define<onnx_ops::tensor_scatter, tensor_scatter, 2>(ops);
  define<onnx_ops::where, 3>(ops,
                             [](evaluation& op) { return chosen(op.input(0), op.input(1), op.input(2)); });
}

}  // namespace regraft::detail::evaluators
