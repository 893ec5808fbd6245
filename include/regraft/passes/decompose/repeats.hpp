// Split  ->  Slice; Tile, Expand and ConstantOfShape  ->  one another, Concat, Gather or Mul
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

inline outcome split_as_slices(const site& op) {
  const term x = op.in();
  const std::int64_t axis = from_front(op[o::split::axis], x);
  const auto count = static_cast<std::int64_t>(op.root().output_count());
  const ints& stated = op[o::split::sizes];
  // Without a list, the parts are equal, but for a shorter last one.
  const term even = folded(folded(count_of(x, {axis}) + (count - 1)) / count);
  const term sizes = stated.empty() ? op.in(1) : numbers(x, stated);
  std::vector<out_port> parts;
  term start = numbers(x, {0});
  for (std::int64_t index = 0; index < count; ++index) {
    const term size = sizes ? folded(gather(sizes, ints{index})) : even;
    const term end = index == count - 1 ? numbers(x, {open_end}) : folded(start + size);
    parts.push_back(op.is_read(parts.size()) ? slice(x, axis, start, end) : out_port());
    start = end;
  }
  return op.become(parts);
}

/// Applies `along` at each axis that a Tile repeats, with the number of copies as a vector of one element.
inline outcome tile_by_axis(const site& op,
                            term (*along)(const term& x, std::int64_t axis, const term& copies)) {
  term y = op.in();
  for (std::int64_t axis = 0; axis < rank_of(y); ++axis) {
    const term copies = folded(gather(op.in(1), ints{axis}));
    if (copies.known().elements() != dims{1}) y = along(y, axis, copies);
  }
  return op.become(y);
}

inline outcome tile_as_expand(const site& op) {
  if (!op.rw().takes<o::expand>()) return unwanted();
  return tile_by_axis(op, [](const term& x, std::int64_t axis, const term& copies) {
    const term target = size_list({copies, numbers(x, ints(static_cast<std::size_t>(rank_of(x) - axis), 1))});
    if (x.shape()[axis] == 1) return make<o::expand>(x, folded(slice(target, 0, 0, -1)));
    return merge_axes(make<o::expand>(unsqueeze(x, {axis}), target), axis, axis + 2);
  });
}

inline outcome tile_as_concat(const site& op) {
  constexpr std::int64_t most_copies = 64;
  const auto repeats = op.in(1).known().integers();
  if (!repeats ||
      std::ranges::any_of(*repeats, [](std::int64_t count) { return count < 1 || count > most_copies; }))
    return refuse("its repeats are not small constants");
  return tile_by_axis(op, [](const term& x, std::int64_t axis, const term& copies) {
    return concat(std::vector(to_scalar<std::size_t>(copies.value()), x), axis);
  });
}

inline outcome tile_as_gather(const site& op) {
  return tile_by_axis(op, [](const term& x, std::int64_t axis, const term& copies) {
    const term size = size_of(x, axis);
    const term places = counting(folded(as_scalar(copies) * size));
    const term period = provably_positive(x.shape()[axis]) ? size : max(size, 1);
    return gather(x, places - places / period * period, axis);
  });
}

inline outcome expand_as_tile(const site& op) {
  const auto count = op.in(1).shape()[0].constant();
  if (!count) return refuse("the length of its shape is unknown");
  const term x = unsqueeze(op.in(), axis_range(0, *count - rank_of(op.in())));
  const term target =
      size_list({numbers(x, ints(static_cast<std::size_t>(rank_of(x) - *count), 1)), op.in(1)});
  std::vector<term> repeats;
  for (std::int64_t axis = 0; axis < rank_of(x); ++axis) {
    const term wanted = folded(gather(target, ints{axis}));
    const dim& size = x.shape()[axis];
    if (provably_different(size, 1) || size == op.out().shape()[axis]) {
      repeats.push_back(numbers(x, {1}));
    } else {
      repeats.push_back(size == 1 ? wanted : select(equal(count_of(x, {axis}), 1), wanted, 1));
    }
  }
  return repeats.empty() ? op.become(x) : op.become<o::tile>(x, size_list(repeats));
}

inline outcome expand_as_product(const site& op) {
  const term x = op.in();
  if (!is_computable(x.element())) return refuse("its elements cannot be multiplied");
  if (!op.rw().takes<o::constant_of_shape>() && !op.in(1).value()) return unwanted();
  const term ones = filled(op.in(1), make_scalar(x.element(), 1));
  return op.become(x.element() == element_type::boolean ? logical_and(x, ones) : x * ones);
}

inline outcome constant_of_shape_as_expand(const site& op) {
  const tensor* value = op.root().find(o::constant_of_shape::value);
  return op.become<o::expand>(value != nullptr ? value->reshaped({}) : make_scalar(0.0F), op.in());
}

inline constexpr std::array repeat_rules{
    rule<o::constant_of_shape>(constant_of_shape_as_expand),
    rule<o::expand>(ranked<expand_as_tile>),
    rule<o::expand>(ranked<expand_as_product>),

    rule<o::split>(ranked<split_as_slices>),
    rule<o::tile>(ranked<tile_as_expand>),
    rule<o::tile>(ranked<tile_as_concat>),
    rule<o::tile>(ranked<tile_as_gather>),
};

}  // namespace decompositions

namespace passes {
struct decompose_repeats;
}

template <>
struct pass<passes::decompose_repeats> : decomposition {
  static constexpr const auto& rules = decompositions::repeat_rules;
};

}  // namespace regraft
