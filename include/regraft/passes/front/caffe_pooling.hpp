// caffe.Pooling, caffe.SPP  ->  MaxPool or AveragePool
//
// Caffe rounds the number of windows up, and runtimes disagree on what their own `ceil_mode` does at the
// border. So the pools made here round down, and get as much padding at the end as Caffe's windows need.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>
#include <vector>

#include "regraft/passes/front/caffe_lowering.hpp"

namespace regraft {

namespace passes {
struct lower_caffe_pooling;
struct lower_caffe_spp;
}  // namespace passes

namespace from_caffe {

/// A window on a plane of known size, or one that rounds down.
class pool_builder {
 public:
  pool_builder(rewriter& rw, const out_port& x, window slide) : rw_(&rw), x_(x), slide_(std::move(slide)) {
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const dim& size = x.shape()[axis + 2];
      ends_.push_back(
          slide_.end_pad(axis, size, slide_.pooled_size(axis, size)).constant().value_or(slide_.pad[axis]));
    }
  }

  /// Without padding, and with a stride above the kernel, the last window may lie wholly past the data.
  [[nodiscard]] bool has_empty_window() const {
    return ends_[0] >= slide_.kernel[0] || ends_[1] >= slide_.kernel[1];
  }

  [[nodiscard]] out_port maximum(std::size_t tops = 1) const {
    if (!has_empty_window()) return pool<onnx_ops::max_pool>(x_, slide_.pad, ends_, outputs{tops});
    const out_port wider = padded(slide_.pad, ends_, std::numeric_limits<float>::lowest());
    return pool<onnx_ops::max_pool>(wider, {0, 0}, {0, 0}, outputs{tops});
  }

  /// The layer's own padding counts in the divisor, and what a window overhangs beyond it does not.
  [[nodiscard]] out_port average() const {
    using onnx_ops::average_pool;
    if (ends_ == slide_.pad)
      return pool<average_pool>(x_, slide_.pad, ends_, average_pool::count_include_pad = 1);
    return pool<average_pool>(slide_.is_padded() ? padded(slide_.pad, slide_.pad, 0) : x_, {0, 0},
                              {ends_[0] - slide_.pad[0], ends_[1] - slide_.pad[1]},
                              average_pool::count_include_pad = 0);
  }

 private:
  template <class Op, class Setting>
  [[nodiscard]] out_port pool(const out_port& x, const ints& before, const ints& after,
                              const Setting& setting) const {
    return rw_->make<Op>(x, Op::kernel_shape = slide_.kernel, Op::strides = slide_.stride,
                         Op::pads = {before[0], before[1], after[0], after[1]}, setting);
  }

  [[nodiscard]] out_port padded(const ints& before, const ints& after, float fill) const {
    return rw_->make<onnx_ops::pad>(x_, ints{0, 0, before[0], before[1], 0, 0, after[0], after[1]},
                                    scalar_like(x_, fill));
  }

  rewriter* rw_;
  out_port x_;
  window slide_;
  ints ends_;
};

}  // namespace from_caffe

template <>
struct pass<passes::lower_caffe_pooling> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    const node layer = op.root();
    rewriter& rw = op.rw();
    const out_port x = layer.operand(0);
    const std::string_view method = layer[caffe_ops::pooling::pool];
    const bool global = layer[caffe_ops::pooling::global_pooling] != 0;
    if (method == "STOCHASTIC") return refuse("stochastic pooling has no ONNX form");
    if (global && layer.output_count() == 1) {
      return op.become(method == "MAX" ? rw.make<onnx_ops::global_max_pool>(x)
                                       : rw.make<onnx_ops::global_average_pool>(x));
    }
    const auto plane = to_ints(sizes_between(x.shape(), 2));
    if (!plane) return refuse("the height and width are unknown");
    const pool_builder pool(
        rw, x, global ? pyramid_window(plane->front(), plane->back(), 0) : pooling_window(layer));
    if (pool.has_empty_window() && (method == "AVE" || layer.output_count() > 1))
      return refuse("the last window lies wholly outside the data");
    if (layer.output_count() == 1) return op.become(method == "MAX" ? pool.maximum() : pool.average());
    // ONNX counts places from the start of the tensor, and Caffe from the start of the plane.
    const node both = pool.maximum(2).producer();
    const out_port places = rw.make<onnx_ops::mod>(both.out(1), make_scalar(plane->front() * plane->back()));
    return op.become(std::vector{both.out(0), make_cast(rw, places, x.element())});
  }

  static constexpr std::array rules{rule<caffe_ops::pooling>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_spp> : front_pass {
  static outcome lower(const site& op) {
    using namespace from_caffe;
    rewriter& rw = op.rw();
    const node layer = op.root();
    const std::string_view method = layer[caffe_ops::spp::pool];
    const auto plane = to_ints(sizes_between(layer.operand(0).shape(), 2));
    if (method == "STOCHASTIC") return refuse("stochastic pooling has no ONNX form");
    if (!plane) return refuse("the height and width are unknown");
    std::vector<out_port> levels;
    for (std::int64_t level = 0; level < layer[caffe_ops::spp::pyramid_height]; ++level) {
      const pool_builder pool(rw, layer.operand(0), pyramid_window(plane->front(), plane->back(), level));
      levels.push_back(method == "MAX" ? pool.maximum() : pool.average());
    }
    if (levels.size() == 1) return op.become(levels.front());
    for (out_port& level : levels) level = rw.make<onnx_ops::flatten>(level);
    return op.become(rw.make<onnx_ops::concat>(levels, onnx_ops::concat::axis = 1));
  }

  static constexpr std::array rules{rule<caffe_ops::spp>(from_caffe::when_ready<lower>)};
};

}  // namespace regraft
