// Shape rules of TFLite's control flow, and of its commonest operators. `add_tflite_ops`, in
// passes/definitions/tflite.hpp, adds these and defines the rest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "regraft/dialects/onnx/detail/shapes/control_flow.hpp"
#include "regraft/dialects/onnx/detail/shapes/elementwise.hpp"
#include "regraft/dialects/onnx/detail/shapes/indexing.hpp"
#include "regraft/dialects/onnx/detail/shapes/movement.hpp"
#include "regraft/dialects/onnx/detail/shapes/products.hpp"
#include "regraft/dialects/onnx/detail/shapes/reshaping.hpp"
#include "regraft/dialects/tflite/ops.hpp"

namespace regraft {
namespace detail::tflite_shapes {

namespace t = tflite_ops;
using namespace onnx_shapes;

/// `Rule`, which knows nothing of quantization or of a fused activation, on at least `Count` inputs.
template <std::size_t Count, shape_rule Rule>
void plainly(inference& op) {
  needing<Count, Rule>(op);
  const std::int64_t* element = op.subject().find(t::quantize::to);
  if (element != nullptr || op[t::add::fused_activation_function] != t::activations::none)
    set_tensor(op, element != nullptr ? element_numbered(*element) : op.output().element, op.output().shape);
}

inline void dequantize(inference& op) { set_tensor(op, element_type::f32, op.input(0).shape); }

inline dim window_count(inference& op, const dim& size, const dim& kernel, std::int64_t stride,
                        std::int64_t dilation) {
  if (stride < 1 || dilation < 1 || provably_less(kernel, 1)) op.contradiction("its window is malformed");
  if (op[t::conv_2d::padding] == t::same_padding) return ceil_div(size, stride);
  dim count = floor_div(size - ((kernel - 1) * dilation) - 1, stride) + 1;
  if (provably_less(count, 0)) op.contradiction("its window is larger than its input");
  return count;
}

inline void slide(inference& op, const dim& height, const dim& width, const dim& channels) {
  using tag = t::conv_2d;
  const shape x = of_rank(op, 0, 4);
  set_shape(op, {x[0], window_count(op, x[1], height, op[tag::stride_h], op[tag::dilation_h_factor]),
                 window_count(op, x[2], width, op[tag::stride_w], op[tag::dilation_w_factor]), channels});
}

inline void convolve(inference& op) {
  const shape weights = of_rank(op, 1, 4);
  slide(op, weights[1], weights[2], weights[op.subject().is<t::conv_2d>() ? 0 : 3]);
}

inline void convolve_backward(inference& op) { set_tensor(op, op.input(2).element, list_input(op, 0, 4)); }

inline void pool(inference& op) {
  slide(op, op[t::max_pool_2d::filter_height], op[t::max_pool_2d::filter_width], op.input(0).shape[3]);
}

inline void fully_connected(inference& op) {
  const shape weights = of_rank(op, 1, 2);
  const shape& x = op.input(0).shape;
  if (op[t::fully_connected::keep_num_dims] == 0)
    return set_shape(
        op,
        {x.has_rank(2) && x[1] == weights[1] ? x[0] : floor_div(x.element_count(), weights[1]), weights[0]});
  if (!ranked(op, 0, 1)) return set_shape(op, {});
  op.require_equal(x[-1], weights[1], "the inner sizes");
  set_shape(op, with_size(x, x.rank() - 1, weights[0]));
}

inline void batch_matmul(inference& op) {
  if (!ranked(op, 0, 2) || !ranked(op, 1, 2)) return set_shape(op, {});
  const shape& a = op.input(0).shape;
  const shape& b = op.input(1).shape;
  const std::int64_t rows = op[t::batch_matmul::adj_x] != 0 ? -1 : -2;
  const std::int64_t columns = op[t::batch_matmul::adj_y] != 0 ? -2 : -1;
  op.require_equal(a[-3 - rows], b[-3 - columns], "the inner sizes");
  const shape stack = require_broadcast(op, shape(part(a, 0, a.rank() - 2)), shape(part(b, 0, b.rank() - 2)));
  set_shape(op, joined(stack.sizes(), {a[rows], b[columns]}));
}

inline void reshape(inference& op) { reshape_to_target(op, false); }

inline void transpose(inference& op) {
  const shape& sizes = op.input(0).shape;
  const auto listed = op.input(1).integers();
  if (!listed) return set_shape(op, rank_only(sizes));
  if (!sizes.has_rank()) return set_shape(op, shape::of_rank(listed->size()));
  const auto order = normalize_axes(*listed, sizes.rank());
  if (!order || order->size() != sizes.rank())
    return op.contradiction(*listed, " is no permutation of the input's axes");
  set_permuted(op, *order);
}

inline void reduce(inference& op) {
  const auto listed = op.input(1).integers();
  if (!listed || !op.input(0).shape.has_rank()) return set_shape(op, {});
  std::vector<bool> reduced(op.input(0).shape.rank());
  for (const std::int64_t axis : *listed) {
    if (const auto found = input_axis(op, axis)) reduced[*found] = true;
  }
  dims sizes;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (!reduced[axis] || op[t::mean::keep_dims] != 0)
      sizes.push_back(reduced[axis] ? 1 : op.input(0).shape[axis]);
  }
  set_shape(op, std::move(sizes));
}

inline void gather(inference& op) {
  if (op[t::gather::batch_dims] == 0) return onnx_shapes::gather(op);
  const shape& picks = op.input(1).shape;
  const auto axis = input_axis(op, op[t::gather::axis]);
  if (!axis || !picks.has_rank()) return set_shape(op, {});
  const auto shared = normalize_axis(op[t::gather::batch_dims], picks.rank()).value_or(picks.rank());
  set_shape(op, spliced(op.input(0).shape, *axis, 1, part(picks, shared)));
}

inline void pad(inference& op) {
  const shape& x = op.input(0).shape;
  if (!x.has_rank()) return set_shape(op, {});
  const dims amounts = list_input(op, 1, 2 * x.rank());
  dims sizes;
  for (const dim& size : x)
    sizes.push_back(size + amounts[2 * sizes.size()] + amounts[(2 * sizes.size()) + 1]);
  set_shape(op, std::move(sizes));
}

/// A size of -1 takes the rest.
inline void slice(inference& op) {
  const shape& x = op.input(0).shape;
  if (!x.has_rank()) return set_shape(op, {});
  const dims starts = list_input(op, 1, x.rank());
  dims sizes = list_input(op, 2, x.rank());
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    if (!provably_nonnegative(sizes[axis])) sizes[axis] = sizes[axis] == -1 ? x[axis] - starts[axis] : dim();
    if (provably_less(starts[axis], 0) || provably_less(x[axis], starts[axis] + sizes[axis]))
      op.contradiction("it reaches outside axis ", axis);
  }
  set_shape(op, std::move(sizes));
  const auto first = x.is_static() ? to_ints(starts) : std::nullopt;
  if (first)
    move_elements(op,
                  [&](ints& index) { std::ranges::transform(index, *first, index.begin(), std::plus()); });
}

