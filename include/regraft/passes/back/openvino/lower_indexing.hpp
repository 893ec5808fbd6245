// Ops that take or give indices, for OpenVINO IR.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/passes/back/openvino/helpers/empty_axes.hpp"
#include "regraft/passes/back/openvino/helpers/narrow_integers.hpp"

namespace regraft {
namespace to_openvino {

/// The runtime folds a permutation of the channels into a following convolution as if it were its own
/// inverse, which a shuffle is not. It leaves alone a Gather whose axis counts from the back.
inline outcome gather_along(const site& op) {
  const std::int64_t picked = from_front(op[from::gather::axis], op.in());
  // It drops one that picks the only element, whatever axes the indices have.
  if (op.in().shape()[picked] == 1 && op.in(1).value() && op.in(1).value().size() == 1) {
    const std::int64_t added = rank_of(op.in(1)) - 1;
    if (added == 0) return pass_through(op);
    return op.become(added < 0 ? squeeze(op.in(), {picked})
                               : unsqueeze(op.in(), axis_range(picked, picked + added)));
  }
  const bool may_permute_channels = rank_of(op.in(0)) > 2 && rank_of(op.in(1)) == 1;
  const std::int64_t axis = picked - (may_permute_channels ? rank_of(op.in()) : 0);
  return op.become<to::gather>(op.in(0), op.in(1), make_scalar(axis), to::gather::batch_dims = 0);
}

inline outcome gather_elements(const site& op) {
  const std::int64_t axis = from_front(op[from::gather_elements::axis], op.in());
  // ONNX lets the indices cover a corner of the data alone.
  term x = op.in();
  for (const std::int64_t other : axis_range(0, rank_of(x))) {
    if (other != axis && x.shape()[other] != op.in(1).shape()[other])
      x = cropped(x, other, count_of(op.in(1), {other}));
  }
  return op.become<to::gather_elements>(x, op.in(1), to::gather_elements::axis = axis);
}

inline outcome gather_nd(const site& op) {
  return op.become<to::gather_nd>(op.in(0), op.in(1),
                                  to::gather_nd::batch_dims = op[from::gather_nd::batch_dims]);
}

/// Empty for a reduction that OpenVINO lacks or rounds otherwise.
inline std::string scatter_reduction(const site& op) {
  const std::string_view given = op[from::scatter_nd::reduction];
  if (given == "add") return "sum";
  if (given == "mul") return "prod";
  return std::string(given == "none" || given == "min" || given == "max" ? given : "");
}

inline outcome scatter_elements(const site& op) {
  using tag = to::scatter_elements_update;
  if (scatter_reduction(op).empty()) return refuse("its reduction is ", op[from::scatter_nd::reduction]);
  return op.become<tag>(op.root().operands(), make_scalar(op[from::scatter_elements::axis]),
                        tag::reduction = scatter_reduction(op), tag::use_init_val = 1);
}

inline outcome scatter_nd(const site& op) {
  using tag = to::scatter_nd_update;
  if (scatter_reduction(op).empty()) return refuse("its reduction is ", op[from::scatter_nd::reduction]);
  return op.become<tag>(op.root().operands(), tag::reduction = scatter_reduction(op));
}

inline outcome one_hot(const site& op) {
  const term depth = converted(as_scalar(op.in(1)), element_type::i64);
  term indices = converted(op.in(0), element_type::i64);
  if (op.opset() >= 11) indices = select(indices < 0, indices + depth, indices);
  return op.become<to::one_hot>(indices, depth, gather(op.in(2), 1), gather(op.in(2), 0),
                                to::one_hot::axis = op[from::one_hot::axis]);
}

inline outcome non_zero(const site& op) {
  if (rank_of(op.in()) == 0) return refuse("its input is a scalar");
  return op.become<to::non_zero>(op.in(), to::non_zero::output_type = "i64");
}

inline outcome compress(const site& op) {
  const std::int64_t* axis = op.root().find(from::compress::axis);
  const term places = gather(make<from::non_zero>(op.in(1)), 0);
  return op.become(axis != nullptr ? gather(op.in(), places, *axis) : gather(reshape(op.in(), {-1}), places));
}

inline outcome reverse_sequence(const site& op) {
  using tag = to::reverse_sequence;
  return op.become<tag>(op.in(0), op.in(1), tag::batch_axis = op[from::reverse_sequence::batch_axis],
                        tag::seq_axis = op[from::reverse_sequence::time_axis]);
}

/// Values and indices. Of equal values the first comes first.
inline node best(const term& x, const term& count, std::int64_t axis, bool largest) {
  using tag = to::top_k;
  return make<tag>(x, count, outputs{2}, tag::axis = axis, tag::mode = largest ? "max" : "min",
                   tag::sort = "value", tag::stable = 1, tag::index_element_type = "i64")
      .producer();
}

inline outcome top_k(const site& op) {
  const term count = op.in(1) ? as_scalar(op.in(1)) : op.constant(make_scalar(op[from::top_k::k]));
  const std::int64_t axis = from_front(op[from::top_k::axis], op.in());
  const bool largest = op[from::top_k::largest] != 0;
  if (provably_positive(op.out().shape()[axis]))
    return op.become(best(op.in(), count, axis, largest).outputs());
  // OpenVINO needs a count of at least 1.
  std::vector<out_port> found = best(op.in(), max(count, 1), axis, largest).outputs();
  const term end = reshape(count, {1});
  for (out_port& part : found) part = cropped(op.rw()[part], axis, end);
  return op.become(found);
}

inline outcome arg_extreme(const site& op) {
  if (op[from::arg_max::select_last_index] != 0) return refuse("it selects the last index");
  const std::int64_t axis = from_front(op[from::arg_max::axis], op.in());
  const term one = op.constant(make_scalar(std::int64_t{1}));
  const out_port index = best(op.in(), one, axis, op.root().is<from::arg_max>()).out(1);
  return op[from::arg_max::keepdims] != 0 ? op.become(index) : op.become<to::squeeze>(index, ints{axis});
}

inline constexpr std::array indexing_rules{
    rule<from::arg_max, from::arg_min>(checked<arg_extreme>),
    rule<from::compress>(checked<compress>),
    rule<from::gather>(checked<gather_along>),
    rule<from::gather_elements>(checked<gather_elements>),
    rule<from::gather_nd>(checked<gather_nd>),
    rule<from::non_zero>(checked<non_zero>),
    rule<from::one_hot>(checked<one_hot>),
    rule<from::reverse_sequence>(checked<reverse_sequence>),
    rule<from::scatter, from::scatter_elements>(checked<wrapping<scatter_elements>>),
    rule<from::scatter_nd>(checked<wrapping<scatter_nd>>),
    rule<from::top_k>(checked<top_k>),
};

}  // namespace to_openvino

namespace passes {
struct lower_indexing;
}

template <>
struct pass<passes::lower_indexing> {
  static constexpr const auto& rules = to_openvino::indexing_rules;
};

}  // namespace regraft
