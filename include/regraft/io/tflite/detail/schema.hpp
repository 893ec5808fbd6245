// The facts of TFLite's schema that the reader and the writer need: the numbers of fields, types and
// operators.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "regraft/dialects/tflite/ops.hpp"

namespace regraft::detail::tflite_io {

namespace t = tflite_ops;

inline constexpr std::string_view file_identifier = "TFL3";
inline constexpr std::uint32_t schema_version = 3;
inline constexpr std::string_view default_signature = "serving_default";

/// The place of a field in its table. A union takes two: its kind, and then its value.
using field = std::uint8_t;

// clang-format off
namespace model_fields { enum : field { version, operator_codes, subgraphs, description, buffers, signature_defs = 7 }; }
namespace code_fields { enum : field { short_code, custom_code, version, code }; }
namespace subgraph_fields { enum : field { tensors, inputs, outputs, operators, name }; }
namespace operator_fields { enum : field { code_index, inputs, outputs, options_kind, options }; }
namespace buffer_fields { enum : field { data, offset, size }; }
namespace tensor_fields {
enum : field { shape, type, buffer, name, quantization, is_variable, sparsity, shape_signature, has_rank,
               external_buffer = 10 };
}
namespace quantization_fields { enum : field { scale = 2, zero_point, details_kind, dimension = 6 }; }
namespace sparsity_fields { enum : field { traversal_order, block_map, dimensions }; }
namespace dimension_fields { enum : field { format, dense_size, segments_kind, segments, indices_kind, indices }; }
namespace signature_fields { enum : field { inputs, outputs, key, subgraph = 4 }; }
namespace tensor_map_fields { enum : field { name, tensor }; }
// clang-format on

/// By TFLite's number for each. Strings, resources and variants are unknown here.
inline constexpr auto tensor_types = [] {
  using enum element_type;
  return std::array{f32,  f16, i32,     u8,      i64, unknown, boolean, i16,  c64, i8, f64,
                    c128, u64, unknown, unknown, u32, u16,     i4,      bf16, i2,  u4};
}();

inline std::uint8_t type_number(element_type element) {
  const auto* found = std::ranges::find(tensor_types, element);
  if (element == element_type::unknown || found == tensor_types.end())
    fail("TFLite has no elements of type ", element);
  return static_cast<std::uint8_t>(found - tensor_types.begin());
}

inline constexpr std::int32_t custom_code = 32;
/// What the short field for an operator's code holds from this code on.
inline constexpr std::int32_t greatest_short_code = 127;

/// The name of each builtin operator, by its code.
inline const std::vector<std::string_view>& operator_names() {
  static const std::vector<std::string_view> names = [] {
    std::string_view rest =
        "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
        "EMBEDDING_LOOKUP "
        "FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION "
        "LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN "
        "SOFTMAX SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE "
        "PAD "
        "UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV "
        "SQUEEZE "
        "UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX "
        "DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG PADV2 GREATER "
        "GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL "
        "NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR "
        "ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL "
        "FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE "
        "CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE "
        "MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND "
        "SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE "
        "BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT "
        "HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS "
        "RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 "
        "UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN "
        "BITCAST BITWISE_XOR RIGHT_SHIFT STABLEHLO_LOGISTIC STABLEHLO_ADD STABLEHLO_DIVIDE "
        "STABLEHLO_MULTIPLY "
        "STABLEHLO_MAXIMUM STABLEHLO_RESHAPE STABLEHLO_CLAMP STABLEHLO_CONCATENATE "
        "STABLEHLO_BROADCAST_IN_DIM "
        "STABLEHLO_CONVOLUTION STABLEHLO_SLICE STABLEHLO_CUSTOM_CALL STABLEHLO_REDUCE STABLEHLO_ABS "
        "STABLEHLO_AND STABLEHLO_COSINE STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR STABLEHLO_LOG "
        "STABLEHLO_MINIMUM "
        "STABLEHLO_NEGATE STABLEHLO_OR STABLEHLO_POWER STABLEHLO_REMAINDER STABLEHLO_RSQRT STABLEHLO_SELECT "
        "STABLEHLO_SUBTRACT STABLEHLO_TANH STABLEHLO_SCATTER STABLEHLO_COMPARE STABLEHLO_CONVERT "
        "STABLEHLO_DYNAMIC_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_PAD STABLEHLO_IOTA "
        "STABLEHLO_DOT_GENERAL STABLEHLO_REDUCE_WINDOW STABLEHLO_SORT STABLEHLO_WHILE STABLEHLO_GATHER "
        "STABLEHLO_TRANSPOSE DILATE STABLEHLO_RNG_BIT_GENERATOR REDUCE_WINDOW STABLEHLO_COMPOSITE "
        "STABLEHLO_SHIFT_LEFT STABLEHLO_CBRT STABLEHLO_CASE ";
    std::vector<std::string_view> all;
    for (; !rest.empty(); rest.remove_prefix(all.back().size() + 1))
      all.push_back(rest.substr(0, rest.find(' ')));
    return all;
  }();
  return names;
}

/// One field of an operator's options, and so one attribute or body of its node.
struct option {
  enum class form : std::uint8_t { unused, byte, word, real, words, type, subgraph };

