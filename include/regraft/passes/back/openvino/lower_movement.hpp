// Ops that reshape, cut, join or make tensors, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// A list that older opsets keep in an attribute and newer ones in an input. Null if there is neither.
template <class Op>
out_port list_operand(const lowering& op, const attribute_key<Op, ints>& key, std::size_t index) {
  return op.subject().find(key) != nullptr ? op.value(op[key]) : op.in(index);
}

inline outcome reshape(const lowering& op) {
  const bool copies = op[from::reshape::allowzero] == 0;
  return op.become<to::reshape>({op.in(0), op.in(1)}, {to::reshape::special_zero = copies ? 1 : 0});
}

inline outcome flatten(const lowering& op) {
  return op.become(flattened(op, op.in(), from_front(op[from::flatten::axis], op.in())));
}

template <op_type Op>
outcome change_rank(const lowering& op) {
  if (rank_of(op.in()) == rank_of(op.out())) return pass_through(op);
  const auto axes = std::same_as<Op, to::squeeze> ? onnx_semantics::squeezed_axes(op.subject())
                                                  : onnx_semantics::unsqueezed_axes(op.subject());
  if (!axes) return refuse("its axes are unknown");
  if (op.in().shape().element_count() != 0) return op.become<Op>({op.in(), as_ints(*axes)});
  // The runtime would solve for a dynamic size beside the 0.
  ints sources = range_of_axes(0, rank_of(op.in()));
  if constexpr (std::same_as<Op, to::squeeze>) {
    std::erase_if(sources, [&](std::int64_t axis) { return std::ranges::count(as_ints(*axes), axis) > 0; });
  } else {
    ints added = as_ints(*axes);
    std::ranges::sort(added);
    for (const std::int64_t axis : added) sources.insert(sources.begin() + axis, rank_of(op.in()));
  }
  const out_port sizes = gathered(op, joined(op, {shape_of(op, op.in()), op.value(ints{1})}), sources);
  return op.become(reshaped_to(op, op.in(), sizes, op.out().shape()));
}

inline outcome transpose(const lowering& op) {
  const auto order = onnx_semantics::permutation(op.subject());
  return order ? op.become<to::transpose>({op.in(), as_ints(*order)}) : refuse("its perm is no permutation");
}

inline outcome concat(const lowering& op) {
  const std::vector<out_port> parts = op.subject().operands();
  const node made = op.add_node(to::concat::id, std::array{type_of(op.out())},
                                std::vector<operand>(parts.begin(), parts.end()));
  made.set(to::concat::axis = from_front(op[from::concat::axis], op.out()));
  return op.become(made.out());
}

/// From opset 18 on, the parts are as long as an even share rounded up, and the last takes the rest.
inline out_port uneven_lengths(const lowering& op, std::int64_t axis) {
  const std::size_t count = op.subject().output_count();
  const dim size = op.out().shape()[axis];
  const auto share = [&] {
    const out_port padded =
        op.apply<to::add>(span_of(op, op.in(), axis, axis + 1), static_cast<double>(count - 1));
    return op.rw().make<from::div>(padded, ints{static_cast<std::int64_t>(count)});
  };
  std::vector<out_port> lengths(count, size.is_constant() ? op.value(ints{size.value()}) : share());
  lengths.back() = op.value(ints{-1});
  return joined(op, lengths);
}

inline outcome split(const lowering& op) {
  const std::int64_t axis = from_front(op[from::split::axis], op.in());
  std::vector<value_type> types;
  for (const out_port& part : op.subject().outputs()) types.push_back(type_of(part));
  out_port lengths = list_operand(op, from::split::sizes, 1);
  const bool even = op.subject().opset() < 18 || types.front().shape[axis] == types.back().shape[axis];
  if (!lengths && even) {
    const auto count = static_cast<std::int64_t>(types.size());
    return op.become(
        op.make_node<to::split>(types, {op.in(), make_scalar(axis)}, {to::split::num_splits = count})
            .outputs());
  }
  if (!lengths) lengths = uneven_lengths(op, axis);
  return op.become(op.make_node<to::variadic_split>(types, {op.in(), make_scalar(axis), lengths}).outputs());
}