inline void split(inference& op) {
  const shape& x = op.input(1).shape;
  const auto axis =
      normalize_axis(scalar_input(op, 0).constant().value_or(std::ssize(x.sizes())), x.sizes().size());
  if (axis) require_multiple(op, x[*axis], op.output_count());
  for (std::size_t index = 0; index < op.output_count(); ++index) {
    const dim size = axis ? floor_div(x[*axis], op.output_count()) : dim();
    set_tensor(op, op.input(1).element, axis ? with_size(x, *axis, size) : rank_only(x), index);
  }
}

inline void squeeze(inference& op) {
  const shape& x = op.input(0).shape;
  const ints& listed = op[t::squeeze::squeeze_dims];
  const auto axes = x.has_rank() ? require_axes(op, listed, x.rank()) : std::nullopt;
  if (!axes || (listed.empty() && !x.is_static())) return set_shape(op, {});
  dims kept;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(*axes, axis) == 0 || (listed.empty() && x[axis] != 1)) {
      kept.push_back(x[axis]);
    } else {
      op.require_equal(x[axis], 1, "a squeezed size and 1");
    }
  }
  set_reshaped(op, std::move(kept));
}

inline void shape_of(inference& op) {
  const shape& sizes = op.input(0).shape;
  set_tensor(op, element_numbered(op[t::shape::to]), {sizes.has_rank() ? dim(sizes.rank()) : dim()});
  if (sizes.has_rank()) op.output().set_elements(sizes.sizes());
}

inline void suppress_boxes(inference& op) {
  set_tensor(op, element_type::i32, {max(scalar_input(op, 2), 0)});
  set_tensor(op, element_type::i32, shape::scalar(), 1);
}

/// Operand 8 of an LSTM, or 2 of an RNN, weighs the previous output.
inline void recur(inference& op) {
  const shape x = of_rank(op, 0, 3);
  set_shape(op, {x[0], x[1], op.input(op.subject().is<t::unidirectional_sequence_lstm>() ? 8 : 2).shape[1]});
}

inline std::vector<facts> inputs_from(const inference& op, std::size_t first) {
  std::vector<facts> given;
  for (std::size_t index = first; index < op.input_count(); ++index) given.push_back(op.input(index));
  return given;
}

