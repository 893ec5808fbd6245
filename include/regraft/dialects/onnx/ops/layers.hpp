// Convolution, pooling, normalization and attention.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct attention : detail::onnx_tag<"Attention", 23> {
  static constexpr attribute_key<attention, std::int64_t> is_causal{"is_causal", 0};
  static constexpr attribute_key<attention, std::int64_t> kv_num_heads{"kv_num_heads"};
  static constexpr attribute_key<attention, std::int64_t> left_window_size{"left_window_size",
                                                                           -1};  // from opset 25
  static constexpr attribute_key<attention, std::int64_t> q_num_heads{"q_num_heads"};
  static constexpr attribute_key<attention, std::int64_t> qk_matmul_output_mode{"qk_matmul_output_mode", 0};
  static constexpr attribute_key<attention, std::int64_t> right_window_size{"right_window_size",
                                                                            -1};  // from opset 25
  static constexpr attribute_key<attention, float> scale{"scale"};
  static constexpr attribute_key<attention, float> softcap{"softcap", 0.0F};
  static constexpr attribute_key<attention, std::int64_t> softmax_precision{"softmax_precision"};
};

struct average_pool : detail::onnx_tag<"AveragePool", 1> {
  static constexpr attribute_key<average_pool, std::string> auto_pad{"auto_pad", "NOTSET"};
  static constexpr attribute_key<average_pool, std::int64_t> ceil_mode{"ceil_mode", 0};  // from opset 10
  static constexpr attribute_key<average_pool, std::int64_t> count_include_pad{"count_include_pad", 0};
  static constexpr attribute_key<average_pool, ints> dilations{"dilations"};  // from opset 19
  static constexpr attribute_key<average_pool, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<average_pool, ints> pads{"pads"};
  static constexpr attribute_key<average_pool, ints> strides{"strides"};
};

struct batch_normalization : detail::onnx_tag<"BatchNormalization", 1> {
  static constexpr attribute_key<batch_normalization, float> epsilon{"epsilon", 1e-05F};
  static constexpr attribute_key<batch_normalization, float> momentum{"momentum", 0.9F};
  static constexpr attribute_key<batch_normalization, std::int64_t> spatial{"spatial", 1};  // before opset 9
  static constexpr attribute_key<batch_normalization, std::int64_t> training_mode{"training_mode",
                                                                                  0};  // from opset 14
};

struct causal_conv_with_state : detail::onnx_tag<"CausalConvWithState", 27> {
  static constexpr attribute_key<causal_conv_with_state, std::string> activation{"activation", "none"};
  static constexpr attribute_key<causal_conv_with_state, std::int64_t> dilation{"dilation",
                                                                                1};  // from opset 29
};

struct col2im : detail::onnx_tag<"Col2Im", 18> {
  static constexpr attribute_key<col2im, ints> dilations{"dilations"};
  static constexpr attribute_key<col2im, ints> pads{"pads"};
  static constexpr attribute_key<col2im, ints> strides{"strides"};
};

struct conv : detail::onnx_tag<"Conv", 1> {
  static constexpr attribute_key<conv, std::string> auto_pad{"auto_pad", "NOTSET"};
  static constexpr attribute_key<conv, ints> dilations{"dilations"};
  static constexpr attribute_key<conv, std::int64_t> group{"group", 1};
  static constexpr attribute_key<conv, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<conv, ints> pads{"pads"};
  static constexpr attribute_key<conv, ints> strides{"strides"};
};

struct conv_integer : detail::onnx_tag<"ConvInteger", 10> {
  static constexpr attribute_key<conv_integer, std::string> auto_pad{"auto_pad", "NOTSET"};
  static constexpr attribute_key<conv_integer, ints> dilations{"dilations"};
  static constexpr attribute_key<conv_integer, std::int64_t> group{"group", 1};
  static constexpr attribute_key<conv_integer, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<conv_integer, ints> pads{"pads"};
  static constexpr attribute_key<conv_integer, ints> strides{"strides"};
};

struct conv_transpose : detail::onnx_tag<"ConvTranspose", 1> {
  static constexpr attribute_key<conv_transpose, std::string> auto_pad{"auto_pad", "NOTSET"};
  static constexpr attribute_key<conv_transpose, ints> dilations{"dilations"};
  static constexpr attribute_key<conv_transpose, std::int64_t> group{"group", 1};
  static constexpr attribute_key<conv_transpose, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<conv_transpose, ints> output_padding{"output_padding"};
  static constexpr attribute_key<conv_transpose, ints> output_shape{"output_shape"};
  static constexpr attribute_key<conv_transpose, ints> pads{"pads"};
  static constexpr attribute_key<conv_transpose, ints> strides{"strides"};
};

