// Caffe's products, sums and searches.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "regraft/passes/front/caffe_lowering.hpp"

namespace regraft {

namespace passes {
struct lower_caffe_inner_product;
struct lower_caffe_embed;
struct lower_caffe_scale_or_bias;
struct lower_caffe_eltwise;
struct lower_caffe_reduction;
struct lower_caffe_arg_max;
}  // namespace passes

/// Gemm on the bottom as a matrix. The weights stay as they are stored, so they are never read.
template <>
struct pass<passes::lower_caffe_inner_product> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    using caffe_ops::inner_product;
    rewriter& rw = op.rw();
    const node layer = op.root();
    out_port x = layer.operand(0);
    const auto axis = static_cast<std::int64_t>(axis_of(x.shape(), layer[inner_product::axis]));
    if (axis != 1 || !x.shape().has_rank(2))
      x = rw.make<onnx_ops::flatten>(x, onnx_ops::flatten::axis = axis);
    const dim width = layer[inner_product::num_output];
    const dim depth = floor_div(blob(layer, 0).shape().element_count(), width);
    const bool transposed = layer[inner_product::transpose] != 0;
    const out_port weights =
        reshaped(rw, blob(layer, 0), transposed ? dims{depth, width} : dims{width, depth});
    const out_port y = rw.make<onnx_ops::gemm>(x, weights, reshaped(rw, blob(layer, 1), {width}),
                                               onnx_ops::gemm::trans_b = transposed ? 0 : 1);
    return op.become(reshaped(rw, y, layer.out().shape().sizes()));
  }

  static constexpr std::array rules{rule<caffe_ops::inner_product>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_embed> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const dim width = layer[caffe_ops::embed::num_output];
    const out_port table = reshaped(rw, blob(layer, 0), {layer[caffe_ops::embed::input_dim], width});
    const out_port rows =
        rw.make<onnx_ops::gather>(table, make_cast(rw, layer.operand(0), element_type::i64));
    const out_port bias = reshaped(rw, blob(layer, 1), {width});
    return op.become(bias ? rw.make<onnx_ops::add>(rows, bias) : rows);
  }

  static constexpr std::array rules{rule<caffe_ops::embed>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_scale_or_bias> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const out_port x = layer.operand(0);
    const auto range = broadcast_range(layer, x.shape(), layer.operand(1).shape());
    const auto operand = [&](std::size_t index) {
      return aligned(rw, layer.operand(index), range.second, x, range.first);
    };
    if (layer.is<caffe_ops::bias>()) return op.become(rw.make<onnx_ops::add>(x, operand(1)));
    const out_port scaled = rw.make<onnx_ops::mul>(x, operand(1));
    return op.become(layer.operand(2) ? rw.make<onnx_ops::add>(scaled, operand(2)) : scaled);
  }

  static constexpr std::array rules{rule<caffe_ops::scale, caffe_ops::bias>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_eltwise> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const node layer = op.root();
    const std::string_view operation = layer[caffe_ops::eltwise::operation];
    const floats& factors = layer[caffe_ops::eltwise::coeff];
    const auto term = [&](std::size_t index) {
      const float factor = operation == "SUM" && !factors.empty() ? factors[index] : 1;
      return from_caffe::make_affine(rw, layer.operand(index), factor);
    };
    out_port total = term(0);
    for (std::size_t index = 1; index < layer.input_count(); ++index) {
      if (operation == "SUM") total = rw.make<onnx_ops::add>(total, term(index));
      if (operation == "PROD") total = rw.make<onnx_ops::mul>(total, term(index));
      if (operation == "MAX") total = rw.make<onnx_ops::max>(total, term(index));
    }
    return op.become(total);
  }

  static constexpr std::array rules{rule<caffe_ops::eltwise>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_reduction> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    using onnx_ops::reduce_mean;
    using onnx_ops::reduce_sum;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const std::string_view operation = layer[caffe_ops::reduction::operation];
    out_port x = layer.operand(0);
    const ints axes = axes_between(layer.out().shape().rank(), x.shape().rank());
    if (operation == "ASUM") x = rw.make<onnx_ops::abs>(x);
    if (operation == "SUMSQ") x = rw.make<onnx_ops::mul>(x, x);
    x = operation == "MEAN" ? make_with_axes<reduce_mean>(rw, x, axes, reduce_mean::keepdims = 0)
                            : make_with_axes<reduce_sum>(rw, x, axes, reduce_sum::keepdims = 0);
    return op.become(make_affine(rw, x, layer[caffe_ops::reduction::coeff]));
  }

  static constexpr std::array rules{rule<caffe_ops::reduction>(from_caffe::when_ready<lower>)};
};

/// Among equal values Caffe takes the last first and TopK the first, so TopK searches the axis reversed.
template <>
struct pass<passes::lower_caffe_arg_max> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    using caffe_ops::arg_max;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const bool has_axis = layer.find(arg_max::axis) != nullptr;
    const out_port x = has_axis ? layer.operand(0) : rw.make<onnx_ops::flatten>(layer.operand(0));
    const auto axis = static_cast<std::int64_t>(axis_of(x.shape(), layer[arg_max::axis]));
    const auto length = x.shape()[axis].constant();
    if (!length) return refuse("the size of the axis is unknown");
    const out_port reversed = rw.make<onnx_ops::slice>(x, ints{-1}, ints{-open_end}, ints{axis}, ints{-1});
    const node best = rw.make<onnx_ops::top_k>(reversed, ints{layer[arg_max::top_k]},
                                               onnx_ops::top_k::axis = axis, outputs{2})
                          .producer();
    out_port y = make_cast(rw, rw.make<onnx_ops::sub>(make_scalar(*length - 1), best.out(1)), x.element());
    if (layer[arg_max::out_max_val] != 0)
      y = has_axis ? best.out(0) : rw.make<onnx_ops::concat>(y, best.out(0), onnx_ops::concat::axis = 1);
    return op.become(reshaped(rw, y, layer.out().shape().sizes()));
  }

  static constexpr std::array rules{rule<caffe_ops::arg_max>(from_caffe::when_ready<lower>)};
};

}  // namespace regraft
