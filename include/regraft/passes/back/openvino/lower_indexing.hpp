// Ops that take or give indices, for OpenVINO IR.
#pragma once

#include <array>
#include <limits>
#include <string>

#include "regraft/passes/back/openvino/detail/empty_axes.hpp"
#include "regraft/passes/back/openvino/detail/narrow_integers.hpp"
#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// The runtime folds a permutation of the channels into a following convolution as if it were its own
/// inverse, which a shuffle is not. It leaves alone a Gather whose axis counts from the back.
inline outcome gather(const lowering& op) {
  const bool may_permute_channels = rank_of(op.in(0)) > 2 && rank_of(op.in(1)) == 1;
  const std::int64_t axis =
      from_front(op[from::gather::axis], op.in()) - (may_permute_channels ? rank_of(op.in()) : 0);
  return op.become<to::gather>({op.in(0), op.in(1), make_scalar(axis)}, {to::gather::batch_dims = 0});
}

inline outcome gather_elements(const lowering& op) {
  const std::int64_t axis = from_front(op[from::gather_elements::axis], op.in());
  // ONNX lets the indices cover a corner of the data alone.
  out_port data = op.in();
  for (const std::int64_t other : range_of_axes(0, rank_of(data))) {
    if (other == axis || data.shape()[other] == op.in(1).shape()[other]) continue;
    data = cropped(op, data, other, span_of(op, op.in(1), other, other + 1), op.in(1).shape()[other]);
  }
  return op.become<to::gather_elements>({data, op.in(1)}, {to::gather_elements::axis = axis});
}

inline outcome gather_nd(const lowering& op) {
  return op.become<to::gather_nd>({op.in(0), op.in(1)},
                                  {to::gather_nd::batch_dims = op[from::gather_nd::batch_dims]});
}

/// Empty for a reduction that OpenVINO lacks or rounds otherwise.
inline std::string scatter_reduction(const lowering& op) {
  const std::string_view given = op[from::scatter_nd::reduction];
  if (given == "add") return "sum";
  if (given == "mul") return "prod";
  return std::string(given == "none" || given == "min" || given == "max" ? given : "");
}

inline outcome scatter_elements(const lowering& op) {
  using tag = to::scatter_elements_update;
  if (scatter_reduction(op).empty()) return refuse("its reduction is ", op[from::scatter_nd::reduction]);
  return op.become<tag>({op.in(0), op.in(1), op.in(2), make_scalar(op[from::scatter_elements::axis])},
                        {tag::reduction = scatter_reduction(op), tag::use_init_val = 1});
}

inline outcome scatter_nd(const lowering& op) {
  if (scatter_reduction(op).empty()) return refuse("its reduction is ", op[from::scatter_nd::reduction]);
  return op.become<to::scatter_nd_update>({op.in(0), op.in(1), op.in(2)},
                                          {to::scatter_nd_update::reduction = scatter_reduction(op)});
}

inline outcome one_hot(const lowering& op) {
  const out_port depth = converted(op, as_scalar(op, op.in(1)), element_type::i64);
  out_port indices = converted(op, op.in(0), element_type::i64);
  if (op.subject().opset() >= 11)
    indices = op.select(op.apply<to::less>(indices, 0), op.apply<to::add>(indices, depth), indices);
  const auto level = [&](std::int64_t index) { return gathered(op, op.in(2), make_scalar(index)); };
  return op.become<to::one_hot>({indices, depth, level(1), level(0)},
                                {to::one_hot::axis = op[from::one_hot::axis]});
}

inline out_port non_zero_places(const lowering& op, const out_port& data) {
  return op.make<to::non_zero>(tensor_type(element_type::i64, {rank_of(data), dim()}), {data},
                               {to::non_zero::output_type = "i64"});
}

inline outcome non_zero(const lowering& op) {
  return rank_of(op.in()) > 0 ? op.become(non_zero_places(op, op.in())) : refuse("its input is a scalar");
}

inline outcome compress(const lowering& op) {
  const std::int64_t* axis = op.subject().find(from::compress::axis);
  const out_port places = gathered(op, non_zero_places(op, op.in(1)), make_scalar(std::int64_t{0}));
  return op.become(axis != nullptr ? gathered(op, op.in(), places, *axis)
                                   : gathered(op, reshaped(op, op.in(), {-1}), places));
}

