// Caffe's normalizing layers.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "regraft/passes/front/caffe_lowering.hpp"

namespace regraft {

namespace passes {
struct lower_caffe_batch_norm;
struct lower_caffe_mvn;
struct lower_caffe_lrn;
struct lower_caffe_normalize;
struct lower_caffe_softmax;
}  // namespace passes

namespace from_caffe {

/// Over no axes at all, each element is its own mean.
inline out_port make_mean(rewriter& rw, const out_port& x, const ints& axes) {
  return axes.empty() ? x : make_with_axes<onnx_ops::reduce_mean>(rw, x, axes);
}

/// `x` less its mean, and its variance.
inline std::pair<out_port, out_port> make_moments(rewriter& rw, const out_port& x, const ints& axes) {
  const out_port centred = rw.make<onnx_ops::sub>(x, make_mean(rw, x, axes));
  return {centred, make_mean(rw, rw.make<onnx_ops::mul>(centred, centred), axes)};
}

}  // namespace from_caffe

/// BatchNormalization with a scale of 1 and no bias, which in Caffe are a layer of their own.
template <>
struct pass<passes::lower_caffe_batch_norm> : front_pass {
  static outcome lower(const site& op) {
    rewriter& rw = op.rw();
    const node layer = op.root();
    const bool stored = layer[caffe_ops::batch_norm::use_global_stats] != 0;
    return op.become(stored ? with_stored_statistics(layer, rw) : with_own_statistics(layer, rw));
  }

  static out_port with_stored_statistics(node layer, rewriter& rw) {
    using namespace from_caffe;
    const out_port bottom = layer.operand(0);
    const out_port x = bottom.shape().has_rank(1) ? reshaped(rw, bottom, {bottom.shape()[0], 1}) : bottom;
    const auto excess = to_scalar<float>(blob(layer, 2).value());
    const auto statistic = [&](std::size_t index) {
      floats values = to_vector<float>(blob(layer, index).value());
      for (float& value : values) value *= excess == 0 ? 0 : 1 / excess;
      return make_tensor(values);
    };
    const auto channels = static_cast<std::size_t>(blob(layer, 0).value().size());
    const out_port y = rw.make<onnx_ops::batch_normalization>(
        x, make_tensor(floats(channels, 1)), make_tensor(floats(channels, 0)), statistic(0), statistic(1),
        onnx_ops::batch_normalization::epsilon = layer[caffe_ops::batch_norm::eps]);
    return reshaped(rw, y, bottom.shape().sizes());
  }

  static out_port with_own_statistics(node layer, rewriter& rw) {
    using namespace from_caffe;
    ints axes = axes_between(0, layer.operand(0).shape().rank());
    std::erase(axes, 1);
    const auto [centred, variance] = make_moments(rw, layer.operand(0), axes);
    return rw.make<onnx_ops::div>(
        centred, rw.make<onnx_ops::sqrt>(make_affine(rw, variance, 1, layer[caffe_ops::batch_norm::eps])));
  }

  static constexpr std::array rules{rule<caffe_ops::batch_norm>(from_caffe::when_ready<lower>)};
};

/// (x - mean) / (sqrt(variance) + eps)
template <>
struct pass<passes::lower_caffe_mvn> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    using caffe_ops::mvn;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const ints axes = axes_between(layer[mvn::across_channels] != 0 ? 1 : 2, layer.operand(0).shape().rank());
    const auto [centred, variance] = make_moments(rw, layer.operand(0), axes);
    if (layer[mvn::normalize_variance] == 0) return op.become(centred);
    const out_port spread = make_affine(rw, rw.make<onnx_ops::sqrt>(variance), 1, layer[mvn::eps]);
    return op.become(rw.make<onnx_ops::div>(centred, spread));
  }

  static constexpr std::array rules{rule<caffe_ops::mvn>(from_caffe::when_ready<lower>)};
};

/// x * (k + alpha * mean(x * x)) ^ -beta, over a window of channels or, with a `k` of 1, of one channel's
/// plane. The first is ONNX's LRN, which runtimes take only with positive settings.
template <>
struct pass<passes::lower_caffe_lrn> : front_pass {
  static outcome lower(const site& op) { return op.become(lowered(op.root(), op.rw())); }

