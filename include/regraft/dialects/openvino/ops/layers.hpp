// Convolution, pooling, normalization, recurrence and images.
#pragma once

#include "regraft/dialects/openvino/ops/tag.hpp"

namespace regraft::openvino_ops {

/// The first forms of the pools have no dilations.
template <class Op, fixed_string Type>
struct sliding : operation<Type> {
  static constexpr attribute_key<Op, ints> strides{"strides"};
  static constexpr attribute_key<Op, ints> dilations{"dilations"};
  static constexpr attribute_key<Op, ints> pads_begin{"pads_begin"};
  static constexpr attribute_key<Op, ints> pads_end{"pads_end"};
  static constexpr attribute_key<Op, std::string> auto_pad{"auto_pad"};
};

/// (X [batch, time, input], H [batch, directions, hidden], lengths, W, R, B).
template <class Op, fixed_string Type>
struct recurring : operation<Type> {
  static constexpr attribute_key<Op, std::int64_t> hidden_size{"hidden_size"};
  static constexpr attribute_key<Op, std::string> direction{"direction"};
  static constexpr attribute_key<Op, strings> activations{"activations"};
};

struct avg_pool : sliding<avg_pool, "AvgPool"> {
  static constexpr attribute_key<avg_pool, ints> kernel{"kernel"};
  static constexpr attribute_key<avg_pool, std::int64_t> exclude_pad{"exclude-pad"};
  static constexpr attribute_key<avg_pool, std::string> rounding_type{"rounding_type"};
};

struct max_pool : sliding<max_pool, "MaxPool"> {
  static constexpr attribute_key<max_pool, ints> kernel{"kernel"};
  static constexpr attribute_key<max_pool, std::string> rounding_type{"rounding_type"};
};

/// With dilations.
struct avg_pool_16 : sliding<avg_pool_16, "AvgPool-16"> {
  static constexpr attribute_key<avg_pool_16, ints> kernel{"kernel"};
  static constexpr attribute_key<avg_pool_16, std::int64_t> exclude_pad{"exclude-pad"};
  static constexpr attribute_key<avg_pool_16, std::string> rounding_type{"rounding_type"};
};

/// With dilations, and indices as a second output.
struct max_pool_8 : sliding<max_pool_8, "MaxPool-8"> {
  static constexpr attribute_key<max_pool_8, ints> kernel{"kernel"};
  static constexpr attribute_key<max_pool_8, std::string> rounding_type{"rounding_type"};
  static constexpr attribute_key<max_pool_8, std::string> index_element_type{"index_element_type"};
  static constexpr attribute_key<max_pool_8, std::int64_t> axis{"axis"};
};

/// (data, weights [O, I, ...]).
struct convolution : sliding<convolution, "Convolution"> {};

/// (data, weights [G, O/G, I/G, ...]).
struct group_convolution : sliding<group_convolution, "GroupConvolution"> {};

/// (data, weights [I, O, ...]).
struct convolution_backprop_data : sliding<convolution_backprop_data, "ConvolutionBackpropData"> {
  static constexpr attribute_key<convolution_backprop_data, ints> output_padding{"output_padding"};
};

/// (data, weights [G, I/G, O/G, ...]).
struct group_convolution_backprop_data
    : sliding<group_convolution_backprop_data, "GroupConvolutionBackpropData"> {
  static constexpr attribute_key<group_convolution_backprop_data, ints> output_padding{"output_padding"};
};

/// (data, gamma, beta, mean, variance).
struct batch_norm_inference : operation<"BatchNormInference-5"> {
  static constexpr attribute_key<batch_norm_inference, float> epsilon{"epsilon"};
};

/// (data, axes).
struct lrn : operation<"LRN"> {
  static constexpr attribute_key<lrn, float> alpha{"alpha"};
  static constexpr attribute_key<lrn, float> beta{"beta"};
  static constexpr attribute_key<lrn, float> bias{"bias"};
  static constexpr attribute_key<lrn, std::int64_t> size{"size"};
};

/// (data, axes).
struct mvn : operation<"MVN-6"> {
  static constexpr attribute_key<mvn, float> eps{"eps"};
  static constexpr attribute_key<mvn, std::string> eps_mode{"eps_mode"};
  static constexpr attribute_key<mvn, std::int64_t> normalize_variance{"normalize_variance"};
};

struct gru_sequence : recurring<gru_sequence, "GRUSequence-5"> {
  static constexpr attribute_key<gru_sequence, std::int64_t> linear_before_reset{"linear_before_reset", 0};
};

/// The cell state follows the hidden state. The gates are in the order f, i, c, o.
struct lstm_sequence : recurring<lstm_sequence, "LSTMSequence-5"> {};

struct rnn_sequence : recurring<rnn_sequence, "RNNSequence-5"> {};

/// (data, grid).
struct grid_sample : operation<"GridSample-9"> {
  static constexpr attribute_key<grid_sample, std::int64_t> align_corners{"align_corners"};
  static constexpr attribute_key<grid_sample, std::string> mode{"mode"};
  static constexpr attribute_key<grid_sample, std::string> padding_mode{"padding_mode"};
};

/// (data, scales or sizes, axes).
struct interpolate : operation<"Interpolate-11"> {
  static constexpr attribute_key<interpolate, std::string> mode{"mode"};
  static constexpr attribute_key<interpolate, std::string> shape_calculation_mode{"shape_calculation_mode"};
  static constexpr attribute_key<interpolate, std::string> coordinate_transformation_mode{
      "coordinate_transformation_mode"};
  static constexpr attribute_key<interpolate, std::string> nearest_mode{"nearest_mode"};
  static constexpr attribute_key<interpolate, float> cube_coeff{"cube_coeff"};
};

/// (boxes, scores, most boxes, overlap threshold, score threshold), giving indices, scores and a count.
struct non_max_suppression : operation<"NonMaxSuppression-9"> {
  static constexpr attribute_key<non_max_suppression, std::string> box_encoding{"box_encoding"};
  static constexpr attribute_key<non_max_suppression, std::int64_t> sort_result_descending{
      "sort_result_descending"};
  static constexpr attribute_key<non_max_suppression, std::string> output_type{"output_type"};
};

/// (data, regions, batch indices).
struct roi_align : operation<"ROIAlign-9"> {
  static constexpr attribute_key<roi_align, std::int64_t> pooled_h{"pooled_h"};
  static constexpr attribute_key<roi_align, std::int64_t> pooled_w{"pooled_w"};
  static constexpr attribute_key<roi_align, std::int64_t> sampling_ratio{"sampling_ratio"};
  static constexpr attribute_key<roi_align, float> spatial_scale{"spatial_scale"};
  static constexpr attribute_key<roi_align, std::string> mode{"mode"};
  static constexpr attribute_key<roi_align, std::string> aligned_mode{"aligned_mode"};
};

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

}  // namespace regraft::openvino_ops