inline void branch(inference& op) {
  const std::vector<facts> given = inputs_from(op, 1);
  const body then_body = require_body(op, t::if_::then_body, given.size(), op.output_count());
  const body else_body = require_body(op, t::if_::else_body, given.size(), op.output_count());
  if (op.contradicted()) return;
  const std::vector<facts> if_true = op.infer_body(then_body, given);
  const std::vector<facts> if_false = op.infer_body(else_body, given);
  for (std::size_t index = 0; index < op.output_count(); ++index)
    op.output(index) = either(if_true[index], if_false[index]);
}

inline void repeat(inference& op) {
  std::vector<facts> carried = inputs_from(op, 0);
  const body condition = require_body(op, t::while_::condition, carried.size(), 1);
  const body repeated = require_body(op, t::while_::body, carried.size(), carried.size());
  if (carried.size() != op.output_count()) op.contradiction("it needs as many outputs as inputs");
  if (op.contradicted()) return;
  const std::vector<facts> last = infer_repeated(op, repeated, carried, 0, carried.size());
  op.infer_body(condition, carried);
  for (std::size_t index = 0; index < last.size(); ++index)
    op.output(index) = either(op.input(index), last[index]);
}

}  // namespace detail::tflite_shapes

inline void add_tflite_shape_rules(dialect& ops) {
  namespace t = tflite_ops;
  namespace own = detail::tflite_shapes;
  namespace onnx = detail::onnx_shapes;
  using own::plainly;
  ops.infer<t::cos, t::dynamic_update_slice, t::elu, t::exp, t::gelu, t::hard_swish, t::leaky_relu, t::log,
            t::log_softmax, t::logistic, t::quantize, t::relu, t::relu6, t::relu_0_to_1, t::relu_n1_to_1,
            t::rsqrt, t::sin, t::softmax, t::sqrt, t::square, t::tanh>(plainly<1, onnx::like_input>);
  ops.infer<t::add>(plainly<2, onnx::arithmetic<onnx::sum_of>>);
  ops.infer<t::sub>(plainly<2, onnx::arithmetic<onnx::difference_of>>);
  ops.infer<t::mul>(plainly<2, onnx::arithmetic<onnx::product_of>>);
  ops.infer<t::div>(plainly<2, onnx::arithmetic<onnx::quotient_of>>);
  ops.infer<t::maximum>(plainly<2, onnx::arithmetic<onnx::greatest_of>>);
  ops.infer<t::minimum>(plainly<2, onnx::arithmetic<onnx::least_of>>);
  ops.infer<t::neg>(plainly<1, onnx::arithmetic<onnx::negative_of>>);
  ops.infer<t::floor_mod>(plainly<2, onnx::arithmetic<onnx::modulus_of>>);
  ops.infer<t::less>(onnx::needing<2, onnx::comparison<onnx::is_less>>);
  ops.infer<t::pad, t::padv2>(plainly<2, own::pad>);
  ops.infer<t::slice>(onnx::needing<3, own::slice>);
  ops.infer<t::split>(onnx::needing<2, own::split>);
  ops.infer<t::squeeze>(onnx::needing<1, own::squeeze>);
  ops.infer<t::expand_dims>(onnx::needing<2, onnx::unsqueeze>);
  ops.infer<t::broadcast_to>(onnx::needing<2, onnx::expand>);
  ops.infer<t::cast>(onnx::needing<1, onnx::cast>);
  ops.infer<t::dequantize>(onnx::needing<1, own::dequantize>);
  ops.infer<t::conv_2d, t::depthwise_conv_2d>(plainly<2, own::convolve>);
  ops.infer<t::average_pool_2d, t::l2_pool_2d, t::max_pool_2d>(plainly<1, own::pool>);
  ops.infer<t::transpose_conv>(plainly<3, own::convolve_backward>);
  ops.infer<t::fully_connected>(plainly<2, own::fully_connected>);
  ops.infer<t::batch_matmul>(plainly<2, own::batch_matmul>);
  ops.infer<t::mean>(plainly<2, own::reduce>);
  ops.infer<t::concatenation>(plainly<1, onnx::concat>);
  ops.infer<t::gather>(onnx::needing<2, own::gather>);
  ops.infer<t::reshape>(onnx::needing<2, own::reshape>);
  ops.infer<t::shape>(onnx::needing<1, own::shape_of>);
  ops.infer<t::transpose>(onnx::needing<2, own::transpose>);
  ops.infer<t::non_max_suppression_v4>(onnx::needing<5, own::suppress_boxes>);
  ops.infer<t::unidirectional_sequence_lstm, t::unidirectional_sequence_rnn>(plainly<1, own::recur>);
  ops.infer<t::if_>(onnx::needing<1, own::branch>);
  ops.infer<t::while_>(own::repeat);
}

}  // namespace regraft
