// Ops that reshape, cut, join or make tensors, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {
namespace to_openvino {

/// A list that older opsets keep in an attribute and newer ones in an input. Null if there is neither.
template <class Op>
term list_operand(const site& op, const attribute_key<Op, ints>& key, std::size_t index) {
  return op.root().find(key) != nullptr ? numbers(op.in(), op[key]) : op.in(index);
}

/// The runtime makes -1 of the one computed size of a target whose others are numbers or copies. If that size
/// comes to 0, it then copies nothing. So there the sizes that a constant 0 copies are computed too.
inline term without_constant_zeros(const site& op) {
  term target = op.in(1);
  const auto sizes = target.known().elements();
  if (!sizes || target.value() || provably_positive(op.in().shape().element_count())) return target;
  bool may_copy_another = false;
  for (std::size_t axis = 0; axis < std::min(sizes->size(), op.in().shape().rank()); ++axis) {
    const dim& size = (*sizes)[axis];
    may_copy_another |= !size.is_constant() && !provably_positive(size) && size != op.in().shape()[axis];
  }
  for (const std::int64_t axis : axis_range(0, may_copy_another ? std::ssize(*sizes) : 0)) {
    if ((*sizes)[static_cast<std::size_t>(axis)] == 0)
      target = make<from::scatter_elements>(target, ints{axis}, count_of(op.in(), {axis}));
  }
  return target;
}

inline outcome change_shape(const site& op) {
  const bool copies = op[from::reshape::allowzero] == 0;
  return op.become<to::reshape>(op.in(0), copies ? without_constant_zeros(op) : op.in(1),
                                to::reshape::special_zero = copies ? 1 : 0);
}

template <op_type Op>
outcome change_rank(const site& op) {
  if (rank_of(op.in()) == rank_of(op.out())) return pass_through(op);
  const auto axes = std::same_as<Op, to::squeeze> ? onnx_semantics::squeezed_axes(op.root())
                                                  : onnx_semantics::unsqueezed_axes(op.root());
  if (!axes) return refuse("its axes are unknown");
  return op.become<Op>(op.in(), as_ints(*axes));
}

inline outcome permute(const site& op) {
  const auto order = onnx_semantics::permutation(op.root());
  if (order && order->empty()) return pass_through(op);
  if (!order) return refuse("its perm is no permutation");
  // The runtime may make it a Reshape, in whose target a size of 0 copies another, or leaves a -1 open.
  const shape& sizes = op.in().shape();
  ints moved = as_ints(*order);
  std::erase_if(moved, [&](std::int64_t axis) { return sizes[axis] == 1; });
  const auto is_open = [](const dim& size) { return !size.is_constant(); };
  if (std::ranges::is_sorted(moved) && std::ranges::count_if(sizes, is_open) > 1 &&
      !provably_positive(sizes.element_count()))
    return op.become<to::reshape>(op.in(), gather(shape_of(op.in()), as_ints(*order)),
                                  to::reshape::special_zero = 0);
  return op.become<to::transpose>(op.in(), as_ints(*order));
}

/// The runtime bounds such a size, and so may know that it is 0 where inference does not.
inline bool is_cut_by_data(const out_port& x, std::int64_t axis) {
  const dim& size = x.shape()[axis];
  return is<from::slice, to::slice>(x) && size != x.producer().operand(0).shape()[axis] &&
         !size.follows_from_inputs() && !provably_positive(size);
}

/// The runtime drops an operand without elements, although it may add to the size of the joined axis.
inline outcome join(const site& op) {
  const std::int64_t axis = from_front(op[from::concat::axis], op.out());
  const std::vector<out_port> parts = op.root().operands();
  const auto part_with = [&](const auto& may_be_none) {
    const auto found = std::ranges::find_if(parts, [&](const out_port& part) {
      return std::ranges::any_of(axis_range(0, rank_of(part)), [&](std::int64_t other) {
        return other != axis && may_be_none(part, other);
      });
    });
    return op.rw()[found == parts.end() ? out_port() : *found];
  };
  const term hollow =
      part_with([](const out_port& part, std::int64_t other) { return part.shape()[other] == 0; });
  const term model = hollow ? hollow : part_with(is_cut_by_data);
  if (!model) return op.become<to::concat>(parts, to::concat::axis = axis);
  term length = count_of(op.in(), {axis});
  for (std::size_t index = 1; index < parts.size(); ++index) length = length + count_of(op.in(index), {axis});
  const term sizes = size_list({sizes_of(model, 0, axis), length, sizes_of(model, axis + 1, rank_of(model))});
  if (hollow) return op.become(broadcast_to(scalar_like(model, 0), sizes));
  return op.become<to::reshape>(op.rw().make<to::concat>(parts, to::concat::axis = axis), sizes,
                                to::reshape::special_zero = 0);
}

/// From opset 18 on, the parts are as long as an even share rounded up, and the last takes the rest.
inline term uneven_lengths(const site& op, std::int64_t axis) {
  const std::size_t count = op.root().output_count();
  std::vector<term> lengths(count, folded((count_of(op.in(), {axis}) + (count - 1)) / count));
  lengths.back() = numbers(op.in(), {-1});
  return size_list(lengths);
}

inline outcome split(const site& op) {
  const std::int64_t axis = from_front(op[from::split::axis], op.in());
  const outputs parts{op.root().output_count()};
  const term lengths = list_operand(op, from::split::sizes, 1);
  const bool even = op.opset() < 18 || op.out().shape()[axis] == op.out(parts.count - 1).shape()[axis];
  if (lengths || !even)
    return op.become<to::variadic_split>(op.in(), make_scalar(axis),
                                         lengths ? lengths : uneven_lengths(op, axis), parts);
  return op.become<to::split>(op.in(), make_scalar(axis), parts,
                              to::split::num_splits = static_cast<std::int64_t>(parts.count));
}

/// The runtime bounds a Slice's size by trying the least and the greatest size of the axis. That fails if the
/// lower bound counts from the back and the upper one from the front, so the lower one is then computed.
inline void count_from_front(const term& x, const ints& axes, term& starts, term& ends, const term& steps) {
  constexpr std::int64_t far = std::numeric_limits<std::int32_t>::max();
  const std::array known{starts.known().integers(), ends.known().integers(), steps.known().integers()};
  if (!known[0] || !known[1] || !known[2]) return;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const bool rises = known[2]->at(index) > 0;
    const std::int64_t lower = known[rises ? 0 : 1]->at(index);
    const std::int64_t upper = known[rises ? 1 : 0]->at(index);
    if (x.shape()[axes[index]].is_constant() || lower >= 0 || lower <= -far || upper < 0 || upper >= far)
      continue;
    const term place = count_of(x, {axes[index]}) + lower;
    const term bound = rises ? max(place, 0) : select(place < 0, -far, place);
    term& bounds = rises ? starts : ends;
    bounds = make<from::scatter_elements>(bounds, ints{static_cast<std::int64_t>(index)},
                                          cast(bound, bounds.element()));
  }
}