struct deform_conv : detail::onnx_tag<"DeformConv", 19> {
  static constexpr attribute_key<deform_conv, ints> dilations{"dilations"};
  static constexpr attribute_key<deform_conv, std::int64_t> group{"group", 1};
  static constexpr attribute_key<deform_conv, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<deform_conv, std::int64_t> offset_group{"offset_group", 1};
  static constexpr attribute_key<deform_conv, ints> pads{"pads"};
  static constexpr attribute_key<deform_conv, ints> strides{"strides"};
};

struct dropout : detail::onnx_tag<"Dropout", 1, trait::none> {
  static constexpr attribute_key<dropout, float> ratio{"ratio", 0.5F};  // before opset 12
  static constexpr attribute_key<dropout, std::int64_t> seed{"seed"};   // from opset 12
};

struct flatten : detail::onnx_tag<"Flatten", 1, trait::pure | trait::reshape_like> {
  static constexpr attribute_key<flatten, std::int64_t> axis{"axis", 1};
};

struct global_average_pool : detail::onnx_tag<"GlobalAveragePool", 1> {};

struct global_lp_pool : detail::onnx_tag<"GlobalLpPool", 1> {
  static constexpr attribute_key<global_lp_pool, std::int64_t> p{"p", 2};
};

struct global_max_pool : detail::onnx_tag<"GlobalMaxPool", 1> {};

struct group_normalization : detail::onnx_tag<"GroupNormalization", 18> {
  static constexpr attribute_key<group_normalization, float> epsilon{"epsilon", 1e-05F};
  static constexpr attribute_key<group_normalization, std::int64_t> num_groups{"num_groups"};
  static constexpr attribute_key<group_normalization, std::int64_t> stash_type{"stash_type",
                                                                               1};  // from opset 21
};

struct instance_normalization : detail::onnx_tag<"InstanceNormalization", 1> {
  static constexpr attribute_key<instance_normalization, float> epsilon{"epsilon", 1e-05F};
};

struct lrn : detail::onnx_tag<"LRN", 1> {
  static constexpr attribute_key<lrn, float> alpha{"alpha", 1e-04F};
  static constexpr attribute_key<lrn, float> beta{"beta", 0.75F};
  static constexpr attribute_key<lrn, float> bias{"bias", 1.0F};
  static constexpr attribute_key<lrn, std::int64_t> size{"size"};
};

struct layer_normalization : detail::onnx_tag<"LayerNormalization", 17> {
  static constexpr attribute_key<layer_normalization, std::int64_t> axis{"axis", -1};
  static constexpr attribute_key<layer_normalization, float> epsilon{"epsilon", 1e-05F};
  static constexpr attribute_key<layer_normalization, std::int64_t> stash_type{"stash_type", 1};
};

struct linear_attention : detail::onnx_tag<"LinearAttention", 27> {
  static constexpr attribute_key<linear_attention, std::int64_t> chunk_size{"chunk_size", 64};
  static constexpr attribute_key<linear_attention, std::int64_t> kv_num_heads{"kv_num_heads"};
  static constexpr attribute_key<linear_attention, std::int64_t> q_num_heads{"q_num_heads"};
  static constexpr attribute_key<linear_attention, float> scale{"scale", 0.0F};
  static constexpr attribute_key<linear_attention, std::string> update_rule{"update_rule", "gated_delta"};
  static constexpr attribute_key<linear_attention, std::int64_t> v_num_heads{"v_num_heads",
                                                                             0};  // from opset 29
};

struct lp_normalization : detail::onnx_tag<"LpNormalization", 1> {
  static constexpr attribute_key<lp_normalization, std::int64_t> axis{"axis", -1};
  static constexpr attribute_key<lp_normalization, std::int64_t> p{"p", 2};
};

struct lp_pool : detail::onnx_tag<"LpPool", 1> {
  static constexpr attribute_key<lp_pool, std::string> auto_pad{"auto_pad", "NOTSET"};
  static constexpr attribute_key<lp_pool, std::int64_t> ceil_mode{"ceil_mode", 0};  // from opset 18
  static constexpr attribute_key<lp_pool, ints> dilations{"dilations"};             // from opset 18
  static constexpr attribute_key<lp_pool, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<lp_pool, std::int64_t> p{"p", 2};
  static constexpr attribute_key<lp_pool, ints> pads{"pads"};
  static constexpr attribute_key<lp_pool, ints> strides{"strides"};
};

