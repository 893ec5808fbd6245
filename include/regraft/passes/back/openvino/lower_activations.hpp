// Activation functions, for OpenVINO IR.
#pragma once

#include <array>
#include <cstdint>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {
namespace to_openvino {

inline outcome elu(const site& op) {
  return op.become<to::elu>(op.in(), to::elu::alpha = op[from::elu::alpha]);
}

inline outcome gelu(const site& op) {
  const bool approximates = op[from::gelu::approximate] == "tanh";
  return op.become<to::gelu>(op.in(), to::gelu::approximation_mode = approximates ? "TANH" : "ERF");
}

inline outcome leaky_relu(const site& op) {
  return op.become<to::prelu>(op.in(), op[from::leaky_relu::alpha]);
}

/// ONNX applies a vector of slopes along the last axis, and OpenVINO might take it for the channels.
inline outcome prelu(const site& op) {
  const std::int64_t rank = rank_of(op.in());
  const bool ambiguous = rank_of(op.in(1)) == 1 && rank > 2;
  return op.become<to::prelu>(op.in(), ambiguous ? on_axis(op.in(1), rank - 1, rank) : op.in(1));
}

inline outcome swish(const site& op) { return op.become<to::swish>(op.in(), op[from::swish::alpha]); }

template <op_type Op>
outcome softmax(const site& op) {
  const auto axes = onnx_semantics::softmax_axes(op.root());
  if (!axes || axes->size() != 1) return refuse("it does not work along one axis");
  return op.become<Op>(op.in(), Op::axis = as_ints(*axes).front());
}

inline constexpr std::array activations_rules{
    rule<from::elu>(checked<elu>),
    rule<from::gelu>(checked<gelu>),
    rule<from::hard_swish>(checked<elementwise<to::hswish>>),
    rule<from::leaky_relu>(checked<leaky_relu>),
    rule<from::log_softmax>(checked<softmax<to::log_softmax>>),
    rule<from::mish>(checked<elementwise<to::mish>>),
    rule<from::prelu>(checked<prelu>),
    rule<from::relu>(checked<elementwise<to::relu>>),
    rule<from::sigmoid>(checked<elementwise<to::sigmoid>>),
    rule<from::softmax>(checked<softmax<to::softmax>>),
    rule<from::softplus>(checked<elementwise<to::softplus>>),
    rule<from::softsign>(checked<elementwise<to::softsign>>),
    rule<from::swish>(checked<swish>),
    rule<from::tanh>(checked<elementwise<to::tanh>>),
};

}  // namespace to_openvino

namespace passes {
struct lower_activations;
}

template <>
struct pass<passes::lower_activations> {
  static constexpr const auto& rules = to_openvino::activations_rules;
};

}  // namespace regraft
