// What each version of ONNX's ops takes and gives. Made by tests/checks/onnx_signatures.py.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "regraft/core/dialect.hpp"

namespace regraft {

inline void add_onnx_signatures(dialect& ops) {
  // clang-format off
  static constexpr auto table = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Abs",
     "6 (T) -> (T) T: floats ints uints;"
     "13 (T) -> (T) T: floats ints uints bf16;"},
    {"Acos",
     "7 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Acosh",
     "9 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Add",
     "7 (T, T) -> (T) T: floats i32 i64 u32 u64;"
     "13 (T, T) -> (T) T: floats bf16 i32 i64 u32 u64;"
     "14 (T, T) -> (T) T: floats ints uints bf16;"},
    {"AffineGrid",
     "20 (T1, T2) -> (T1) <align_corners: int> T1: floats bf16, T2: i64;"},
    {"And",
     "7 (T, T) -> (T1) T: bool, T1: bool;"},
    {"ArgMax",
     "1 (T) -> (i64) <axis: int, keepdims: int> T: floats ints uints;"
     "11 (T) -> (i64) <axis: int, keepdims: int> T: floats ints uints;"
     "12 (T) -> (i64) <axis: int, keepdims: int, select_last_index: int> T: floats ints uints;"
     "13 (T) -> (i64) <axis: int, keepdims: int, select_last_index: int> T: floats ints uints bf16;"},
    {"ArgMin",
     "1 (T) -> (i64) <axis: int, keepdims: int> T: floats ints uints;"
     "11 (T) -> (i64) <axis: int, keepdims: int> T: floats ints uints;"
     "12 (T) -> (i64) <axis: int, keepdims: int, select_last_index: int> T: floats ints uints;"
     "13 (T) -> (i64) <axis: int, keepdims: int, select_last_index: int> T: floats ints uints bf16;"},
    {"Asin",
     "7 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Asinh",
     "9 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Atan",
     "7 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Atanh",
     "9 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Attention",
     "23 (T1, T1, T2, U?, T1?, T2?) -> (T1, T1?, T2?, T1?) <is_causal: int, kv_num_heads: int, q_num_heads: int, qk_matmul_output_mode: int, scale: float, softcap: float, softmax_precision: int> T1: floats bf16, T2: floats bf16, U: floats ints uints bf16 bool;"
     "24 (T1, T1, T2, U?, T1?, T2?, i64?) -> (T1, T1?, T2?, T1?) <is_causal: int, kv_num_heads: int, q_num_heads: int, qk_matmul_output_mode: int, scale: float, softcap: float, softmax_precision: int> T1: floats bf16, T2: floats bf16, U: floats ints uints bf16 bool;"
     "25 (T1, T1, T2, U?, T1?, T2?, i64?) -> (T1, T1?, T2?, T1?) <is_causal: int, kv_num_heads: int, left_window_size: int, q_num_heads: int, qk_matmul_output_mode: int, right_window_size: int, scale: float, softcap: float, softmax_precision: int> T1: floats bf16, T2: floats bf16, U: floats ints uints bf16 bool;"},
    {"AveragePool",
     "7 (T) -> (T) <auto_pad: string, count_include_pad: int, kernel_shape: ints!, pads: ints, strides: ints> T: floats;"
     "10 (T) -> (T) <auto_pad: string, ceil_mode: int, count_include_pad: int, kernel_shape: ints!, pads: ints, strides: ints> T: floats;"
     "11 (T) -> (T) <auto_pad: string, ceil_mode: int, count_include_pad: int, kernel_shape: ints!, pads: ints, strides: ints> T: floats;"
     "19 (T) -> (T) <auto_pad: string, ceil_mode: int, count_include_pad: int, dilations: ints, kernel_shape: ints!, pads: ints, strides: ints> T: floats;"
     "22 (T) -> (T) <auto_pad: string, ceil_mode: int, count_include_pad: int, dilations: ints, kernel_shape: ints!, pads: ints, strides: ints> T: floats bf16;"},
    {"BatchNormalization",
     "7 (T, T, T, T, T) -> (T, T?, T?, T?, T?) <epsilon: float, momentum: float, spatial: int> T: floats;"
     "9 (T, T, T, T, T) -> (T, T?, T?, T?, T?) <epsilon: float, momentum: float> T: floats;"
     "14 (T, T, T, U, U) -> (T, U?, U?) <epsilon: float, momentum: float, training_mode: int> T: floats bf16, U: floats bf16;"
     "15 (T, T1, T1, T2, T2) -> (T, T2?, T2?) <epsilon: float, momentum: float, training_mode: int> T: floats bf16, T1: floats bf16, T2: floats bf16;"},
    {"Bernoulli",
     "15 (T1) -> (T2) <dtype: int, seed: float> T1: floats, T2: floats ints uints bf16 bool;"
     "22 (T1) -> (T2) <dtype: int, seed: float> T1: floats bf16, T2: floats ints uints bf16 bool;"},
    {"BitCast",
     "26 (T1) -> (T2) <to: int!> T1: floats ints uints complex f8 bf16 bool f4e2m1 f8e8m0 i2 i4 u2 u4, T2: floats ints uints complex f8 bf16 bool f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"BitShift",
     "11 (T, T) -> (T) <direction: string!> T: uints;"
     "28 (T, T) -> (T) <direction: string!> T: ints uints;"},
    {"BitwiseAnd",
     "18 (T, T) -> (T) T: ints uints;"},
    {"BitwiseNot",
     "18 (T) -> (T) T: ints uints;"},
    {"BitwiseOr",
     "18 (T, T) -> (T) T: ints uints;"},
    {"BitwiseXor",
     "18 (T, T) -> (T) T: ints uints;"},
    {"BlackmanWindow",
     "17 (T1) -> (T2) <output_datatype: int, periodic: int> T1: i32 i64, T2: floats ints uints bf16;"},
    {"Cast",
     "6 (T1) -> (T2) <to: int!> T1: floats ints uints bool, T2: floats ints uints bool;"
     "9 (T1) -> (T2) <to: int!> T1: floats ints uints bool string, T2: floats ints uints bool string;"
     "13 (T1) -> (T2) <to: int!> T1: floats ints uints bf16 bool string, T2: floats ints uints bf16 bool string;"
     "19 (T1) -> (T2) <saturate: int, to: int!> T1: floats ints uints f8 bf16 bool string, T2: floats ints uints f8 bf16 bool string;"
     "21 (T1) -> (T2) <saturate: int, to: int!> T1: floats ints uints f8 bf16 bool i4 string u4, T2: floats ints uints f8 bf16 bool i4 string u4;"
     "23 (T1) -> (T2) <saturate: int, to: int!> T1: floats ints uints f8 bf16 bool f4e2m1 i4 string u4, T2: floats ints uints f8 bf16 bool f4e2m1 i4 string u4;"
     "24 (T1) -> (T2) <round_mode: string, saturate: int, to: int!> T1: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i4 string u4, T2: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i4 string u4;"
     "25 (T1) -> (T2) <round_mode: string, saturate: int, to: int!> T1: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i2 i4 string u2 u4, T2: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i2 i4 string u2 u4;"
     "28 (T1) -> (T2) <round_mode: string, saturate: int, to: int!> T1: floats ints uints f8 bf16 bool f4e2m1 f6e2m3 f6e3m2 f8e8m0 i2 i4 string u2 u4, T2: floats ints uints f8 bf16 bool f4e2m1 f6e2m3 f6e3m2 f8e8m0 i2 i4 string u2 u4;"},
    {"CastLike",
     "15 (T1, T2) -> (T2) T1: floats ints uints bf16 bool string, T2: floats ints uints bf16 bool string;"
     "19 (T1, T2) -> (T2) <saturate: int> T1: floats ints uints f8 bf16 bool string, T2: floats ints uints f8 bf16 bool string;"
     "21 (T1, T2) -> (T2) <saturate: int> T1: floats ints uints f8 bf16 bool i4 string u4, T2: floats ints uints f8 bf16 bool i4 string u4;"
     "23 (T1, T2) -> (T2) <saturate: int> T1: floats ints uints f8 bf16 bool f4e2m1 i4 string u4, T2: floats ints uints f8 bf16 bool f4e2m1 i4 string u4;"
     "24 (T1, T2) -> (T2) <round_mode: string, saturate: int> T1: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i4 string u4, T2: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i4 string u4;"
     "25 (T1, T2) -> (T2) <round_mode: string, saturate: int> T1: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i2 i4 string u2 u4, T2: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i2 i4 string u2 u4;"},
    {"CausalConvWithState",
     "27 (T, T, T?, T?) -> (T, T) <activation: string> T: bf16 f16 f32;"
     "29 (T, T, T?, T?) -> (T, T) <activation: string, dilation: int> T: bf16 f16 f32;"},
    {"Ceil",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"Celu",
     "12 (T) -> (T) <alpha: float> T: f32;"
     "28 (T) -> (T) <alpha: float> T: floats bf16;"},
    {"CenterCropPad",
     "18 (T, Tind) -> (T) <axes: ints> T: plain bf16, Tind: i32 i64;"},
    {"Clip",
     "6 (T) -> (T) <max: float, min: float> T: floats;"
     "11 (T, T?, T?) -> (T) T: floats;"
     "12 (T, T?, T?) -> (T) T: floats ints uints;"
     "13 (T, T?, T?) -> (T) T: floats ints uints bf16;"},
    {"Col2Im",
     "18 (T, i64, i64) -> (T) <dilations: ints, pads: ints, strides: ints> T: plain bf16;"},
    {"Compress",
     "9 (T, T1) -> (T) <axis: int> T: plain, T1: bool;"
     "11 (T, T1) -> (T) <axis: int> T: plain, T1: bool;"
     "28 (T, T1) -> (T) <axis: int> T: plain bf16, T1: bool;"},
    {"Concat",
     "4 (T+) -> (T) <axis: int!> T: plain;"
     "11 (T+) -> (T) <axis: int!> T: plain;"
     "13 (T+) -> (T) <axis: int!> T: plain bf16;"},
    {"ConcatFromSequence",
     "11 (S) -> (T) <axis: int!, new_axis: int> S: plain sequences, T: plain;"},
    {"Constant",
     "1 () -> (T) <value: tensor!> T: floats;"
     "9 () -> (T) <value: tensor!> T: plain;"
     "11 () -> (T) <sparse_value: opaque, value: tensor> T: plain;"
     "12 () -> (T) <sparse_value: opaque, value: tensor, value_float: float, value_floats: floats, value_int: int, value_ints: ints, value_string: string, value_strings: strings> T: plain;"
     "13 () -> (T) <sparse_value: opaque, value: tensor, value_float: float, value_floats: floats, value_int: int, value_ints: ints, value_string: string, value_strings: strings> T: plain bf16;"
     "19 () -> (T) <sparse_value: opaque, value: tensor, value_float: float, value_floats: floats, value_int: int, value_ints: ints, value_string: string, value_strings: strings> T: plain f8 bf16;"
     "21 () -> (T) <sparse_value: opaque, value: tensor, value_float: float, value_floats: floats, value_int: int, value_ints: ints, value_string: string, value_strings: strings> T: plain f8 bf16 i4 u4;"
     "23 () -> (T) <sparse_value: opaque, value: tensor, value_float: float, value_floats: floats, value_int: int, value_ints: ints, value_string: string, value_strings: strings> T: plain f8 bf16 f4e2m1 i4 u4;"
     "24 () -> (T) <sparse_value: opaque, value: tensor, value_float: float, value_floats: floats, value_int: int, value_ints: ints, value_string: string, value_strings: strings> T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"
     "25 () -> (T) <sparse_value: opaque, value: tensor, value_float: float, value_floats: floats, value_int: int, value_ints: ints, value_string: string, value_strings: strings> T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"ConstantOfShape",
     "9 (T1) -> (T2) <value: tensor> T1: i64, T2: floats ints uints bool;"
     "20 (T1) -> (T2) <value: tensor> T1: i64, T2: floats ints uints f8 bf16 bool;"
     "21 (T1) -> (T2) <value: tensor> T1: i64, T2: floats ints uints f8 bf16 bool i4 u4;"
     "23 (T1) -> (T2) <value: tensor> T1: i64, T2: floats ints uints f8 bf16 bool f4e2m1 i4 u4;"
     "24 (T1) -> (T2) <value: tensor> T1: i64, T2: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i4 u4;"
     "25 (T1) -> (T2) <value: tensor> T1: i64, T2: floats ints uints f8 bf16 bool f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"Conv",
     "1 (T, T, T?) -> (T) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, pads: ints, strides: ints> T: floats;"
     "11 (T, T, T?) -> (T) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, pads: ints, strides: ints> T: floats;"
     "22 (T, T, T?) -> (T) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, pads: ints, strides: ints> T: floats bf16;"},
    {"ConvInteger",
     "10 (T1, T2, T1?, T2?) -> (T3) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, pads: ints, strides: ints> T1: i8 u8, T2: i8 u8, T3: i32;"},
    {"ConvTranspose",
     "1 (T, T, T?) -> (T) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, output_padding: ints, output_shape: ints, pads: ints, strides: ints> T: floats;"
     "11 (T, T, T?) -> (T) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, output_padding: ints, output_shape: ints, pads: ints, strides: ints> T: floats;"
     "22 (T, T, T?) -> (T) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, output_padding: ints, output_shape: ints, pads: ints, strides: ints> T: floats bf16;"},
    {"Cos",
     "7 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Cosh",
     "9 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"CumProd",
     "26 (T, T2) -> (T) <exclusive: int, reverse: int> T: floats bf16 i32 i64 u32 u64, T2: i32 i64;"},
    {"CumSum",
     "11 (T, T2) -> (T) <exclusive: int, reverse: int> T: f32 f64 i32 i64 u32 u64, T2: i32 i64;"
     "14 (T, T2) -> (T) <exclusive: int, reverse: int> T: floats bf16 i32 i64 u32 u64, T2: i32 i64;"},
    {"DFT",
     "17 (T1, T2?) -> (T1) <axis: int, inverse: int, onesided: int> T1: floats bf16, T2: i32 i64;"
     "20 (T1, T2?, i64?) -> (T1) <inverse: int, onesided: int> T1: floats bf16, T2: i32 i64;"},
    {"DeformConv",
     "19 (T, T, T, T?, T?) -> (T) <dilations: ints, group: int, kernel_shape: ints, offset_group: int, pads: ints, strides: ints> T: floats;"
     "22 (T, T, T, T?, T?) -> (T) <dilations: ints, group: int, kernel_shape: ints, offset_group: int, pads: ints, strides: ints> T: floats bf16;"},
    {"DepthToSpace",
     "1 (T) -> (T) <blocksize: int!> T: plain;"
     "11 (T) -> (T) <blocksize: int!, mode: string> T: plain;"
     "13 (T) -> (T) <blocksize: int!, mode: string> T: plain bf16;"
     "28 (T) -> (T) <blocksize: int!, mode: string> T: plain bf16;"},
    {"DequantizeLinear",
     "10 (T, f32, T?) -> (f32) T: i32 i8 u8;"
     "13 (T, f32, T?) -> (f32) <axis: int> T: i32 i8 u8;"
     "19 (T1, T2, T1?) -> (T2) <axis: int> T1: f8 i32 i8 u8, T2: bf16 f16 f32;"
     "21 (T1, T2, T1?) -> (T2) <axis: int, block_size: int> T1: f8 i16 i32 i4 i8 u16 u4 u8, T2: bf16 f16 f32;"
     "23 (T1, T2, T1?) -> (T3) <axis: int, block_size: int, output_dtype: int> T1: f8 f4e2m1 i16 i32 i4 i8 u16 u4 u8, T2: bf16 f16 f32, T3: bf16 f16 f32;"
     "24 (T1, T2, T1?) -> (T3) <axis: int, block_size: int, output_dtype: int> T1: f8 f4e2m1 i16 i32 i4 i8 u16 u4 u8, T2: bf16 f16 f32 f8e8m0, T3: bf16 f16 f32;"
     "25 (T1, T2, T1?) -> (T3) <axis: int, block_size: int, output_dtype: int> T1: f8 f4e2m1 i16 i2 i32 i4 i8 u16 u2 u4 u8, T2: bf16 f16 f32 f8e8m0, T3: bf16 f16 f32;"
     "28 (T1, T2, T1?) -> (T3) <axis: int, block_size: int, output_dtype: int> T1: f8 f4e2m1 f6e2m3 f6e3m2 i16 i2 i32 i4 i8 u16 u2 u4 u8, T2: bf16 f16 f32 f8e8m0, T3: bf16 f16 f32;"},
    {"DequantizePacked",
     "29 (u8) -> (T) <format: string!, output_dtype: int, shape: ints!> T: floats bf16;"},
    {"Det",
     "11 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Div",
     "7 (T, T) -> (T) T: floats i32 i64 u32 u64;"
     "13 (T, T) -> (T) T: floats bf16 i32 i64 u32 u64;"
     "14 (T, T) -> (T) T: floats ints uints bf16;"},
    {"Dropout",
     "7 (T) -> (T, T?) <ratio: float> T: floats;"
     "10 (T) -> (T, T1?) <ratio: float> T: floats, T1: bool;"
     "12 (T, T1?, T2?) -> (T, T2?) <seed: int> T: floats, T1: floats, T2: bool;"
     "13 (T, T1?, T2?) -> (T, T2?) <seed: int> T: floats bf16, T1: floats, T2: bool;"
     "22 (T, T1?, T2?) -> (T, T2?) <seed: int> T: floats f8 bf16, T1: floats f8 bf16, T2: bool;"},
    {"DynamicQuantizeLinear",
     "11 (T1) -> (T2, f32, T2) T1: f32, T2: u8;"},
    {"Einsum",
     "12 (T+) -> (T) <equation: string!> T: floats ints uints;"
     "28 (T+) -> (T) <equation: string!> T: floats ints uints bf16;"},
    {"Elu",
     "6 (T) -> (T) <alpha: float> T: floats;"
     "22 (T) -> (T) <alpha: float> T: floats bf16;"},
    {"Equal",
     "7 (T, T) -> (T1) T: bool i32 i64, T1: bool;"
     "11 (T, T) -> (T1) T: floats ints uints bool, T1: bool;"
     "13 (T, T) -> (T1) T: floats ints uints bf16 bool, T1: bool;"
     "19 (T, T) -> (T1) T: floats ints uints bf16 bool string, T1: bool;"},
    {"Erf",
     "9 (T) -> (T) T: floats ints uints;"
     "13 (T) -> (T) T: floats bf16;"},
    {"Exp",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"Expand",
     "8 (T, i64) -> (T) T: plain;"
     "13 (T, i64) -> (T) T: plain bf16;"},
    {"Expm1",
     "29 (T) -> (T) T: floats bf16;"},
    {"EyeLike",
     "9 (T1) -> (T2) <dtype: int, k: int> T1: floats ints uints bool, T2: floats ints uints bool;"
     "22 (T1) -> (T2) <dtype: int, k: int> T1: floats ints uints bf16 bool, T2: floats ints uints bf16 bool;"},
    {"Flatten",
     "1 (T) -> (T) <axis: int> T: floats;"
     "9 (T) -> (T) <axis: int> T: plain;"
     "11 (T) -> (T) <axis: int> T: plain;"
     "13 (T) -> (T) <axis: int> T: plain bf16;"
     "21 (T) -> (T) <axis: int> T: plain f8 bf16 i4 u4;"
     "23 (T) -> (T) <axis: int> T: plain f8 bf16 f4e2m1 i4 u4;"
     "24 (T) -> (T) <axis: int> T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"
     "25 (T) -> (T) <axis: int> T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"Floor",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"GRU",
     "7 (T, T, T, T?, T1?, T?) -> (T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, linear_before_reset: int> T: floats, T1: i32;"
     "14 (T, T, T, T?, T1?, T?) -> (T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, layout: int, linear_before_reset: int> T: floats, T1: i32;"
     "22 (T, T, T, T?, T1?, T?) -> (T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, layout: int, linear_before_reset: int> T: floats bf16, T1: i32;"},
    {"Gather",
     "1 (T, Tind) -> (T) <axis: int> T: plain, Tind: i32 i64;"
     "11 (T, Tind) -> (T) <axis: int> T: plain, Tind: i32 i64;"
     "13 (T, Tind) -> (T) <axis: int> T: plain bf16, Tind: i32 i64;"},
    {"GatherElements",
     "11 (T, Tind) -> (T) <axis: int> T: plain, Tind: i32 i64;"
     "13 (T, Tind) -> (T) <axis: int> T: plain bf16, Tind: i32 i64;"},
    {"GatherND",
     "11 (T, i64) -> (T) T: plain;"
     "12 (T, i64) -> (T) <batch_dims: int> T: plain;"
     "13 (T, i64) -> (T) <batch_dims: int> T: plain bf16;"
     "29 (T, Tind) -> (T) <batch_dims: int> T: plain bf16, Tind: i32 i64;"},
    {"GeGLU",
     "29 (T, T) -> (T) <approximate: string> T: floats bf16;"},
    {"Gelu",
     "20 (T) -> (T) <approximate: string> T: floats bf16;"},
    {"Gemm",
     "7 (T, T, T) -> (T) <alpha: float, beta: float, transA: int, transB: int> T: floats;"
     "9 (T, T, T) -> (T) <alpha: float, beta: float, transA: int, transB: int> T: floats i32 i64 u32 u64;"
     "11 (T, T, T?) -> (T) <alpha: float, beta: float, transA: int, transB: int> T: floats i32 i64 u32 u64;"
     "13 (T, T, T?) -> (T) <alpha: float, beta: float, transA: int, transB: int> T: floats bf16 i32 i64 u32 u64;"
     "29 (T, T, T?) -> (T) <alpha: float, beta: float, transA: int, transB: int> T: floats bf16 i32 i64 u32 u64;"},
    {"GlobalAveragePool",
     "1 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"GlobalLpPool",
     "2 (T) -> (T) <p: int> T: floats;"
     "22 (T) -> (T) <p: int> T: floats bf16;"},
    {"GlobalMaxPool",
     "1 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Greater",
     "7 (T, T) -> (T1) T: floats, T1: bool;"
     "9 (T, T) -> (T1) T: floats ints uints, T1: bool;"
     "13 (T, T) -> (T1) T: floats ints uints bf16, T1: bool;"},
    {"GreaterOrEqual",
     "12 (T, T) -> (T1) T: floats ints uints, T1: bool;"
     "16 (T, T) -> (T1) T: floats ints uints bf16, T1: bool;"},
    {"GridSample",
     "16 (T1, T2) -> (T1) <align_corners: int, mode: string, padding_mode: string> T1: plain, T2: floats;"
     "20 (T1, T2) -> (T1) <align_corners: int, mode: string, padding_mode: string> T1: plain, T2: floats;"
     "22 (T1, T2) -> (T1) <align_corners: int, mode: string, padding_mode: string> T1: plain bf16, T2: floats bf16;"},
    {"GroupNormalization",
     "18;"
     "21 (T, T, T) -> (T) <epsilon: float, num_groups: int!, stash_type: int> T: floats bf16;"},
    {"GroupedMatMul",
     "29 (T, T, Tind, T?) -> (T) <transB: int> T: floats bf16, Tind: i32 i64;"},
    {"HammingWindow",
     "17 (T1) -> (T2) <output_datatype: int, periodic: int> T1: i32 i64, T2: floats ints uints bf16;"
     "29 (T1) -> (T2) <alpha: float, beta: float, output_datatype: int, periodic: int> T1: i32 i64, T2: floats ints uints bf16;"},
    {"HannWindow",
     "17 (T1) -> (T2) <output_datatype: int, periodic: int> T1: i32 i64, T2: floats ints uints bf16;"},
    {"HardSigmoid",
     "6 (T) -> (T) <alpha: float, beta: float> T: floats;"
     "22 (T) -> (T) <alpha: float, beta: float> T: floats bf16;"},
    {"HardSwish",
     "14 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Hardmax",
     "1 (T) -> (T) <axis: int> T: floats;"
     "11 (T) -> (T) <axis: int> T: floats;"
     "13 (T) -> (T) <axis: int> T: floats bf16;"},
    {"Identity",
     "1 (T) -> (T) T: plain;"
     "13 (T) -> (T) T: plain bf16;"
     "14 (V) -> (V) V: plain bf16 sequences tensors;"
     "16 (V) -> (V) V: plain bf16 optionals sequences tensors;"
     "19 (V) -> (V) V: plain f8 bf16 optionals sequences tensors;"
     "21 (V) -> (V) V: plain f8 bf16 i4 u4 optionals sequences tensors;"
     "23 (V) -> (V) V: plain f8 bf16 f4e2m1 i4 u4 optionals sequences tensors;"
     "24 (V) -> (V) V: plain f8 bf16 f4e2m1 f8e8m0 i4 u4 optionals sequences tensors;"
     "25 (V) -> (V) V: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4 optionals sequences tensors;"},
    {"If",
     "1 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain, B: bool;"
     "11 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain, B: bool;"
     "13 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain sequences tensors, B: bool;"
     "16 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain bf16 optionals sequences tensors, B: bool;"
     "19 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain f8 bf16 optionals sequences tensors, B: bool;"
     "21 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain f8 bf16 i4 u4 optionals sequences tensors, B: bool;"
     "23 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain f8 bf16 f4e2m1 i4 u4 optionals sequences tensors, B: bool;"
     "24 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain f8 bf16 f4e2m1 f8e8m0 i4 u4 optionals sequences tensors, B: bool;"
     "25 (B) -> (each V+) <else_branch: graph!, then_branch: graph!> V: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4 optionals sequences tensors, B: bool;"},
    {"ImageDecoder",
     "20 (T1) -> (T2) <pixel_format: string> T1: u8, T2: u8;"},
    {"InstanceNormalization",
     "6 (T, T, T) -> (T) <epsilon: float> T: floats;"
     "22 (T, T, T) -> (T) <epsilon: float> T: floats bf16;"},
    {"IsInf",
     "10 (T1) -> (T2) <detect_negative: int, detect_positive: int> T1: f32 f64, T2: bool;"
     "20 (T1) -> (T2) <detect_negative: int, detect_positive: int> T1: floats f8 bf16, T2: bool;"},
    {"IsNaN",
     "9 (T1) -> (T2) T1: floats, T2: bool;"
     "13 (T1) -> (T2) T1: floats bf16, T2: bool;"
     "20 (T1) -> (T2) T1: floats f8 bf16, T2: bool;"},
    {"LRN",
     "1 (T) -> (T) <alpha: float, beta: float, bias: float, size: int!> T: floats;"
     "13 (T) -> (T) <alpha: float, beta: float, bias: float, size: int!> T: floats bf16;"},
    {"LSTM",
     "7 (T, T, T, T?, T1?, T?, T?, T?) -> (T?, T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, input_forget: int> T: floats, T1: i32;"
     "14 (T, T, T, T?, T1?, T?, T?, T?) -> (T?, T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, input_forget: int, layout: int> T: floats, T1: i32;"
     "22 (T, T, T, T?, T1?, T?, T?, T?) -> (T?, T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, input_forget: int, layout: int> T: floats bf16, T1: i32;"},
    {"LayerNormalization",
     "17 (T, T, T?) -> (T, U?, U?) <axis: int, epsilon: float, stash_type: int> T: floats bf16, U: bf16 f32;"},
    {"LeakyRelu",
     "6 (T) -> (T) <alpha: float> T: floats;"
     "16 (T) -> (T) <alpha: float> T: floats bf16;"},
    {"Less",
     "7 (T, T) -> (T1) T: floats, T1: bool;"
     "9 (T, T) -> (T1) T: floats ints uints, T1: bool;"
     "13 (T, T) -> (T1) T: floats ints uints bf16, T1: bool;"},
    {"LessOrEqual",
     "12 (T, T) -> (T1) T: floats ints uints, T1: bool;"
     "16 (T, T) -> (T1) T: floats ints uints bf16, T1: bool;"},
    {"LinearAttention",
     "27 (T, T, T, S?, T?, T?) -> (T, S) <chunk_size: int, kv_num_heads: int!, q_num_heads: int!, scale: float, update_rule: string> T: bf16 f16 f32, S: bf16 f16 f32;"
     "29 (T, T, T, S?, T?, T?) -> (T, S, S?) <chunk_size: int, kv_num_heads: int!, q_num_heads: int!, scale: float, update_rule: string, v_num_heads: int> T: bf16 f16 f32, S: bf16 f16 f32;"},
    {"Log",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"Log1p",
     "29 (T) -> (T) T: floats bf16;"},
    {"LogCumSumExp",
     "29 (T) -> (T) <axis: int> T: floats bf16;"},
    {"LogSoftmax",
     "1 (T) -> (T) <axis: int> T: floats;"
     "11 (T) -> (T) <axis: int> T: floats;"
     "13 (T) -> (T) <axis: int> T: floats bf16;"},
    {"Loop",
     "1 (I?, B?, each V+) -> (each V+) <body: graph!> V: plain, I: i64, B: bool;"
     "11 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain, I: i64, B: bool;"
     "13 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain sequences tensors, I: i64, B: bool;"
     "16 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain bf16 optionals sequences tensors, I: i64, B: bool;"
     "19 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain f8 bf16 optionals sequences tensors, I: i64, B: bool;"
     "21 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain f8 bf16 i4 u4 optionals sequences tensors, I: i64, B: bool;"
     "23 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain f8 bf16 f4e2m1 i4 u4 optionals sequences tensors, I: i64, B: bool;"
     "24 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain f8 bf16 f4e2m1 f8e8m0 i4 u4 optionals sequences tensors, I: i64, B: bool;"
     "25 (I?, B?, each V*) -> (each V+) <body: graph!> V: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4 optionals sequences tensors, I: i64, B: bool;"},
    {"LpNormalization",
     "1 (T) -> (T) <axis: int, p: int> T: floats;"
     "22 (T) -> (T) <axis: int, p: int> T: floats bf16;"},
    {"LpPool",
     "2 (T) -> (T) <auto_pad: string, kernel_shape: ints!, p: int, pads: ints, strides: ints> T: floats;"
     "11 (T) -> (T) <auto_pad: string, kernel_shape: ints!, p: int, pads: ints, strides: ints> T: floats;"
     "18 (T) -> (T) <auto_pad: string, ceil_mode: int, dilations: ints, kernel_shape: ints!, p: int, pads: ints, strides: ints> T: floats;"
     "22 (T) -> (T) <auto_pad: string, ceil_mode: int, dilations: ints, kernel_shape: ints!, p: int, pads: ints, strides: ints> T: floats bf16;"},
    {"MatMul",
     "1 (T, T) -> (T) T: floats;"
     "9 (T, T) -> (T) T: floats i32 i64 u32 u64;"
     "13 (T, T) -> (T) T: floats bf16 i32 i64 u32 u64;"},
    {"MatMulInteger",
     "10 (T1, T2, T1?, T2?) -> (T3) T1: i8 u8, T2: i8 u8, T3: i32;"},
    {"Max",
     "6 (T+) -> (T) T: floats;"
     "8 (T+) -> (T) T: floats;"
     "12 (T+) -> (T) T: floats ints uints;"
     "13 (T+) -> (T) T: floats ints uints bf16;"},
    {"MaxPool",
     "1 (T) -> (T) <auto_pad: string, kernel_shape: ints!, pads: ints, strides: ints> T: floats;"
     "8 (T) -> (T, I?) <auto_pad: string, kernel_shape: ints!, pads: ints, storage_order: int, strides: ints> T: floats, I: i64;"
     "10 (T) -> (T, I?) <auto_pad: string, ceil_mode: int, dilations: ints, kernel_shape: ints!, pads: ints, storage_order: int, strides: ints> T: floats, I: i64;"
     "11 (T) -> (T, I?) <auto_pad: string, ceil_mode: int, dilations: ints, kernel_shape: ints!, pads: ints, storage_order: int, strides: ints> T: floats, I: i64;"
     "12 (T) -> (T, I?) <auto_pad: string, ceil_mode: int, dilations: ints, kernel_shape: ints!, pads: ints, storage_order: int, strides: ints> T: floats i8 u8, I: i64;"
     "22 (T) -> (T, I?) <auto_pad: string, ceil_mode: int, dilations: ints, kernel_shape: ints!, pads: ints, storage_order: int, strides: ints> T: floats bf16 i8 u8, I: i64;"},
    {"MaxRoiPool",
     "1 (T, T) -> (T) <pooled_shape: ints!, spatial_scale: float> T: floats;"
     "22 (T, T) -> (T) <pooled_shape: ints!, spatial_scale: float> T: floats bf16;"},
    {"MaxUnpool",
     "9 (T1, T2, T2?) -> (T1) <kernel_shape: ints!, pads: ints, strides: ints> T1: floats, T2: i64;"
     "11 (T1, T2, T2?) -> (T1) <kernel_shape: ints!, pads: ints, strides: ints> T1: floats, T2: i64;"
     "22 (T1, T2, T2?) -> (T1) <kernel_shape: ints!, pads: ints, strides: ints> T1: floats bf16, T2: i64;"},
    {"Mean",
     "6 (T+) -> (T) T: floats;"
     "8 (T+) -> (T) T: floats;"
     "13 (T+) -> (T) T: floats bf16;"},
    {"MeanVarianceNormalization",
     "9 (T) -> (T) <axes: ints> T: floats;"
     "13 (T) -> (T) <axes: ints> T: floats bf16;"
     "29 (T) -> (T) <axes: ints, epsilon: float> T: floats bf16;"},
    {"MelWeightMatrix",
     "17 (T1, T1, T1, T2, T2) -> (T3) <output_datatype: int> T1: i32 i64, T2: floats bf16, T3: floats ints uints bf16;"},
    {"Min",
     "6 (T+) -> (T) T: floats;"
     "8 (T+) -> (T) T: floats;"
     "12 (T+) -> (T) T: floats ints uints;"
     "13 (T+) -> (T) T: floats ints uints bf16;"},
    {"Mish",
     "18 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Mod",
     "10 (T, T) -> (T) <fmod: int> T: floats ints uints;"
     "13 (T, T) -> (T) <fmod: int> T: floats ints uints bf16;"
     "28 (T, T) -> (T) <fmod: int> T: floats ints uints bf16;"},
    {"Mul",
     "7 (T, T) -> (T) T: floats i32 i64 u32 u64;"
     "13 (T, T) -> (T) T: floats bf16 i32 i64 u32 u64;"
     "14 (T, T) -> (T) T: floats ints uints bf16;"},
    {"Multinomial",
     "7 (T1) -> (T2) <dtype: int, sample_size: int, seed: float> T1: floats, T2: i32 i64;"
     "22 (T1) -> (T2) <dtype: int, sample_size: int, seed: float> T1: floats bf16, T2: i32 i64;"},
    {"Neg",
     "6 (T) -> (T) T: floats ints;"
     "13 (T) -> (T) T: floats ints bf16;"},
    {"NegativeLogLikelihoodLoss",
     "12 (T, Tind, T?) -> (T) <ignore_index: int, reduction: string> T: floats, Tind: i32 i64;"
     "13 (T, Tind, T?) -> (T) <ignore_index: int, reduction: string> T: floats, Tind: i32 i64;"
     "22 (T, Tind, T?) -> (T) <ignore_index: int, reduction: string> T: floats bf16, Tind: i32 i64;"},
    {"NonMaxSuppression",
     "10 (f32, f32, i64?, f32?, f32?) -> (i64) <center_point_box: int>;"
     "11 (f32, f32, i64?, f32?, f32?) -> (i64) <center_point_box: int>;"},
    {"NonZero",
     "9 (T) -> (i64) T: plain;"
     "13 (T) -> (i64) T: plain bf16;"},
    {"Not",
     "1 (T) -> (T) T: bool;"},
    {"OneHot",
     "9 (T1, T2, T3) -> (T3) <axis: int> T1: floats ints uints, T2: floats ints uints, T3: plain;"
     "11 (T1, T2, T3) -> (T3) <axis: int> T1: floats ints uints, T2: floats ints uints, T3: plain;"
     "28 (T1, T2, T3) -> (T3) <axis: int> T1: floats ints uints, T2: floats ints uints, T3: plain bf16;"},
    {"Optional",
     "15 (V?) -> (O) <type: type> V: plain sequences tensors, O: plain optionals;"
     "28 (V?) -> (O) <type: type> V: plain f8 bf16 f4e2m1 f6e2m3 f6e3m2 f8e8m0 i2 i4 u2 u4 sequences tensors, O: plain f8 bf16 f4e2m1 f6e2m3 f6e3m2 f8e8m0 i2 i4 u2 u4 optionals;"},
    {"OptionalGetElement",
     "15 (O) -> (V) O: plain optionals, V: plain sequences tensors;"
     "18 (O) -> (V) O: plain optionals sequences tensors, V: plain sequences tensors;"
     "28 (O) -> (V) O: plain f8 bf16 f4e2m1 f6e2m3 f6e3m2 f8e8m0 i2 i4 u2 u4 optionals sequences tensors, V: plain f8 bf16 f4e2m1 f6e2m3 f6e3m2 f8e8m0 i2 i4 u2 u4 sequences tensors;"},
    {"OptionalHasElement",
     "15 (O) -> (B) O: plain optionals, B: bool;"
     "18 (O?) -> (B) O: plain optionals sequences tensors, B: bool;"
     "28 (O?) -> (B) O: plain f8 bf16 f4e2m1 f6e2m3 f6e3m2 f8e8m0 i2 i4 u2 u4 optionals sequences tensors, B: bool;"},
    {"Or",
     "7 (T, T) -> (T1) T: bool, T1: bool;"},
    {"PRelu",
     "7 (T, T) -> (T) T: floats;"
     "9 (T, T) -> (T) T: floats i32 i64 u32 u64;"
     "16 (T, T) -> (T) T: floats bf16 i32 i64 u32 u64;"},
    {"Pack",
     "29 (T) -> (TStorage) <axis: int, bits: int, group_size: int, output_type: int, radix: int> T: u8, TStorage: u32 u8;"},
    {"Pad",
     "2 (T) -> (T) <mode: string, pads: ints!, value: float> T: floats;"
     "11 (T, i64, T?) -> (T) <mode: string> T: floats ints uints;"
     "13 (T, i64, T?) -> (T) <mode: string> T: plain bf16;"
     "18 (T, i64, T?, Tind?) -> (T) <mode: string> T: plain bf16, Tind: i32 i64;"
     "19 (T, i64, T?, Tind?) -> (T) <mode: string> T: plain bf16, Tind: i32 i64;"
     "21 (T, i64, T?, Tind?) -> (T) <mode: string> T: plain f8 bf16 i4 u4, Tind: i32 i64;"
     "23 (T, i64, T?, Tind?) -> (T) <mode: string> T: plain f8 bf16 f4e2m1 i4 u4, Tind: i32 i64;"
     "24 (T, i64, T?, Tind?) -> (T) <mode: string> T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4, Tind: i32 i64;"
     "25 (T, i64, T?, Tind?) -> (T) <mode: string> T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4, Tind: i32 i64;"},
    {"Pow",
     "7 (T, T) -> (T) T: floats;"
     "12 (T, T1) -> (T) T: floats i32 i64, T1: floats ints uints;"
     "13 (T, T1) -> (T) T: floats bf16 i32 i64, T1: floats ints uints;"
     "15 (T, T1) -> (T) T: floats bf16 i32 i64, T1: floats ints uints bf16;"},
    {"QLinearConv",
     "10 (T1, f32, T1, T2, f32, T2, f32, T3, T4?) -> (T3) <auto_pad: string, dilations: ints, group: int, kernel_shape: ints, pads: ints, strides: ints> T1: i8 u8, T2: i8 u8, T3: i8 u8, T4: i32;"},
    {"QLinearMatMul",
     "10 (T1, f32, T1, T2, f32, T2, f32, T3) -> (T3) T1: i8 u8, T2: i8 u8, T3: i8 u8;"
     "21 (T1, TS, T1, T2, TS, T2, TS, T3) -> (T3) TS: bf16 f16 f32, T1: f8 i8 u8, T2: f8 i8 u8, T3: f8 i8 u8;"},
    {"QuantizeLinear",
     "10 (T1, f32, T2?) -> (T2) T1: f32 i32, T2: i8 u8;"
     "13 (T1, f32, T2?) -> (T2) <axis: int> T1: f32 i32, T2: i8 u8;"
     "19 (T1, T1, T2?) -> (T2) <axis: int, saturate: int> T1: bf16 f16 f32 i32, T2: f8 i8 u8;"
     "21 (T1, T1, T2?) -> (T2) <axis: int, block_size: int, output_dtype: int, saturate: int> T1: bf16 f16 f32 i32, T2: f8 i16 i4 i8 u16 u4 u8;"
     "23 (T1, T2, T3?) -> (T3) <axis: int, block_size: int, output_dtype: int, precision: int, saturate: int> T1: bf16 f16 f32 i32, T2: bf16 f16 f32 i32, T3: f8 f4e2m1 i16 i4 i8 u16 u4 u8;"
     "24 (T1, T2, T3?) -> (T3) <axis: int, block_size: int, output_dtype: int, precision: int, saturate: int> T1: bf16 f16 f32 i32, T2: bf16 f16 f32 f8e8m0 i32, T3: f8 f4e2m1 i16 i4 i8 u16 u4 u8;"
     "25 (T1, T2, T3?) -> (T3) <axis: int, block_size: int, output_dtype: int, precision: int, saturate: int> T1: bf16 f16 f32 i32, T2: bf16 f16 f32 f8e8m0 i32, T3: f8 f4e2m1 i16 i2 i4 i8 u16 u2 u4 u8;"
     "28 (T1, T2, T3?) -> (T3) <axis: int, block_size: int, output_dtype: int, precision: int, saturate: int> T1: bf16 f16 f32 i32, T2: bf16 f16 f32 f8e8m0 i32, T3: f8 f4e2m1 f6e2m3 f6e3m2 i16 i2 i4 i8 u16 u2 u4 u8;"},
    {"RMSNormalization",
     "23 (T, V) -> (V) <axis: int, epsilon: float, stash_type: int> T: floats bf16, V: floats bf16;"},
    {"RNN",
     "7 (T, T, T, T?, T1?, T?) -> (T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int> T: floats, T1: i32;"
     "14 (T, T, T, T?, T1?, T?) -> (T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, layout: int> T: floats, T1: i32;"
     "22 (T, T, T, T?, T1?, T?) -> (T?, T?) <activation_alpha: floats, activation_beta: floats, activations: strings, clip: float, direction: string, hidden_size: int, layout: int> T: floats bf16, T1: i32;"},
    {"RandomNormal",
     "1 () -> (T) <dtype: int, mean: float, scale: float, seed: float, shape: ints!> T: floats;"
     "22 () -> (T) <dtype: int, mean: float, scale: float, seed: float, shape: ints!> T: floats bf16;"},
    {"RandomNormalLike",
     "1 (T1) -> (T2) <dtype: int, mean: float, scale: float, seed: float> T1: plain, T2: floats;"
     "22 (T1) -> (T2) <dtype: int, mean: float, scale: float, seed: float> T1: plain bf16, T2: floats bf16;"},
    {"RandomUniform",
     "1 () -> (T) <dtype: int, high: float, low: float, seed: float, shape: ints!> T: floats;"
     "22 () -> (T) <dtype: int, high: float, low: float, seed: float, shape: ints!> T: floats bf16;"},
    {"RandomUniformLike",
     "1 (T1) -> (T2) <dtype: int, high: float, low: float, seed: float> T1: plain, T2: floats;"
     "22 (T1) -> (T2) <dtype: int, high: float, low: float, seed: float> T1: plain bf16, T2: floats bf16;"},
    {"Range",
     "11 (T, T, T) -> (T) T: f32 f64 i16 i32 i64;"
     "27 (T, T, T) -> (T) <stash_type: int> T: floats bf16 i16 i32 i64;"},
    {"Reciprocal",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"ReduceL1",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 u32 u64;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"},
    {"ReduceL2",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 u32 u64;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"},
    {"ReduceLogSum",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 u32 u64;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"
     "28 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16;"},
    {"ReduceLogSumExp",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 u32 u64;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"
     "28 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16;"},
    {"ReduceMax",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "12 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 i8 u32 u64 u8;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 i8 u32 u64 u8;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 i8 u32 u64 u8;"
     "20 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 bool i32 i64 i8 u32 u64 u8;"},
    {"ReduceMean",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 u32 u64;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"},
    {"ReduceMin",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "12 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 i8 u32 u64 u8;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 i8 u32 u64 u8;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 i8 u32 u64 u8;"
     "20 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 bool i32 i64 i8 u32 u64 u8;"},
    {"ReduceProd",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 u32 u64;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"},
    {"ReduceSum",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"},
    {"ReduceSumSquare",
     "1 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "11 (T) -> (T) <axes: ints, keepdims: int> T: floats i32 i64 u32 u64;"
     "13 (T) -> (T) <axes: ints, keepdims: int> T: floats bf16 i32 i64 u32 u64;"
     "18 (T, i64?) -> (T) <keepdims: int, noop_with_empty_axes: int> T: floats bf16 i32 i64 u32 u64;"},
    {"RegexFullMatch",
     "20 (T1) -> (T2) <pattern: string> T1: string, T2: bool;"},
    {"Relu",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"
     "14 (T) -> (T) T: floats ints bf16;"},
    {"Reshape",
     "5 (T, i64) -> (T) T: plain;"
     "13 (T, i64) -> (T) T: plain bf16;"
     "14 (T, i64) -> (T) <allowzero: int> T: plain bf16;"
     "19 (T, i64) -> (T) <allowzero: int> T: plain f8 bf16;"
     "21 (T, i64) -> (T) <allowzero: int> T: plain f8 bf16 i4 u4;"
     "23 (T, i64) -> (T) <allowzero: int> T: plain f8 bf16 f4e2m1 i4 u4;"
     "24 (T, i64) -> (T) <allowzero: int> T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"
     "25 (T, i64) -> (T) <allowzero: int> T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"Resize",
     "10 (T, f32) -> (T) <mode: string> T: plain;"
     "11 (T1, T2, f32, i64?) -> (T1) <coordinate_transformation_mode: string, cubic_coeff_a: float, exclude_outside: int, extrapolation_value: float, mode: string, nearest_mode: string> T1: plain, T2: floats;"
     "13 (T1, T2?, f32?, i64?) -> (T1) <coordinate_transformation_mode: string, cubic_coeff_a: float, exclude_outside: int, extrapolation_value: float, mode: string, nearest_mode: string> T1: plain bf16, T2: floats;"
     "18 (T1, T2?, f32?, i64?) -> (T1) <antialias: int, axes: ints, coordinate_transformation_mode: string, cubic_coeff_a: float, exclude_outside: int, extrapolation_value: float, keep_aspect_ratio_policy: string, mode: string, nearest_mode: string> T1: plain bf16, T2: floats;"
     "19 (T1, T2?, f32?, i64?) -> (T1) <antialias: int, axes: ints, coordinate_transformation_mode: string, cubic_coeff_a: float, exclude_outside: int, extrapolation_value: float, keep_aspect_ratio_policy: string, mode: string, nearest_mode: string> T1: plain bf16, T2: floats;"},
    {"ReverseSequence",
     "10 (T, i64) -> (T) <batch_axis: int, time_axis: int> T: plain;"
     "28 (T, i64) -> (T) <batch_axis: int, time_axis: int> T: plain bf16;"},
    {"RoiAlign",
     "10 (T1, T1, T2) -> (T1) <mode: string, output_height: int, output_width: int, sampling_ratio: int, spatial_scale: float> T1: floats, T2: i64;"
     "16 (T1, T1, T2) -> (T1) <coordinate_transformation_mode: string, mode: string, output_height: int, output_width: int, sampling_ratio: int, spatial_scale: float> T1: floats, T2: i64;"
     "22 (T1, T1, T2) -> (T1) <coordinate_transformation_mode: string, mode: string, output_height: int, output_width: int, sampling_ratio: int, spatial_scale: float> T1: floats bf16, T2: i64;"},
    {"RotaryEmbedding",
     "23 (T, T, T, M?) -> (T) <interleaved: int, num_heads: int, rotary_embedding_dim: int> T: bf16 f16 f32, M: i64;"},
    {"Round",
     "11 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"STFT",
     "17 (T1, T2, T1?, T2?) -> (T1) <onesided: int> T1: floats bf16, T2: i32 i64;"},
    {"Scan",
     "8 (I?, each V+) -> (each V+) <body: graph!, directions: ints, num_scan_inputs: int!> I: i64, V: plain;"
     "9 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain;"
     "11 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain;"
     "16 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain bf16;"
     "19 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain f8 bf16;"
     "21 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain f8 bf16 i4 u4;"
     "23 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain f8 bf16 f4e2m1 i4 u4;"
     "24 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"
     "25 (each V+) -> (each V+) <body: graph!, num_scan_inputs: int!, scan_input_axes: ints, scan_input_directions: ints, scan_output_axes: ints, scan_output_directions: ints> V: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"Scatter",
     "9 (T, Tind, T) -> (T) <axis: int> T: plain, Tind: i32 i64;"
     "11;"},
    {"ScatterElements",
     "11 (T, Tind, T) -> (T) <axis: int> T: plain, Tind: i32 i64;"
     "13 (T, Tind, T) -> (T) <axis: int> T: plain bf16, Tind: i32 i64;"
     "16 (T, Tind, T) -> (T) <axis: int, reduction: string> T: plain bf16, Tind: i32 i64;"
     "18 (T, Tind, T) -> (T) <axis: int, reduction: string> T: plain bf16, Tind: i32 i64;"
     "29 (T, Tind, T) -> (T) <axis: int, reduction: string> T: plain bf16, Tind: i32 i64;"},
    {"ScatterND",
     "11 (T, i64, T) -> (T) T: plain;"
     "13 (T, i64, T) -> (T) T: plain bf16;"
     "16 (T, i64, T) -> (T) <reduction: string> T: plain bf16;"
     "18 (T, i64, T) -> (T) <reduction: string> T: plain bf16;"
     "29 (T, Tind, T) -> (T) <reduction: string> T: plain bf16, Tind: i32 i64;"},
    {"Selu",
     "6 (T) -> (T) <alpha: float, gamma: float> T: floats;"
     "22 (T) -> (T) <alpha: float, gamma: float> T: floats bf16;"},
    {"SequenceAt",
     "11 (S, I) -> (T) S: plain sequences, T: plain, I: i32 i64;"},
    {"SequenceConstruct",
     "11 (T+) -> (S) T: plain, S: plain sequences;"},
    {"SequenceEmpty",
     "11 () -> (S) <dtype: int> S: plain sequences;"},
    {"SequenceErase",
     "11 (S, I?) -> (S) S: plain sequences, I: i32 i64;"},
    {"SequenceInsert",
     "11 (S, T, I?) -> (S) T: plain, S: plain sequences, I: i32 i64;"},
    {"SequenceLength",
     "11 (S) -> (I) S: plain sequences, I: i64;"},
    {"SequenceMap",
     "17 (S, each V*) -> (each S+) <body: graph!> S: plain sequences, V: plain sequences tensors;"},
    {"Shape",
     "1 (T) -> (T1) T: plain, T1: i64;"
     "13 (T) -> (T1) T: plain bf16, T1: i64;"
     "15 (T) -> (T1) <end: int, start: int> T: plain bf16, T1: i64;"
     "19 (T) -> (T1) <end: int, start: int> T: plain f8 bf16, T1: i64;"
     "21 (T) -> (T1) <end: int, start: int> T: plain f8 bf16 i4 u4, T1: i64;"
     "23 (T) -> (T1) <end: int, start: int> T: plain f8 bf16 f4e2m1 i4 u4, T1: i64;"
     "24 (T) -> (T1) <end: int, start: int> T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4, T1: i64;"
     "25 (T) -> (T1) <end: int, start: int> T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4, T1: i64;"},
    {"Shrink",
     "9 (T) -> (T) <bias: float, lambd: float> T: floats ints uints;"},
    {"Sigmoid",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"Sign",
     "9 (T) -> (T) T: floats ints uints;"
     "13 (T) -> (T) T: floats ints uints bf16;"},
    {"Sin",
     "7 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Sinh",
     "9 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Size",
     "1 (T) -> (T1) T: plain, T1: i64;"
     "13 (T) -> (T1) T: plain bf16, T1: i64;"
     "19 (T) -> (T1) T: plain f8 bf16, T1: i64;"
     "21 (T) -> (T1) T: plain f8 bf16 i4 u4, T1: i64;"
     "23 (T) -> (T1) T: plain f8 bf16 f4e2m1 i4 u4, T1: i64;"
     "24 (T) -> (T1) T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4, T1: i64;"
     "25 (T) -> (T1) T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4, T1: i64;"},
    {"Slice",
     "1 (T) -> (T) <axes: ints, ends: ints!, starts: ints!> T: plain;"
     "10 (T, Tind, Tind, Tind?, Tind?) -> (T) T: plain, Tind: i32 i64;"
     "11 (T, Tind, Tind, Tind?, Tind?) -> (T) T: plain, Tind: i32 i64;"
     "13 (T, Tind, Tind, Tind?, Tind?) -> (T) T: plain bf16, Tind: i32 i64;"},
    {"Softmax",
     "1 (T) -> (T) <axis: int> T: floats;"
     "11 (T) -> (T) <axis: int> T: floats;"
     "13 (T) -> (T) <axis: int> T: floats bf16;"},
    {"SoftmaxCrossEntropyLoss",
     "12 (T, Tind, T?) -> (T, T?) <ignore_index: int, reduction: string> T: floats, Tind: i32 i64;"
     "13 (T, Tind, T?) -> (T, T?) <ignore_index: int, reduction: string> T: floats bf16, Tind: i32 i64;"},
    {"Softplus",
     "1 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Softsign",
     "1 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"SpaceToDepth",
     "1 (T) -> (T) <blocksize: int!> T: plain;"
     "13 (T) -> (T) <blocksize: int!> T: plain bf16;"
     "28 (T) -> (T) <blocksize: int!, mode: string> T: plain bf16;"},
    {"Split",
     "2 (T) -> (T+) <axis: int, split: ints> T: plain;"
     "11 (T) -> (T+) <axis: int, split: ints> T: plain;"
     "13 (T, i64?) -> (T+) <axis: int> T: plain bf16;"
     "18 (T, i64?) -> (T+) <axis: int, num_outputs: int> T: plain bf16;"},
    {"SplitToSequence",
     "11 (T, I?) -> (S) <axis: int, keepdims: int> T: plain, I: i32 i64, S: plain sequences;"
     "24 (T, I?) -> (S) <axis: int, keepdims: int> T: plain bf16, I: i32 i64, S: plain bf16 sequences;"},
    {"Sqrt",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"Squeeze",
     "1 (T) -> (T) <axes: ints> T: plain;"
     "11 (T) -> (T) <axes: ints> T: plain;"
     "13 (T, i64?) -> (T) T: plain bf16;"
     "21 (T, i64?) -> (T) T: plain f8 bf16 i4 u4;"
     "23 (T, i64?) -> (T) T: plain f8 bf16 f4e2m1 i4 u4;"
     "24 (T, i64?) -> (T) T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"
     "25 (T, i64?) -> (T) T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"StringConcat",
     "20 (T, T) -> (T) T: string;"},
    {"StringNormalizer",
     "10 (string) -> (string) <case_change_action: string, is_case_sensitive: int, locale: string, stopwords: strings>;"},
    {"StringSplit",
     "20 (T1) -> (T2, T3) <delimiter: string, maxsplit: int> T1: string, T2: string, T3: i64;"},
    {"Sub",
     "7 (T, T) -> (T) T: floats i32 i64 u32 u64;"
     "13 (T, T) -> (T) T: floats bf16 i32 i64 u32 u64;"
     "14 (T, T) -> (T) T: floats ints uints bf16;"},
    {"Sum",
     "6 (T+) -> (T) T: floats;"
     "8 (T+) -> (T) T: floats;"
     "13 (T+) -> (T) T: floats bf16;"},
    {"SwiGLU",
     "28 (T, T) -> (T) <alpha: float> T: floats bf16;"},
    {"Swish",
     "24 (T) -> (T) <alpha: float> T: floats bf16;"},
    {"Tan",
     "7 (T) -> (T) T: floats;"
     "22 (T) -> (T) T: floats bf16;"},
    {"Tanh",
     "6 (T) -> (T) T: floats;"
     "13 (T) -> (T) T: floats bf16;"},
    {"TensorScatter",
     "24 (T, T, i64?) -> (T) <axis: int, mode: string> T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"},
    {"TfIdfVectorizer",
     "9 (T) -> (T1) <max_gram_length: int!, max_skip_count: int!, min_gram_length: int!, mode: string!, ngram_counts: ints!, ngram_indexes: ints!, pool_int64s: ints, pool_strings: strings, weights: floats> T: i32 i64 string, T1: f32;"},
    {"ThresholdedRelu",
     "10 (T) -> (T) <alpha: float> T: floats;"
     "22 (T) -> (T) <alpha: float> T: floats bf16;"},
    {"Tile",
     "6 (T, T1) -> (T) T: plain, T1: i64;"
     "13 (T, T1) -> (T) T: plain bf16, T1: i64;"},
    {"TopK",
     "1 (T) -> (T, I) <axis: int, k: int!> T: floats, I: i64;"
     "10 (T, i64) -> (T, I) <axis: int> T: floats, I: i64;"
     "11 (T, i64) -> (T, I) <axis: int, largest: int, sorted: int> T: floats ints uints, I: i64;"
     "24 (T, i64) -> (T, I) <axis: int, largest: int, sorted: int> T: floats ints uints bf16, I: i64;"},
    {"Transpose",
     "1 (T) -> (T) <perm: ints> T: plain;"
     "13 (T) -> (T) <perm: ints> T: plain bf16;"
     "21 (T) -> (T) <perm: ints> T: plain f8 bf16 i4 u4;"
     "23 (T) -> (T) <perm: ints> T: plain f8 bf16 f4e2m1 i4 u4;"
     "24 (T) -> (T) <perm: ints> T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"
     "25 (T) -> (T) <perm: ints> T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"Trilu",
     "14 (T, i64?) -> (T) <upper: int> T: plain bf16;"},
    {"Unique",
     "11 (T) -> (T, i64?, i64?, i64?) <axis: int, sorted: int> T: plain;"
     "28 (T) -> (T, i64?, i64?, i64?) <axis: int, sorted: int> T: plain bf16;"},
    {"Unpack",
     "29 (TStorage, i64) -> (T) <axis: int, bits: int, group_size: int, radix: int> T: u8, TStorage: u32 u8;"},
    {"Unsqueeze",
     "1 (T) -> (T) <axes: ints!> T: plain;"
     "11 (T) -> (T) <axes: ints!> T: plain;"
     "13 (T, i64) -> (T) T: plain bf16;"
     "21 (T, i64) -> (T) T: plain f8 bf16 i4 u4;"
     "23 (T, i64) -> (T) T: plain f8 bf16 f4e2m1 i4 u4;"
     "24 (T, i64) -> (T) T: plain f8 bf16 f4e2m1 f8e8m0 i4 u4;"
     "25 (T, i64) -> (T) T: plain f8 bf16 f4e2m1 f8e8m0 i2 i4 u2 u4;"},
    {"Upsample",
     "7 (T) -> (T) <mode: string, scales: floats!> T: plain;"
     "9 (T, f32) -> (T) <mode: string> T: plain;"
     "10;"},
    {"Where",
     "9 (B, T, T) -> (T) B: bool, T: plain;"
     "16 (B, T, T) -> (T) B: bool, T: plain bf16;"},
    {"Xor",
     "7 (T, T) -> (T1) T: bool, T1: bool;"},
  });
  // clang-format on
  for (const auto& [name, versions] : table) ops.sign({"", name}, versions);
}

}  // namespace regraft
