// Sequences, optional values and control flow.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct concat_from_sequence : detail::onnx_tag<"ConcatFromSequence", 11> {
  static constexpr attribute_key<concat_from_sequence, std::int64_t> axis{"axis"};
  static constexpr attribute_key<concat_from_sequence, std::int64_t> new_axis{"new_axis", 0};
};

struct if_ : detail::onnx_tag<"If", 1> {
  static constexpr std::string_view else_branch = "else_branch";
  static constexpr std::string_view then_branch = "then_branch";
};

struct loop : detail::onnx_tag<"Loop", 1> {
  static constexpr std::string_view body = "body";
};

struct optional : detail::onnx_tag<"Optional", 15> {
  static constexpr attribute_key<optional, value_type> type{"type"};
};

struct optional_get_element : detail::onnx_tag<"OptionalGetElement", 15> {};
struct optional_has_element : detail::onnx_tag<"OptionalHasElement", 15> {};

struct scan : detail::onnx_tag<"Scan", 8> {
  static constexpr std::string_view body = "body";
  static constexpr attribute_key<scan, ints> directions{"directions"};  // before opset 9
  static constexpr attribute_key<scan, std::int64_t> num_scan_inputs{"num_scan_inputs"};
  static constexpr attribute_key<scan, ints> scan_input_axes{"scan_input_axes"};              // from opset 9
  static constexpr attribute_key<scan, ints> scan_input_directions{"scan_input_directions"};  // from opset 9
  static constexpr attribute_key<scan, ints> scan_output_axes{"scan_output_axes"};            // from opset 9
  static constexpr attribute_key<scan, ints> scan_output_directions{
      "scan_output_directions"};  // from opset 9
};

struct sequence_at : detail::onnx_tag<"SequenceAt", 11> {};
struct sequence_construct : detail::onnx_tag<"SequenceConstruct", 11> {};

struct sequence_empty : detail::onnx_tag<"SequenceEmpty", 11> {
  static constexpr attribute_key<sequence_empty, std::int64_t> dtype{"dtype"};
};

struct sequence_erase : detail::onnx_tag<"SequenceErase", 11> {};
struct sequence_insert : detail::onnx_tag<"SequenceInsert", 11> {};
struct sequence_length : detail::onnx_tag<"SequenceLength", 11> {};

struct sequence_map : detail::onnx_tag<"SequenceMap", 17> {
  static constexpr std::string_view body = "body";
};

struct split_to_sequence : detail::onnx_tag<"SplitToSequence", 11> {
  static constexpr attribute_key<split_to_sequence, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<split_to_sequence, std::int64_t> keepdims{"keepdims", 1};
};

}  // namespace regraft::onnx_ops