/// The runtime crashes on axes that it learns at run time, so then each axis gets its bounds.
inline outcome slice(const lowering& op) {
  const out_port starts = list_operand(op, from::slice::starts, 1);
  const auto count = starts.shape()[0].constant();
  if (count == 0) return pass_through(op);
  if (!count || *count > rank_of(op.in())) return refuse("the number of its axes is unknown");
  const out_port ends = list_operand(op, from::slice::ends, 2);
  const out_port steps = op.in(4) ? op.in(4) : op.value(ints(static_cast<std::size_t>(*count), 1));
  const out_port given = list_operand(op, from::slice::axes, 3);
  if (const auto axes = given ? given.known().integers() : range_of_axes(0, *count))
    return op.become<to::slice>({op.in(), starts, ends, steps, *axes});
  const auto for_all_axes = [&](const out_port& listed, std::int64_t otherwise) {
    using tag = to::scatter_elements_update;
    return op.make<tag>(tensor_type(element_type::i64, {rank_of(op.in())}),
                        {ints(op.in().shape().rank(), otherwise), given,
                         converted(op, listed, element_type::i64), make_scalar(std::int64_t{0})},
                        {tag::reduction = "none", tag::use_init_val = 1});
  };
  return op.become<to::slice>({op.in(), for_all_axes(starts, 0), for_all_axes(ends, open_end),
                               for_all_axes(steps, 1), range_of_axes(0, rank_of(op.in()))});
}

inline outcome read_shape(const lowering& op) {
  const std::int64_t rank = rank_of(op.in());
  const out_port all = op.make<to::shape_of>(tensor_type(element_type::i64, {rank}), {op.in()},
                                             {to::shape_of::output_type = "i64"});
  if (op.out().shape()[0] == rank) return op.become(all);
  const std::int64_t first = std::clamp<std::int64_t>(from_front(op[from::shape::start], op.in()), 0, rank);
  return op.become(gathered(op, all, range_of_axes(first, first + op.out().shape()[0].value())));
}

inline outcome count_elements(const lowering& op) {
  return op.become(as_scalar(op, span_of(op, op.in(), 0, rank_of(op.in()))));
}

inline outcome expand(const lowering& op) {
  return op.become<to::broadcast>({op.in(0), op.in(1)}, {to::broadcast::mode = "bidirectional"});
}

/// Given repeats that it learns at run time, the runtime tiles at most three axes rightly.
inline outcome tile(const lowering& op) {
  const std::size_t rank = op.in().shape().rank();
  if (rank <= 3 || op.in(1).value()) return op.become<to::tile>({op.in(0), op.in(1)});
  out_port data = op.in();
  dims sizes = data.shape().sizes();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (sizes[axis] == op.out().shape()[axis]) continue;
    sizes[axis] = op.out().shape()[axis];
    std::vector<bool> chosen(rank);
    chosen[axis] = true;
    const out_port repeats =
        op.select(op.value(make_tensor(chosen)), op.in(1), op.scalar(1, element_type::i64));
    data = op.make<to::tile>(tensor_type(data.element(), sizes), {data, repeats});
  }
  return data == op.in() ? pass_through(op) : op.become(data);
}

inline outcome constant_of_shape(const lowering& op) {
  const tensor& given = op[from::constant_of_shape::value];
  return op.become(
      filled(op, op.value(given ? given.reshaped({}) : make_scalar(0.0F)), op.in(), op.out().shape()));
}

