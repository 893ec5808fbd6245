// OpenVINO's DetectionOutput, the last layer of an SSD, and its shape rule.
#pragma once

#include <string>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/openvino/ops/tag.hpp"

namespace regraft {
namespace openvino_ops {

/// (locations, confidences, priors). Each row is image, label, confidence, left, top, right and bottom.
/// A row whose image is -1 ends the detections.
struct detection_output : operation<"DetectionOutput"> {
  template <class T>
  using key = attribute_key<detection_output, T>;

  static constexpr key<std::int64_t> num_classes{"num_classes"};
  static constexpr key<std::int64_t> background_label_id{"background_label_id"};
  static constexpr key<std::int64_t> share_location{"share_location"};
  static constexpr key<std::int64_t> top_k{"top_k"};
  static constexpr key<std::int64_t> keep_top_k{"keep_top_k"};
  static constexpr key<float> nms_threshold{"nms_threshold"};
  static constexpr key<float> confidence_threshold{"confidence_threshold"};
  static constexpr key<std::string> code_type{"code_type"};
  static constexpr key<std::int64_t> variance_encoded_in_target{"variance_encoded_in_target"};
  static constexpr key<std::int64_t> clip_before_nms{"clip_before_nms"};
  static constexpr key<std::int64_t> normalized{"normalized"};
};

}  // namespace openvino_ops

namespace detail {

inline void infer_openvino_detection_output(inference& op) {
  using openvino_ops::detection_output;
  const std::int64_t classes = op[detection_output::num_classes];
  dim rows = floor_div(op.input(1).shape[1], classes) * classes;
  if (op[detection_output::top_k] > 0) rows = dim(op[detection_output::top_k]) * classes;
  if (op[detection_output::keep_top_k] > 0) rows = op[detection_output::keep_top_k];
  op.output() = tensor_type(op.input(0).element, {1, 1, op.input(0).shape[0] * rows, 7});
}

}  // namespace detail
}  // namespace regraft
