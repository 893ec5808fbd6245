// Tags for TFLite's builtin operators. An attribute is named as its field in the operator's table of options,
// and a flag is 0 or 1. Images are channels-last, and lists of sizes and axes are int32.
#pragma once

#include <cstdint>
#include <string_view>

#include "regraft/core/handles.hpp"

namespace regraft::tflite_ops {

inline constexpr std::string_view domain = "tflite";

template <fixed_string Name, trait Traits = trait::pure>
struct builtin : op_tag<"tflite", Name> {
  static constexpr trait traits = Traits;
};

/// Values of the attribute `padding`. SAME puts an odd pad at the end.
inline constexpr std::int64_t same_padding = 0;
inline constexpr std::int64_t valid_padding = 1;

/// Values of the attribute `fused_activation_function`.
namespace activations {
inline constexpr std::int64_t none = 0;
inline constexpr std::int64_t relu = 1;
inline constexpr std::int64_t relu_n1_to_1 = 2;
inline constexpr std::int64_t relu6 = 3;
inline constexpr std::int64_t tanh = 4;
}  // namespace activations

// Groups of attributes.

template <class Op>
struct activated {
  static constexpr attribute_key<Op, std::int64_t> fused_activation_function{"fused_activation_function",
                                                                             activations::none};
};

template <class Op>
struct strided : activated<Op> {
  static constexpr attribute_key<Op, std::int64_t> padding{"padding", same_padding};
  static constexpr attribute_key<Op, std::int64_t> stride_h{"stride_h", 1};
  static constexpr attribute_key<Op, std::int64_t> stride_w{"stride_w", 1};
};

template <class Op>
struct dilated : strided<Op> {
  static constexpr attribute_key<Op, std::int64_t> dilation_h_factor{"dilation_h_factor", 1};
  static constexpr attribute_key<Op, std::int64_t> dilation_w_factor{"dilation_w_factor", 1};
};

template <class Op>
struct pooling : strided<Op> {
  static constexpr attribute_key<Op, std::int64_t> filter_height{"filter_height", 1};
  static constexpr attribute_key<Op, std::int64_t> filter_width{"filter_width", 1};
};

/// (data, axes)
template <class Op>
struct reducing {
  static constexpr attribute_key<Op, std::int64_t> keep_dims{"keep_dims", 0};
};

/// (images, height and width)
template <class Op>
struct resizing {
  static constexpr attribute_key<Op, std::int64_t> align_corners{"align_corners", 0};
  static constexpr attribute_key<Op, std::int64_t> half_pixel_centers{"half_pixel_centers", 0};
};

/// `to` is the `element_type` of the result. Any op with a quantized result has it too.
template <class Op>
struct typed {
  static constexpr attribute_key<Op, std::int64_t> to{"to"};
};

// Operators without options.

struct abs : builtin<"ABS"> {};
struct add_n : builtin<"ADD_N"> {};
struct atan2 : builtin<"ATAN2"> {};
struct batch_to_space_nd : builtin<"BATCH_TO_SPACE_ND"> {};
struct bitwise_xor : builtin<"BITWISE_XOR"> {};
struct broadcast_args : builtin<"BROADCAST_ARGS"> {};
struct broadcast_to : builtin<"BROADCAST_TO"> {};
struct ceil : builtin<"CEIL"> {};
struct cos : builtin<"COS"> {};
struct dynamic_update_slice : builtin<"DYNAMIC_UPDATE_SLICE"> {};
struct elu : builtin<"ELU"> {};
struct embedding_lookup : builtin<"EMBEDDING_LOOKUP"> {};
struct equal : builtin<"EQUAL"> {};
struct exp : builtin<"EXP"> {};
struct expand_dims : builtin<"EXPAND_DIMS"> {};
struct fill : builtin<"FILL"> {};
struct floor : builtin<"FLOOR"> {};
struct floor_div : builtin<"FLOOR_DIV"> {};
struct floor_mod : builtin<"FLOOR_MOD"> {};
struct gather_nd : builtin<"GATHER_ND"> {};
struct greater : builtin<"GREATER"> {};
struct greater_equal : builtin<"GREATER_EQUAL"> {};
struct hard_swish : builtin<"HARD_SWISH"> {};
struct less : builtin<"LESS"> {};
struct less_equal : builtin<"LESS_EQUAL"> {};
struct log : builtin<"LOG"> {};
struct logical_and : builtin<"LOGICAL_AND"> {};
struct logical_not : builtin<"LOGICAL_NOT"> {};
struct logical_or : builtin<"LOGICAL_OR"> {};
struct logistic : builtin<"LOGISTIC"> {};
struct log_softmax : builtin<"LOG_SOFTMAX"> {};
struct maximum : builtin<"MAXIMUM"> {};
struct minimum : builtin<"MINIMUM"> {};
struct neg : builtin<"NEG"> {};
struct non_max_suppression_v4 : builtin<"NON_MAX_SUPPRESSION_V4"> {};
struct not_equal : builtin<"NOT_EQUAL"> {};
struct pad : builtin<"PAD"> {};
struct padv2 : builtin<"PADV2"> {};
struct pow : builtin<"POW"> {};
struct prelu : builtin<"PRELU"> {};
struct range : builtin<"RANGE"> {};
struct rank : builtin<"RANK"> {};
struct relu : builtin<"RELU"> {};
struct relu6 : builtin<"RELU6"> {};
struct relu_0_to_1 : builtin<"RELU_0_TO_1"> {};
struct relu_n1_to_1 : builtin<"RELU_N1_TO_1"> {};
struct reshape : builtin<"RESHAPE"> {};
struct reverse_v2 : builtin<"REVERSE_V2"> {};
struct round : builtin<"ROUND"> {};
struct rsqrt : builtin<"RSQRT"> {};
struct scatter_nd : builtin<"SCATTER_ND"> {};
struct select : builtin<"SELECT"> {};
struct select_v2 : builtin<"SELECT_V2"> {};
struct sign : builtin<"SIGN"> {};
struct sin : builtin<"SIN"> {};
struct slice : builtin<"SLICE"> {};
struct space_to_batch_nd : builtin<"SPACE_TO_BATCH_ND"> {};
struct sqrt : builtin<"SQRT"> {};
struct square : builtin<"SQUARE"> {};
struct squared_difference : builtin<"SQUARED_DIFFERENCE"> {};
struct tanh : builtin<"TANH"> {};
struct tile : builtin<"TILE"> {};
struct topk_v2 : builtin<"TOPK_V2"> {};
struct transpose : builtin<"TRANSPOSE"> {};
struct where : builtin<"WHERE"> {};
struct zeros_like : builtin<"ZEROS_LIKE"> {};

// Arithmetic.

struct add : builtin<"ADD">, activated<add> {};
struct sub : builtin<"SUB">, activated<sub> {};
struct mul : builtin<"MUL">, activated<mul> {};
struct div : builtin<"DIV", trait::pure | trait::elementwise>, activated<div> {};
struct l2_normalization : builtin<"L2_NORMALIZATION">, activated<l2_normalization> {};
struct mean : builtin<"MEAN">, reducing<mean> {};
struct sum : builtin<"SUM">, reducing<sum> {};
struct reduce_all : builtin<"REDUCE_ALL">, reducing<reduce_all> {};
struct reduce_any : builtin<"REDUCE_ANY">, reducing<reduce_any> {};
struct reduce_max : builtin<"REDUCE_MAX">, reducing<reduce_max> {};
struct reduce_min : builtin<"REDUCE_MIN">, reducing<reduce_min> {};
struct reduce_prod : builtin<"REDUCE_PROD">, reducing<reduce_prod> {};
struct arg_max : builtin<"ARG_MAX">, typed<arg_max> {};
struct arg_min : builtin<"ARG_MIN">, typed<arg_min> {};
struct cast : builtin<"CAST">, typed<cast> {};
struct shape : builtin<"SHAPE">, typed<shape> {};
struct dequantize : builtin<"DEQUANTIZE", trait::pure | trait::unfoldable> {};

/// From floats, or from integers of another quantization.
struct quantize : builtin<"QUANTIZE", trait::pure | trait::unfoldable>, typed<quantize> {
  static bool quantizes(node /*subject*/) { return true; }
};

struct cumsum : builtin<"CUMSUM"> {
  static constexpr attribute_key<cumsum, std::int64_t> exclusive{"exclusive", 0};
  static constexpr attribute_key<cumsum, std::int64_t> reverse{"reverse", 0};
};

struct gelu : builtin<"GELU"> {
  static constexpr attribute_key<gelu, std::int64_t> approximate{"approximate", 0};
};

struct leaky_relu : builtin<"LEAKY_RELU"> {
  static constexpr attribute_key<leaky_relu, float> alpha{"alpha", 0.0F};
};

struct softmax : builtin<"SOFTMAX"> {
  static constexpr attribute_key<softmax, float> beta{"beta", 1.0F};
};

struct batch_matmul : builtin<"BATCH_MATMUL"> {
  static constexpr attribute_key<batch_matmul, std::int64_t> adj_x{"adj_x", 0};
  static constexpr attribute_key<batch_matmul, std::int64_t> adj_y{"adj_y", 0};
};

struct random_uniform : builtin<"RANDOM_UNIFORM", trait::none> {};
struct random_standard_normal : builtin<"RANDOM_STANDARD_NORMAL", trait::none> {};

// Layers.

/// (images, weights [outputs, height, width, inputs of a group], bias)
struct conv_2d : builtin<"CONV_2D">, dilated<conv_2d> {};

/// (images, weights [1, height, width, outputs], bias)
struct depthwise_conv_2d : builtin<"DEPTHWISE_CONV_2D">, dilated<depthwise_conv_2d> {
  static constexpr attribute_key<depthwise_conv_2d, std::int64_t> depth_multiplier{"depth_multiplier", 1};
};

/// (volumes, weights [depth, height, width, inputs, outputs], bias)
struct conv_3d : builtin<"CONV_3D">, dilated<conv_3d> {
  static constexpr attribute_key<conv_3d, std::int64_t> stride_d{"stride_d", 1};
  static constexpr attribute_key<conv_3d, std::int64_t> dilation_d_factor{"dilation_d_factor", 1};
};

/// (the result's shape, weights [outputs, height, width, inputs], images, bias)
struct transpose_conv : builtin<"TRANSPOSE_CONV">, strided<transpose_conv> {};

/// (data, weights [outputs, inputs], bias)
struct fully_connected : builtin<"FULLY_CONNECTED">, activated<fully_connected> {
  static constexpr attribute_key<fully_connected, std::int64_t> weights_format{"weights_format", 0};
  static constexpr attribute_key<fully_connected, std::int64_t> keep_num_dims{"keep_num_dims", 0};
};

struct average_pool_2d : builtin<"AVERAGE_POOL_2D">, pooling<average_pool_2d> {};
struct l2_pool_2d : builtin<"L2_POOL_2D">, pooling<l2_pool_2d> {};
struct max_pool_2d : builtin<"MAX_POOL_2D">, pooling<max_pool_2d> {};
struct resize_bilinear : builtin<"RESIZE_BILINEAR">, resizing<resize_bilinear> {};
struct resize_nearest_neighbor : builtin<"RESIZE_NEAREST_NEIGHBOR">, resizing<resize_nearest_neighbor> {};

struct local_response_normalization : builtin<"LOCAL_RESPONSE_NORMALIZATION"> {
  static constexpr attribute_key<local_response_normalization, std::int64_t> radius{"radius", 0};
  static constexpr attribute_key<local_response_normalization, float> bias{"bias", 0.0F};
  static constexpr attribute_key<local_response_normalization, float> alpha{"alpha", 0.0F};
  static constexpr attribute_key<local_response_normalization, float> beta{"beta", 0.0F};
};

/// The runtime keeps its state from one call to the next. Here the state is an operand, and does not change.
struct unidirectional_sequence_lstm : builtin<"UNIDIRECTIONAL_SEQUENCE_LSTM">,
                                      activated<unidirectional_sequence_lstm> {
  static constexpr attribute_key<unidirectional_sequence_lstm, float> cell_clip{"cell_clip", 0.0F};
  static constexpr attribute_key<unidirectional_sequence_lstm, float> proj_clip{"proj_clip", 0.0F};
  static constexpr attribute_key<unidirectional_sequence_lstm, std::int64_t> time_major{"time_major", 0};
  static constexpr attribute_key<unidirectional_sequence_lstm, std::int64_t> diagonal_recurrent_tensors{
      "diagonal_recurrent_tensors", 0};
};

struct unidirectional_sequence_rnn : builtin<"UNIDIRECTIONAL_SEQUENCE_RNN">,
                                     activated<unidirectional_sequence_rnn> {
  static constexpr attribute_key<unidirectional_sequence_rnn, std::int64_t> time_major{"time_major", 0};
};

// Movement.

struct concatenation : builtin<"CONCATENATION">, activated<concatenation> {
  static constexpr attribute_key<concatenation, std::int64_t> axis{"axis", 0};
};

struct depth_to_space : builtin<"DEPTH_TO_SPACE"> {
  static constexpr attribute_key<depth_to_space, std::int64_t> block_size{"block_size", 0};
};

struct space_to_depth : builtin<"SPACE_TO_DEPTH"> {
  static constexpr attribute_key<space_to_depth, std::int64_t> block_size{"block_size", 0};
};

struct gather : builtin<"GATHER"> {
  static constexpr attribute_key<gather, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<gather, std::int64_t> batch_dims{"batch_dims", 0};
};

/// A `mode` of 1 repeats the element at the edge.
struct mirror_pad : builtin<"MIRROR_PAD"> {
  static constexpr attribute_key<mirror_pad, std::int64_t> mode{"mode", 0};
};

struct one_hot : builtin<"ONE_HOT"> {
  static constexpr attribute_key<one_hot, std::int64_t> axis{"axis", 0};
};

struct pack : builtin<"PACK"> {
  static constexpr attribute_key<pack, std::int64_t> values_count{"values_count", 0};
  static constexpr attribute_key<pack, std::int64_t> axis{"axis", 0};
};

struct unpack : builtin<"UNPACK"> {
  static constexpr attribute_key<unpack, std::int64_t> num{"num", 0};
  static constexpr attribute_key<unpack, std::int64_t> axis{"axis", 0};
};

struct reverse_sequence : builtin<"REVERSE_SEQUENCE"> {
  static constexpr attribute_key<reverse_sequence, std::int64_t> seq_dim{"seq_dim", 0};
  static constexpr attribute_key<reverse_sequence, std::int64_t> batch_dim{"batch_dim", 0};
};

/// (axis, data)
struct split : builtin<"SPLIT"> {
  static constexpr attribute_key<split, std::int64_t> num_splits{"num_splits", 0};
};

/// (data, sizes, axis)
struct split_v : builtin<"SPLIT_V"> {
  static constexpr attribute_key<split_v, std::int64_t> num_splits{"num_splits", 0};
};

struct squeeze : builtin<"SQUEEZE"> {
  static constexpr attribute_key<squeeze, ints> squeeze_dims{"squeeze_dims"};
};

struct strided_slice : builtin<"STRIDED_SLICE"> {
  static constexpr attribute_key<strided_slice, std::int64_t> begin_mask{"begin_mask", 0};
  static constexpr attribute_key<strided_slice, std::int64_t> end_mask{"end_mask", 0};
  static constexpr attribute_key<strided_slice, std::int64_t> ellipsis_mask{"ellipsis_mask", 0};
  static constexpr attribute_key<strided_slice, std::int64_t> new_axis_mask{"new_axis_mask", 0};
  static constexpr attribute_key<strided_slice, std::int64_t> shrink_axis_mask{"shrink_axis_mask", 0};
  static constexpr attribute_key<strided_slice, std::int64_t> offset{"offset", 0};
};

// Control flow. A body may read values from outside: the writer hands those in.

/// (condition, values...). Each body has a parameter for each value, and a result for each output.
struct if_ : builtin<"IF"> {
  static constexpr std::string_view then_body = "then_subgraph_index";
  static constexpr std::string_view else_body = "else_subgraph_index";
};

/// (values...). Both bodies take the values. While `condition` returns true, `body` returns the next ones.
struct while_ : builtin<"WHILE"> {
  static constexpr std::string_view condition = "cond_subgraph_index";
  static constexpr std::string_view body = "body_subgraph_index";
};

}  // namespace regraft::tflite_ops
