// Casts, and operations that move elements about.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct affine_grid : detail::onnx_tag<"AffineGrid", 20> {
  static constexpr attribute_key<affine_grid, std::int64_t> align_corners{"align_corners", 0};
};

struct bit_cast : detail::onnx_tag<"BitCast", 26> {
  static constexpr attribute_key<bit_cast, std::int64_t> to{"to"};
};

struct cast : detail::onnx_tag<"Cast", 1, detail::pure_elementwise> {
  static constexpr attribute_key<cast, std::string> round_mode{"round_mode", "up"};  // from opset 24
  static constexpr attribute_key<cast, std::int64_t> saturate{"saturate", 1};        // from opset 19
  static constexpr attribute_key<cast, std::int64_t> to{"to"};

  static bool quantizes(node subject) {
    if (!subject.operand(0) || subject.output_count() == 0) return false;
    const element_type target = subject.out().element();
    return is_floating(subject.operand(0).element()) && bit_width(target) > 0 && bit_width(target) <= 8 &&
           target != element_type::boolean;
  }
};

struct cast_like : detail::onnx_tag<"CastLike", 15> {
  static constexpr attribute_key<cast_like, std::string> round_mode{"round_mode", "up"};  // from opset 24
  static constexpr attribute_key<cast_like, std::int64_t> saturate{"saturate", 1};        // from opset 19

  static bool quantizes(node subject) { return cast::quantizes(subject); }
};

struct center_crop_pad : detail::onnx_tag<"CenterCropPad", 18> {
  static constexpr attribute_key<center_crop_pad, ints> axes{"axes"};
};

struct compress : detail::onnx_tag<"Compress", 9> {
  static constexpr attribute_key<compress, std::int64_t> axis{"axis"};
};

struct concat : detail::onnx_tag<"Concat", 1, trait::pure | trait::concat_like> {
  static constexpr attribute_key<concat, std::int64_t> axis{"axis"};
  static std::optional<std::int64_t> working_axis(node subject) { return subject[axis]; }
};

struct depth_to_space : detail::onnx_tag<"DepthToSpace", 1> {
  static constexpr attribute_key<depth_to_space, std::int64_t> blocksize{"blocksize"};
  static constexpr attribute_key<depth_to_space, std::string> mode{"mode", "DCR"};  // from opset 11
};

struct gather : detail::onnx_tag<"Gather", 1> {
  static constexpr attribute_key<gather, std::int64_t> axis{"axis", 0};
};

struct gather_elements : detail::onnx_tag<"GatherElements", 11> {
  static constexpr attribute_key<gather_elements, std::int64_t> axis{"axis", 0};
};

struct gather_nd : detail::onnx_tag<"GatherND", 11> {
  static constexpr attribute_key<gather_nd, std::int64_t> batch_dims{"batch_dims", 0};  // from opset 12
};

struct grid_sample : detail::onnx_tag<"GridSample", 16> {
  static constexpr attribute_key<grid_sample, std::int64_t> align_corners{"align_corners", 0};
  static constexpr attribute_key<grid_sample, std::string> mode{"mode"};
  static constexpr attribute_key<grid_sample, std::string> padding_mode{"padding_mode", "zeros"};
};

struct identity : detail::onnx_tag<"Identity", 1, trait::pure | trait::identity_like> {};

struct is_inf : detail::onnx_tag<"IsInf", 10, detail::pure_elementwise> {
  static constexpr attribute_key<is_inf, std::int64_t> detect_negative{"detect_negative", 1};
  static constexpr attribute_key<is_inf, std::int64_t> detect_positive{"detect_positive", 1};
};

struct is_nan : detail::onnx_tag<"IsNaN", 9, detail::pure_elementwise> {};
struct non_zero : detail::onnx_tag<"NonZero", 9> {};

struct one_hot : detail::onnx_tag<"OneHot", 9> {
  static constexpr attribute_key<one_hot, std::int64_t> axis{"axis", -1};
};

struct pack : detail::onnx_tag<"Pack", 29> {
  static constexpr attribute_key<pack, std::int64_t> axis{"axis", -1};
  static constexpr attribute_key<pack, std::int64_t> bits{"bits"};
  static constexpr attribute_key<pack, std::int64_t> group_size{"group_size"};
  static constexpr attribute_key<pack, std::int64_t> output_type{"output_type", 2};
  static constexpr attribute_key<pack, std::int64_t> radix{"radix"};
};

struct pad : detail::onnx_tag<"Pad", 1> {
  static constexpr attribute_key<pad, std::string> mode{"mode", "constant"};
  static constexpr attribute_key<pad, ints> pads{"pads"};           // before opset 11
  static constexpr attribute_key<pad, float> value{"value", 0.0F};  // before opset 11
};

struct reshape : detail::onnx_tag<"Reshape", 1, trait::pure | trait::reshape_like> {
  static constexpr attribute_key<reshape, std::int64_t> allowzero{"allowzero", 0};  // from opset 14
};

