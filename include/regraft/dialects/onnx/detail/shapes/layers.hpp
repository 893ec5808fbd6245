// Shape rules of normalization, attention and recurrent layers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

/// States that the inputs after the first have the shape `expected`.
inline void require_parameters(inference& op, const shape& expected) {
  for (std::size_t index = 1; index < op.input_count(); ++index)
    require_same_shape(op, expected, op.input(index).shape);
}

inline void batch_normalization(inference& op) {
  const shape& x = op.input(0).shape;
  ranked(op, 0, 1);
  if (op[onnx_ops::batch_normalization::spatial] != 0) {
    require_parameters(op, {x.has_rank(1) ? dim(1) : x[1]});
  } else if (x.has_rank()) {
    require_parameters(op, part(x, 1));
  }
  like_input(op);
  for (std::size_t output = 1; output < op.output_count(); ++output) op.output(output) = op.input(3).type();
}

inline void instance_normalization(inference& op) {
  ranked(op, 0, 2);
  require_parameters(op, {op.input(0).shape[1]});
  set_tensor(op, common_element(op), op.input(0).shape);
}

inline void group_normalization(inference& op) {
  const dim groups = op[onnx_ops::group_normalization::num_groups];
  const dim& channels = op.input(0).shape[1];
  if (!provably_positive(groups)) return op.contradiction("it has ", groups, " groups");
  ranked(op, 0, 2);
  require_multiple(op, channels, groups);
  require_parameters(op, {op.opset() < 21 ? groups : channels});
  set_tensor(op, common_element(op), op.input(0).shape);
}

inline void layer_normalization(inference& op) {
  const shape& x = op.input(0).shape;
  const auto axis = input_axis(op, op[onnx_ops::layer_normalization::axis]);
  require_stretchable(op, 1, x);
  require_stretchable(op, 2, x);
  like_input(op);
  const shape statistics = axis ? joined(part(x, 0, *axis), dims(x.rank() - *axis, 1)) : shape();
  for (std::size_t output = 1; output < op.output_count(); ++output)
    set_tensor(op, element_numbered(op[onnx_ops::layer_normalization::stash_type]), statistics, output);
}

inline void rms_normalization(inference& op) {
  input_axis(op, op[onnx_ops::rms_normalization::axis]);
  require_stretchable(op, 1, op.input(0).shape);
  set_tensor(op, op.input(1).element, op.input(0).shape);
}

inline void lp_normalization(inference& op) {
  input_axis(op, op[onnx_ops::lp_normalization::axis]);
  like_input(op);
}

inline void lrn(inference& op) {
  ranked(op, 0, 2);
  if (op[onnx_ops::lrn::size] < 1) op.contradiction("its size is ", op[onnx_ops::lrn::size]);
  like_input(op);
}

/// An operand of Attention as [batch, heads, sequence, head size].
inline shape by_heads(inference& op, std::size_t input, const std::int64_t* heads) {
  const shape& sizes = op.input(input).shape;
  if (!ranked(op, input, 3, 4)) return shape::of_rank(4);
  if (sizes.rank() == 4) return sizes;
  const dim count = heads != nullptr && *heads > 0 ? dim(*heads) : dim();
  return {sizes[0], count, sizes[1], floor_div(sizes[2], count)};
}

inline void attention(inference& op) {
  const std::int64_t* shared_heads = op.subject().find(onnx_ops::attention::kv_num_heads);
  const shape q = by_heads(op, 0, op.subject().find(onnx_ops::attention::q_num_heads));
  const shape k = by_heads(op, 1, shared_heads);
  const shape v = by_heads(op, 2, shared_heads);
  const dim batch = op.require_equal(q[0], k[0], "the batch sizes");
  const dim seen = op.require_equal(k[2], v[2], "the lengths of keys and values") +
                   (op.has_input(4) ? of_rank(op, 4, 4)[2] : 0);
  shape y;
  if (op.input(0).shape.has_rank(3)) y = {batch, q[2], q[1] * v[3]};
  if (op.input(0).shape.has_rank(4)) y = {batch, q[1], q[2], v[3]};
  set_shape(op, y);
  set_tensor(op, op.input(1).element, {batch, k[1], seen, k[3]}, 1);
  set_tensor(op, op.input(2).element, {batch, v[1], seen, v[3]}, 2);
  set_tensor(op, op.input(0).element, {batch, q[1], q[2], seen}, 3);
}

inline void linear_attention(inference& op) {
  using tag = onnx_ops::linear_attention;
  const shape q = of_rank(op, 0, 3);
  const std::int64_t stated = op[tag::v_num_heads];
  const dim heads = stated > 0 ? stated : op[tag::kv_num_heads];
  const dims state{heads, floor_div(q[2], op[tag::q_num_heads]), floor_div(of_rank(op, 2, 3)[2], heads)};
  const element_type held = op.input(op.has_input(3) ? 3 : 0).element;
  set_shape(op, {q[0], q[1], state[2] * (stated > 0 ? stated : op[tag::q_num_heads])});
  set_tensor(op, held, joined({q[0]}, state), 1);
  set_tensor(op, held, joined({q[0], q[1]}, state), 2);
}

inline void recurrent(inference& op) {
  using tag = onnx_ops::lstm;
  const shape x = of_rank(op, 0, 3);
  const bool batch_first = op[tag::layout] != 0;
  const dim directions = op[tag::direction] == "bidirectional" ? 2 : 1;
  const std::int64_t* stated = op.subject().find(tag::hidden_size);
  const dim hidden =
      op.require_equal(of_rank(op, 2, 3)[2], stated != nullptr ? dim(*stated) : dim(), "the hidden sizes");
  op.require_equal(x[2], of_rank(op, 1, 3)[2], "the input's and the weights' sizes");
  const int batch_axis = batch_first ? 0 : 1;
  const dim batch = op.require_equal(x[batch_axis], of_rank(op, 5, 3)[batch_axis], "the batch sizes");
  set_shape(op,
            batch_first ? shape{batch, x[1], directions, hidden} : shape{x[0], directions, batch, hidden});
  const shape state = batch_first ? shape{batch, directions, hidden} : shape{directions, batch, hidden};
  for (std::size_t output = 1; output < op.output_count(); ++output)
    set_tensor(op, op.input(0).element, state, output);
}

inline void add_layer_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::batch_normalization>(needing<5, batch_normalization>);
  ops.infer<o::instance_normalization>(needing<3, instance_normalization>);
  ops.infer<o::group_normalization>(needing<3, group_normalization>);
  ops.infer<o::layer_normalization>(needing<2, layer_normalization>);
  ops.infer<o::rms_normalization>(needing<2, rms_normalization>);
  ops.infer<o::lp_normalization>(needing<1, lp_normalization>);
  ops.infer<o::lrn>(needing<1, lrn>);
  ops.infer<o::mean_variance_normalization>(needing<1, like_input>);
  ops.infer<o::rotary_embedding>(needing<3, like_input>);
  ops.infer<o::attention>(needing<3, attention>);
  ops.infer<o::linear_attention>(needing<3, linear_attention>);
  ops.infer<o::rnn, o::gru, o::lstm>(needing<3, recurrent>);
}

}  // namespace regraft::detail::onnx_shapes