  static out_port lowered(node layer, rewriter& rw) {
    using namespace from_caffe;
    using caffe_ops::lrn;
    const out_port x = layer.operand(0);
    const std::int64_t size = layer[lrn::local_size];
    const bool across = layer[lrn::norm_region] == "ACROSS_CHANNELS";
    if (across && layer[lrn::alpha] > 0 && layer[lrn::beta] > 0 && layer[lrn::k] > 0) {
      return rw.make<onnx_ops::lrn>(x, onnx_ops::lrn::size = size, onnx_ops::lrn::alpha = layer[lrn::alpha],
                                    onnx_ops::lrn::beta = layer[lrn::beta],
                                    onnx_ops::lrn::bias = layer[lrn::k]);
    }
    const out_port squares = rw.make<onnx_ops::mul>(x, x);
    const out_port energy =
        across ? mean_of_channels(rw, squares, size) : window_mean(rw, squares, size, size);
    const out_port base = make_affine(rw, energy, layer[lrn::alpha], across ? layer[lrn::k] : 1);
    return rw.make<onnx_ops::mul>(x, rw.make<onnx_ops::pow>(base, scalar_like(x, -layer[lrn::beta])));
  }

  /// Zeros stand beyond the borders.
  static out_port window_mean(rewriter& rw, const out_port& x, std::int64_t height, std::int64_t width) {
    using onnx_ops::average_pool;
    return rw.make<average_pool>(x, average_pool::kernel_shape = {height, width},
                                 average_pool::pads = {height / 2, width / 2, height / 2, width / 2},
                                 average_pool::count_include_pad = 1);
  }

  static out_port mean_of_channels(rewriter& rw, const out_port& x, std::int64_t size) {
    const auto swapped = [&](const out_port& data) {
      return rw.make<onnx_ops::transpose>(data, onnx_ops::transpose::perm = {0, 2, 1, 3});
    };
    return swapped(window_mean(rw, swapped(x), size, 1));
  }

  static constexpr std::array rules{rule<caffe_ops::lrn>(from_caffe::when_ready<lower>)};
};

/// x / sqrt(sum(x * x) + eps) * blob
template <>
struct pass<passes::lower_caffe_normalize> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    using caffe_ops::normalize;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const out_port x = layer.operand(0);
    const ints axes = axes_between(1, layer[normalize::across_spatial] != 0 ? x.shape().rank() : 2);
    const out_port energy = make_with_axes<onnx_ops::reduce_sum>(rw, rw.make<onnx_ops::mul>(x, x), axes);
    const out_port norm = rw.make<onnx_ops::sqrt>(make_affine(rw, energy, 1, layer[normalize::eps]));
    const out_port factors = aligned(rw, blob(layer, 0), {blob(layer, 0).shape().element_count()}, x, 1);
    return op.become(rw.make<onnx_ops::mul>(rw.make<onnx_ops::div>(x, norm), factors));
  }

  static constexpr std::array rules{rule<caffe_ops::normalize>(from_caffe::when_ready<lower>)};
};

/// Before opset 13 Softmax runs over all axes from its own on, so there the axis is swapped with the last.
template <>
struct pass<passes::lower_caffe_softmax> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    rewriter& rw = op.rw();
    const out_port x = op.root().operand(0);
    const std::size_t last = x.shape().rank() - 1;
    const std::size_t axis = axis_of(x.shape(), op.root()[caffe_ops::softmax::axis]);
    const auto along = [&](const out_port& data, std::size_t place) {
      return rw.make<onnx_ops::softmax>(data, onnx_ops::softmax::axis = static_cast<std::int64_t>(place));
    };
    if (rw.scope().opset() >= 13 || product(sizes_between(x.shape(), axis + 1)) == 1)
      return op.become(along(x, axis));
    ints order = axes_between(0, last + 1);
    std::swap(order[axis], order[last]);
    const auto swapped = [&](const out_port& data) {
      return rw.make<onnx_ops::transpose>(data, onnx_ops::transpose::perm = order);
    };
    return op.become(swapped(along(swapped(x), last)));
  }

  static constexpr std::array rules{rule<caffe_ops::softmax>(from_caffe::when_ready<lower>)};
};

}  // namespace regraft