struct resize : detail::onnx_tag<"Resize", 10> {
  static constexpr attribute_key<resize, std::int64_t> antialias{"antialias", 0};  // from opset 18
  static constexpr attribute_key<resize, ints> axes{"axes"};                       // from opset 18
  static constexpr attribute_key<resize, std::string> coordinate_transformation_mode{
      "coordinate_transformation_mode", "half_pixel"};                                   // from opset 11
  static constexpr attribute_key<resize, float> cubic_coeff_a{"cubic_coeff_a", -0.75F};  // from opset 11
  static constexpr attribute_key<resize, std::int64_t> exclude_outside{"exclude_outside",
                                                                       0};  // from opset 11
  static constexpr attribute_key<resize, float> extrapolation_value{"extrapolation_value",
                                                                    0.0F};  // from opset 11
  static constexpr attribute_key<resize, std::string> keep_aspect_ratio_policy{"keep_aspect_ratio_policy",
                                                                               "stretch"};  // from opset 18
  static constexpr attribute_key<resize, std::string> mode{"mode", "nearest"};
  static constexpr attribute_key<resize, std::string> nearest_mode{"nearest_mode",
                                                                   "round_prefer_floor"};  // from opset 11
};

struct reverse_sequence : detail::onnx_tag<"ReverseSequence", 10> {
  static constexpr attribute_key<reverse_sequence, std::int64_t> batch_axis{"batch_axis", 1};
  static constexpr attribute_key<reverse_sequence, std::int64_t> time_axis{"time_axis", 0};
};

struct scatter : detail::onnx_tag<"Scatter", 9> {
  static constexpr attribute_key<scatter, std::int64_t> axis{"axis", 0};
};

struct scatter_elements : detail::onnx_tag<"ScatterElements", 11> {
  static constexpr attribute_key<scatter_elements, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<scatter_elements, std::string> reduction{"reduction",
                                                                          "none"};  // from opset 16
};

struct scatter_nd : detail::onnx_tag<"ScatterND", 11> {
  static constexpr attribute_key<scatter_nd, std::string> reduction{"reduction", "none"};  // from opset 16
};

struct shape : detail::onnx_tag<"Shape", 1> {
  static constexpr attribute_key<shape, std::int64_t> end{"end"};         // from opset 15
  static constexpr attribute_key<shape, std::int64_t> start{"start", 0};  // from opset 15
};

struct size : detail::onnx_tag<"Size", 1> {};

struct slice : detail::onnx_tag<"Slice", 1> {
  static constexpr attribute_key<slice, ints> axes{"axes"};      // before opset 10
  static constexpr attribute_key<slice, ints> ends{"ends"};      // before opset 10
  static constexpr attribute_key<slice, ints> starts{"starts"};  // before opset 10
};

struct space_to_depth : detail::onnx_tag<"SpaceToDepth", 1> {
  static constexpr attribute_key<space_to_depth, std::int64_t> blocksize{"blocksize"};
  static constexpr attribute_key<space_to_depth, std::string> mode{"mode", "DCR"};  // from opset 28
};

struct split : detail::onnx_tag<"Split", 1, trait::pure | trait::split_like> {
  static constexpr attribute_key<split, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<split, std::int64_t> num_outputs{"num_outputs"};  // from opset 18
  static constexpr attribute_key<split, ints> sizes{"split"};                      // before opset 13
  static std::optional<std::int64_t> working_axis(node subject) { return subject[axis]; }
};

struct squeeze : detail::onnx_tag<"Squeeze", 1, trait::pure | trait::reshape_like> {
  static constexpr attribute_key<squeeze, ints> axes{"axes"};  // before opset 13
};

struct tensor_scatter : detail::onnx_tag<"TensorScatter", 24> {
  static constexpr attribute_key<tensor_scatter, std::int64_t> axis{"axis", -2};
  static constexpr attribute_key<tensor_scatter, std::string> mode{"mode", "linear"};
};

struct tile : detail::onnx_tag<"Tile", 1> {};

struct transpose : detail::onnx_tag<"Transpose", 1> {
  static constexpr attribute_key<transpose, ints> perm{"perm"};
};

struct trilu : detail::onnx_tag<"Trilu", 14> {
  static constexpr attribute_key<trilu, std::int64_t> upper{"upper", 1};
};

struct unique : detail::onnx_tag<"Unique", 11> {
  static constexpr attribute_key<unique, std::int64_t> axis{"axis"};
  static constexpr attribute_key<unique, std::int64_t> sorted{"sorted", 1};
};

struct unpack : detail::onnx_tag<"Unpack", 29> {
  static constexpr attribute_key<unpack, std::int64_t> axis{"axis", -1};
  static constexpr attribute_key<unpack, std::int64_t> bits{"bits"};
  static constexpr attribute_key<unpack, std::int64_t> group_size{"group_size"};
  static constexpr attribute_key<unpack, std::int64_t> radix{"radix"};
};

struct unsqueeze : detail::onnx_tag<"Unsqueeze", 1, trait::pure | trait::reshape_like> {
  static constexpr attribute_key<unsqueeze, ints> axes{"axes"};  // before opset 13
};

struct upsample : detail::onnx_tag<"Upsample", 1> {
  static constexpr attribute_key<upsample, std::string> mode{"mode", "nearest"};
  static constexpr attribute_key<upsample, floats> scales{"scales"};  // before opset 9
};

struct where : detail::onnx_tag<"Where", 9, detail::pure_elementwise> {};

}  // namespace regraft::onnx_ops
