// What an elementwise op may mind when its operands change shape.
#pragma once

#include <algorithm>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::helpers {

inline bool needs_equal_shapes(node step) {
  return step.is<onnx_ops::sum, onnx_ops::mean, onnx_ops::min, onnx_ops::max>() && step.opset() < 8;
}

/// Whether an element's last digit, or the sign of its zero, may depend on its place or on what is broadcast.
/// Runtimes have other code for a scalar operand, and for the elements that fill no whole vector.
inline bool may_round_by_layout(node step) {
  namespace o = onnx_ops;
  const auto is_whole = [](const out_port& operand) {
    return !operand || is_integer(operand.element()) || operand.element() == element_type::boolean;
  };
  return !step.is<o::add, o::sub, o::mul, o::div, o::neg, o::abs, o::relu, o::leaky_relu, o::prelu, o::clip,
                  o::floor, o::ceil, o::round, o::cast, o::where, o::equal, o::less, o::less_or_equal,
                  o::greater, o::greater_or_equal, o::is_nan, o::is_inf>() &&
         !std::ranges::all_of(step.operands(), is_whole);
}

}  // namespace regraft::helpers
