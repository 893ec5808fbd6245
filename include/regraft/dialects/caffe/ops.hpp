// Tags for Caffe's layers. An op's name is the layer's type, its inputs are the bottoms and then the blobs,
// and its outputs are the tops. Attributes are named as the fields of the layer's parameter message.
#pragma once

#include <limits>

#include "regraft/core/handles.hpp"

namespace regraft::caffe_ops {

inline constexpr std::string_view domain = "caffe";

/// What every layer has.
struct any_layer {
  /// How many of the last inputs are blobs. It is absent if the net was read without weights.
  static constexpr attribute_key<any_layer, std::int64_t> blob_count{"regraft.blobs", 0};
};

template <fixed_string Type>
struct layer : op_tag<"caffe", Type> {
  static constexpr trait traits = trait::pure;
};

// Sliding windows.

/// A list holds one value for all spatial axes, or one for each. The `_h` and `_w` forms replace it.
struct window_keys {
  static constexpr attribute_key<window_keys, ints> kernel_size{"kernel_size"};
  static constexpr attribute_key<window_keys, std::int64_t> kernel_h{"kernel_h", 0};
  static constexpr attribute_key<window_keys, std::int64_t> kernel_w{"kernel_w", 0};
  static constexpr attribute_key<window_keys, ints> stride{"stride"};
  static constexpr attribute_key<window_keys, std::int64_t> stride_h{"stride_h", 0};
  static constexpr attribute_key<window_keys, std::int64_t> stride_w{"stride_w", 0};
  static constexpr attribute_key<window_keys, ints> pad{"pad"};
  static constexpr attribute_key<window_keys, std::int64_t> pad_h{"pad_h", 0};
  static constexpr attribute_key<window_keys, std::int64_t> pad_w{"pad_w", 0};
};

struct convolution_keys : window_keys {
  static constexpr attribute_key<convolution_keys, std::int64_t> num_output{"num_output", 0};
  static constexpr attribute_key<convolution_keys, std::int64_t> bias_term{"bias_term", 1};
  static constexpr attribute_key<convolution_keys, std::int64_t> group{"group", 1};
  /// That of the channels. The spatial axes follow it.
  static constexpr attribute_key<convolution_keys, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<convolution_keys, ints> dilation{"dilation"};
};

/// Top i is computed from bottom i, all with the same blobs.
struct convolution : layer<"Convolution">, convolution_keys {};
struct deconvolution : layer<"Deconvolution">, convolution_keys {};
/// From a fork: a convolution with a group for each channel, whatever `group` says.
struct convolution_depthwise : layer<"ConvolutionDepthwise">, convolution_keys {};
/// From another fork: the same as `convolution`.
struct depthwise_convolution : layer<"DepthwiseConvolution">, convolution_keys {};
struct im2col : layer<"Im2col">, convolution_keys {};

/// A second top tells where in its plane each maximum lay.
struct pooling : layer<"Pooling">, window_keys {
  static constexpr attribute_key<pooling, std::string> pool{"pool", "MAX"};
  static constexpr attribute_key<pooling, std::int64_t> global_pooling{"global_pooling", 0};
  static constexpr attribute_key<pooling, std::string> round_mode{"round_mode", "CEIL"};
  /// The forks' spelling of `round_mode`.
  static constexpr attribute_key<pooling, std::int64_t> ceil_mode{"ceil_mode", 1};
};

/// Spatial pyramid pooling.
struct spp : layer<"SPP"> {
  static constexpr attribute_key<spp, std::int64_t> pyramid_height{"pyramid_height", 0};
  static constexpr attribute_key<spp, std::string> pool{"pool", "MAX"};
};

// Products and sums.

struct inner_product : layer<"InnerProduct"> {
  static constexpr attribute_key<inner_product, std::int64_t> num_output{"num_output", 0};
  static constexpr attribute_key<inner_product, std::int64_t> bias_term{"bias_term", 1};
  static constexpr attribute_key<inner_product, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<inner_product, std::int64_t> transpose{"transpose", 0};
};

struct embed : layer<"Embed"> {
  static constexpr attribute_key<embed, std::int64_t> num_output{"num_output", 0};
  static constexpr attribute_key<embed, std::int64_t> input_dim{"input_dim", 0};
  static constexpr attribute_key<embed, std::int64_t> bias_term{"bias_term", 1};
};

/// Input 1, a bottom or a blob, lines up with input 0 from `axis` on. A blob covers `num_axes` axes.
struct broadcast_keys {
  static constexpr attribute_key<broadcast_keys, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<broadcast_keys, std::int64_t> num_axes{"num_axes", 1};
};

struct bias : layer<"Bias">, broadcast_keys {};

struct scale : layer<"Scale">, broadcast_keys {
  static constexpr attribute_key<scale, std::int64_t> bias_term{"bias_term", 0};
};

struct eltwise : layer<"Eltwise"> {
  static constexpr attribute_key<eltwise, std::string> operation{"operation", "SUM"};
  static constexpr attribute_key<eltwise, floats> coeff{"coeff"};
};

/// Reduces all axes from `axis` on.
struct reduction : layer<"Reduction"> {
  static constexpr attribute_key<reduction, std::string> operation{"operation", "SUM"};
  static constexpr attribute_key<reduction, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<reduction, float> coeff{"coeff", 1.0F};
};

/// Without an `axis` it searches each item of the batch as a whole.
struct arg_max : layer<"ArgMax"> {
  static constexpr attribute_key<arg_max, std::int64_t> out_max_val{"out_max_val", 0};
  static constexpr attribute_key<arg_max, std::int64_t> top_k{"top_k", 1};
  static constexpr attribute_key<arg_max, std::int64_t> axis{"axis", 1};
};

// Normalization.

/// The blobs are the mean, the variance, and a factor by which both are too large.
struct batch_norm : layer<"BatchNorm"> {
  static constexpr attribute_key<batch_norm, std::int64_t> use_global_stats{"use_global_stats", 1};
  static constexpr attribute_key<batch_norm, float> eps{"eps", 1e-5F};
};

struct lrn : layer<"LRN"> {
  static constexpr attribute_key<lrn, std::int64_t> local_size{"local_size", 5};
  static constexpr attribute_key<lrn, float> alpha{"alpha", 1.0F};
  static constexpr attribute_key<lrn, float> beta{"beta", 0.75F};
  static constexpr attribute_key<lrn, float> k{"k", 1.0F};
  static constexpr attribute_key<lrn, std::string> norm_region{"norm_region", "ACROSS_CHANNELS"};
};

struct mvn : layer<"MVN"> {
  static constexpr attribute_key<mvn, std::int64_t> normalize_variance{"normalize_variance", 1};
  static constexpr attribute_key<mvn, std::int64_t> across_channels{"across_channels", 0};
  static constexpr attribute_key<mvn, float> eps{"eps", 1e-9F};
};

/// From the SSD fork: divides by the Euclidean norm, and multiplies by its blob.
struct normalize : layer<"Normalize"> {
  static constexpr attribute_key<normalize, std::int64_t> across_spatial{"across_spatial", 1};
  static constexpr attribute_key<normalize, std::int64_t> channel_shared{"channel_shared", 1};
  static constexpr attribute_key<normalize, float> eps{"eps", 1e-10F};
};

struct softmax : layer<"Softmax"> {
  static constexpr attribute_key<softmax, std::int64_t> axis{"axis", 1};
};

// Functions of one element.

struct abs_val : layer<"AbsVal"> {};
struct bnll : layer<"BNLL"> {};
struct sigmoid : layer<"Sigmoid"> {};
struct tanh : layer<"TanH"> {};
/// From the MobileNet forks.
struct relu6 : layer<"ReLU6"> {};

struct relu : layer<"ReLU"> {
  static constexpr attribute_key<relu, float> negative_slope{"negative_slope", 0.0F};
};

struct prelu : layer<"PReLU"> {
  static constexpr attribute_key<prelu, std::int64_t> channel_shared{"channel_shared", 0};
};

struct elu : layer<"ELU"> {
  static constexpr attribute_key<elu, float> alpha{"alpha", 1.0F};
};

struct swish : layer<"Swish"> {
  static constexpr attribute_key<swish, float> beta{"beta", 1.0F};
};

struct clip : layer<"Clip"> {
  static constexpr attribute_key<clip, float> min{"min"};
  static constexpr attribute_key<clip, float> max{"max"};
};

struct threshold : layer<"Threshold"> {
  static constexpr attribute_key<threshold, float> level{"threshold", 0.0F};
};

/// The function is applied to `scale * x + shift`.
struct affine_keys {
  static constexpr attribute_key<affine_keys, float> scale{"scale", 1.0F};
  static constexpr attribute_key<affine_keys, float> shift{"shift", 0.0F};
};

struct power : layer<"Power">, affine_keys {
  static constexpr attribute_key<power, float> exponent{"power", 1.0F};
};

struct base_keys : affine_keys {
  /// -1 stands for e.
  static constexpr attribute_key<base_keys, float> base{"base", -1.0F};
};

struct exp : layer<"Exp">, base_keys {};
struct log : layer<"Log">, base_keys {};

struct dropout : layer<"Dropout"> {
  static constexpr attribute_key<dropout, float> dropout_ratio{"dropout_ratio", 0.5F};
  /// From the Faster R-CNN fork. If it is false, inference scales by the share that training kept.
  static constexpr attribute_key<dropout, std::int64_t> scale_train{"scale_train", 1};
};

// Movement.

/// Every top is a copy of the bottom.
struct split : layer<"Split"> {};
/// Bottom 0 in the shape of bottom 1. No layer of Caffe's: the reader makes it for a top whose memory a layer
/// in place has changed.
struct shared_view : layer<"SharedView"> {};
/// Keeps its bottoms from being outputs.
struct silence : layer<"Silence"> {};
/// Picks the items of the batch whose indices are in bottom 1.
struct batch_reindex : layer<"BatchReindex"> {};
/// Keeps the items of each bottom's batch for which the last bottom is not 0.
struct filter : layer<"Filter"> {};

/// Its top is its blob.
struct parameter : layer<"Parameter"> {
  static constexpr attribute_key<parameter, ints> shape{"shape.dim"};
};

struct concat : layer<"Concat"> {
  static constexpr attribute_key<concat, std::int64_t> axis{"axis", 1};
};

/// From `axis` on, cuts bottom 0 to the sizes of bottom 1.
struct crop : layer<"Crop"> {
  static constexpr attribute_key<crop, std::int64_t> axis{"axis", 2};
  static constexpr attribute_key<crop, ints> offset{"offset"};
};

/// Merges the axes from `axis` to `end_axis`, both included.
struct flatten : layer<"Flatten"> {
  static constexpr attribute_key<flatten, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<flatten, std::int64_t> end_axis{"end_axis", -1};
};

/// Puts `shape` in the place of `num_axes` axes from `axis` on. In it, 0 copies a size and -1 is the rest.
struct reshape : layer<"Reshape"> {
  static constexpr attribute_key<reshape, ints> shape{"shape.dim"};
  static constexpr attribute_key<reshape, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<reshape, std::int64_t> num_axes{"num_axes", -1};
};

/// Cuts at each `slice_point`, or without any into equal parts.
struct slice : layer<"Slice"> {
  static constexpr attribute_key<slice, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<slice, ints> slice_point{"slice_point"};
};

struct tile : layer<"Tile"> {
  static constexpr attribute_key<tile, std::int64_t> axis{"axis", 1};
  static constexpr attribute_key<tile, std::int64_t> tiles{"tiles", 0};
};

/// From the SSD fork. The axes that `order` leaves out follow in their own order.
struct permute : layer<"Permute"> {
  static constexpr attribute_key<permute, ints> order{"order"};
};

/// From the ShuffleNet fork.
struct shuffle_channel : layer<"ShuffleChannel"> {
  static constexpr attribute_key<shuffle_channel, std::int64_t> group{"group", 1};
};

// Detection, from the SSD fork.

/// (feature map, image), of which only the sizes count. Gives the default boxes and their variances.
struct prior_box : layer<"PriorBox"> {
  static constexpr attribute_key<prior_box, floats> min_size{"min_size"};
  static constexpr attribute_key<prior_box, floats> max_size{"max_size"};
  static constexpr attribute_key<prior_box, floats> aspect_ratio{"aspect_ratio"};
  static constexpr attribute_key<prior_box, floats> variance{"variance"};
  static constexpr attribute_key<prior_box, std::int64_t> flip{"flip", 1};
  static constexpr attribute_key<prior_box, std::int64_t> clip{"clip", 0};
  static constexpr attribute_key<prior_box, std::int64_t> img_size{"img_size", 0};
  static constexpr attribute_key<prior_box, std::int64_t> img_h{"img_h", 0};
  static constexpr attribute_key<prior_box, std::int64_t> img_w{"img_w", 0};
  static constexpr attribute_key<prior_box, float> step{"step", 0.0F};
  static constexpr attribute_key<prior_box, float> step_h{"step_h", 0.0F};
  static constexpr attribute_key<prior_box, float> step_w{"step_w", 0.0F};
  static constexpr attribute_key<prior_box, float> offset{"offset", 0.5F};
};

/// (locations, confidences, priors).
struct detection_output : layer<"DetectionOutput"> {
  template <class T>
  using key = attribute_key<detection_output, T>;

  static constexpr key<std::int64_t> num_classes{"num_classes", 0};
  static constexpr key<std::int64_t> share_location{"share_location", 1};
  static constexpr key<std::int64_t> background_label_id{"background_label_id", 0};
  static constexpr key<float> nms_threshold{"nms_param.nms_threshold", 0.3F};
  static constexpr key<std::int64_t> top_k{"nms_param.top_k", -1};
  static constexpr key<float> eta{"nms_param.eta", 1.0F};
  static constexpr key<std::string> code_type{"code_type", "CORNER"};
  static constexpr key<std::int64_t> variance_encoded_in_target{"variance_encoded_in_target", 0};
  static constexpr key<std::int64_t> keep_top_k{"keep_top_k", -1};
  static constexpr key<float> confidence_threshold{"confidence_threshold",
                                                   std::numeric_limits<float>::lowest()};
  /// From OpenCV's models.
  static constexpr key<std::int64_t> clip{"clip", 0};
};

}  // namespace regraft::caffe_ops
