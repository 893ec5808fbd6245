// Operations with bodies. In a file, a body reads nothing from outside: each value comes through a parameter.
#pragma once

#include "regraft/dialects/openvino/ops/tag.hpp"

namespace regraft::openvino_ops {

/// (condition, values...). Each body has a parameter for each value, and a result for each output.
struct if_ : operation<"If-8"> {
  static constexpr std::string_view then_body = "then_body";
  static constexpr std::string_view else_body = "else_body";
};

/// (most passes or -1, condition, carried values..., other values...). The body takes the number of the pass
/// and all the values. It returns the condition, the carried values, and pieces to be joined along axis 0.
struct loop : operation<"Loop-5"> {
  static constexpr std::string_view body = "body";
  /// How many values are carried. The IR says it with back edges.
  static constexpr attribute_key<loop, std::int64_t> carried{"carried"};
};

}  // namespace regraft::openvino_ops
