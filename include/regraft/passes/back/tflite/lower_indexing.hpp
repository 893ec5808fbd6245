// Slicing, gathering and scattering, for TFLite, whose indices never count from the back.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/semantics/slice.hpp"
#include "regraft/passes/back/tflite/helpers/shapes.hpp"
#include "regraft/passes/helpers/gathering.hpp"

namespace regraft {
namespace to_tflite {

inline constexpr std::int64_t farthest_index = std::numeric_limits<std::int32_t>::max();

/// For a Slice that takes the same block on every run.
inline outcome cut_block(const site& op) {
  const auto ranges = onnx_semantics::slice_ranges(op.root());
  if (!ranges) return refuse("its axes are not constant");
  ints starts;
  ints counts;
  for (const onnx_semantics::slice_range& range : *ranges) {
    const bool is_whole = range.first == 0 && range.count == op.in().shape()[starts.size()];
    if (range.step != 1 || !range.first.is_constant() || (!is_whole && !range.count.is_constant()))
      return refuse("");
    starts.push_back(range.count == 0 ? 0 : range.first.value());
    counts.push_back(range.count.constant().value_or(-1));
  }
  if (op.in().shape() == op.out().shape()) return op.become(op.in());
  return op.become<to::slice>(op.in(), words(starts), words(counts));
}

/// Entry `index` of a Slice's operand `input`, which is `known`, as a list of one.
inline term slice_bound(const site& op, const dim& known, std::size_t input, std::int64_t index) {
  if (const term listed = word_list(op, {known})) return listed;
  const term given = slice(op.in(input), 0, index, index + 1);
  const bool fits = known.follows_from_inputs() || given.element() == element_type::i32;
  return cast(fits ? given : min(max(given, -farthest_index), farthest_index), element_type::i32);
}

inline outcome cut_strided(const site& op) {
  const auto entries = onnx_semantics::listed_bounds(op.root());
  if (!entries) return refuse("its axes are not constant");
  const auto rank = static_cast<std::size_t>(rank_of(op.in()));
  std::vector<term> starts(rank, op.constant(words({0})));
  std::vector<term> ends = starts;
  ints steps(rank, 1);
  std::int64_t open_ends = (std::int64_t{1} << rank) - 1;
  std::int64_t index = 0;
  for (const onnx_semantics::slice_bounds& bounds : *entries) {
    const auto axis = static_cast<std::size_t>(from_front(bounds.axis, op.in()));
    const dim& size = op.in().shape()[axis];
    if (!bounds.step.is_constant()) return refuse("its steps are not constant");
    steps.at(axis) = bounds.step.value();
    const bool is_backward = steps[axis] < 0;
    if (is_backward && provably_at_most(farthest_index, bounds.end))
      return refuse("runtimes disagree on where it ends");
    starts[axis] = slice_bound(op, bounds.start, 1, index);
    // Going backwards from before the front, ONNX takes the first element and TFLite none.
    if (is_backward && !provably_at_most(-1, bounds.start) && !provably_at_most(-size, bounds.start))
      starts[axis] = max(starts[axis], -word_list(op, {size}));
    if (!(is_backward ? provably_at_most(bounds.end, -farthest_index)
                      : provably_at_most(farthest_index, bounds.end))) {
      ends[axis] = slice_bound(op, bounds.end, 2, index);
      open_ends &= ~(std::int64_t{1} << axis);
    }
    ++index;
  }
  const term first = size_list(starts);
  return op.become<to::strided_slice>(op.in(), first, size_list(ends), words(steps),
                                      to::strided_slice::end_mask = open_ends);
}

/// `indices` into axes of the given `sizes`, counted from the front.
inline term from_the_front(const term& indices, const term& sizes) {
  const auto known = sizes.known().elements();
  const bool is_divisor = known && std::ranges::all_of(*known, provably_positive);
  return computed(
      make<from::mod>(indices, folded(cast(is_divisor ? sizes : max(sizes, 1), indices.element()))));
}

/// The index tuples of operand 1.
inline term tuples_from_the_front(const site& op) {
  const term tuples = op.in(1);
  return is_nonnegative(tuples) ? tuples
                                : from_the_front(tuples, sizes_of(op.in(), 0, tuples.shape()[-1].value()));
}

/// GATHER would copy a shuffle of the last axis element by element.
inline outcome shuffle_channels(const site& op) {
  const auto groups = helpers::shuffled_groups(op.root());
  const term x = op.in();
  if (!groups || from_front(op[from::gather::axis], x) != rank_of(x) - 1) return refuse("");
  const term rows = make<to::reshape>(x, words({-1, *groups, x.shape()[-1].value() / *groups}));
  const term y = reshaped(op, permuted(rows, {0, 2, 1}), x.shape());
  return y ? op.become(y) : refuse("");
}

inline outcome pick(const site& op) {
  const std::int64_t axis = from_front(op[from::gather::axis], op.in());
  const term indices = is_nonnegative(op.in(1)) ? op.in(1) : from_the_front(op.in(1), size_of(op.in(), axis));
  return op.become<to::gather>(op.in(), indices, to::gather::axis = axis);
}

inline outcome pick_by_tuples(const site& op) {
  if (op[from::gather_nd::batch_dims] != 0) return refuse("TFLite's has no batch axes");
  if (!op.in(1).shape()[-1].is_constant()) return refuse("the length of its index tuples is not static");
  return op.become<to::gather_nd>(op.in(), tuples_from_the_front(op));
}

/// TFLite adds the updates to zeros, so a second scatter marks the places that get one.
inline outcome scatter(const site& op) {
  const std::string_view reduction = op[from::scatter_nd::reduction];
  if (reduction != "none" && reduction != "add") return refuse("TFLite has no reduction ", reduction);
  if (!op.in(1).shape()[-1].is_constant()) return refuse("the length of its index tuples is not static");
  const term x = op.in(0);
  const bool is_lone = rank_of(op.in(1)) == 1;
  const term tuples = is_lone ? unsqueeze(tuples_from_the_front(op), {0}) : tuples_from_the_front(op);
  const term places = computed(cast(tuples, element_type::i32));
  const term updates = is_lone ? unsqueeze(op.in(2), {0}) : op.in(2);
  const term extents = word_list(op, x.shape().sizes());
  if (reduction == "add") return op.become(x + make<to::scatter_nd>(places, updates, extents));
  const term ones = filled(shape_of(updates), make_scalar(x.element(), 1));
  const term counts = make<to::scatter_nd>(places, ones, extents);
  const term sums = make<to::scatter_nd>(places, updates, extents);
  return op.become(select(counts > 0, sums, x));
}

inline outcome find_nonzero(const site& op) {
  if (rank_of(op.in()) == 0) return refuse("its input has no axes");
  return op.become(permuted(make<to::where>(cast(op.in(), element_type::boolean)), {1, 0}));
}

inline outcome compress(const site& op) {
  const std::int64_t* axis = op.root().find(from::compress::axis);
  const term places = squeeze(make<to::where>(op.in(1)), {1});
  if (axis == nullptr) return op.become<to::gather>(make<to::reshape>(op.in(), words({-1})), places);
  return op.become<to::gather>(op.in(), places, to::gather::axis = from_front(*axis, op.in()));
}

inline outcome scatter_by_its_later_name(const site& op) {
  return op.become<from::scatter_elements>(op.root().operands(),
                                           from::scatter_elements::axis = op[from::scatter::axis]);
}

inline constexpr std::array indexing_rules{
    rule<from::compress>(kernel<compress, movable>),
    rule<from::gather>(kernel<shuffle_channels, movable>),
    rule<from::gather>(kernel<pick, movable>),
    rule<from::gather_nd>(kernel<pick_by_tuples, movable>),
    rule<from::non_zero>(kernel<find_nonzero>),
    rule<from::scatter>(kernel<scatter_by_its_later_name>),
    rule<from::scatter_nd>(kernel<scatter, plain_numbers>),
    rule<from::slice>(kernel<cut_block, movable>),
    rule<from::slice>(kernel<cut_strided, movable>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_indexing;
}

template <>
struct pass<passes::lower_tflite_indexing> {
  static constexpr const auto& rules = to_tflite::indexing_rules;
};

}  // namespace regraft
