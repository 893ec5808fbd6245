// The SSD fork's layers. PriorBox becomes a constant. DetectionOutput has a form in OpenVINO alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/front/caffe_lowering.hpp"

namespace regraft {

namespace passes {
struct lower_caffe_prior_box;
struct lower_caffe_detection_output;
}  // namespace passes

template <>
struct pass<passes::lower_caffe_prior_box> : front_pass {
  /// The height or the width.
  struct side {
    std::int64_t cells;
    double pixels;
    double step;
  };

  static outcome lower(const site& op) {
    using caffe_ops::prior_box;
    const node layer = op.root();
    rewriter& rw = op.rw();
    std::vector<side> sides;
    for (const int axis : {2, 3}) {
      const std::int64_t stated =
          std::max(layer[prior_box::img_size], layer[axis == 2 ? prior_box::img_h : prior_box::img_w]);
      const auto pixels = stated > 0 ? stated : layer.operand(1).shape()[axis].constant();
      const auto cells = layer.operand(0).shape()[axis].constant();
      if (!pixels || !cells) return refuse("the height and width are unknown");
      const double step =
          std::max(layer[prior_box::step], layer[axis == 2 ? prior_box::step_h : prior_box::step_w]);
      const auto length = static_cast<double>(*pixels);
      sides.push_back({*cells, length, step > 0 ? step : length / static_cast<double>(*cells)});
    }
    if (!provably_at_most(layer.out().shape().element_count(), from_caffe::most_made_elements))
      return refuse("there are too many boxes");
    floats values = corners(layer, sides[0], sides[1]);
    const std::size_t count = values.size();
    const floats variance = layer[prior_box::variance].empty() ? floats{0.1F} : layer[prior_box::variance];
    for (std::size_t index = 0; index < count; ++index) values.push_back(variance[index % variance.size()]);
    return op.become(rw.constant(make_tensor(values).reshaped({1, 2, static_cast<std::int64_t>(count)})));
  }

  /// Left, top, right and bottom of each box of each cell, as shares of the image.
  static floats corners(node layer, const side& height, const side& width) {
    const auto boxes = caffe_semantics::prior_sizes(layer);
    const double offset = layer[caffe_ops::prior_box::offset];
    const bool clips = layer[caffe_ops::prior_box::clip] != 0;
    floats values;
    const auto add = [&](const side& along, std::int64_t cell, double reach) {
      const double share = (((static_cast<double>(cell) + offset) * along.step) + reach) / along.pixels;
      values.push_back(static_cast<float>(clips ? std::clamp(share, 0.0, 1.0) : share));
    };
    for (std::int64_t cell = 0; cell < height.cells * width.cells; ++cell) {
      for (const auto& box : boxes) {
        for (const double half : {-0.5, 0.5}) {
          add(width, cell % width.cells, half * box.width);
          add(height, cell / width.cells, half * box.height);
        }
      }
    }
    return values;
  }

  static constexpr std::array rules{rule<caffe_ops::prior_box>(from_caffe::when_ready<lower>)};
};

template <>
struct pass<passes::lower_caffe_detection_output> : front_pass {
  static outcome lower(const site& op) {
    using from = caffe_ops::detection_output;
    using to = openvino_ops::detection_output;
    const node layer = op.root();
    rewriter& rw = op.rw();
    if (rw.options().target != "openvino") {
      return refuse("only OpenVINO IR has a form for it; cut before it with --outputs ",
                    layer.operand(0).name(), ",", layer.operand(1).name(), ",", layer.operand(2).name());
    }
    if (layer[from::eta] != 1) return refuse("OpenVINO has no adaptive suppression");
    if (layer[from::code_type] == "CORNER_SIZE") return refuse("OpenVINO cannot decode CORNER_SIZE");
    const auto matrix = [&](const out_port& value) {
      return value.shape().has_rank(2) ? value : rw.make<onnx_ops::flatten>(value);
    };
    out_port priors = layer.operand(2);
    priors = from_caffe::reshaped(rw, priors, caffe_semantics::sizes_between(priors.shape(), 0, 3));
    if (layer[from::variance_encoded_in_target] != 0) priors = make_slice(rw, priors, {0}, {1}, {1});
    return op.become(rw.make<to>(
        matrix(layer.operand(0)), matrix(layer.operand(1)), priors,
        to::num_classes = layer[from::num_classes], to::share_location = layer[from::share_location],
        to::background_label_id = layer[from::background_label_id], to::top_k = layer[from::top_k],
        to::keep_top_k = layer[from::keep_top_k], to::nms_threshold = layer[from::nms_threshold],
        to::confidence_threshold = layer[from::confidence_threshold],
        to::code_type = message("caffe.PriorBoxParameter.", layer[from::code_type]),
        to::variance_encoded_in_target = layer[from::variance_encoded_in_target],
        to::clip_before_nms = layer[from::clip], to::normalized = 1));
  }

  static constexpr std::array rules{rule<caffe_ops::detection_output>(from_caffe::when_ready<lower>)};
};

}  // namespace regraft
