// Small steps that many lowerings take. Where their inputs are known, they give constants.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/back/openvino/detail/lowering.hpp"
#include "regraft/passes/helpers/reshaping.hpp"

namespace regraft::detail::to_openvino {

using helpers::constant_target;
using helpers::make_reshaped;

inline ints range_of_axes(std::int64_t first, std::int64_t last) {
  return as_ints(
      onnx_semantics::axes_between(static_cast<std::size_t>(first), static_cast<std::size_t>(last)));
}

/// An axis of `data` that the op's shape rule has accepted, counted from the front.
inline std::int64_t from_front(std::int64_t axis, const out_port& data) {
  return axis < 0 ? axis + rank_of(data) : axis;
}

inline value_type with_size(value_type type, std::int64_t axis, const dim& size) {
  dims sizes = type.shape.sizes();
  sizes.at(static_cast<std::size_t>(axis)) = size;
  type.shape = sizes;
  return type;
}

/// The output of a new ONNX op, or its value if that can be computed.
inline out_port folded(const lowering& op, const out_port& made) {
  if (made.value()) return op.value(made.value());
  tensors inputs;
  for (const out_port& source : made.producer().operands()) {
    if (source && !source.value()) return made;
    inputs.push_back(source ? source.value() : tensor());
  }
  const auto values = evaluate(made.producer(), inputs);
  return values ? op.value((*values)[made.index()]) : made;
}

inline out_port converted(const lowering& op, const out_port& data, element_type element) {
  if (data.element() == element) return data;
  return op.make<to::convert>(tensor_type(element, data.shape()), {data},
                              {to::convert::destination_type = type_name(element)});
}

/// Floats in at least 32 bits.
inline out_port widened(const lowering& op, const out_port& data) {
  return bit_width(data.element()) < 32 ? converted(op, data, element_type::f32) : data;
}

/// `target` has no zeros, and may have one -1. Weights are not read.
inline out_port reshaped(const lowering& op, const out_port& data, const ints& target) {
  const out_port made = op.rw().make<from::reshape>(data, target);
  const auto extents = made.shape().extents();
  if (!extents) return made;
  if (data.value()) return op.value(data.value().reshaped(*extents));
  return data.shape() == made.shape() ? data : made;
}

inline out_port as_scalar(const lowering& op, const out_port& data) { return reshaped(op, data, {}); }

/// A vector, shaped to broadcast along `axis` of a tensor of `rank` axes.
inline out_port along_axis(const lowering& op, const out_port& values, std::int64_t axis, std::int64_t rank) {
  ints target(static_cast<std::size_t>(rank), 1);
  target.at(static_cast<std::size_t>(axis)) = -1;
  return reshaped(op, values, target);
}

inline out_port permuted(const lowering& op, const out_port& data, const ints& order) {
  return folded(op, op.rw().make<from::transpose>(data, from::transpose::perm = order));
}

inline out_port gathered(const lowering& op, const out_port& data, const operand& indices,
                         std::int64_t axis = 0) {
  return folded(op, op.rw().make<from::gather>(data, op.value(indices), from::gather::axis = axis));
}

inline out_port joined(const lowering& op, const std::vector<out_port>& parts, std::int64_t axis = 0) {
  return folded(op, op.rw().make<from::concat>(parts, from::concat::axis = axis));
}

inline out_port sliced(const lowering& op, const out_port& data, std::int64_t axis, std::int64_t start,
                       std::int64_t end) {
  return folded(op, make_slice(op.rw(), data, {start}, {end}, {axis}));
}

inline out_port shape_of(const lowering& op, const out_port& data) {
  return folded(op, op.rw().make<from::shape>(data));
}

/// The size of an axis, as a scalar.
inline out_port size_of(const lowering& op, const out_port& data, std::int64_t axis) {
  return gathered(op, shape_of(op, data), make_scalar(from_front(axis, data)));
}

/// The product of the sizes from axis `first` up to `last`, as a vector of one element.
inline out_port span_of(const lowering& op, const out_port& data, std::int64_t first, std::int64_t last) {
  const dims& sizes = data.shape().sizes();
  const dim total = product(dims(sizes.begin() + first, sizes.begin() + last));
  if (total.is_constant()) return op.value(ints{total.value()});
  const out_port listed = gathered(op, shape_of(op, data), range_of_axes(first, last));
  return last - first == 1 ? listed : op.rw().make<from::reduce_prod>(listed);
}

/// In `target`, 0 is a size.
inline out_port reshaped_to(const lowering& op, const out_port& data, const out_port& target,
                            const shape& sizes) {
  return op.make<to::reshape>(tensor_type(data.element(), sizes), {data, target},
                              {to::reshape::special_zero = 0});
}

inline out_port reshaped_like(const lowering& op, const out_port& data, const out_port& model) {
  return reshaped_to(op, data, shape_of(op, model), model.shape());
}

/// A matrix whose rows are made of the axes from `axis` on.
inline out_port flattened(const lowering& op, const out_port& data, std::int64_t axis) {
  const std::span<const dim> sizes = data.shape().sizes();
  const auto split = static_cast<std::size_t>(axis);
  const shape matrix{product(sizes.first(split)), product(sizes.subspan(split))};
  if (const auto target = constant_target(data.shape(), matrix))
    return op.rw().make<from::reshape>(data, *target);
  return reshaped_to(
      op, data, joined(op, {span_of(op, data, 0, axis), span_of(op, data, axis, rank_of(data))}), matrix);
}

inline out_port filled(const lowering& op, const out_port& element, const out_port& target,
                       const shape& sizes) {
  return op.make<to::broadcast>(tensor_type(element.element(), sizes), {element, target},
                                {to::broadcast::mode = "numpy"});
}

/// Leaves the axes in place, with size 1.
template <op_type Op>
out_port reduced(const lowering& op, const out_port& data, const ints& axes) {
  dims sizes = data.shape().sizes();
  for (const std::int64_t axis : axes) sizes.at(static_cast<std::size_t>(axis)) = 1;
  return op.make<Op>(tensor_type(data.element(), sizes), {data, axes}, {Op::keep_dims = 1});
}

/// 0, 1, ... along `axis` of `data`.
inline out_port positions(const lowering& op, const out_port& data, std::int64_t axis) {
  return op.make<to::range>(
      tensor_type(element_type::i64, {data.shape()[axis]}),
      {make_scalar(std::int64_t{0}), size_of(op, data, axis), make_scalar(std::int64_t{1})},
      {to::range::output_type = "i64"});
}

/// For each element of the matrices in `data`, its column less its row.
inline out_port diagonals(const lowering& op, const out_port& data) {
  const out_port rows = make_with_axes<from::unsqueeze>(op.rw(), positions(op, data, -2), {1});
  return op.apply<to::subtract>(positions(op, data, -1), rows);
}

inline out_port clamped(const lowering& op, const out_port& data, float least, float most) {
  return op.make<to::clamp>(type_of(data), {data}, {to::clamp::min = least, to::clamp::max = most});
}

inline out_port rounded(const lowering& op, const out_port& data) {
  return op.make<to::round>(type_of(data), {data}, {to::round::mode = "half_to_even"});
}

/// A factor beyond the normal numbers of float16 is applied in float32.
inline out_port scaled(const lowering& op, const out_port& data, double factor) {
  if (factor == 1) return data;
  const bool fits =
      data.element() != element_type::f16 || (std::abs(factor) >= 0x1p-14 && std::abs(factor) <= 0x1p15);
  return converted(op, op.apply<to::multiply>(fits ? data : widened(op, data), factor), data.element());
}

/// The runtime searches for a maximum from the lowest finite float on, and so never finds minus infinity.
/// Among halved elements only that leaves the search where it began, and doubling then overflows to it.
/// The same holds for a minimum.
inline out_port halved_for_search(const lowering& op, const out_port& data) { return scaled(op, data, 0.5); }
inline out_port doubled_after_search(const lowering& op, const out_port& found) {
  return scaled(op, found, 2);
}

/// For an op that gives its input back. An output of the model keeps a layer of its own, to bear its name.
inline outcome pass_through(const lowering& op) {
  if (!op.out().is_result()) return op.become(op.in());
  return op.become<to::convert>({op.in()}, {to::convert::destination_type = type_name(op.in().element())});
}

/// For an op that OpenVINO has with the same inputs, and without attributes.
template <op_type Op>
outcome elementwise(const lowering& op) {
  return op.become(op.apply<Op>(op.in(0), op.in(1)));
}

}  // namespace regraft::detail::to_openvino
