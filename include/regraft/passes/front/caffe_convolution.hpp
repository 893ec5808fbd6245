// caffe.Convolution  ->  Conv        caffe.Deconvolution  ->  ConvTranspose
//
// The axes before the channels, if there are none or several, are reshaped into one batch axis and back.
// Im2col is a convolution too, in which each filter picks one place of one channel's window.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "regraft/passes/front/caffe_lowering.hpp"

namespace regraft {

namespace passes {
struct lower_caffe_convolution;
}

template <>
struct pass<passes::lower_caffe_convolution> : front_pass {
  using convolution_plan = caffe_semantics::convolution_plan;

  static outcome lower(const site& op) {
    using namespace from_caffe;
    const node layer = op.root();
    rewriter& rw = op.rw();
    const convolution_plan plan = plan_convolution(layer, layer.operand(0).shape());
    const auto extents = to_ints(plan.weights);
    if (!extents) return refuse("the number of channels is unknown");
    if (plan.slide.kernel.empty()) return refuse("there is no spatial axis");
    const bool unrolls = layer.is<caffe_ops::im2col>();
    if (unrolls && !provably_at_most(product(plan.weights), most_made_elements))
      return refuse("the window is too large");
    const out_port weights = unrolls ? rw.constant(picking_filters(layer.operand(0).element(), *extents))
                                     : reshaped(rw, blob(layer, 0), plan.weights);
    const out_port bias = reshaped(rw, blob(layer, 1), {plan.outputs});
    std::vector<out_port> tops;
    for (const out_port& top : layer.outputs()) {
      const out_port bottom = layer.operand(top.index());
      const dim batch = product(sizes_between(bottom.shape(), 0, plan.axis));
      const out_port x = reshaped(rw, bottom, joined({batch}, sizes_between(bottom.shape(), plan.axis)));
      const ints pads = pads_of(layer, plan);
      const out_port y = layer.is<caffe_ops::deconvolution>()
                             ? make<onnx_ops::conv_transpose>(rw, {x, weights, bias}, plan, pads)
                             : make<onnx_ops::conv>(rw, {x, weights, bias}, plan, pads);
      tops.push_back(reshaped(rw, y, top.shape().sizes()));
    }
    return op.become(tops);
  }

  /// A kernel that outgrows the padded data reads zeros beyond it.
  static ints pads_of(node layer, const convolution_plan& plan) {
    ints pads = plan.slide.pad;
    for (std::size_t axis = 0; axis < plan.slide.pad.size(); ++axis) {
      const dim size = layer.operand(0).shape()[plan.axis + 1 + axis];
      const bool may_outgrow = size.is_constant() && !layer.is<caffe_ops::deconvolution>();
      pads.push_back(may_outgrow ? plan.slide.end_pad(axis, size, 1).value() : plan.slide.pad[axis]);
    }
    return pads;
  }

  template <class Op>
  static out_port make(rewriter& rw, const std::vector<out_port>& operands, const convolution_plan& plan,
                       const ints& pads) {
    return rw.make<Op>(operands, Op::kernel_shape = plan.slide.kernel, Op::strides = plan.slide.stride,
                       Op::pads = pads, Op::dilations = plan.slide.dilation, Op::group = plan.groups.value());
  }

  static tensor picking_filters(element_type element, const ints& extents) {
    const auto places = static_cast<std::size_t>(checked_product(std::span(extents).subspan(1)).value_or(0));
    const auto filters = static_cast<std::size_t>(extents.front());
    floats values(filters * places);
    for (std::size_t filter = 0; filter < filters; ++filter)
      values[(filter * places) + (filter % places)] = 1;
    return make_tensor(element, extents, values);
  }

  static constexpr std::array rules{
      rule<caffe_ops::convolution, caffe_ops::convolution_depthwise, caffe_ops::depthwise_convolution,
           caffe_ops::deconvolution, caffe_ops::im2col>(from_caffe::when_ready<lower>)};
};

}  // namespace regraft