/// The runtime crashes on axes that it learns at run time, so then each axis gets its bounds.
inline outcome cut(const site& op) {
  term starts = list_operand(op, from::slice::starts, 1);
  const auto count = starts.shape()[0].constant();
  if (count == 0) return pass_through(op);
  if (!count || *count > rank_of(op.in())) return refuse("the number of its axes is unknown");
  term ends = list_operand(op, from::slice::ends, 2);
  const term steps = op.in(4) ? op.in(4) : numbers(starts, ints(static_cast<std::size_t>(*count), 1));
  const term given = list_operand(op, from::slice::axes, 3);
  if (const auto axes = given ? given.known().integers() : axis_range(0, *count)) {
    count_from_front(op.in(), *axes, starts, ends, steps);
    return op.become<to::slice>(op.in(), starts, ends, steps, *axes);
  }
  const auto for_all_axes = [&](const term& listed, std::int64_t otherwise) {
    return make<from::scatter_elements>(ints(op.in().shape().rank(), otherwise), given,
                                        converted(listed, element_type::i64));
  };
  return op.become<to::slice>(op.in(), for_all_axes(starts, 0), for_all_axes(ends, open_end),
                              for_all_axes(steps, 1), axis_range(0, rank_of(op.in())));
}

inline outcome read_shape(const site& op) {
  if (op.out().shape()[0] != rank_of(op.in())) return refuse("it reads a part of the shape");
  return op.become<to::shape_of>(op.in(), to::shape_of::output_type = "i64");
}

