// Shape rules of convolution and pooling.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

/// The output of an op with a window, given its number of channels.
inline shape windowed(inference& op, const dim& channels) {
  const shape& x = op.input(0).shape;
  const bool has_rank = ranked(op, 0, 3);
  dims sizes{x[0], channels};
  if (const auto axes = window_axes(op)) {
    for (const window_axis& axis : *axes) sizes.push_back(axis.output);
    return sizes;
  }
  return has_rank ? joined(std::move(sizes), dims(x.rank() - 2)) : shape();
}

inline dim group_count(inference& op) {
  const std::int64_t groups = op[onnx_ops::conv::group];
  if (groups < 1) op.contradiction("it has ", groups, " groups");
  return groups;
}

inline void require_same_rank(inference& op, std::size_t weights) {
  if (ranked(op, 0, 3)) ranked(op, weights, op.input(0).shape.rank(), op.input(0).shape.rank());
}

inline shape convolved(inference& op, std::size_t weights, const shape& bias) {
  const shape& w = op.input(weights).shape;
  const dim groups = group_count(op);
  require_same_rank(op, weights);
  require_multiple(op, w[0], groups);
  op.require_equal(op.input(0).shape[1], w[1] * groups, "the input's and the weights' channels");
  return windowed(op, op.require_equal(w[0], bias[0], "the weights' and the bias's channels"));
}

inline void conv(inference& op) { set_tensor(op, common_element(op), convolved(op, 1, of_rank(op, 2, 1))); }
inline void deform_conv(inference& op) { set_shape(op, convolved(op, 1, of_rank(op, 3, 1))); }
inline void conv_integer(inference& op) { set_tensor(op, element_type::i32, convolved(op, 1, {})); }
inline void qlinear_conv(inference& op) {
  set_tensor(op, op.input(7).element, convolved(op, 3, of_rank(op, 8, 1)));
}

inline void conv_transpose(inference& op) {
  const shape& w = op.input(1).shape;
  const dim groups = group_count(op);
  require_same_rank(op, 1);
  require_multiple(op, w[0], groups);
  op.require_equal(op.input(0).shape[1], w[0], "the input's and the weights' channels");
  const dim channels =
      op.require_equal(w[1] * groups, of_rank(op, 2, 1)[0], "the weights' and the bias's channels");
  set_tensor(op, common_element(op), windowed(op, channels));
}

inline void causal_conv_with_state(inference& op) {
  const shape x = of_rank(op, 0, 3);
  const dim history = (of_rank(op, 1, 3)[2] - 1) * op[onnx_ops::causal_conv_with_state::dilation];
  set_shape(op, x);
  set_tensor(op, op.input(0).element, {x[0], x[1], history}, 1);
}

inline void pool(inference& op) {
  set_shape(op, windowed(op, op.input(0).shape[1]));
  set_tensor(op, element_type::i64, op.output().shape, 1);
}

inline void global_pool(inference& op) {
  const shape& x = op.input(0).shape;
  set_shape(op, ranked(op, 0, 2) ? joined(part(x, 0, 2), dims(x.rank() - 2, 1)) : shape());
}

inline void max_unpool(inference& op) {
  const shape& x = op.input(0).shape;
  require_same_shape(op, x, op.input(1).shape);
  if (!op.has_input(2)) return set_shape(op, windowed(op, x[1]));
  set_shape(op, ranked(op, 0, 3) ? list_input(op, 2, x.rank()) : shape());
}

inline void col2im(inference& op) {
  const shape x = of_rank(op, 0, 3);
  const auto image = op_view(op).list(1);
  if (!image) return set_shape(op, {});
  set_shape(op, joined({x[0], floor_div(x[1], product(list_input(op, 2, image->size())))}, *image));
}

inline void add_window_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::conv>(needing<2, conv>);
  ops.infer<o::deform_conv>(needing<3, deform_conv>);
  ops.infer<o::conv_integer>(needing<2, conv_integer>);
  ops.infer<o::qlinear_conv>(needing<8, qlinear_conv>);
  ops.infer<o::conv_transpose>(needing<2, conv_transpose>);
  ops.infer<o::causal_conv_with_state>(needing<2, causal_conv_with_state>);
  ops.infer<o::max_pool, o::average_pool, o::lp_pool>(needing<1, pool>);
  ops.infer<o::global_average_pool, o::global_lp_pool, o::global_max_pool>(needing<1, global_pool>);
  ops.infer<o::max_unpool>(needing<2, max_unpool>);
  ops.infer<o::col2im>(needing<3, col2im>);
}

}  // namespace regraft::detail::onnx_shapes
