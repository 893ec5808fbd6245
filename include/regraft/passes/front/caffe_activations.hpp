// Caffe's functions of one element.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "regraft/passes/front/caffe_lowering.hpp"

namespace regraft {

namespace passes {
struct lower_caffe_activation;
struct lower_caffe_prelu;
struct lower_caffe_power;
struct lower_caffe_exp_or_log;
struct lower_caffe_dropout;
}  // namespace passes

template <>
struct pass<passes::lower_caffe_activation> : front_pass {
  static outcome lower(const site& op) { return op.become(lowered(op.root(), op.rw())); }

  static out_port lowered(node layer, rewriter& rw) {
    using namespace from_caffe;
    const out_port x = layer.operand(0);
    // Of crossed bounds Caffe gives the lower, and ONNX the upper.
    const auto clipped = [&](float least, float most) {
      return rw.make<onnx_ops::clip>(x, scalar_like(x, least), scalar_like(x, std::max(least, most)));
    };
    if (layer.is<caffe_ops::abs_val>()) return rw.make<onnx_ops::abs>(x);
    if (layer.is<caffe_ops::bnll>()) return rw.make<onnx_ops::softplus>(x);
    if (layer.is<caffe_ops::sigmoid>()) return rw.make<onnx_ops::sigmoid>(x);
    if (layer.is<caffe_ops::tanh>()) return rw.make<onnx_ops::tanh>(x);
    if (layer.is<caffe_ops::relu6>()) return clipped(0, 6);
    if (layer.is<caffe_ops::clip>()) return clipped(layer[caffe_ops::clip::min], layer[caffe_ops::clip::max]);
    if (layer.is<caffe_ops::elu>())
      return rw.make<onnx_ops::elu>(x, onnx_ops::elu::alpha = layer[caffe_ops::elu::alpha]);
    if (layer.is<caffe_ops::swish>())
      return rw.make<onnx_ops::mul>(
          x, rw.make<onnx_ops::sigmoid>(make_affine(rw, x, layer[caffe_ops::swish::beta])));
    if (layer.is<caffe_ops::threshold>())
      return make_cast(rw, rw.make<onnx_ops::greater>(x, scalar_like(x, layer[caffe_ops::threshold::level])),
                       x.element());
    const float slope = layer[caffe_ops::relu::negative_slope];
    return slope == 0 ? rw.make<onnx_ops::relu>(x)
                      : rw.make<onnx_ops::leaky_relu>(x, onnx_ops::leaky_relu::alpha = slope);
  }

  static constexpr std::array rules{
      rule<caffe_ops::abs_val, caffe_ops::bnll, caffe_ops::clip, caffe_ops::elu, caffe_ops::relu,
           caffe_ops::relu6, caffe_ops::sigmoid, caffe_ops::swish, caffe_ops::tanh, caffe_ops::threshold>(
          from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_prelu> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    rewriter& rw = op.rw();
    const out_port x = op.root().operand(0);
    const out_port slopes = blob(op.root(), 0);
    return op.become(
        rw.make<onnx_ops::prelu>(x, aligned(rw, slopes, {slopes.shape().element_count()}, x, 1)));
  }

  static constexpr std::array rules{rule<caffe_ops::prelu>(from_caffe::when_ready<lower>)};
};

/// (scale * x + shift) ^ power
template <>
struct pass<passes::lower_caffe_power> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    using caffe_ops::power;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const out_port base = make_affine(rw, layer.operand(0), layer[power::scale], layer[power::shift]);
    if (layer[power::exponent] == 1) return op.become(base);
    return op.become(rw.make<onnx_ops::pow>(base, scalar_like(base, layer[power::exponent])));
  }

  static constexpr std::array rules{rule<caffe_ops::power>(from_caffe::when_ready<lower>)};
};

/// base ^ (scale * x + shift), and the logarithm of the same sum to that base.
template <>
struct pass<passes::lower_caffe_exp_or_log> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    using keys = caffe_ops::base_keys;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const double log_base = layer[keys::base] == -1 ? 1 : std::log(double{layer[keys::base]});
    const double inner = layer.is<caffe_ops::exp>() ? log_base : 1;
    const out_port sum =
        make_affine(rw, layer.operand(0), inner * layer[keys::scale], inner * layer[keys::shift]);
    if (layer.is<caffe_ops::exp>()) return op.become(rw.make<onnx_ops::exp>(sum));
    return op.become(make_affine(rw, rw.make<onnx_ops::log>(sum), 1 / log_base));
  }

  static constexpr std::array rules{rule<caffe_ops::exp, caffe_ops::log>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_dropout> : front_pass {
  static outcome lower(const site& op) {
    using caffe_ops::dropout;
    rewriter& rw = op.rw();
    const float kept = op.root()[dropout::scale_train] != 0 ? 1 : 1 - op.root()[dropout::dropout_ratio];
    return op.become(from_caffe::make_affine(rw, op.root().operand(0), kept));
  }

  static constexpr std::array rules{rule<caffe_ops::dropout>(from_caffe::when_ready<lower>)};
};

}  // namespace regraft
