// The shape rules of convolution, pooling and detection.
#pragma once

#include "regraft/dialects/caffe/detail/shapes/support.hpp"

namespace regraft::detail::caffe_shapes {

inline void infer_convolution(inference& op) {
  const shape& bottom = op.input(0).shape;
  const convolution_plan plan = plan_convolution(op.subject(), bottom);
  require_count(op.output_count(), {bottom_count(op.subject())}, "tops");
  require_same_bottoms(op);
  require_multiple(op, bottom[plan.axis], plan.groups, "groups");
  require_multiple(op, plan.outputs, plan.groups, "groups");
  require_blob(op, 0, plan.weights);
  require_blob(op, 1, {plan.outputs});
  dims sizes = joined(sizes_between(bottom, 0, plan.axis), {plan.outputs});
  const window& slide = plan.slide;
  for (std::size_t axis = 0; axis < slide.kernel.size(); ++axis) {
    const dim& size = bottom[plan.axis + 1 + axis];
    const dim overhang = dim(slide.span(axis)) - (2 * slide.pad[axis]);
    // Caffe's division rounds toward 0, so a kernel may outgrow the padded data by less than a stride.
    const dim room = size - overhang;
    const dim steps =
        provably_less(room, 0) ? ceil_div(room, slide.stride[axis]) : floor_div(room, slide.stride[axis]);
    sizes.push_back(op.subject().is<caffe_ops::deconvolution>() ? ((size - 1) * slide.stride[axis]) + overhang
                                                                : steps + 1);
    if (provably_less(sizes.back(), 1)) op.contradiction("the kernel ", slide.kernel, " leaves no output");
  }
  for (std::size_t top = 0; top < op.output_count(); ++top) op.output(top).shape = sizes;
}

inline dims pooled_shape(inference& op, const window& slide) {
  dims sizes = op.input(0).shape.sizes();
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (slide.pad[axis] >= slide.kernel[axis])
      fail("the pad ", slide.pad, " must be less than the kernel ", slide.kernel);
    sizes[axis + 2] = slide.pooled_size(axis, sizes[axis + 2]);
    if (provably_less(sizes[axis + 2], 1)) op.contradiction("the kernel ", slide.kernel, " leaves no output");
  }
  return sizes;
}

inline void infer_pooling(inference& op) {
  using caffe_ops::pooling;
  const node layer = op.subject();
  const shape& bottom = op.input(0).shape;
  require_rank(bottom, {4});
  if (op[pooling::pool] != "MAX") require_count(op.output_count(), {1}, "tops");
  if ((layer.find(pooling::pad_h) == nullptr) != (layer.find(pooling::pad_w) == nullptr))
    fail("pad_h and pad_w must be given together");
  const bool global = op[pooling::global_pooling] != 0;
  if (global && (per_axis(layer, pooling::kernel_size.name, "kernel", 2, 0, 0) != ints{0, 0} ||
                 per_axis(layer, pooling::stride.name, "stride", 2, 1, 1) != ints{1, 1} ||
                 per_axis(layer, pooling::pad.name, "pad", 2, 0, 0) != ints{0, 0}))
    fail("global_pooling takes no kernel, stride or pad");
  op.output(0).shape = global ? dims{bottom[0], bottom[1], 1, 1} : pooled_shape(op, pooling_window(layer));
  op.output(1).shape = op.output(0).shape;
}

inline void infer_spp(inference& op) {
  constexpr std::int64_t most_levels = 31;
  const shape& bottom = op.input(0).shape;
  require_rank(bottom, {4});
  const std::int64_t levels = positive(op.subject(), caffe_ops::spp::pyramid_height);
  if (levels > most_levels) fail("pyramid_height must be at most ", most_levels);
  const auto plane = to_ints(sizes_between(bottom, 2));
  dim total = plane ? dim(0) : dim();
  for (std::int64_t level = 0; plane && level < levels; ++level)
    total +=
        product(sizes_between(pooled_shape(op, pyramid_window(plane->front(), plane->back(), level)), 1));
  op.output().shape = levels == 1 ? dims{bottom[0], bottom[1], 1, 1} : dims{bottom[0], total};
}

template <class T>
void require_one_form(node layer, const attribute_key<caffe_ops::prior_box, T>& both,
                      const attribute_key<caffe_ops::prior_box, T>& height,
                      const attribute_key<caffe_ops::prior_box, T>& width) {
  const bool apart = layer.find(height) != nullptr || layer.find(width) != nullptr;
  const bool together = layer.find(both) != nullptr;
  if ((apart && (together || !(layer[height] > 0 && layer[width] > 0))) || (together && !(layer[both] > 0)))
    fail("give either a positive ", both.name, ", or positive ", height.name, " and ", width.name);
}

inline void infer_prior_box(inference& op) {
  using caffe_ops::prior_box;
  const node layer = op.subject();
  require_one_form(layer, prior_box::img_size, prior_box::img_h, prior_box::img_w);
  require_one_form(layer, prior_box::step, prior_box::step_h, prior_box::step_w);
  const floats& variance = op[prior_box::variance];
  if ((variance.size() > 1 && variance.size() != 4) ||
      !std::ranges::all_of(variance, [](float value) { return value > 0; }))
    fail("variance must be positive, and be given once or 4 times");
  if (op[prior_box::img_size] == 0 && op[prior_box::img_h] == 0)
    require_count(op.input_count(), {2}, "bottoms");
  for (std::size_t index = 0; index < op.input_count(); ++index) require_rank(op.input(index).shape, {4});
  const shape& cells = op.input(0).shape;
  op.output().shape = dims{1, 2, cells[2] * cells[3] * prior_sizes(layer).size() * 4};
}

inline void infer_detection_output(inference& op) {
  using caffe_ops::detection_output;
  const std::int64_t classes = positive(op.subject(), detection_output::num_classes);
  if (!(op[detection_output::nms_threshold] >= 0)) fail("nms_threshold must not be negative");
  if (!(op[detection_output::eta] > 0 && op[detection_output::eta] <= 1)) fail("eta must lie in (0, 1]");
  const dim priors = floor_div(op.input(2).shape[2], 4);
  const std::int64_t located = op[detection_output::share_location] != 0 ? 1 : classes;
  require_rank(op.input(2).shape, {3, 4});
  op.require_equal(op.input(0).shape[0], op.input(1).shape[0], "the batch sizes");
  op.require_equal(channels_of(op.input(0).shape), priors * located * 4, "the locations given and expected");
  op.require_equal(channels_of(op.input(1).shape), priors * classes, "the confidences given and expected");
  op.output().shape = dims{1, 1, dim(), 7};
}

inline void add_window_rules(dialect& ops) {
  using namespace caffe_ops;
  ops.infer<convolution, deconvolution, convolution_depthwise, depthwise_convolution>(
      layer_rule<infer_convolution, arity{1, many}, arity{1, many}>);
  ops.infer<im2col>(layer_rule<infer_convolution>);
  ops.infer<pooling>(layer_rule<infer_pooling, arity{1}, arity{1, 2}>);
  ops.infer<spp>(layer_rule<infer_spp>);
  ops.infer<prior_box>(layer_rule<infer_prior_box, arity{1, 2}>);
  ops.infer<detection_output>(layer_rule<infer_detection_output, arity{3, 4}>);
}

}  // namespace regraft::detail::caffe_shapes