struct max_pool : detail::onnx_tag<"MaxPool", 1> {
  static constexpr attribute_key<max_pool, std::string> auto_pad{"auto_pad", "NOTSET"};
  static constexpr attribute_key<max_pool, std::int64_t> ceil_mode{"ceil_mode", 0};  // from opset 10
  static constexpr attribute_key<max_pool, ints> dilations{"dilations"};             // from opset 10
  static constexpr attribute_key<max_pool, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<max_pool, ints> pads{"pads"};
  static constexpr attribute_key<max_pool, std::int64_t> storage_order{"storage_order", 0};  // from opset 8
  static constexpr attribute_key<max_pool, ints> strides{"strides"};
};

struct max_roi_pool : detail::onnx_tag<"MaxRoiPool", 1> {
  static constexpr attribute_key<max_roi_pool, ints> pooled_shape{"pooled_shape"};
  static constexpr attribute_key<max_roi_pool, float> spatial_scale{"spatial_scale", 1.0F};
};

struct max_unpool : detail::onnx_tag<"MaxUnpool", 9> {
  static constexpr attribute_key<max_unpool, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<max_unpool, ints> pads{"pads"};
  static constexpr attribute_key<max_unpool, ints> strides{"strides"};
};

struct mean_variance_normalization : detail::onnx_tag<"MeanVarianceNormalization", 9> {
  static constexpr attribute_key<mean_variance_normalization, ints> axes{"axes"};
  static constexpr attribute_key<mean_variance_normalization, float> epsilon{"epsilon",
                                                                             1e-09F};  // from opset 29
};

struct qlinear_conv : detail::onnx_tag<"QLinearConv", 10> {
  static constexpr attribute_key<qlinear_conv, std::string> auto_pad{"auto_pad", "NOTSET"};
  static constexpr attribute_key<qlinear_conv, ints> dilations{"dilations"};
  static constexpr attribute_key<qlinear_conv, std::int64_t> group{"group", 1};
  static constexpr attribute_key<qlinear_conv, ints> kernel_shape{"kernel_shape"};
  static constexpr attribute_key<qlinear_conv, ints> pads{"pads"};
  static constexpr attribute_key<qlinear_conv, ints> strides{"strides"};
};

struct rms_normalization : detail::onnx_tag<"RMSNormalization", 23> {
  static constexpr attribute_key<rms_normalization, std::int64_t> axis{"axis", -1};
  static constexpr attribute_key<rms_normalization, float> epsilon{"epsilon", 1e-05F};
  static constexpr attribute_key<rms_normalization, std::int64_t> stash_type{"stash_type", 1};
};

struct rotary_embedding : detail::onnx_tag<"RotaryEmbedding", 23> {
  static constexpr attribute_key<rotary_embedding, std::int64_t> interleaved{"interleaved", 0};
  static constexpr attribute_key<rotary_embedding, std::int64_t> num_heads{"num_heads"};
  static constexpr attribute_key<rotary_embedding, std::int64_t> rotary_embedding_dim{"rotary_embedding_dim",
                                                                                      0};
};

struct shrink : detail::onnx_tag<"Shrink", 9, detail::pure_elementwise> {
  static constexpr attribute_key<shrink, float> bias{"bias", 0.0F};
  static constexpr attribute_key<shrink, float> lambd{"lambd", 0.5F};
};

struct tf_idf_vectorizer : detail::onnx_tag<"TfIdfVectorizer", 9> {
  static constexpr attribute_key<tf_idf_vectorizer, std::int64_t> max_gram_length{"max_gram_length"};
  static constexpr attribute_key<tf_idf_vectorizer, std::int64_t> max_skip_count{"max_skip_count"};
  static constexpr attribute_key<tf_idf_vectorizer, std::int64_t> min_gram_length{"min_gram_length"};
  static constexpr attribute_key<tf_idf_vectorizer, std::string> mode{"mode"};
  static constexpr attribute_key<tf_idf_vectorizer, ints> ngram_counts{"ngram_counts"};
  static constexpr attribute_key<tf_idf_vectorizer, ints> ngram_indexes{"ngram_indexes"};
  static constexpr attribute_key<tf_idf_vectorizer, ints> pool_int64s{"pool_int64s"};
  static constexpr attribute_key<tf_idf_vectorizer, strings> pool_strings{"pool_strings"};
  static constexpr attribute_key<tf_idf_vectorizer, floats> weights{"weights"};
};

}  // namespace regraft::onnx_ops