inline outcome reverse_sequence(const lowering& op) {
  return op.become<to::reverse_sequence>(
      {op.in(0), op.in(1)}, {to::reverse_sequence::batch_axis = op[from::reverse_sequence::batch_axis],
                             to::reverse_sequence::seq_axis = op[from::reverse_sequence::time_axis]});
}

/// Values and indices. Of equal values the first comes first.
inline node best(const lowering& op, const out_port& data, const out_port& count, std::int64_t axis,
                 bool largest) {
  dims sizes = data.shape().sizes();
  sizes.at(static_cast<std::size_t>(axis)) = count.known().elements().value_or(dims(1)).at(0);
  return op.make_node<to::top_k>(
      std::array{tensor_type(data.element(), sizes), tensor_type(element_type::i64, sizes)}, {data, count},
      {to::top_k::axis = axis, to::top_k::mode = largest ? "max" : "min", to::top_k::sort = "value",
       to::top_k::stable = 1, to::top_k::index_element_type = "i64"});
}

inline outcome top_k(const lowering& op) {
  const out_port count = op.in(1) ? as_scalar(op, op.in(1)) : op.value(make_scalar(op[from::top_k::k]));
  const std::int64_t axis = from_front(op[from::top_k::axis], op.in());
  const bool largest = op[from::top_k::largest] != 0;
  if (provably_positive(op.out().shape()[axis]))
    return op.become(best(op, op.in(), count, axis, largest).outputs());
  // OpenVINO needs a count of at least 1.
  std::vector<out_port> found = best(op, op.in(), op.apply<to::maximum>(count, 1), axis, largest).outputs();
  const out_port end = reshaped(op, count, {1});
  for (out_port& part : found) part = cropped(op, part, axis, end, op.out().shape()[axis]);
  return op.become(found);
}

inline outcome arg_extreme(const lowering& op) {
  const std::int64_t axis = from_front(op[from::arg_max::axis], op.in());
  const bool last = op[from::arg_max::select_last_index] != 0;
  const out_port data =
      last ? op.make<to::slice>(type_of(op.in()), {op.in(), ints{-1}, ints{-open_end}, ints{-1}, ints{axis}})
           : op.in();
  out_port index =
      best(op, data, op.scalar(1, element_type::i64), axis, op.subject().is<from::arg_max>()).out(1);
  if (last) index = op.apply<to::subtract>(op.apply<to::subtract>(size_of(op, data, axis), 1), index);
  return op[from::arg_max::keepdims] != 0 ? op.become(index) : op.become<to::squeeze>({index, ints{axis}});
}

inline outcome hardmax(const lowering& op) {
  const auto axes = onnx_semantics::softmax_axes(op.subject());
  if (!axes || axes->size() != 1) return refuse("it works on several axes");
  const std::int64_t axis = as_ints(*axes).front();
  const out_port winner = best(op, op.in(), op.scalar(1, element_type::i64), axis, true).out(1);
  const out_port places = along_axis(op, positions(op, op.in(), axis), axis, rank_of(op.in()));
  return op.become(converted(op, op.apply<to::equal>(places, winner), op.out().element()));
}

inline constexpr std::array indexing_rules{
    rule<from::arg_max, from::arg_min>(arg_extreme),
    rule<from::compress>(compress),
    rule<from::gather>(gather),
    rule<from::gather_elements>(gather_elements),
    rule<from::gather_nd>(gather_nd),
    rule<from::hardmax>(hardmax),
    rule<from::non_zero>(non_zero),
    rule<from::one_hot>(one_hot),
    rule<from::reverse_sequence>(reverse_sequence),
    rule<from::scatter, from::scatter_elements>(wrapping<scatter_elements>),
    rule<from::scatter_nd>(wrapping<scatter_nd>),
    rule<from::top_k>(top_k),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_indexing;
}

template <>
struct pass<passes::lower_indexing> : detail::to_openvino::table_pass<detail::to_openvino::indexing_rules> {};

}  // namespace regraft
