// TFLite's operators that reshape, join, pad or make tensors, in ONNX's ops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/passes/definitions/tflite/call.hpp"

namespace regraft::tflite_definitions {

inline outcome reshape_freely(const call& op) {
  const auto target = op.list(1);
  if (target && std::ranges::count(*target, 0) == 0) return op.give(reshape(op.in(), *target));
  return op.give(make<o::reshape>(op.in(), op.longs(1), o::reshape::allowzero = 1));
}

inline outcome squeeze_axes(const call& op) {
  ints axes = op[t::squeeze::squeeze_dims];
  for (std::int64_t& axis : axes) axis = from_front(axis, op.in());
  return op.give(axes.empty() ? make<o::squeeze>(op.in()) : squeeze(op.in(), axes));
}

inline outcome expand_dims(const call& op) {
  const auto axis = op.axis(1, rank_of(op.in()) + 1);
  return axis ? op.give(unsqueeze(op.in(), {*axis})) : refuse("its axis is not constant");
}

inline outcome permute(const call& op) {
  auto order = op.list(1);
  if (!order) return refuse("its permutation is not constant");
  for (std::int64_t& axis : *order) axis = from_front(axis, op.in());
  return op.give(make<o::transpose>(op.in(), o::transpose::perm = *order));
}

inline outcome join(const call& op) { return op.give(concat(op.inputs(), op[t::concatenation::axis])); }

inline outcome pack(const call& op) {
  const auto axis = call::axis_within(op[t::pack::axis], rank_of(op.in()) + 1);
  if (!axis) return refuse("it has no axis ", op[t::pack::axis]);
  std::vector<term> parts;
  for (const term& part : op.inputs()) parts.push_back(unsqueeze(part, {*axis}));
  return op.give(concat(parts, *axis));
}

inline outcome unpack(const call& op) {
  std::vector<term> parts;
  while (parts.size() < op.root().output_count())
    parts.push_back(gather(op.in(), make_scalar(std::int64_t{std::ssize(parts)}), op[t::unpack::axis]));
  return op.give_all(parts);
}

inline outcome give_pieces(const call& op, const term& x, std::int64_t axis, const term& sizes) {
  if (const auto known = sizes.known().integers()) {
    if (known->size() != op.root().output_count()) return refuse("it needs a size for each output");
    return op.become(make_split(op.rw(), x, axis, *known).outputs());
  }
  return op.become<o::split>(x, sizes, o::split::axis = axis, outputs{op.root().output_count()});
}

inline outcome split_evenly(const call& op) {
  const auto axis = op.axis(0, rank_of(op.in(1)));
  if (!axis) return refuse("its axis is not constant");
  const std::size_t count = op.root().output_count();
  const term size = folded(count_of(op.in(1), {*axis}) / count);
  return give_pieces(op, op.in(1), *axis, size_list(std::vector(count, size)));
}

/// One size may be -1, for the rest.
inline outcome split_by_sizes(const call& op) {
  const auto axis = op.axis(2, rank_of(op.in()));
  if (!axis) return refuse("its axis is not constant");
  const term sizes = op.longs(1);
  const auto known = sizes.known().elements();
  if (known && std::ranges::all_of(*known, provably_nonnegative))
    return give_pieces(op, op.in(), *axis, sizes);
  const term rest = count_of(op.in(), {*axis}) - reduce<o::reduce_sum>(sizes, {0}) - 1;
  return give_pieces(op, op.in(), *axis, folded(select(sizes < 0, rest, sizes)));
}

/// A row of two amounts for each axis, as ONNX lists them.
inline term pad_list(const term& rows) { return folded(reshape(transpose(rows, {1, 0}), {-1})); }

inline outcome pad_with_constant(const call& op) {
  if (rank_of(op.in(1)) != 2) return refuse("its amounts are no matrix");
  return op.give(make<o::pad>(op.in(), pad_list(op.longs(1)), op.in(2) ? as_scalar(op.in(2)) : op.in(2)));
}

inline outcome mirror_pad(const call& op) {
  if (rank_of(op.in(1)) != 2) return refuse("its amounts are no matrix");
  if (op[t::mirror_pad::mode] == 0)
    return op.give(make<o::pad>(op.in(), pad_list(op.longs(1)), o::pad::mode = "reflect"));
  const auto amounts = op.list(1);
  if (!amounts || std::ssize(*amounts) != 2 * rank_of(op.in())) return refuse("its amounts are not constant");
  term y = op.in();
  for (std::size_t index = 0; index < amounts->size(); index += 2) {
    const auto axis = static_cast<std::int64_t>(index / 2);
    std::vector<term> parts{y};
    if ((*amounts)[index] > 0)
      parts.insert(parts.begin(), reversed(slice(y, axis, 0, (*amounts)[index]), {axis}));
    if ((*amounts)[index + 1] > 0)
      parts.push_back(reversed(slice(y, axis, -(*amounts)[index + 1], open_end), {axis}));
    y = concat(parts, axis);
  }
  return op.give(y);
}

/// The blocks of a SPACE_TO_BATCH_ND or its inverse, and the amounts before and after each of their axes.
inline outcome check_blocks(const call& op) {
  const auto blocks = op.list(1);
  if (!blocks || blocks->empty() || std::ssize(*blocks) >= rank_of(op.in()) ||
      std::ranges::min(*blocks) < 1 || !checked_product(*blocks))
    return refuse("its blocks are not constant, or do not suit its input");
  return op.in(2).shape() == shape{blocks->size(), 2} ? outcome()
                                                      : refuse("its amounts do not suit its blocks");
}

inline outcome space_to_batch(const call& op) {
  if (outcome usable = check_blocks(op); !usable) return usable;
  const ints blocks = op.list(1).value_or(ints());
  const std::int64_t rest = rank_of(op.in()) - 1 - std::ssize(blocks);
  term y = make<o::pad>(op.in(), pad_list(folded(pad(op.longs(2), {1, 0, rest, 0}))));
  for (std::int64_t axis = std::ssize(blocks); axis > 0; --axis) {
    y = split_axis(y, axis, {-1, blocks[static_cast<std::size_t>(axis - 1)]});
    y = merge_axes(move_axis(y, axis + 1, 0), 0, 2);
  }
  return op.give(y);
}

inline outcome batch_to_space(const call& op) {
  if (outcome usable = check_blocks(op); !usable) return usable;
  const term crops = reshape(op.longs(2), {-1});
  term y = op.in();
  std::int64_t axis = 1;
  for (const std::int64_t block : op.list(1).value_or(ints())) {
    y = merge_axes(move_axis(split_axis(y, 0, {block, -1}), 0, axis + 1), axis, axis + 2);
    const term first = folded(gather(crops, ints{(2 * axis) - 2}));
    y = slice(y, axis, first, folded(count_of(y, {axis}) - gather(crops, ints{(2 * axis) - 1})));
    ++axis;
  }
  return op.give(y);
}

inline outcome tile(const call& op) { return op.give(make<o::tile>(op.in(), op.longs(1))); }
inline outcome stretch(const call& op) { return op.give(make<o::expand>(op.in(), op.longs(1))); }

inline outcome broadcast_sizes(const call& op) {
  const auto longest = max(op.in(0).shape()[0], op.in(1).shape()[0]).constant();
  if (!longest || !op.in(0).shape().has_rank(1) || !op.in(1).shape().has_rank(1) ||
      *longest > most_tracked_elements)
    return refuse("the lengths of its lists are not static");
  const auto lengthened = [&](const term& sizes) {
    const auto missing = static_cast<std::size_t>((*longest - sizes.shape()[0]).constant().value_or(0));
    return size_list({numbers(sizes, ints(missing, 1)), sizes});
  };
  const term a = lengthened(op.longs(0));
  const term b = lengthened(op.longs(1));
  // A size of 1 gives way, and otherwise the two are equal.
  return op.give(cast(select(equal(a, 1), b, a), op.in().element()));
}

inline outcome fill(const call& op) {
  const tensor& value = op.in(1).value();
  return op.give(value && value.size() == 1 ? filled(op.longs(0), value)
                                            : make<o::expand>(op.in(1), op.longs(0)));
}

inline outcome sizes(const call& op) {
  return op.become(cast(make<o::shape>(op.in()), static_cast<element_type>(op[t::shape::to])));
}

inline outcome rank(const call& op) {
  return op.become(op.constant(make_scalar(element_type::i32, rank_of(op.in()))));
}

inline outcome count_up(const call& op) {
  const term start = as_scalar(op.in(0));
  const term limit = as_scalar(op.in(1));
  return op.give(make<o::range>(start, limit, as_scalar(op.in(2))));
}

template <op_type Twin>
outcome draw(const call& op) {
  return op.become<Twin>(filled(op.longs(0), make_scalar(0.0F)));
}

inline void define_movement(dialect& ops) {
  define_builtin<t::batch_to_space_nd>(ops, with<3, batch_to_space>);
  define_builtin<t::broadcast_args>(ops, with<2, broadcast_sizes>);
  define_builtin<t::broadcast_to>(ops, with<2, stretch>);
  define_builtin<t::concatenation>(ops, with<1, join>);
  define_builtin<t::expand_dims>(ops, with<2, expand_dims>);
  define_builtin<t::fill>(ops, with<2, fill>);
  define_builtin<t::mirror_pad>(ops, with<2, mirror_pad>);
  define_builtin<t::pack>(ops, with<1, pack>);
  define_builtin<t::pad>(ops, with<2, pad_with_constant>);
  define_builtin<t::padv2>(ops, with<2, pad_with_constant>);
  define_builtin<t::random_standard_normal>(ops, with<1, draw<o::random_normal_like>>);
  define_builtin<t::random_uniform>(ops, with<1, draw<o::random_uniform_like>>);
  define_builtin<t::range>(ops, with<3, count_up>);
  define_builtin<t::rank>(ops, with<1, rank>);
  define_builtin<t::reshape>(ops, with<2, reshape_freely>);
  define_builtin<t::shape>(ops, with<1, sizes>);
  define_builtin<t::space_to_batch_nd>(ops, with<3, space_to_batch>);
  define_builtin<t::split>(ops, with<2, split_evenly>);
  define_builtin<t::split_v>(ops, with<3, split_by_sizes>);
  define_builtin<t::squeeze>(ops, with<1, squeeze_axes>);
  define_builtin<t::tile>(ops, with<2, tile>);
  define_builtin<t::transpose>(ops, with<2, permute>);
  define_builtin<t::unpack>(ops, with<1, unpack>);
}

}  // namespace regraft::tflite_definitions
