// TFLite's operators that slice, gather or scatter, in ONNX's ops.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "regraft/passes/definitions/tflite/call.hpp"

namespace regraft::tflite_definitions {

inline term entry_of(const term& list, std::int64_t index) { return folded(gather(list, ints{index})); }

/// The arguments of one Slice, gathered axis by axis.
class slicing {
 public:
  void add(std::int64_t axis, const term& start, const term& end, std::int64_t step = 1) {
    if (step == 1 && start.known().integers() == ints{0} && end.known().integers() == ints{open_end}) return;
    axes_.push_back(axis);
    starts_.push_back(start);
    ends_.push_back(end);
    steps_.push_back(step);
  }

  [[nodiscard]] term of(const term& x) const {
    if (axes_.empty()) return x;
    const term starts = size_list(starts_);
    return make<o::slice>(x, starts, size_list(ends_), axes_, steps_);
  }

 private:
  ints axes_, steps_;
  std::vector<term> starts_, ends_;
};

/// A size of -1 takes the rest.
inline outcome slice_by_sizes(const call& op) {
  const term starts = op.longs(1);
  const term sizes = op.longs(2);
  slicing cuts;
  for (const std::int64_t axis : axis_range(0, rank_of(op.in()))) {
    const term start = entry_of(starts, axis);
    const term size = entry_of(sizes, axis);
    const dim known = size.known().elements().value_or(dims(1)).at(0);
    const term end = folded(start + size);
    cuts.add(axis, start, provably_nonnegative(known) ? end : folded(select(size < 0, ints{open_end}, end)));
  }
  return op.give(cuts.of(op.in()));
}

/// NumPy's indexing, with one bit of each mask for each entry of the lists.
inline outcome strided_slice(const call& op) {
  using tag = t::strided_slice;
  constexpr std::size_t most_entries = 31;
  const auto steps = op.list(3);
  if (!steps || steps->size() > most_entries) return refuse("its strides are not constant");
  const term starts = op.longs(1);
  const term ends = op[tag::offset] != 0 ? folded(starts + op.longs(2)) : op.longs(2);
  const auto entries = (std::uint64_t{1} << steps->size()) - 1;
  const auto without_axis = static_cast<std::uint64_t>(op[tag::new_axis_mask] | op[tag::ellipsis_mask]);
  const std::int64_t skipped = rank_of(op.in()) - std::popcount(entries & ~without_axis);
  if (skipped < 0) return refuse("it has more entries than its input has axes");
  slicing cuts;
  std::vector<std::pair<std::int64_t, term>> picks;
  ints new_axes;
  std::int64_t axis = 0;
  for (const std::int64_t index : axis_range(0, steps->size())) {
    const auto has = [&](const auto& mask) { return ((op[mask] >> index) & 1) != 0; };
    const std::int64_t step = (*steps)[static_cast<std::size_t>(index)];
    if (has(tag::ellipsis_mask)) {
      axis += skipped;
    } else if (has(tag::new_axis_mask)) {
      new_axes.push_back(axis - std::ssize(picks) + std::ssize(new_axes));
    } else {
      const term start =
          has(tag::begin_mask) ? numbers(starts, {step < 0 ? -1 : 0}) : entry_of(starts, index);
      const term end =
          has(tag::end_mask) ? numbers(ends, {step < 0 ? -open_end : open_end}) : entry_of(ends, index);
      has(tag::shrink_axis_mask) ? void(picks.emplace_back(axis, as_scalar(start)))
                                 : cuts.add(axis, start, end, step);
      ++axis;
    }
  }
  term y = cuts.of(op.in());
  for (; !picks.empty(); picks.pop_back()) y = gather(y, picks.back().second, picks.back().first);
  return op.give(unsqueeze(y, new_axes));
}

inline outcome reverse(const call& op) {
  const auto axes = op.list(1);
  if (!axes) return refuse("its axes are not constant");
  return op.give(axes->empty() ? op.in() : reversed(op.in(), *axes));
}

inline outcome reverse_sequence(const call& op) {
  const auto batch = call::axis_within(op[t::reverse_sequence::batch_dim], rank_of(op.in()));
  const auto time = call::axis_within(op[t::reverse_sequence::seq_dim], rank_of(op.in()));
  if (!batch || !time || batch == time) return refuse("its axes do not suit its input");
  ints order = axis_range(0, rank_of(op.in()));
  std::erase_if(order, [&](std::int64_t axis) { return axis == batch || axis == time; });
  order.insert(order.begin(), {*time, *batch});
  const term x = transpose(op.in(), order);
  return op.give(transpose(make<o::reverse_sequence>(x, op.longs(1)), inverse_permutation(order)));
}

inline outcome pick(const call& op) {
  const term indices = bit_width(op.in(1).element()) < 32 ? op.longs(1) : op.in(1);
  const std::int64_t shared = from_front(op[t::gather::batch_dims], indices);
  const auto axis = call::axis_within(op[t::gather::axis], rank_of(op.in()));
  if (!axis || shared < 0 || shared > std::min(*axis, rank_of(indices)))
    return refuse("its axes do not suit its input");
  if (shared == 0) return op.give(gather(op.in(), indices, *axis));
  const term tuples = unsqueeze(op.longs(1), {rank_of(indices)});
  term y = make<o::gather_nd>(move_axis(op.in(), *axis, shared), tuples, o::gather_nd::batch_dims = shared);
  for (const std::int64_t place : axis_range(0, *axis - shared))
    y = move_axis(y, rank_of(indices) + place, shared + place);
  return op.give(y);
}

inline outcome pick_by_tuples(const call& op) { return op.give(make<o::gather_nd>(op.in(), op.longs(1))); }
inline outcome look_up(const call& op) { return op.give(gather(op.in(1), op.in(0))); }

/// Into zeros, where updates of one place add up.
inline outcome scatter(const call& op) {
  const bool is_logic = op.in(1).element() == element_type::boolean;
  const term updates = is_logic ? cast(op.in(1), element_type::i32) : op.in(1);
  const term zeros = filled(op.longs(2), make_scalar(updates.element(), 0));
  const term sums = make<o::scatter_nd>(zeros, op.longs(0), updates, o::scatter_nd::reduction = "add");
  return op.give(cast(sums, op.in(1).element()));
}

/// The update is moved back as far as it must be to fit.
inline outcome update_slice(const call& op) {
  const term room = folded(shape_of(op.in(0)) - shape_of(op.in(1)));
  const term before = folded(min(max(op.longs(2), 0), room));
  const term amounts = size_list({before, folded(room - before)});
  const term mask = make<o::pad>(filled(shape_of(op.in(1)), make_scalar(1.0F)), amounts) > 0;
  return op.give(select(mask, make<o::pad>(op.in(1), amounts), op.in(0)));
}

inline outcome one_hot(const call& op) {
  const auto axis = call::axis_within(op[t::one_hot::axis], rank_of(op.in()) + 1);
  if (!axis) return refuse("it has no axis ", op[t::one_hot::axis]);
  const term classes = along_axis(counting(as_scalar(op.longs(1))), *axis, rank_of(op.in()) + 1);
  return op.give(select(equal(unsqueeze(op.longs(0), {*axis}), classes), op.in(2), op.in(3)));
}

inline outcome find_nonzero(const call& op) {
  return op.become(transpose(make<o::non_zero>(op.in()), {1, 0}));
}

/// The picks are followed by zeros, up to the most that may be picked.
inline outcome suppress_boxes(const call& op) {
  const term most = reshape(op.longs(2), {1});
  const term boxes = unsqueeze(op.in(0), {0});
  const term scores = unsqueeze(op.in(1), {0, 1});
  const term picked = gather(make<o::non_max_suppression>(boxes, scores, most, op.in(3), op.in(4)), 2, 1);
  const term count = count_of(picked, {0});
  const term padded = make<o::pad>(picked, size_list({numbers(most, {0}), most - count}));
  return op.give_all({cast(padded, element_type::i32), cast(as_scalar(count), element_type::i32)});
}

inline void define_indexing(dialect& ops) {
  define_builtin<t::dynamic_update_slice>(ops, with<3, update_slice>);
  define_builtin<t::embedding_lookup>(ops, with<2, look_up>);
  define_builtin<t::gather>(ops, with<2, pick>);
  define_builtin<t::gather_nd>(ops, with<2, pick_by_tuples>);
  define_builtin<t::non_max_suppression_v4>(ops, with<5, suppress_boxes>);
  define_builtin<t::one_hot>(ops, with<4, one_hot>);
  define_builtin<t::reverse_sequence>(ops, with<2, reverse_sequence>);
  define_builtin<t::reverse_v2>(ops, with<2, reverse>);
  define_builtin<t::scatter_nd>(ops, with<3, scatter>);
  define_builtin<t::slice>(ops, with<3, slice_by_sizes>);
  define_builtin<t::strided_slice>(ops, with<4, strided_slice>);
  define_builtin<t::where>(ops, with<1, find_nonzero>);
}

}  // namespace regraft::tflite_definitions
