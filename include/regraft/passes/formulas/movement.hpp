// Formulas that move elements about. A step that would change nothing is left out, and a weight is reshaped,
// sliced or transposed without being read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "regraft/core/tensor_layout.hpp"
#include "regraft/passes/formulas/arithmetic.hpp"

namespace regraft::formulas {

/// The rank must be known.
inline std::int64_t rank_of(const out_port& x) { return static_cast<std::int64_t>(x.shape().rank()); }

/// An axis of `x` that may count from the back, counted from the front.
inline std::int64_t from_front(std::int64_t axis, const out_port& x) {
  return axis < 0 ? axis + rank_of(x) : axis;
}

/// A constant that stands for the weight `x`, and bears its name.
inline term in_place_of(const term& x, const tensor& value) {
  const out_port made = x.rw().constant(value);
  made.set_name(x.name());
  return x.rw()[made];
}

/// `made`, which holds the elements of `x` in their order; or `x` or a constant, where that will do.
inline term settled(const term& x, const out_port& made) {
  if (made.shape() == x.shape()) return x;
  const auto extents = x.value() ? made.shape().extents() : std::nullopt;
  return extents ? in_place_of(x, x.value().reshaped(*extents)) : x.rw()[made];
}

/// With ONNX's meaning of 0 and -1.
inline term reshape(const term& x, const ints& target) {
  return settled(x, make<onnx_ops::reshape>(x, target));
}

inline term squeeze(const term& x, const ints& axes) {
  return axes.empty() ? x : settled(x, make_with_axes<onnx_ops::squeeze>(x.rw(), x, axes));
}

inline term unsqueeze(const term& x, const ints& axes) {
  return axes.empty() ? x : settled(x, make_with_axes<onnx_ops::unsqueeze>(x.rw(), x, axes));
}

/// A vector, shaped to broadcast along `axis` of a tensor of `rank` axes.
inline term along_axis(const term& values, std::int64_t axis, std::int64_t rank) {
  return unsqueeze(values, axis_range(1, rank - axis));
}

inline term transpose(const term& x, const ints& order) {
  if (std::ranges::is_sorted(order)) return x;
  if (x.value() && x.use_count() <= 1 && bit_width(x.element()) > 0)
    return in_place_of(x, transposed(x.value(), order));
  return make<onnx_ops::transpose>(x, onnx_ops::transpose::perm = order);
}

/// Takes the axis `from` out, and puts it back as the axis `to`.
inline term move_axis(const term& x, std::int64_t from, std::int64_t to) {
  ints order = axis_range(0, rank_of(x));
  order.erase(order.begin() + from_front(from, x));
  order.insert(order.begin() + from_front(to, x), from_front(from, x));
  return transpose(x, order);
}

/// A tensor of one element, without its axes.
inline term as_scalar(const term& x) { return squeeze(x, axis_range(0, rank_of(x))); }

/// The elements from `start` up to `end`, which may be `open_end`, along one axis.
inline term slice(const term& x, std::int64_t axis, std::int64_t start, std::int64_t end) {
  const bool is_inside = start >= 0 && start < end && x.shape()[axis].constant() >= end;
  if (is_inside && start == 0 && x.shape()[axis] == end) return x;
  if (is_inside && x.value() && x.use_count() <= 1 && bit_width(x.element()) >= 8) {
    const auto index = static_cast<std::size_t>(from_front(axis, x));
    ints extents = x.value().extents();
    const ints strides = row_major_strides(extents);
    extents[index] = end - start;
    return in_place_of(x, strided_read(x.value(), extents, strides, start * strides[index]));
  }
  return x.rw()[make_slice(x.rw(), x, {start}, {end}, {from_front(axis, x)})];
}

/// The same with bounds that are vectors of one element.
inline term slice(const term& x, std::int64_t axis, const term& start, const term& end) {
  const auto first = start.known().integers();
  const auto last = end.known().integers();
  if (first && last) return slice(x, axis, first->at(0), last->at(0));
  return make<onnx_ops::slice>(x, start, end, ints{from_front(axis, x)});
}

inline term reversed(const term& x, const ints& axes) {
  const ints back(axes.size(), -1);
  return make<onnx_ops::slice>(x, back, ints(axes.size(), -open_end), axes, back);
}

/// `amounts` has those before each axis, and then those after each.
inline term pad(const term& x, const ints& amounts, double fill = 0) {
  using op = onnx_ops::pad;
  if (std::ranges::count(amounts, 0) == std::ssize(amounts)) return x;
  if (x.rw().scope().opset() < 11 && is_floating(x.element()))
    return make<op>(x, op::pads = amounts, op::value = static_cast<float>(fill));
  return fill == 0 ? make<op>(x, amounts) : make<op>(x, amounts, fill);
}

template <operand Indices>
term gather(const term& x, const Indices& indices, std::int64_t axis = 0) {
  return make<onnx_ops::gather>(x, indices, onnx_ops::gather::axis = from_front(axis, x));
}

/// There must be at least one part.
inline term concat(const std::vector<term>& parts, std::int64_t axis = 0) {
  const term& first = parts.at(0);
  if (parts.size() == 1) return first;
  return first.rw()[first.rw().make<onnx_ops::concat>(std::vector<out_port>(parts.begin(), parts.end()),
                                                      onnx_ops::concat::axis = from_front(axis, first))];
}

}  // namespace regraft::formulas
