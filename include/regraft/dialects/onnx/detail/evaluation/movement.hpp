// Ops that rearrange elements in a way that the shapes alone decide.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "regraft/dialects/onnx/detail/evaluation/definition.hpp"
#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/dialects/onnx/semantics/slice.hpp"

namespace regraft::detail::evaluators {

inline tensor concat(evaluation& op) {
  tensors parts;
  for (std::size_t index = 0; index < op.input_count(); ++index) parts.push_back(op.input(index));
  const auto axis = axis_of(op, onnx_ops::concat::axis);
  return axis ? joined(parts, *axis) : tensor();
}

inline tensor split(evaluation& op) {
  const auto axis = axis_of(op, onnx_ops::split::axis);
  std::int64_t first = 0;
  tensors parts;
  for (std::size_t index = 0; axis && index < op.output_count(); ++index) {
    const std::int64_t count = op.expected(index).shape[*axis].constant().value_or(-1);
    parts.push_back(part_of(op.input(0), *axis, first, count));
    if (!deliver(op, index, parts.back())) return {};
    first += count;
  }
  return parts.empty() ? tensor() : parts.front();
}

inline tensor slice(evaluation& op) {
  const auto ranges = onnx_semantics::slice_ranges(op);
  const ints extents = result_extents(op);
  if (!ranges || ranges->size() != extents.size()) return {};
  ints strides = row_major_strides(op.input(0).extents());
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const auto first = (*ranges)[axis].first.constant();
    const auto step = (*ranges)[axis].step.constant();
    if (!first || !step || (*ranges)[axis].count != extents[axis]) return {};
    offset += *first * strides[axis];
    strides[axis] *= extents[axis] > 1 ? *step : 0;
  }
  return strided_read(op.input(0), extents, strides, offset);
}

inline tensor tile(evaluation& op) {
  const tensor& x = op.input(0);
  const ints result = result_extents(op);
  if (x.size() == 0 || result.size() != x.rank()) return {};
  ints single;
  ints repeated;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    single.insert(single.end(), {1, x.extents()[axis]});
    repeated.insert(repeated.end(), {result[axis] / x.extents()[axis], x.extents()[axis]});
  }
  return stretched(x.reshaped(single), repeated);
}

/// The position within `size` elements that a Pad repeats at `position`, which may lie outside them.
inline std::int64_t repeated_position(std::string_view mode, std::int64_t position, std::int64_t size) {
  const auto within = [&](std::int64_t period) { return from_front(position % period, period); };
  if (size == 0) return -1;
  if (mode == "edge") return std::clamp<std::int64_t>(position, 0, size - 1);
  if (mode == "wrap") return within(size);
  if (mode != "reflect") return -1;
  const std::int64_t period = std::max<std::int64_t>((2 * size) - 2, 1);
  return std::min(within(period), period - within(period));
}

/// Gives `x` the new `extents`, with `before[axis]` slices added in front. It crops first, as runtimes do.
inline tensor reframed(tensor x, const ints& before, const ints& extents, std::string_view mode,
                       const tensor& fill) {
  if (x.rank() != extents.size()) return {};
  for (std::size_t axis = 0; x && axis < extents.size(); ++axis) {
    if (before[axis] < -most_elements || before[axis] > most_elements) return {};
    const std::int64_t first = std::max<std::int64_t>(-before[axis], 0);
    x = part_of(x, axis, first, std::min(x.extents()[axis], extents[axis] - before[axis]) - first);
  }
  for (std::size_t axis = 0; x && axis < extents.size(); ++axis) {
    const std::int64_t size = x.extents()[axis];
    const std::int64_t front = std::max<std::int64_t>(before[axis], 0);
    if (mode == "constant") {
      x = padded(x, axis, front, extents[axis] - size - front, fill);
    } else if (size != extents[axis]) {
      ints positions = counting(extents[axis]);
      for (std::int64_t& position : positions) position = repeated_position(mode, position - front, size);
      x = taken(x, axis, positions);
    }
  }
  return x;
}

inline tensor pad(evaluation& op) {
  const auto amounts = onnx_semantics::pad_amounts(op);
  if (!amounts) return {};
  dims before;
  for (const onnx_semantics::padding& amount : *amounts) before.push_back(amount.before);
  const auto numbers = to_ints(before);
  if (!numbers) return {};
  return reframed(op.input(0), *numbers, result_extents(op), op[onnx_ops::pad::mode],
                  onnx_semantics::pad_fill(op));
}

