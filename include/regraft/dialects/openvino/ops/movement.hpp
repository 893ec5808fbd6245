// Operations that make tensors or move their elements about.
#pragma once

#include "regraft/dialects/openvino/ops/tag.hpp"

namespace regraft::openvino_ops {

/// Takes its axis as input 1.
template <fixed_string Type>
struct splitting : operation<Type> {
  static constexpr trait traits = trait::pure | trait::split_like;

  static std::optional<std::int64_t> working_axis(node subject) {
    const out_port axis = subject.operand(1);
    const auto known = axis ? axis.known().integers() : std::nullopt;
    return known && known->size() == 1 ? std::optional(known->front()) : std::nullopt;
  }
};

/// (data, axis), into equal parts.
struct split : splitting<"Split"> {
  static constexpr attribute_key<split, std::int64_t> num_splits{"num_splits"};
};

/// (data, axis, lengths), where one length may be -1 for the rest.
struct variadic_split : splitting<"VariadicSplit"> {};

/// (data, shape).
struct broadcast : operation<"Broadcast-3"> {
  static constexpr attribute_key<broadcast, std::string> mode{"mode"};
};

struct concat : operation<"Concat"> {
  static constexpr attribute_key<concat, std::int64_t> axis{"axis"};
};

struct depth_to_space : operation<"DepthToSpace"> {
  static constexpr attribute_key<depth_to_space, std::int64_t> block_size{"block_size"};
  static constexpr attribute_key<depth_to_space, std::string> mode{"mode"};
};

/// (data, indices, axis).
struct gather : operation<"Gather-8"> {
  static constexpr attribute_key<gather, std::int64_t> batch_dims{"batch_dims"};
};

struct gather_elements : operation<"GatherElements-6"> {
  static constexpr attribute_key<gather_elements, std::int64_t> axis{"axis"};
};

struct gather_nd : operation<"GatherND-8"> {
  static constexpr attribute_key<gather_nd, std::int64_t> batch_dims{"batch_dims"};
};

/// A copy that the runtime keeps ahead of a body's result.
struct identity : operation<"Identity-16"> {};

struct non_zero : operation<"NonZero-3"> {
  static constexpr attribute_key<non_zero, std::string> output_type{"output_type"};
};

/// (indices, depth, on, off), the last three scalars.
struct one_hot : operation<"OneHot"> {
  static constexpr attribute_key<one_hot, std::int64_t> axis{"axis"};
};

/// (data, begin, end, optional scalar value).
struct pad : operation<"Pad-12"> {
  static constexpr attribute_key<pad, std::string> pad_mode{"pad_mode"};
};

/// (start, stop, step), all scalars.
struct range : operation<"Range-4"> {
  static constexpr attribute_key<range, std::string> output_type{"output_type"};
};

/// (data), giving an int64 scalar. No format has it; `decompose_rank` lowers it.
struct rank : operation<"Rank"> {};

/// (data, target).
struct reshape : operation<"Reshape"> {
  static constexpr attribute_key<reshape, std::int64_t> special_zero{"special_zero"};
};

/// (data, lengths).
struct reverse_sequence : operation<"ReverseSequence"> {
  static constexpr attribute_key<reverse_sequence, std::int64_t> batch_axis{"batch_axis"};
  static constexpr attribute_key<reverse_sequence, std::int64_t> seq_axis{"seq_axis"};
};

/// (data, indices, updates, axis).
struct scatter_elements_update : operation<"ScatterElementsUpdate-12"> {
  static constexpr attribute_key<scatter_elements_update, std::string> reduction{"reduction"};
  static constexpr attribute_key<scatter_elements_update, std::int64_t> use_init_val{"use_init_val"};
};

/// (data, indices, updates).
struct scatter_nd_update : operation<"ScatterNDUpdate-15"> {
  static constexpr attribute_key<scatter_nd_update, std::string> reduction{"reduction"};
};

struct shape_of : operation<"ShapeOf-3"> {
  static constexpr attribute_key<shape_of, std::string> output_type{"output_type"};
};

/// Transposes an axis as a matrix with a row for each group.
struct shuffle_channels : operation<"ShuffleChannels-3"> {
  static constexpr attribute_key<shuffle_channels, std::int64_t> axis{"axis"};
  static constexpr attribute_key<shuffle_channels, std::int64_t> group{"group"};
};

/// (data, start, stop, step, optional axes).
struct slice : operation<"Slice-8"> {};

struct space_to_depth : operation<"SpaceToDepth"> {
  static constexpr attribute_key<space_to_depth, std::int64_t> block_size{"block_size"};
  static constexpr attribute_key<space_to_depth, std::string> mode{"mode"};
};

struct squeeze : operation<"Squeeze"> {};
struct tile : operation<"Tile"> {};
struct transpose : operation<"Transpose"> {};
struct unsqueeze : operation<"Unsqueeze"> {};

}  // namespace regraft::openvino_ops
