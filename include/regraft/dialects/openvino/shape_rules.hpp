// The shape rules of OpenVINO's operations.
#pragma once

#include <algorithm>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/openvino/ops.hpp"

namespace regraft {
namespace detail {

inline void infer_openvino_split(inference& op) {
  for (std::size_t index = 0; index < op.output_count(); ++index)
    op.output(index) = tensor_type(op.input(0).element);
  const auto given = op.input(1).integers();
  if (!given || given->size() != 1) return;
  dims sizes = op.input(0).shape.sizes();
  const std::size_t axis = normalize_axis(given->front(), sizes.size()).value_or(sizes.size());
  if (axis == sizes.size()) return;
  dims lengths(op.output_count());
  if (op.subject().is<openvino_ops::split>()) {
    std::ranges::fill(lengths, floor_div(sizes[axis], lengths.size()));
  } else if (const auto listed = op.input(2).integers()) {
    if (listed->size() != lengths.size())
      return op.contradiction("the lengths ", *listed, " are not one for each output");
    dim rest = sizes[axis];
    for (const std::int64_t length : *listed) rest = rest - std::max<std::int64_t>(length, 0);
    if (provably_less(rest, 0)) return op.contradiction("the lengths ", *listed, " exceed ", sizes[axis]);
    std::ranges::transform(*listed, lengths.begin(),
                           [&](std::int64_t length) { return length < 0 ? rest : length; });
  }
  for (std::size_t index = 0; index < lengths.size(); ++index) {
    sizes[axis] = lengths[index];
    op.output(index).shape = sizes;
  }
}

inline void infer_openvino_pad(inference& op) {
  dims sizes = op.input(0).shape.sizes();
  const dims before = op.input(1).elements().value_or(dims(sizes.size()));
  const dims after = op.input(2).elements().value_or(dims(sizes.size()));
  op.output() = tensor_type(op.input(0).element);
  if (!op.input(0).shape.has_rank()) return;
  if (before.size() != sizes.size() || after.size() != sizes.size())
    return op.contradiction("the pads are not one for each axis");
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    sizes[axis] += before[axis] + after[axis];
    if (provably_less(sizes[axis], 0))
      return op.contradiction("the pads remove more than axis ", axis, " has");
  }
  op.output().shape = sizes;
}

inline void infer_openvino_detection_output(inference& op) {
  using openvino_ops::detection_output;
  const std::int64_t classes = op[detection_output::num_classes];
  dim rows = floor_div(op.input(1).shape[1], classes) * classes;
  if (op[detection_output::top_k] > 0) rows = dim(op[detection_output::top_k]) * classes;
  if (op[detection_output::keep_top_k] > 0) rows = op[detection_output::keep_top_k];
  op.output() = tensor_type(op.input(0).element, {1, 1, op.input(0).shape[0] * rows, 7});
}

}  // namespace detail

inline void add_openvino_shape_rules(dialect& ops) {
  ops.infer<openvino_ops::split, openvino_ops::variadic_split>(detail::infer_openvino_split);
  ops.infer<openvino_ops::detection_output>(detail::infer_openvino_detection_output);
  ops.infer<openvino_ops::pad>(detail::infer_openvino_pad);
  ops.infer<openvino_ops::rank>([](inference& op) {
    op.output() = tensor_type(element_type::i64, shape::scalar());
    if (op.input(0).shape.has_rank()) op.output().set_elements({op.input(0).shape.rank()});
  });
}

}  // namespace regraft
