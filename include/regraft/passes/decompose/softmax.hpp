// Softmax, LogSoftmax and Hardmax  ->  reductions and arithmetic, or the same op along the last axis
#pragma once

#include <array>
#include <cstdint>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

inline outcome softmax_as_arithmetic(const site& op) {
  const auto found = onnx_semantics::softmax_axes(op.root());
  if (!found) return refuse("its axis is out of range");
  const ints axes = as_ints(*found);
  const term x = widened(op.in());
  const term shifted = x - reduce<o::reduce_max>(x, axes);
  const term powers = exp(shifted);
  const term total = reduce<o::reduce_sum>(powers, axes);
  return op.become(
      cast(is<o::softmax>(op.root()) ? powers / total : shifted - log(total), op.in().element()));
}

/// Along the last axis, the op means the same at every opset.
template <op_type Op>
outcome along_last_axis(const site& op) {
  const auto found = onnx_semantics::softmax_axes(op.root());
  if (!found) return refuse("its axis is out of range");
  if (!op.rw().takes<Op>()) return unwanted();
  const term x = op.in();
  const ints axes = as_ints(*found);
  const std::int64_t last = rank_of(x) - 1;
  if (axes[0] == last) return refuse("it works along the last axis already");
  if (axes.size() > 1)
    return op.become(reshape_like(make<Op>(merge_axes(x, axes[0], last + 1), Op::axis = axes[0]), x));
  return op.become(move_axis(make<Op>(move_axis(x, axes[0], last), Op::axis = last), last, axes[0]));
}

inline outcome hardmax_as_arg_max(const site& op) {
  const auto found = onnx_semantics::softmax_axes(op.root());
  if (!found) return refuse("its axis is out of range");
  const ints axes = as_ints(*found);
  const term x = merge_axes(op.in(), axes.front(), axes.back() + 1);
  const term chosen = equal(coordinates(x, axes[0]), make<o::arg_max>(x, o::arg_max::axis = axes[0]));
  return op.become(reshape_like(cast(chosen, x.element()), op.in()));
}

inline constexpr std::array softmax_rules{
    rule<o::hardmax>(ranked<along_last_axis<o::hardmax>>),
    rule<o::hardmax>(ranked<hardmax_as_arg_max>),
    rule<o::log_softmax>(ranked<along_last_axis<o::log_softmax>>),
    rule<o::softmax>(ranked<along_last_axis<o::softmax>>),
    rule<o::softmax, o::log_softmax>(ranked<softmax_as_arithmetic>),
};

}  // namespace decompositions

namespace passes {
struct decompose_softmax;
}

template <>
struct pass<passes::decompose_softmax> : decomposition {
  static constexpr const auto& rules = decompositions::softmax_rules;
};

}  // namespace regraft
