// Shape rules of the ops that join, cut, repeat and pad.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/detail/shapes/elements.hpp"

namespace regraft::detail::onnx_shapes {

inline void concat_elements(inference& op, std::size_t axis) {
  if (op.contradicted() || !op.output().elements()) return;
  std::vector<grid> pieces;
  for (std::size_t index = 0; index < op.input_count(); ++index) {
    auto piece = grid::of(op.input(index));
    if (!piece) return;
    pieces.push_back(std::move(*piece));
  }
  fill(op, [&](ints index) {
    auto piece = pieces.begin();
    for (; index[axis] >= piece->extents[axis]; ++piece) index[axis] -= piece->extents[axis];
    return piece->at(index);
  });
}

inline void concat(inference& op) {
  const element_type element = common_element(op);
  shape across;
  dim along = 0;
  std::optional<std::size_t> axis;
  for (std::size_t index = 0; index < op.input_count(); ++index) {
    if (!op.has_input(index)) return op.contradiction("input ", index, " is missing");
    const shape& sizes = op.input(index).shape;
    along += sizes[op[onnx_ops::concat::axis]];
    if (!sizes.has_rank()) continue;
    axis = require_axis(op, op[onnx_ops::concat::axis], sizes.rank());
    if (!axis) return;
    if (sizes.rank() > 1 || !across.has_rank(1))
      across = require_same_shape(op, across, with_size(sizes, *axis, {}));
  }
  if (!axis || op.contradicted()) return set_tensor(op, element);
  set_tensor(op, element, with_size(across, *axis, along));
  concat_elements(op, *axis);
}

/// The sizes of a Split's outputs along its axis, which has `size` elements.
inline dims split_sizes(inference& op, const dim& size) {
  const std::size_t count = op.output_count();
  const std::optional<dims> listed = op_view(op).list(onnx_ops::split::sizes, 1);
  if (!listed) return dims(count);
  if (!listed->empty()) {
    if (listed->size() != count) op.contradiction("it has ", count, " outputs for the sizes ", *listed);
    op.require_equal(size, total(*listed), "the axis and the sum of its pieces");
    return op.contradicted() ? dims(count) : *listed;
  }
  const std::int64_t* stated = op.subject().find(onnx_ops::split::num_outputs);
  if (stated == nullptr) {
    require_multiple(op, size, count);
    return dims(count, floor_div(size, count));
  }
  if (!std::cmp_equal(*stated, count)) op.contradiction("it has ", count, " outputs, not ", *stated);
  dims pieces(count, ceil_div(size, count));
  pieces.back() = size - (pieces.front() * (count - 1));
  return pieces;
}

inline void split(inference& op) {
  const auto axis = input_axis(op, op[onnx_ops::split::axis]);
  const shape& sizes = op.input(0).shape;
  const dims pieces = axis && op.output_count() > 0 ? split_sizes(op, sizes[*axis]) : dims(op.output_count());
  dim first = 0;
  for (std::size_t output = 0; output < pieces.size(); ++output) {
    set_tensor(op, op.input(0).element, axis ? with_size(sizes, *axis, pieces[output]) : shape(), output);
    const bool inside =
        first.is_constant() && provably_at_most(first + pieces[output], sizes[axis.value_or(0)]);
    if (axis && inside) move_elements(op, [&](ints& index) { index[*axis] += first.value(); }, output);
    first += pieces[output];
  }
}

inline void slice(inference& op) {
  const shape& sizes = op.input(0).shape;
  if (op.opset() >= 10 && (!op.has_input(1) || !op.has_input(2)))
    return op.contradiction("its bounds are missing");
  const auto ranges = slice_ranges(op);
  if (!ranges) {
    if (sizes.has_rank() && listed_bounds(op))
      op.contradiction("an axis is repeated or out of range, or a step is 0");
    if (!sizes.has_rank()) return set_shape(op, {});
    dims counts = sizes.sizes();
    std::ranges::replace_if(counts, [](const dim& size) { return size != 0; }, dim());
    return set_shape(op, std::move(counts));
  }
  dims counts;
  for (const slice_range& range : *ranges) counts.push_back(range.count);
  set_shape(op, std::move(counts));
  const auto is_fixed = [](const slice_range& range) {
    return range.first.is_constant() && range.step.is_constant();
  };
  if (!std::ranges::all_of(*ranges, is_fixed)) return;
  move_elements(op, [&](ints& index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      index[axis] = (*ranges)[axis].first.value() + (index[axis] * (*ranges)[axis].step.value());
  });
}

inline void expand(inference& op) {
  const std::optional<dims> target = op_view(op).list(1);
  set_shape(op, target ? require_broadcast(op, op.input(0).shape, shape(*target)) : shape());
  move_elements(op, [](ints&) {});
}

inline void tile(inference& op) {
  const shape& sizes = op.input(0).shape;
  if (!sizes.has_rank()) return set_shape(op, {});
  dims grown = list_input(op, 1, sizes.rank());
  for (std::size_t axis = 0; axis < grown.size(); ++axis) {
    if (grown[axis].constant().value_or(0) < 0) op.contradiction("it cannot repeat ", grown[axis], " times");
    grown[axis] *= sizes[axis];
  }
  set_shape(op, std::move(grown));
  move_elements(op, [&](ints& index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] %= sizes[axis].value();
  });
}

