// Tags for OpenVINO's operations.
#pragma once

#include <optional>

#include "regraft/core/graph.hpp"

namespace regraft::openvino_ops {

template <fixed_string Type>
struct operation : op_tag<"openvino", Type> {
  static constexpr trait traits = trait::pure;
};

/// Takes its axis as input 1.
template <fixed_string Type>
struct splitting : op_tag<"openvino", Type> {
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

/// (data), giving an int64 scalar. No format has it; `decompose_rank` lowers it.
struct rank : operation<"Rank"> {};

/// (data, begin, end, optional scalar value).
struct pad : operation<"Pad"> {
  static constexpr attribute_key<pad, std::string> pad_mode{"pad_mode"};
};

}  // namespace regraft::openvino_ops
