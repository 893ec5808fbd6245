// The shape rules of products, sums, normalization and functions of one element.
#pragma once

#include "regraft/dialects/caffe/detail/shapes/support.hpp"

namespace regraft::detail::caffe_shapes {

inline void infer_inner_product(inference& op) {
  using caffe_ops::inner_product;
  const shape& bottom = op.input(0).shape;
  const std::size_t axis = axis_of(bottom, op[inner_product::axis]);
  const dim outputs = positive(op.subject(), inner_product::num_output);
  const dim inputs = product(sizes_between(bottom, axis));
  require_blob(op, 0, op[inner_product::transpose] != 0 ? dims{inputs, outputs} : dims{outputs, inputs});
  require_blob(op, 1, {outputs});
  op.output().shape = joined(sizes_between(bottom, 0, axis), {outputs});
}

inline void infer_embed(inference& op) {
  const dim outputs = positive(op.subject(), caffe_ops::embed::num_output);
  require_blob(op, 0, {positive(op.subject(), caffe_ops::embed::input_dim), outputs});
  require_blob(op, 1, {outputs});
  op.output().shape = joined(op.input(0).shape.sizes(), {outputs});
}

inline void infer_scale_or_bias(inference& op) {
  const auto [axis, sizes] = broadcast_range(op.subject(), op.input(0).shape, op.input(1).shape);
  if (bottom_count(op.subject()) == 2 && !may_be_equal(sizes, op.input(1).shape.sizes()))
    op.contradiction("from axis ", axis, " on, the second bottom must be ", sizes);
  require_blob(op, 0, sizes);
  require_blob(op, 1, sizes);
  infer_unchanged(op);
}

inline void infer_eltwise(inference& op) {
  const floats& factors = op[caffe_ops::eltwise::coeff];
  if (!factors.empty() && factors.size() != op.input_count())
    fail("each bottom needs a coeff, if any has one");
  if (!factors.empty() && op[caffe_ops::eltwise::operation] == "PROD") fail("PROD takes no coeff");
  require_same_bottoms(op);
  infer_unchanged(op);
}

inline void infer_reduction(inference& op) {
  const shape& bottom = op.input(0).shape;
  op.output().shape = sizes_between(bottom, 0, axis_of(bottom, op[caffe_ops::reduction::axis]));
}

inline void infer_arg_max(inference& op) {
  using caffe_ops::arg_max;
  const shape& bottom = op.input(0).shape;
  const std::int64_t wanted = positive(op.subject(), arg_max::top_k);
  dims sizes = bottom.sizes();
  dim candidates;
  if (op.subject().find(arg_max::axis) != nullptr) {
    candidates = std::exchange(sizes[axis_of(bottom, op[arg_max::axis])], wanted);
  } else {
    require_rank(bottom, {1, many});
    candidates = product(sizes_between(bottom, 1));
    sizes = {bottom[0], op[arg_max::out_max_val] != 0 ? 2 : 1, wanted};
    sizes.resize(std::max(sizes.size(), bottom.rank()), 1);
  }
  if (provably_less(candidates, wanted)) op.contradiction("top_k must be at most ", candidates);
  op.output().shape = sizes;
}

inline void infer_batch_norm(inference& op) {
  require_rank(op.input(0).shape, {1, many});
  require_blob(op, 0, {channels_of(op.input(0).shape)});
  require_blob(op, 1, {channels_of(op.input(0).shape)});
  require_blob(op, 2, {1});
  infer_unchanged(op);
}

inline void infer_lrn(inference& op) {
  require_rank(op.input(0).shape, {4});
  if (op[caffe_ops::lrn::local_size] % 2 != 1) fail("local_size must be odd and positive");
  infer_unchanged(op);
}

inline void infer_mvn(inference& op) {
  require_rank(op.input(0).shape, {1, 4});
  infer_unchanged(op);
}

/// For layers with a factor for each channel, or one for all.
template <class Op>
void infer_per_channel(inference& op) {
  require_rank(op.input(0).shape, {2, many});
  require_blob(op, 0, {op[Op::channel_shared] != 0 ? dim(1) : op.input(0).shape[1]});
  infer_unchanged(op);
}

inline void infer_softmax(inference& op) {
  axis_of(op.input(0).shape, op[caffe_ops::softmax::axis]);
  infer_unchanged(op);
}

inline void infer_exp_or_log(inference& op) {
  const float base = op[caffe_ops::base_keys::base];
  if (base != -1 && !(base > 0 && std::isfinite(base))) fail("base must be positive, or -1 for e");
  if (base == 1 && op.subject().is<caffe_ops::log>()) fail("base must not be 1");
  infer_unchanged(op);
}

inline void infer_clip(inference& op) {
  if (op.subject().find(caffe_ops::clip::min) == nullptr ||
      op.subject().find(caffe_ops::clip::max) == nullptr)
    fail("min and max must be given");
  infer_unchanged(op);
}

inline void add_arithmetic_rules(dialect& ops) {
  using namespace caffe_ops;
  ops.infer<inner_product>(layer_rule<infer_inner_product>);
  ops.infer<embed>(layer_rule<infer_embed>);
  ops.infer<scale, bias>(layer_rule<infer_scale_or_bias, arity{1, 2}>);
  ops.infer<eltwise>(layer_rule<infer_eltwise, arity{2, many}>);
  ops.infer<reduction>(layer_rule<infer_reduction>);
  ops.infer<arg_max>(layer_rule<infer_arg_max>);
  ops.infer<batch_norm>(layer_rule<infer_batch_norm>);
  ops.infer<lrn>(layer_rule<infer_lrn>);
  ops.infer<mvn>(layer_rule<infer_mvn>);
  ops.infer<normalize>(layer_rule<infer_per_channel<normalize>>);
  ops.infer<prelu>(layer_rule<infer_per_channel<prelu>>);
  ops.infer<softmax>(layer_rule<infer_softmax>);
  ops.infer<caffe_ops::exp, caffe_ops::log>(layer_rule<infer_exp_or_log>);
  ops.infer<clip>(layer_rule<infer_clip>);
  ops.infer<abs_val, bnll, sigmoid, caffe_ops::tanh, relu, relu6, elu, swish, threshold, power, dropout>(
      layer_rule<infer_unchanged>);
}

}  // namespace regraft::detail::caffe_shapes