/// The runtime drops a Broadcast to sizes of 1, and with it the axes that it adds.
inline outcome expand(const site& op) {
  if (op.in(1).shape()[0] == 0) return pass_through(op);
  const bool may_be_dropped = !op.in().shape().is_static();
  const term x = unsqueeze(op.in(), axis_range(0, may_be_dropped ? rank_of(op.out()) - rank_of(op.in()) : 0));
  return op.become<to::broadcast>(x, op.in(1), to::broadcast::mode = "bidirectional");
}

inline outcome tile(const site& op) {
  if (rank_of(op.in()) > 3 && !(op.in(1).value() && op.in().shape().is_static()))
    return refuse("at dynamic sizes, the runtime tiles at most three axes rightly");
  return op.become<to::tile>(op.in(0), op.in(1));
}

inline outcome constant_of_shape(const site& op) {
  const tensor& given = op[from::constant_of_shape::value];
  return op.become(broadcast_to(op.constant(given ? given.reshaped({}) : make_scalar(0.0F)), op.in()));
}

/// The runtime counts the steps to a limit that lies behind the start, as if it lay ahead.
inline outcome range(const site& op) {
  const term start = as_scalar(op.in(0));
  const term step = as_scalar(op.in(2));
  term limit = as_scalar(op.in(1));
  const auto known = [](const term& value) { return value.known().elements().value_or(dims(1)).at(0); };
  if (!provably_positive(known(step)) || !provably_at_most(known(start), known(limit)))
    limit = select(step > 0, max(limit, start), min(limit, start));
  return op.become<to::range>(start, limit, step, to::range::output_type = type_name(op.out().element()));
}

template <op_type Op>
outcome move_blocks(const site& op) {
  const shape& sizes = op.in().shape();
  if (std::same_as<Op, to::space_to_depth> && !provably_positive(sizes[2] * sizes[3]))
    return refuse("the runtime's own op fails on an empty plane");
  const bool blocks_first = op[from::depth_to_space::mode] == "DCR";
  return op.become<Op>(op.in(), Op::block_size = op[from::depth_to_space::blocksize],
                       Op::mode = blocks_first ? "blocks_first" : "depth_first");
}

inline constexpr std::array movement_rules{
    rule<from::concat>(checked<join>),
    rule<from::constant_of_shape>(checked<constant_of_shape>),
    rule<from::depth_to_space>(checked<move_blocks<to::depth_to_space>>),
    rule<from::expand>(checked<expand>),
    rule<from::identity>(checked<pass_through, to::has_spelling>),
    rule<from::range>(checked<range>),
    rule<from::reshape>(checked<change_shape>),
    rule<from::shape>(checked<read_shape>),
    rule<from::slice>(checked<cut>),
    rule<from::space_to_depth>(checked<move_blocks<to::space_to_depth>>),
    rule<from::split>(checked<split>),
    rule<from::squeeze>(checked<change_rank<to::squeeze>>),
    rule<from::tile>(checked<tile>),
    rule<from::transpose>(checked<permute>),
    rule<from::unsqueeze>(checked<change_rank<to::unsqueeze>>),
};

}  // namespace to_openvino

namespace passes {
struct lower_movement;
}

template <>
struct pass<passes::lower_movement> {
  static constexpr const auto& rules = to_openvino::movement_rules;
};

}  // namespace regraft
