// Activation functions, for OpenVINO IR.
#pragma once

#include <array>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

inline out_port exponential_unit(const lowering& op, const out_port& data, float alpha) {
  return op.make<to::elu>(type_of(data), {data}, {to::elu::alpha = alpha});
}

inline outcome elu(const lowering& op) {
  return op.become(exponential_unit(op, op.in(), op[from::elu::alpha]));
}

inline outcome selu(const lowering& op) {
  return op.become(scaled(op, exponential_unit(op, op.in(), op[from::selu::alpha]), op[from::selu::gamma]));
}

inline outcome celu(const lowering& op) {
  const float alpha = op[from::celu::alpha];
  if (alpha <= 0) return refuse("its alpha is not positive");
  return op.become(scaled(op, exponential_unit(op, op.apply<to::divide>(op.in(), alpha), 1), alpha));
}

inline outcome gelu(const lowering& op) {
  const bool approximates = op[from::gelu::approximate] == "tanh";
  return op.become<to::gelu>({op.in()}, {to::gelu::approximation_mode = approximates ? "TANH" : "ERF"});
}

inline outcome hard_sigmoid(const lowering& op) {
  const out_port sloped = scaled(op, op.in(), op[from::hard_sigmoid::alpha]);
  return op.become(clamped(op, op.apply<to::add>(sloped, op[from::hard_sigmoid::beta]), 0, 1));
}

inline outcome leaky_relu(const lowering& op) {
  return op.become<to::prelu>({op.in(), op.scalar(op[from::leaky_relu::alpha], op.in().element())});
}

/// ONNX applies a vector of slopes along the last axis, and OpenVINO might take it for the channels.
inline outcome prelu(const lowering& op) {
  const std::int64_t rank = rank_of(op.in());
  const bool ambiguous = rank_of(op.in(1)) == 1 && rank > 2;
  return op.become<to::prelu>({op.in(), ambiguous ? along_axis(op, op.in(1), rank - 1, rank) : op.in(1)});
}

inline outcome swish(const lowering& op) {
  return op.become<to::swish>({op.in(), op.scalar(op[from::swish::alpha], op.in().element())});
}

inline outcome thresholded_relu(const lowering& op) {
  const out_port passes = op.apply<to::greater>(op.in(), op[from::thresholded_relu::alpha]);
  return op.become(op.select(passes, op.in(), op.scalar(0, op.in().element())));
}

inline outcome shrink(const lowering& op) {
  const out_port x = op.in();
  if (!is_floating(x.element())) return refuse("it shrinks integers");
  const float bias = op[from::shrink::bias];
  const float limit = op[from::shrink::lambd];
  const out_port rest =
      op.select(op.apply<to::greater>(x, limit), op.apply<to::subtract>(x, bias), op.scalar(0, x.element()));
  return op.become(op.select(op.apply<to::less>(x, -limit), op.apply<to::add>(x, bias), rest));
}

template <op_type Op>
outcome softmax(const lowering& op) {
  const auto axes = onnx_semantics::softmax_axes(op.subject());
  if (!axes) return refuse("its axis is out of range");
  const std::int64_t axis = as_ints(*axes).front();
  if (axes->size() == 1) return op.become<Op>({op.in()}, {Op::axis = axis});
  const out_port rows = flattened(op, op.in(), axis);
  return op.become(reshaped_like(op, op.make<Op>(type_of(rows), {rows}, {Op::axis = 1}), op.in()));
}

inline outcome dropout(const lowering& op) {
  if (op.in(2) && op.in(2).known().integers() != ints{0}) return refuse("it may be in training mode");
  if (!op.is_read(1)) return pass_through(op);
  if (op.subject().opset() < 12) return refuse("its mask is read, and undefined outside training");
  const out_port kept =
      filled(op, op.scalar(1, element_type::boolean), shape_of(op, op.in()), op.in().shape());
  return op.become(std::array{op.rw().make<from::identity>(op.in()), kept});
}

inline constexpr std::array activations_rules{
    rule<from::celu>(celu),
    rule<from::dropout>(dropout),
    rule<from::elu>(elu),
    rule<from::gelu>(gelu),
    rule<from::hard_sigmoid>(hard_sigmoid),
    rule<from::hard_swish>(elementwise<to::hswish>),
    rule<from::leaky_relu>(leaky_relu),
    rule<from::log_softmax>(softmax<to::log_softmax>),
    rule<from::mish>(elementwise<to::mish>),
    rule<from::prelu>(prelu),
    rule<from::relu>(elementwise<to::relu>),
    rule<from::selu>(selu),
    rule<from::shrink>(shrink),
    rule<from::sigmoid>(elementwise<to::sigmoid>),
    rule<from::softmax>(softmax<to::softmax>),
    rule<from::softplus>(elementwise<to::softplus>),
    rule<from::softsign>(elementwise<to::softsign>),
    rule<from::swish>(swish),
    rule<from::tanh>(elementwise<to::tanh>),
    rule<from::thresholded_relu>(thresholded_relu),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_activations;
}

template <>
struct pass<passes::lower_activations>
    : detail::to_openvino::table_pass<detail::to_openvino::activations_rules> {};

}  // namespace regraft
