// Ops that make tensors from shapes and ranges.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/movement.hpp"

namespace regraft::detail::evaluators {

inline tensor shape_of(evaluation& op) {
  const auto rank = static_cast<std::int64_t>(op.input(0).rank());
  const std::int64_t first = std::clamp<std::int64_t>(from_front(op[onnx_ops::shape::start], rank), 0, rank);
  return part_of(make_tensor(op.input(0).extents()), 0, first, volume(result_extents(op)));
}

inline tensor constant_of_shape(evaluation& op) {
  const tensor& given = op[onnx_ops::constant_of_shape::value];
  if (given && bit_width(given.element()) == 0) return {};
  return stretched(given ? reshaped(given, {}) : make_scalar(0.0F), result_extents(op));
}

inline tensor eye_like(evaluation& op) {
  const std::int64_t k = op[onnx_ops::eye_like::k];
  const tensor ones = diagonals(result_extents(op), [&](std::int64_t diagonal) { return diagonal == k; });
  return converted(ones, op.expected().element);
}

/// Adds the step again and again, in f32 for any narrower float, so that it rounds as ONNX Runtime does.
inline tensor range(evaluation& op) {
  const element_type element = op.input(0).element();
  if (op.input(0).size() != 1 || op.input(2).size() != 1 || op.input(2).element() != element) return {};
  if (is_floating(element) && bit_width(element) < 32 && op[onnx_ops::range::stash_type] != 1) return {};
  return with_carrier(op.input(0), [&]<class T>(T next) {
    next = to_scalar<T>(op.input(0));
    const T step = to_scalar<T>(op.input(2));
    std::vector<T> values(as_size(volume(result_extents(op))));
    for (T& value : values) {
      value = std::exchange(next, add(next, step));
      if constexpr (std::floating_point<T>)
        next = element == element_type::f64 ? next : static_cast<float>(next);
    }
    return make_tensor(element, result_extents(op), values);
  });
}

inline tensor one_hot(evaluation& op) {
  const ints extents = result_extents(op);
  const auto axis = normalize_axis(op[onnx_ops::one_hot::axis], extents.size());
  const auto indices = integers(converted(op.input(0), element_type::i64));
  if (!axis || !indices || op.input(2).size() != 2) return {};
  const std::int64_t depth = extents[*axis];
  ints choices(indices->size() * as_size(depth));
  for (std::size_t row = 0; row < indices->size(); ++row) {
    // Before opset 11 a negative index selects nothing, but ONNX Runtime counts it from the back.
    if ((*indices)[row] < 0 && op.opset() < 11) return {};
    const std::int64_t index = from_front((*indices)[row], depth);
    if (index >= 0 && index < depth) choices[(row * as_size(depth)) + as_size(index)] = 1;
  }
  return from_rows(taken(flat(op.input(2)), 0, choices), {*axis}, extents);
}

/// The window `a - b cos(t) + c cos(2 t)` over one period of `t`.
inline tensor cosine_window(const evaluation& op, double a, double b, double c) {
  const std::int64_t size = volume(result_extents(op));
  const auto period = static_cast<double>(op[onnx_ops::hann_window::periodic] != 0 ? size : size - 1);
  if (period == 0 || !is_floating(op.expected().element)) return {};
  return mapped(make_tensor(element_type::f64, {size}, counting(size)), [&](double index) {
    const double angle = 2 * std::numbers::pi * index / period;
    return a - (b * std::cos(angle)) + (c * std::cos(2 * angle));
  });
}

inline tensor hamming_window(evaluation& op) {
  if (op.opset() < 29) return cosine_window(op, 25.0 / 46, 21.0 / 46, 0);
  return cosine_window(op, op[onnx_ops::hamming_window::alpha], op[onnx_ops::hamming_window::beta], 0);
}

inline void add_generators(dialect& ops) {
  define<onnx_ops::blackman_window>(ops, [](evaluation& op) { return cosine_window(op, 0.42, 0.5, 0.08); });
  define<onnx_ops::constant_of_shape, constant_of_shape>(ops);
  define<onnx_ops::eye_like, eye_like>(ops);
  define<onnx_ops::hamming_window, hamming_window>(ops);
  define<onnx_ops::hann_window>(ops, [](evaluation& op) { return cosine_window(op, 0.5, 0.5, 0); });
  define<onnx_ops::one_hot, one_hot, 3>(ops);
  define<onnx_ops::range, range, 3>(ops);
  define<onnx_ops::shape, shape_of>(ops);
  define<onnx_ops::size>(ops, [](evaluation& op) { return make_scalar(op.input(0).size()); });
}

}  // namespace regraft::detail::evaluators