inline void pad(inference& op) {
  const shape& sizes = op.input(0).shape;
  require_same_element(op, op.input(0).element, op.input(2).element);
  const auto amounts = pad_amounts(op);
  if (!amounts) {
    const bool stated = sizes.has_rank() && op_view(op).list(onnx_ops::pad::pads, 1) &&
                        (!op.has_input(3) || op.input(3).value);
    if (stated) op.contradiction("its pads do not suit its axes");
    return set_shape(op, rank_only(sizes));
  }
  dims grown;
  for (const padding& amount : *amounts) grown.push_back(sizes[grown.size()] + amount.before + amount.after);
  set_shape(op, std::move(grown));
}

inline void center_crop_pad(inference& op) {
  const shape& sizes = op.input(0).shape;
  if (!sizes.has_rank()) return set_shape(op, {});
  const auto axes = require_axes(op, op[onnx_ops::center_crop_pad::axes], sizes.rank());
  if (!axes) return;
  const dims wanted = list_input(op, 1, axes->size());
  dims cropped = sizes.sizes();
  for (std::size_t index = 0; index < wanted.size(); ++index) cropped[(*axes)[index]] = wanted[index];
  set_shape(op, std::move(cropped));
}

inline void trilu(inference& op) {
  ranked(op, 0, 2);
  scalar_input(op, 1);
  like_input(op);
}

inline void reverse_sequence(inference& op) {
  const std::int64_t batch = op[onnx_ops::reverse_sequence::batch_axis];
  const std::int64_t time = op[onnx_ops::reverse_sequence::time_axis];
  if (std::min(batch, time) != 0 || std::max(batch, time) != 1) op.contradiction("its axes must be 0 and 1");
  ranked(op, 0, 2);
  op.require_equal(op.input(0).shape[batch], of_rank(op, 1, 1)[0], "the batch sizes");
  like_input(op);
}

inline void add_movement_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::concat>(needing<1, concat>);
  ops.infer<o::split>(needing<1, split>);
  ops.infer<o::slice>(needing<1, slice>);
  ops.infer<o::expand>(needing<2, expand>);
  ops.infer<o::tile>(needing<2, tile>);
  ops.infer<o::pad>(needing<1, pad>);
  ops.infer<o::center_crop_pad>(needing<2, center_crop_pad>);
  ops.infer<o::trilu>(needing<1, trilu>);
  ops.infer<o::reverse_sequence>(needing<2, reverse_sequence>);
}

}  // namespace regraft::detail::onnx_shapes
