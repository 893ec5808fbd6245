// Once the graph is lowered: cancels Transposes and reshapes, moves weights at once, and fuses biases and
// activations into the ops that take them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/passes/back/tflite/helpers/shapes.hpp"
#include "regraft/passes/back/tflite/helpers/steps.hpp"
#include "regraft/passes/helpers/weights.hpp"

namespace regraft {
namespace to_tflite {

inline bool only_reshapes(node subject) { return subject.is<to::expand_dims, to::reshape, to::squeeze>(); }

/// A copy of `subject` that reads `x` in place of its operand `index`.
template <node_argument... Settings>
term with_operand(node subject, std::size_t index, const term& x, const Settings&... settings) {
  std::vector<out_port> operands = subject.operands();
  operands.at(index) = x;
  return x.rw()[x.rw().make_like(subject, operands, settings...)];
}

/// Move(DEQUANTIZE(weight))  ->  DEQUANTIZE(moved weight)
inline outcome move_weight(const site& op) {
  const node source = op.in().producer();
  const term stored = op.rw()[source.is<to::dequantize>() ? source.operand(0) : op.in()];
  const auto extents = op.out().shape().extents();
  const auto order = order_of(op.root());
  if (!is<builtin_ops::constant>(stored) || !extents || (!order && !only_reshapes(op.root())))
    return refuse("");
  quantization steps = source.is<to::dequantize>() ? to::operand_quantization(source, 0) : quantization();
  if (steps.scales.size() > 1 && order) {
    steps.axis = std::ranges::find(*order, steps.axis) - order->begin();
  } else if (steps.scales.size() > 1) {
    const std::int64_t stride =
        row_major_strides(stored.value().extents())[static_cast<std::size_t>(steps.axis)];
    const ints strides = row_major_strides(*extents);
    std::size_t axis = 0;
    while (axis < strides.size() && (strides[axis] != stride || (*extents)[axis] != std::ssize(steps.scales)))
      ++axis;
    if (axis == strides.size()) return refuse("the axis of its scales does not stay");
    steps.axis = static_cast<std::int64_t>(axis);
  }
  const term moved =
      in_place_of(stored, order ? transposed(stored.value(), *order) : stored.value().reshaped(*extents));
  return op.become(stored == op.in() ? moved : quantized{moved, steps}.real());
}

/// A TRANSPOSE that moves only axes of size 1 is a RESHAPE.
inline outcome simplify_transpose(const site& op) {
  auto order = order_of(op.root());
  if (!order) return refuse("");
  if (is<to::transpose>(op.in())) return op.become(permuted(op.in(), *order));
  std::erase_if(*order, [&](std::int64_t axis) { return op.in().shape()[axis] == 1; });
  const bool may_cancel =
      op.out().any_destination([](const in_port& use) { return use.consumer().is<to::transpose>(); });
  if (may_cancel || !std::ranges::is_sorted(*order) || !fixed_target(op.out().shape())) return refuse("");
  return op.become(reshaped(op, op.in(), op.out().shape()));
}

inline outcome merge_reshapes(const site& op) {
  if (op.in().shape() == op.out().shape()) return op.become(op.in());
  if (!only_reshapes(op.in().producer())) return refuse("");
  const term x = op.rw()[op.in().producer().operand(0)];
  if (x.shape() == op.out().shape() || fixed_target(op.out().shape()))
    return op.become(reshaped(op, x, op.out().shape()));
  return op.root().is<to::reshape>() ? op.become(with_operand(op.root(), 0, x)) : refuse("");
}

/// The axes of a MEAN or a REDUCE_MAX that keeps them.
inline std::optional<ints> pooled_axes(node subject) {
  if (!subject.is<to::mean, to::reduce_max>() || subject[to::mean::keep_dims] == 0 ||
      !subject.out().shape().has_rank())
    return std::nullopt;
  const auto listed = subject.operand(1).known().integers();
  const auto axes =
      listed ? onnx_semantics::sorted_axes(*listed, subject.out().shape().rank()) : std::nullopt;
  return axes ? std::optional(as_ints(*axes)) : std::nullopt;
}

/// Pool(TRANSPOSE(x))  ->  TRANSPOSE(Pool(x)), which mostly moves nothing
inline outcome pool_before_transposing(const site& op) {
  auto axes = pooled_axes(op.root());
  const auto order = order_of(op.in().producer());
  if (!axes || !order) return refuse("");
  for (std::int64_t& axis : *axes) axis = order->at(static_cast<std::size_t>(axis));
  std::ranges::sort(*axes);
  return op.become(
      permuted(op.rw()[op.rw().make_like(op.root(), op.in().producer().operand(0), words(*axes))], *order));
}

/// Reshape(Pool(x))  ->  Pool(x), without the axes that it pools
inline outcome drop_pooled_axes(const site& op) {
  const node pool = op.in().producer();
  if (!pooled_axes(pool) || op.in().use_count() != 1 || pool.scope() != op.root().scope()) return refuse("");
  const out_port made = op.rw().make_like(pool, pool.operands(), to::mean::keep_dims = 0);
  return made.shape() == op.out().shape() ? op.become(made) : refuse("");
}

inline bool takes_activation(node subject) {
  return subject.is<to::add, to::average_pool_2d, to::conv_2d, to::conv_3d, to::depthwise_conv_2d, to::div,
                    to::fully_connected, to::max_pool_2d, to::mul, to::sub, to::transpose_conv>() &&
         subject.out().element() == element_type::f32 &&
         subject[to::add::fused_activation_function] == to::activations::none;
}

/// The op may lie behind Transposes, reshapes and slices.
inline outcome fuse_activation(const site& op) {
  std::vector<node> moves;
  out_port value = op.in();
  for (; value.use_count() == 1 &&
         (is<to::slice, to::strided_slice, to::transpose>(value) || only_reshapes(value.producer()));
       value = value.producer().operand(0))
    moves.push_back(value.producer());
  const node layer = value.producer();
  if (value.use_count() != 1 || layer.scope() != op.root().scope() || !takes_activation(layer))
    return refuse("");
  const std::int64_t bounded =
      op.root().is<to::relu6>() ? to::activations::relu6 : to::activations::relu_n1_to_1;
  const attribute activation =
      (to::add::fused_activation_function = op.root().is<to::relu>() ? to::activations::relu : bounded)
          .setting;
  term y = op.rw()[op.rw().make_like(layer, layer.operands(), activation)];
  for (; !moves.empty(); moves.pop_back()) y = with_operand(moves.back(), 0, y);
  return op.become(y);
}

/// ADD(layer without a bias, a constant for each channel)  ->  the layer with that bias
inline outcome fuse_bias(const site& op) {
  const std::size_t side = to::weighted_form_of(op.in(0).producer()) ? 0 : 1;
  const node layer = op.in(side).producer();
  const auto form = to::weighted_form_of(layer);
  const term addend = op.in(1 - side);
  if (!form || op.in(side).use_count() != 1 || layer.scope() != op.root().scope() ||
      !takes_activation(layer) || !takes_activation(op.root()))
    return refuse("");
  const dim channels = layer.out().shape()[-1];
  const out_port bias = layer.operand(form->bias);
  const bool is_stored =
      addend.value() || (is<to::dequantize>(addend) && addend.producer().operand(0).value());
  if (!is_stored || addend.shape()[-1] != channels || addend.shape().element_count() != channels ||
      rank_of(addend) > rank_of(layer.out()) ||
      (bias && !all_elements(bias.value(), [](double item) { return item == 0; })))
    return refuse("");
  std::vector<out_port> operands = layer.operands();
  operands.resize(form->bias + 1);
  operands.back() = reshaped(op, addend, {channels});
  return op.become(op.rw().make_like(layer, operands));
}

/// layer * number  or  layer + number  ->  the layer with other weights or another bias
inline outcome fuse_number(const site& op) {
  using helpers::combination;
  const node layer = op.in(0).producer();
  const auto form = to::weighted_form_of(layer);
  if (!form || !decompositions::lone_number(op.in(1), op.in(0)) || op.in(0).use_count() != 1 ||
      layer.scope() != op.root().scope() || !takes_activation(layer) || !takes_activation(op.root()) ||
      op.rw().is_exact())
    return refuse("");
  const bool scales = op.root().is<to::mul>();
  std::vector<out_port> operands = layer.operands();
  for (const std::size_t index : scales ? std::vector{form->bias, form->weights} : std::vector{form->bias}) {
    const term old = op.rw()[layer.operand(index)];
    const tensor changed =
        old && helpers::may_change(old)
            ? helpers::combined(old.value(), scales ? combination::product : combination::sum,
                                op.in(1).value().reshaped({}))
            : tensor();
    if (!changed) return refuse("its weights are not constants of its own");
    operands[index] = in_place_of(old, changed);
  }
  return op.become(op.rw().make_like(layer, operands));
}

inline outcome fuse_adjoint(const site& op) {
  ints swap = axis_range(0, rank_of(op.in(1)));
  std::swap(swap.back(), swap.at(swap.size() - 2));
  if (order_of(op.in(1).producer()) != swap || op.in(1).use_count() != 1) return refuse("");
  return op.become(with_operand(op.root(), 1, op.rw()[op.in(1).producer().operand(0)],
                                to::batch_matmul::adj_y = 1 - op[to::batch_matmul::adj_y]));
}

inline outcome fuse_rsqrt(const site& op) {
  if (decompositions::lone_number(op.in(0), op.in(1)) != 1 || !is<to::sqrt>(op.in(1)) ||
      op.in(1).use_count() != 1 || !takes_activation(op.root()) || op.rw().is_exact())
    return refuse("");
  return op.become<to::rsqrt>(op.in(1).producer().operand(0));
}

inline constexpr std::array fusion_rules{
    rule<to::expand_dims, to::reshape, to::squeeze, to::transpose>(move_weight),
    rule<to::transpose>(simplify_transpose),
    rule<to::expand_dims, to::reshape, to::squeeze>(merge_reshapes),
    rule<to::expand_dims, to::reshape, to::squeeze>(drop_pooled_axes),
    rule<to::mean, to::reduce_max>(pool_before_transposing),
    rule<to::add>(fuse_bias),
    rule<to::add, to::mul>(fuse_number),
    rule<to::relu, to::relu6, to::relu_n1_to_1>(fuse_activation),
    rule<to::batch_matmul>(fuse_adjoint),
    rule<to::div>(fuse_rsqrt),
};

}  // namespace to_tflite

namespace passes {
struct fuse_tflite_ops;
struct lower_tflite_control_flow;
}  // namespace passes

/// The base of the passes that take turns on a graph of TFLite's ops, once it is lowered.
struct tflite_fusion {
  static constexpr phase stage = phase::back;
  static constexpr std::string_view group = "tflite";
  using run_after = list<passes::lower_tflite_control_flow>;

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target.name() == "tflite";
  }
};

template <>
struct pass<passes::fuse_tflite_ops> : tflite_fusion {
  static constexpr const auto& rules = to_tflite::fusion_rules;
};

}  // namespace regraft
