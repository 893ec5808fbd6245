// Caffe's functions of one element.
#pragma once

#include <algorithm>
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
struct pass<passes::lower_caffe_activation>
    : caffe_lowering<caffe_ops::abs_val, caffe_ops::bnll, caffe_ops::clip, caffe_ops::elu, caffe_ops::relu,
                     caffe_ops::relu6, caffe_ops::sigmoid, caffe_ops::swish, caffe_ops::tanh,
                     caffe_ops::threshold> {
  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), lowered(m.root(), rw)); }

  static out_port lowered(node layer, rewriter& rw) {
    using namespace detail::caffe_passes;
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
};

template <>
struct pass<passes::lower_caffe_prelu> : caffe_lowering<caffe_ops::prelu> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    using namespace detail::caffe_passes;
    const out_port x = m.root().operand(0);
    const out_port slopes = blob(m.root(), 0);
    return rw.replace(
        m.root(), rw.make<onnx_ops::prelu>(x, aligned(rw, slopes, {slopes.shape().element_count()}, x, 1)));
  }
};

/// (scale * x + shift) ^ power
template <>
struct pass<passes::lower_caffe_power> : caffe_lowering<caffe_ops::power> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    using namespace detail::caffe_passes;
    using caffe_ops::power;
    const node layer = m.root();
    const out_port base = make_affine(rw, layer.operand(0), layer[power::scale], layer[power::shift]);
    if (layer[power::exponent] == 1) return rw.replace(layer, base);
    return rw.replace(layer, rw.make<onnx_ops::pow>(base, scalar_like(base, layer[power::exponent])));
  }
};

/// base ^ (scale * x + shift), and the logarithm of the same sum to that base.
template <>
struct pass<passes::lower_caffe_exp_or_log> : caffe_lowering<caffe_ops::exp, caffe_ops::log> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    using namespace detail::caffe_passes;
    using keys = caffe_ops::base_keys;
    const node layer = m.root();
    const double log_base = layer[keys::base] == -1 ? 1 : std::log(double{layer[keys::base]});
    const double inner = layer.is<caffe_ops::exp>() ? log_base : 1;
    const out_port sum =
        make_affine(rw, layer.operand(0), inner * layer[keys::scale], inner * layer[keys::shift]);
    if (layer.is<caffe_ops::exp>()) return rw.replace(layer, rw.make<onnx_ops::exp>(sum));
    return rw.replace(layer, make_affine(rw, rw.make<onnx_ops::log>(sum), 1 / log_base));
  }
};

template <>
struct pass<passes::lower_caffe_dropout> : caffe_lowering<caffe_ops::dropout> {
  static outcome rewrite(const auto& m, rewriter& rw) {
    using caffe_ops::dropout;
    const float kept = m.root()[dropout::scale_train] != 0 ? 1 : 1 - m.root()[dropout::dropout_ratio];
    return rw.replace(m.root(), detail::caffe_passes::make_affine(rw, m.root().operand(0), kept));
  }
};

}  // namespace regraft