/// The runtime counts the steps to a limit that lies behind the start, as if it lay ahead.
inline outcome range(const lowering& op) {
  const out_port start = as_scalar(op, op.in(0));
  const out_port step = as_scalar(op, op.in(2));
  out_port limit = as_scalar(op, op.in(1));
  const auto known = [](const out_port& value) { return value.known().elements().value_or(dims(1)).at(0); };
  if (!provably_positive(known(step)) || !provably_at_most(known(start), known(limit))) {
    limit = op.select(op.apply<to::greater>(step, 0), op.apply<to::maximum>(limit, start),
                      op.apply<to::minimum>(limit, start));
  }
  return op.become<to::range>({start, limit, step}, {to::range::output_type = type_name(op.out().element())});
}

template <op_type Op>
outcome move_blocks(const lowering& op) {
  const bool blocks_first = op[from::depth_to_space::mode] == "DCR";
  return op.become<Op>({op.in()}, {Op::block_size = op[from::depth_to_space::blocksize],
                                   Op::mode = blocks_first ? "blocks_first" : "depth_first"});
}

/// The runtime's own op fails on an empty plane.
inline outcome space_to_depth(const lowering& op) {
  const shape& plane = op.in().shape();
  if (provably_positive(plane[2]) && provably_positive(plane[3])) return move_blocks<to::space_to_depth>(op);
  const std::int64_t side = op[from::depth_to_space::blocksize];
  const out_port counts = op.rw().make<from::div>(shape_of(op, op.in()), ints{1, 1, side, side});
  const out_port sizes = gathered(op, joined(op, {counts, op.value(ints{side})}), ints{0, 1, 2, 4, 3, 4});
  const shape& out = op.out().shape();
  const out_port blocks = reshaped_to(op, op.in(), sizes, {plane[0], plane[1], out[2], side, out[3], side});
  const ints order =
      op[from::depth_to_space::mode] == "DCR" ? ints{0, 3, 5, 1, 2, 4} : ints{0, 1, 3, 5, 2, 4};
  return op.become(reshaped_to(op, permuted(op, blocks, order),
                               op.rw().make<from::mul>(counts, ints{1, side * side, 1, 1}), out));
}

inline outcome eye(const lowering& op) {
  const out_port ones =
      op.apply<to::equal>(diagonals(op, op.in()), static_cast<double>(op[from::eye_like::k]));
  return op.become(converted(op, ones, op.out().element()));
}

inline outcome triangle(const lowering& op) {
  const out_port offsets = diagonals(op, op.in());
  const out_port limit = op.in(1) ? as_scalar(op, op.in(1)) : op.scalar(0, element_type::i64);
  const out_port kept = op[from::trilu::upper] != 0 ? op.apply<to::greater_equal>(offsets, limit)
                                                    : op.apply<to::less_equal>(offsets, limit);
  return op.become(op.select(kept, op.in(), op.scalar(0, op.in().element())));
}

inline constexpr std::array movement_rules{
    rule<from::concat>(concat),
    rule<from::constant>([](const lowering& /*op*/) { return refuse("its value is unknown"); }),
    rule<from::constant_of_shape>(constant_of_shape),
    rule<from::depth_to_space>(move_blocks<to::depth_to_space>),
    rule<from::expand>(expand),
    rule<from::eye_like>(eye),
    rule<from::flatten>(flatten),
    rule<from::identity>(pass_through),
    rule<from::range>(range),
    rule<from::reshape>(reshape),
    rule<from::shape>(read_shape),
    rule<from::size>(count_elements),
    rule<from::slice>(slice),
    rule<from::space_to_depth>(space_to_depth),
    rule<from::split>(split),
    rule<from::squeeze>(change_rank<to::squeeze>),
    rule<from::tile>(tile),
    rule<from::transpose>(transpose),
    rule<from::trilu>(triangle),
    rule<from::unsqueeze>(change_rank<to::unsqueeze>),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_movement;
}

template <>
struct pass<passes::lower_movement> : detail::to_openvino::table_pass<detail::to_openvino::movement_rules> {};

}  // namespace regraft
