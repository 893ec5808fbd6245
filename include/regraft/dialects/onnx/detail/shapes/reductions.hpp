// Shape rules of the ops that reduce or accumulate along axes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/detail/shapes/elementwise.hpp"

namespace regraft::detail::onnx_shapes {

/// What can be said without knowing which axes are reduced.
inline shape reduced_somewhere(const inference& op) {
  const shape& sizes = op.input(0).shape;
  if (!sizes.has_rank()) {
    const bool whole = listed_axes(op) == ints{} && op[onnx_ops::reduce_sum::noop_with_empty_axes] == 0 &&
                       !op.subject().is<onnx_ops::arg_max, onnx_ops::arg_min>();
    return whole && !keeps_reduced_axes(op) ? shape::scalar() : shape();
  }
  if (!keeps_reduced_axes(op))
    return op.input(1).shape.element_count() == 1 && sizes.rank() > 0 ? shape::of_rank(sizes.rank() - 1)
                                                                      : shape();
  dims kept;
  for (const dim& size : sizes) kept.push_back(size == 1 ? size : dim());
  return kept;
}

inline void set_reduced(inference& op, element_type element) {
  const shape& sizes = op.input(0).shape;
  const auto axes = reduced_axes(op);
  if (!axes) {
    for (const std::int64_t axis : listed_axes(op).value_or(ints{})) input_axis(op, axis);
    return set_tensor(op, element, reduced_somewhere(op));
  }
  dims kept;
  for (std::size_t axis = 0; axis < sizes.rank(); ++axis) {
    if (!std::ranges::binary_search(*axes, axis)) {
      kept.push_back(sizes[axis]);
    } else if (keeps_reduced_axes(op)) {
      kept.emplace_back(1);
    }
  }
  set_tensor(op, element, std::move(kept));
}

inline void reduce(inference& op) { set_reduced(op, op.input(0).element); }

inline void reduce_elements(inference& op, formula compute) {
  const auto source = grid::of(op.input(0));
  const auto axes = source ? reduced_axes(op) : std::nullopt;
  if (!axes || source->items.empty()) return;
  grid reduced{source->extents, {}};
  for (const std::size_t axis : *axes) reduced.extents[axis] = 1;
  std::vector<dims> groups(static_cast<std::size_t>(checked_product(reduced.extents).value_or(0)));
  ints index(source->extents.size());
  for (const dim& item : source->items) {
    groups[reduced.offset(index)].push_back(item);
    advance(index, source->extents);
  }
  for (const dims& group : groups)
    reduced.items.push_back(unless_wrapping(compute(group), op.output().element));
  op.output().set_elements(std::move(reduced.items));
}

template <formula Compute>
void reduce_with(inference& op) {
  reduce(op);
  reduce_elements(op, Compute);
}

inline dim product_of_all(const dims& x) { return product(x); }

inline void arg_reduce(inference& op) {
  input_axis(op, op[onnx_ops::arg_max::axis]);
  set_reduced(op, element_type::i64);
}

inline void accumulate(inference& op) {
  if (const auto axis = scalar_input(op, 1).constant()) input_axis(op, *axis);
  like_input(op);
}

inline void log_cum_sum_exp(inference& op) {
  input_axis(op, op[onnx_ops::log_cum_sum_exp::axis]);
  like_input(op);
}

inline void softmax(inference& op) {
  if (op.input(0).shape.has_rank() && !softmax_axes(op)) op.contradiction("its axis is out of range");
  like_input(op);
}

inline void loss(inference& op) {
  const shape& scores = op.input(0).shape;
  shape labels = op.input(1).shape;
  if (ranked(op, 0, 2)) labels = require_same_shape(op, spliced(scores, 1, 1, {}), labels);
  const bool each = op[onnx_ops::softmax_cross_entropy_loss::reduction] == "none";
  set_shape(op, each ? labels : shape::scalar());
  set_tensor(op, op.input(0).element, scores, 1);
}

inline void add_reduction_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::reduce_l1, o::reduce_l2, o::reduce_log_sum, o::reduce_log_sum_exp, o::reduce_mean,
            o::reduce_sum_square>(needing<1, reduce>);
  ops.infer<o::reduce_sum>(needing<1, reduce_with<total>>);
  ops.infer<o::reduce_prod>(needing<1, reduce_with<product_of_all>>);
  ops.infer<o::reduce_min>(needing<1, reduce_with<least_of>>);
  ops.infer<o::reduce_max>(needing<1, reduce_with<greatest_of>>);
  ops.infer<o::arg_max, o::arg_min>(needing<1, arg_reduce>);
  ops.infer<o::cum_sum, o::cum_prod>(needing<2, accumulate>);
  ops.infer<o::log_cum_sum_exp>(needing<1, log_cum_sum_exp>);
  ops.infer<o::softmax, o::log_softmax, o::hardmax>(needing<1, softmax>);
  ops.infer<o::negative_log_likelihood_loss, o::softmax_cross_entropy_loss>(needing<2, loss>);
}

}  // namespace regraft::detail::onnx_shapes