inline tensor center_crop_pad(evaluation& op) {
  const tensor& x = op.input(0);
  ints before = result_extents(op);
  if (before.size() != x.rank()) return {};
  for (std::size_t axis = 0; axis < x.rank(); ++axis) before[axis] = (before[axis] - x.extents()[axis]) / 2;
  return reframed(x, before, result_extents(op), "constant", zeros(x.element(), {}));
}

/// DepthToSpace and SpaceToDepth.
inline tensor exchange_depth_and_space(evaluation& op) {
  const bool to_space = op.subject().is<onnx_ops::depth_to_space>();
  const ints deep = to_space ? op.input(0).extents() : result_extents(op);
  const std::int64_t block = op[onnx_ops::depth_to_space::blocksize];
  const std::string_view mode = op[onnx_ops::depth_to_space::mode];
  if (deep.size() != 4 || block < 1 || (mode != "DCR" && mode != "CRD")) return {};
  const std::int64_t channels = deep[1] / block / block;
  const ints spatial{deep[0], channels, deep[2], block, deep[3], block};
  // The axes of `spatial`, in the order in which the deep form has them.
  const axis_list order = mode == "DCR" ? axis_list{0, 3, 5, 1, 2, 4} : axis_list{0, 1, 3, 5, 2, 4};
  return to_space ? from_rows(op.input(0), order, spatial) : to_rows(reshaped(op.input(0), spatial), order);
}

/// A bool matrix that is `test(column - row)`, of the size of the last two `extents`.
inline tensor diagonals(const ints& extents, function_ref<bool, std::int64_t> test) {
  if (extents.size() < 2) return {};
  const tensor rows = extended(make_tensor(counting(extents[extents.size() - 2])), 2);
  return zipped<std::int64_t>(element_type::boolean, rows, make_tensor(counting(extents.back())),
                              [&](std::int64_t row, std::int64_t column) { return test(column - row); });
}

inline tensor trilu(evaluation& op) {
  const tensor& x = op.input(0);
  const auto k = op.has_input(1) ? integers(op.input(1)) : ints{0};
  if (!k || k->size() != 1) return {};
  const bool upper = op[onnx_ops::trilu::upper] != 0;
  const auto kept = [&](std::int64_t diagonal) {
    return upper ? diagonal >= k->front() : diagonal <= k->front();
  };
  return chosen(diagonals(x.extents(), kept), x, zeros(x.element(), {}));
}

/// Only outside training, where it is the identity. Before opset 12 the mask is not defined there.
inline tensor dropout(evaluation& op) {
  if (op.has_input(2) && integers(op.input(2)) != ints{0}) return {};
  if (op.opset() >= 12 && op.output_count() > 1)
    deliver(op, 1, stretched(make_scalar(true), op.input(0).extents()));
  return op.input(0);
}

inline void add_movement(dialect& ops) {
  ops.evaluate<onnx_ops::identity, onnx_ops::reshape, onnx_ops::flatten, onnx_ops::squeeze,
               onnx_ops::unsqueeze>([](evaluation& op) { return deliver(op, 0, op.input(0)); });
  define<onnx_ops::center_crop_pad, center_crop_pad>(ops);
  define<onnx_ops::concat, concat>(ops);
  define<onnx_ops::depth_to_space, exchange_depth_and_space>(ops);
  define<onnx_ops::dropout, dropout>(ops);
  define<onnx_ops::expand>(ops, [](evaluation& op) { return stretched(op.input(0), result_extents(op)); });
  define<onnx_ops::pad, pad>(ops);
  define<onnx_ops::slice, slice>(ops);
  define<onnx_ops::space_to_depth, exchange_depth_and_space>(ops);
  define<onnx_ops::split, split>(ops);
  define<onnx_ops::tile, tile>(ops);
  define<onnx_ops::transpose>(ops, [](evaluation& op) {
    const auto order = onnx_semantics::permutation(op);
    return order ? permuted(op.input(0), *order) : tensor();
  });
  define<onnx_ops::trilu, trilu>(ops);
}

}  // namespace regraft::detail::evaluators