  std::string_view name{};
  form held = form::unused;
  /// What a node without the attribute means.
  double fallback = 0;
  /// What a file without the field means.
  std::int32_t absent = 0;
};

/// An operator's table of options, field by field.
struct options_form {
  std::string_view op;
  /// Its number in the union of all such tables.
  std::uint8_t kind;
  std::vector<option> fields;
};

inline std::vector<options_form> all_options_forms() {
  using form = option::form;
  const auto number = [](form held) {
    return [held](const auto& key, std::int32_t absent = 0) {
      return option{key.name, held, static_cast<double>(key.fallback.value_or(0)), absent};
    };
  };
  const auto byte = number(form::byte);
  const auto word = number(form::word);
  const auto real = number(form::real);
  const auto words = [](const auto& key) { return option{key.name, form::words}; };
  const auto subgraph = [](std::string_view name) { return option{name, form::subgraph}; };
  const option activation = byte(t::add::fused_activation_function);
  const option result_type{t::cast::to.name, form::type};
  using pooling = t::max_pool_2d;
  const std::vector pool{byte(pooling::padding),      word(pooling::stride_w),      word(pooling::stride_h),
                         word(pooling::filter_width), word(pooling::filter_height), activation};
  return {
      {t::add::id.name, 11, {activation}},
      {t::arg_max::id.name, 40, {result_type}},
      {t::arg_min::id.name, 57, {result_type}},
      {t::average_pool_2d::id.name, 5, pool},
      {t::batch_matmul::id.name, 101, {byte(t::batch_matmul::adj_x), byte(t::batch_matmul::adj_y)}},
      {t::concatenation::id.name, 10, {word(t::concatenation::axis), activation}},
      {t::conv_2d::id.name,
       1,
       {byte(t::conv_2d::padding), word(t::conv_2d::stride_w), word(t::conv_2d::stride_h), activation,
        word(t::conv_2d::dilation_w_factor, 1), word(t::conv_2d::dilation_h_factor, 1)}},
      {t::conv_3d::id.name,
       106,
       {byte(t::conv_3d::padding), word(t::conv_3d::stride_d), word(t::conv_3d::stride_w),
        word(t::conv_3d::stride_h), activation, word(t::conv_3d::dilation_d_factor, 1),
        word(t::conv_3d::dilation_w_factor, 1), word(t::conv_3d::dilation_h_factor, 1)}},
      {t::cumsum::id.name, 102, {byte(t::cumsum::exclusive), byte(t::cumsum::reverse)}},
      {t::depth_to_space::id.name, 94, {word(t::depth_to_space::block_size)}},
      {t::depthwise_conv_2d::id.name,
       2,
       {byte(t::depthwise_conv_2d::padding), word(t::depthwise_conv_2d::stride_w),
        word(t::depthwise_conv_2d::stride_h), word(t::depthwise_conv_2d::depth_multiplier), activation,
        word(t::depthwise_conv_2d::dilation_w_factor, 1), word(t::depthwise_conv_2d::dilation_h_factor, 1)}},
      {t::div::id.name, 29, {activation}},
      {t::fully_connected::id.name,
       8,
       {activation, byte(t::fully_connected::weights_format), byte(t::fully_connected::keep_num_dims)}},
      {t::gather::id.name, 23, {word(t::gather::axis), word(t::gather::batch_dims)}},
      {t::gelu::id.name, 116, {byte(t::gelu::approximate)}},
      {t::if_::id.name, 92, {subgraph(t::if_::then_body), subgraph(t::if_::else_body)}},
      {t::l2_normalization::id.name, 12, {activation}},
      {t::l2_pool_2d::id.name, 5, pool},
      {t::leaky_relu::id.name, 75, {real(t::leaky_relu::alpha)}},
      {t::local_response_normalization::id.name,
       13,
       {word(t::local_response_normalization::radius), real(t::local_response_normalization::bias),
        real(t::local_response_normalization::alpha), real(t::local_response_normalization::beta)}},
      {t::max_pool_2d::id.name, 5, pool},
      {t::mean::id.name, 27, {byte(t::mean::keep_dims)}},
      {t::mirror_pad::id.name, 77, {byte(t::mirror_pad::mode)}},
      {t::mul::id.name, 21, {activation}},
      {t::one_hot::id.name, 61, {word(t::one_hot::axis)}},
      {t::pack::id.name, 59, {word(t::pack::values_count), word(t::pack::axis)}},
      {t::random_standard_normal::id.name, 114, {}},
      {t::random_uniform::id.name, 114, {}},
      {t::reduce_all::id.name, 27, {byte(t::reduce_all::keep_dims)}},
      {t::reduce_any::id.name, 27, {byte(t::reduce_any::keep_dims)}},
      {t::reduce_max::id.name, 27, {byte(t::reduce_max::keep_dims)}},
      {t::reduce_min::id.name, 27, {byte(t::reduce_min::keep_dims)}},
      {t::reduce_prod::id.name, 27, {byte(t::reduce_prod::keep_dims)}},
      {t::resize_bilinear::id.name,
       15,
       {{}, {}, byte(t::resize_bilinear::align_corners), byte(t::resize_bilinear::half_pixel_centers)}},
      {t::resize_nearest_neighbor::id.name,
       74,
       {byte(t::resize_nearest_neighbor::align_corners),
        byte(t::resize_nearest_neighbor::half_pixel_centers)}},
      {t::reverse_sequence::id.name,
       87,
       {word(t::reverse_sequence::seq_dim), word(t::reverse_sequence::batch_dim)}},
      {t::shape::id.name, 55, {result_type}},
      {t::softmax::id.name, 9, {real(t::softmax::beta)}},
      {t::space_to_depth::id.name, 19, {word(t::space_to_depth::block_size)}},
      {t::split::id.name, 35, {word(t::split::num_splits)}},
      {t::split_v::id.name, 79, {word(t::split_v::num_splits)}},
      {t::squeeze::id.name, 30, {words(t::squeeze::squeeze_dims)}},
      {t::strided_slice::id.name,
       32,
       {word(t::strided_slice::begin_mask), word(t::strided_slice::end_mask),
        word(t::strided_slice::ellipsis_mask), word(t::strided_slice::new_axis_mask),
        word(t::strided_slice::shrink_axis_mask), byte(t::strided_slice::offset)}},
      {t::sub::id.name, 28, {activation}},
      {t::sum::id.name, 27, {byte(t::sum::keep_dims)}},
      {t::transpose_conv::id.name,
       49,
       {byte(t::transpose_conv::padding), word(t::transpose_conv::stride_w),
        word(t::transpose_conv::stride_h), activation}},
      {t::unidirectional_sequence_lstm::id.name,
       71,
       {activation,
        real(t::unidirectional_sequence_lstm::cell_clip),
        real(t::unidirectional_sequence_lstm::proj_clip),
        byte(t::unidirectional_sequence_lstm::time_major),
        {},
        byte(t::unidirectional_sequence_lstm::diagonal_recurrent_tensors)}},
      {t::unidirectional_sequence_rnn::id.name,
       31,
       {byte(t::unidirectional_sequence_rnn::time_major), activation}},
      {t::unpack::id.name, 64, {word(t::unpack::num), word(t::unpack::axis)}},
      {t::while_::id.name, 93, {subgraph(t::while_::condition), subgraph(t::while_::body)}},
  };
}

/// Null for an operator without options.
inline const options_form* options_of(std::string_view op) {
  static const std::vector<options_form> forms = all_options_forms();
  const auto found = std::ranges::find(forms, op, &options_form::op);
  return found != forms.end() ? &*found : nullptr;
}

/// RESHAPE's options, which older files have in place of its second operand.
inline constexpr std::uint8_t reshape_options_kind = 17;

}  // namespace regraft::detail::tflite_io
