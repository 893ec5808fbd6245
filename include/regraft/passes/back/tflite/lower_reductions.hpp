// Reductions, searches and matrix products, for TFLite.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "regraft/passes/back/tflite/helpers/shapes.hpp"

namespace regraft {
namespace to_tflite {

template <op_type Op>
term reduced(const term& x, const ints& axes, bool keeps_axes) {
  return axes.empty() ? x : make<Op>(x, words(axes), Op::keep_dims = keeps_axes ? 1 : 0);
}

template <op_type Op>
outcome reduction(const site& op) {
  const auto axes = onnx_semantics::reduced_axes(op.root());
  if (!axes) return refuse("its axes are not constant");
  return op.become(reduced<Op>(op.in(), as_ints(*axes), onnx_semantics::keeps_reduced_axes(op.root())));
}

/// The greatest of no narrow integers is the least of their type, not that of the type that carries them.
template <op_type Op>
outcome reduction_to_extreme(const site& op) {
  const element_type element = op.in().element();
  const auto axes = onnx_semantics::reduced_axes(op.root());
  if (!axes || !is_integer(element) || bit_width(element) >= 32 ||
      provably_positive(op.in().shape().element_count()))
    return kernel<reduction<Op>, plain_numbers>(op);
  const term found = reduced<Op>(cast(op.in(), element_type::i32), as_ints(*axes),
                                 onnx_semantics::keeps_reduced_axes(op.root()));
  const int count = 1 << bit_width(element);
  const int least = is_signed_integer(element) ? -count / 2 : 0;
  return op.become(cast(min(max(found, least), least + count - 1), element));
}

template <op_type Op>
outcome global_pool(const site& op) {
  return op.become(reduced<Op>(op.in(), axis_range(2, rank_of(op.in())), true));
}

template <op_type Op>
outcome search(const site& op) {
  if (op[from::arg_max::select_last_index] != 0) return refuse("TFLite finds the first of equals");
  const std::int64_t axis = from_front(op[from::arg_max::axis], op.in());
  const term places = make<Op>(op.in(), word(axis), Op::to = static_cast<std::int64_t>(element_type::i64));
  return op.become(op[from::arg_max::keepdims] != 0 ? unsqueeze(places, {axis}) : places);
}

inline outcome top_k(const site& op) {
  const std::int64_t axis = from_front(op[from::top_k::axis], op.in());
  const std::int64_t last = rank_of(op.in()) - 1;
  const bool is_largest = op[from::top_k::largest] != 0;
  // This turns the order round, and overflows nowhere.
  const auto turned = [&](const term& x) { return is_largest ? x : is_floating(x.element()) ? -x : -1 - x; };
  const term count = op.in(1) ? as_scalar(as_words(op, op.in(1))) : op.constant(word(op[from::top_k::k]));
  const node found =
      make<to::topk_v2>(turned(with_axis_moved(op.in(), axis, last)), count, outputs{2}).producer();
  const term values = turned(with_axis_moved(op.rw()[found.out(0)], last, axis));
  return op.become({values, cast(with_axis_moved(op.rw()[found.out(1)], last, axis), element_type::i64)});
}

inline outcome running_sum(const site& op) {
  const auto axis = only_element(op.in(1)).constant();
  if (!axis) return refuse("its axis is not constant");
  return op.become<to::cumsum>(op.in(), word(from_front(*axis, op.in())),
                               to::cumsum::exclusive = op[from::cum_sum::exclusive],
                               to::cumsum::reverse = op[from::cum_sum::reverse]);
}

template <op_type Op>
outcome softmax(const site& op) {
  const auto axes = onnx_semantics::softmax_axes(op.root());
  if (!axes || axes->size() != 1) return refuse("it is over several axes");
  const std::int64_t axis = as_ints(*axes).front();
  const std::int64_t last = rank_of(op.in()) - 1;
  return op.become(with_axis_moved(make<Op>(with_axis_moved(op.in(), axis, last)), last, axis));
}

/// `weights` has a row for each output. A null `bias` is zeros, which the oldest kernels need.
inline term dense(const site& op, const term& x, const term& weights, const term& bias) {
  return make<to::fully_connected>(x, weights, bias ? bias : zero_bias(op, weights.shape()[0]),
                                   to::fully_connected::keep_num_dims = rank_of(x) != 2 ? 1 : 0);
}

inline bool is_dense_weight(const term& weights) {
  return weights.shape().has_rank(2) && weights.shape().is_static() && weights.shape().element_count() != 0 &&
         is_weight(weights);
}

inline outcome matrix_product(const site& op) {
  const term a = op.in(0);
  const term b = op.in(1);
  if (const term sizes = a.shape()[-1] == 0 ? word_list(op, op.out().shape().sizes()) : op.rw()[{}])
    return op.become<to::fill>(sizes, make_scalar(0.0F));
  if (rank_of(b) == 1) return op.become(squeeze(matmul(a, unsqueeze(b, {1})), {rank_of(a) - 1}));
  if (rank_of(a) == 1) return op.become(squeeze(matmul(unsqueeze(a, {0}), b), {rank_of(b) - 2}));
  if (is_dense_weight(b)) return op.become(dense(op, a, permuted(b, {1, 0}), op.rw()[{}]));
  return op.become<to::batch_matmul>(a, b);
}

inline outcome gemm(const site& op) {
  using tag = from::gemm;
  const term addend = op.in(2);
  if (op[tag::alpha] != 1 || rank_of(op.in()) != 2 || !is_dense_weight(op.in(1))) return refuse("");
  const term x = op[tag::trans_a] != 0 ? permuted(op.in(0), {1, 0}) : op.in(0);
  const term weights = op[tag::trans_b] != 0 ? op.in(1) : permuted(op.in(1), {1, 0});
  if (!addend || (op[tag::beta] == 1 && addend.shape() == shape{weights.shape()[0]}))
    return op.become(dense(op, x, weights, addend));
  const term product = dense(op, x, weights, op.rw()[{}]);
  return op.become(op[tag::beta] == 0 ? product : product + scaled(addend, op[tag::beta]));
}

inline constexpr std::array reduction_rules{
    rule<from::arg_max>(kernel<search<to::arg_max>, narrow_numbers>),
    rule<from::arg_min>(kernel<search<to::arg_min>, narrow_numbers>),
    rule<from::cum_sum>(kernel<running_sum, plain_numbers>),
    rule<from::gemm>(kernel<gemm, reals>),
    rule<from::global_average_pool>(kernel<global_pool<to::mean>, reals>),
    rule<from::global_max_pool>(kernel<global_pool<to::reduce_max>, reals>),
    rule<from::log_softmax>(kernel<softmax<to::log_softmax>, reals>),
    rule<from::matmul>(kernel<matrix_product, reals>),
    rule<from::reduce_max>(kernel<reduction<to::reduce_any>, truths>),
    rule<from::reduce_max>(kernel<reduction_to_extreme<to::reduce_max>>),
    rule<from::reduce_mean>(kernel<reduction<to::mean>, reals>),
    rule<from::reduce_min>(kernel<reduction<to::reduce_all>, truths>),
    rule<from::reduce_min>(kernel<reduction_to_extreme<to::reduce_min>>),
    rule<from::reduce_prod>(kernel<reduction<to::reduce_prod>, plain_numbers>),
    rule<from::reduce_sum>(kernel<reduction<to::sum>, plain_numbers>),
    rule<from::softmax>(kernel<softmax<to::softmax>, reals>),
    rule<from::top_k>(kernel<top_k, plain_numbers>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_reductions;
}

template <>
struct pass<passes::lower_tflite_reductions> {
  static constexpr const auto& rules = to_tflite::reduction_rules;
};

}  // namespace regraft
