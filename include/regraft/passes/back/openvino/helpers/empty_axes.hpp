// Several of the runtime's kernels skip their work on an empty axis, and leave the output of the run before.
// They get an element of zeros there instead, and what that adds to their output is cut off.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft::to_openvino {

/// `x`, with zeros behind each axis that is shorter than `least` says.
inline term at_least(const term& x, const ints& least) {
  const term sizes = shape_of(x);
  return make<to::pad>(x, ints(least.size(), 0), max(sizes, least) - sizes, to::pad::pad_mode = "constant");
}

/// `x`, with zeros in a size of 1 where one of `axes` is empty.
inline term never_empty(const term& x, const ints& axes) {
  ints least(x.shape().rank(), 0);
  for (const std::int64_t axis : axes) least[static_cast<std::size_t>(axis)] = 1;
  return axes.empty() ? x : at_least(x, least);
}

/// The same for axis 0 alone, which the runtime does faster as a Concat.
inline term with_some_batch(const term& x) {
  const term missing = max(1 - count_of(x, {0}), 0);
  return concat({x, broadcast_to(scalar_like(x, 0), size_list({missing, sizes_of(x, 1, rank_of(x))}))});
}

/// `x` up to `end`, a vector of one element, along `axis`.
inline term cropped(const term& x, std::int64_t axis, const term& end) {
  return make<to::slice>(x, ints{0}, end, ints{1}, ints{axis});
}

/// Whether the root may sum over no terms, along axes of the sizes `a` and `b`, and still have an output.
inline bool may_sum_nothing(const site& op, const dim& a, const dim& b) {
  const auto empties_with = [&](const dim& size) {
    return provably_at_most(size, a) || provably_at_most(size, b);
  };
  return !provably_positive(a) && !provably_positive(b) &&
         std::ranges::none_of(op.out().shape(), empties_with);
}

}  // namespace regraft::to_openvino
