// The parameter messages of the stock layers: their names, and the types of their fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/caffe/ops.hpp"

namespace regraft::detail::caffe_io {

struct field_schema {
  /// An `old_axis` is the former spelling of `axis`, and cannot be negative.
  enum class form : std::uint8_t { integer, integers, real, reals, flag, choice, old_axis, ignored };

  std::string_view name;
  form type;
  /// An enum's names, whose numbers count from `first_choice`.
  std::vector<std::string_view> choices{};
  std::size_t first_choice = 0;

  field_schema(std::string_view field, form kind) : name(field), type(kind) {}
  template <class Op>
  field_schema(const attribute_key<Op, std::int64_t>& key) : field_schema(key.name, form::integer) {}
  template <class Op>
  field_schema(const attribute_key<Op, ints>& key) : field_schema(key.name, form::integers) {}
  template <class Op>
  field_schema(const attribute_key<Op, float>& key) : field_schema(key.name, form::real) {}
  template <class Op>
  field_schema(const attribute_key<Op, floats>& key) : field_schema(key.name, form::reals) {}
  template <class Op>
  field_schema(const attribute_key<Op, std::string>& key, std::vector<std::string_view> names,
               std::size_t first = 0)
      : name(key.name), type(form::choice), choices(std::move(names)), first_choice(first) {}
};

/// Every message may also hold an `engine` and fillers, which mean nothing to inference.
struct layer_schema {
  op_id op;
  std::string_view message{};
  std::vector<field_schema> fields{};
};

inline std::vector<layer_schema> make_layer_schemas() {
  using namespace caffe_ops;
  using enum field_schema::form;
  using detect = detection_output;
  const auto boolean = [](const auto& key) { return field_schema(key.name, flag); };
  const auto windowed = [](std::vector<field_schema> fields) {
    using keys = window_keys;
    fields.insert(fields.end(), {keys::kernel_size, keys::kernel_h, keys::kernel_w, keys::stride,
                                 keys::stride_h, keys::stride_w, keys::pad, keys::pad_h, keys::pad_w});
    return fields;
  };
  const std::vector<field_schema> convolving = windowed({convolution::num_output,
                                                         boolean(convolution::bias_term),
                                                         convolution::group,
                                                         convolution::axis,
                                                         convolution::dilation,
                                                         {"force_nd_im2col", ignored}});
  const std::vector<std::string_view> pool_methods{"MAX", "AVE", "STOCHASTIC"};
  return {
      {abs_val::id},
      {arg_max::id, "argmax_param", {boolean(arg_max::out_max_val), arg_max::top_k, arg_max::axis}},
      {batch_norm::id,
       "batch_norm_param",
       {boolean(batch_norm::use_global_stats), batch_norm::eps, {"moving_average_fraction", ignored}}},
      {batch_reindex::id},
      {bias::id, "bias_param", {bias::axis, bias::num_axes}},
      {bnll::id},
      {clip::id, "clip_param", {clip::min, clip::max}},
      {concat::id, "concat_param", {concat::axis, {"concat_dim", old_axis}}},
      {convolution::id, "convolution_param", convolving},
      {convolution_depthwise::id, "convolution_param", convolving},
      {crop::id, "crop_param", {crop::axis, crop::offset}},
      {deconvolution::id, "convolution_param", convolving},
      {depthwise_convolution::id, "convolution_param", convolving},
      {detect::id,
       "detection_output_param",
       {detect::num_classes,
        boolean(detect::share_location),
        detect::background_label_id,
        detect::nms_threshold,
        detect::top_k,
        detect::eta,
        {detect::code_type, {"CORNER", "CENTER_SIZE", "CORNER_SIZE"}, 1},
        boolean(detect::variance_encoded_in_target),
        detect::keep_top_k,
        detect::confidence_threshold,
        boolean(detect::clip),
        {"save_output_param", ignored},
        {"visualize", ignored},
        {"visualize_threshold", ignored},
        {"save_file", ignored}}},
      {dropout::id, "dropout_param", {dropout::dropout_ratio, boolean(dropout::scale_train)}},
      {eltwise::id,
       "eltwise_param",
       {{eltwise::operation, {"PROD", "SUM", "MAX"}}, eltwise::coeff, {"stable_prod_grad", ignored}}},
      {elu::id, "elu_param", {elu::alpha}},
      {embed::id, "embed_param", {embed::num_output, embed::input_dim, boolean(embed::bias_term)}},
      {caffe_ops::exp::id, "exp_param", {base_keys::base, base_keys::scale, base_keys::shift}},
      {filter::id},
      {flatten::id, "flatten_param", {flatten::axis, flatten::end_axis}},
      {im2col::id, "convolution_param", convolving},
      {inner_product::id,
       "inner_product_param",
       {inner_product::num_output, boolean(inner_product::bias_term), inner_product::axis,
        boolean(inner_product::transpose)}},
      {caffe_ops::log::id, "log_param", {base_keys::base, base_keys::scale, base_keys::shift}},
      {lrn::id,
       "lrn_param",
       {lrn::local_size,
        lrn::alpha,
        lrn::beta,
        lrn::k,
        {lrn::norm_region, {"ACROSS_CHANNELS", "WITHIN_CHANNEL"}}}},
      {mvn::id, "mvn_param", {boolean(mvn::normalize_variance), boolean(mvn::across_channels), mvn::eps}},
      {normalize::id,
       "norm_param",
       {boolean(normalize::across_spatial), boolean(normalize::channel_shared), normalize::eps}},
      {parameter::id, "parameter_param", {parameter::shape}},
      {permute::id, "permute_param", {permute::order}},
      {pooling::id, "pooling_param",
       windowed({{pooling::pool, pool_methods},
                 boolean(pooling::global_pooling),
                 {pooling::round_mode, {"CEIL", "FLOOR"}},
                 boolean(pooling::ceil_mode)})},
      {power::id, "power_param", {power::exponent, power::scale, power::shift}},
      {prelu::id, "prelu_param", {boolean(prelu::channel_shared)}},
      {prior_box::id,
       "prior_box_param",
       {prior_box::min_size, prior_box::max_size, prior_box::aspect_ratio, prior_box::variance,
        boolean(prior_box::flip), boolean(prior_box::clip), prior_box::img_size, prior_box::img_h,
        prior_box::img_w, prior_box::step, prior_box::step_h, prior_box::step_w, prior_box::offset}},
      {reduction::id,
       "reduction_param",
       {{reduction::operation, {"SUM", "ASUM", "SUMSQ", "MEAN"}, 1}, reduction::axis, reduction::coeff}},
      {relu::id, "relu_param", {relu::negative_slope}},
      {relu6::id},
      {reshape::id, "reshape_param", {reshape::shape, reshape::axis, reshape::num_axes}},
      {scale::id, "scale_param", {scale::axis, scale::num_axes, boolean(scale::bias_term)}},
      {shuffle_channel::id, "shuffle_channel_param", {shuffle_channel::group}},
      {sigmoid::id, "sigmoid_param"},
      {silence::id},
      {slice::id, "slice_param", {slice::axis, slice::slice_point, {"slice_dim", old_axis}}},
      {softmax::id, "softmax_param", {softmax::axis}},
      {split::id},
      {spp::id, "spp_param", {spp::pyramid_height, {spp::pool, pool_methods}}},
      {swish::id, "swish_param", {swish::beta}},
      {caffe_ops::tanh::id, "tanh_param"},
      {threshold::id, "threshold_param", {threshold::level}},
      {tile::id, "tile_param", {tile::axis, tile::tiles}},
  };
}

inline const std::vector<layer_schema>& layer_schemas() {
  static const std::vector<layer_schema> all = make_layer_schemas();
  return all;
}

}  // namespace regraft::detail::caffe_io
