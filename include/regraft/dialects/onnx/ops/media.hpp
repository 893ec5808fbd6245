// Text, images and object detection.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct image_decoder : detail::onnx_tag<"ImageDecoder", 20> {
  static constexpr attribute_key<image_decoder, std::string> pixel_format{"pixel_format", "RGB"};
};

struct non_max_suppression : detail::onnx_tag<"NonMaxSuppression", 10> {
  static constexpr attribute_key<non_max_suppression, std::int64_t> center_point_box{"center_point_box", 0};
};

struct regex_full_match : detail::onnx_tag<"RegexFullMatch", 20> {
  static constexpr attribute_key<regex_full_match, std::string> pattern{"pattern"};
};

struct roi_align : detail::onnx_tag<"RoiAlign", 10> {
  static constexpr attribute_key<roi_align, std::string> coordinate_transformation_mode{
      "coordinate_transformation_mode", "half_pixel"};  // from opset 16
  static constexpr attribute_key<roi_align, std::string> mode{"mode", "avg"};
  static constexpr attribute_key<roi_align, std::int64_t> output_height{"output_height", 1};
  static constexpr attribute_key<roi_align, std::int64_t> output_width{"output_width", 1};
  static constexpr attribute_key<roi_align, std::int64_t> sampling_ratio{"sampling_ratio", 0};
  static constexpr attribute_key<roi_align, float> spatial_scale{"spatial_scale", 1.0F};
};

struct string_concat : detail::onnx_tag<"StringConcat", 20> {};

struct string_normalizer : detail::onnx_tag<"StringNormalizer", 10> {
  static constexpr attribute_key<string_normalizer, std::string> case_change_action{"case_change_action",
                                                                                    "NONE"};
  static constexpr attribute_key<string_normalizer, std::int64_t> is_case_sensitive{"is_case_sensitive", 0};
  static constexpr attribute_key<string_normalizer, std::string> locale{"locale"};
  static constexpr attribute_key<string_normalizer, strings> stopwords{"stopwords"};
};

struct string_split : detail::onnx_tag<"StringSplit", 20> {
  static constexpr attribute_key<string_split, std::string> delimiter{"delimiter"};
  static constexpr attribute_key<string_split, std::int64_t> maxsplit{"maxsplit"};
};

}  // namespace regraft::onnx_ops
