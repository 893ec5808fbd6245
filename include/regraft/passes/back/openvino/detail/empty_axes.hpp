// Several of the runtime's kernels skip their work on an empty axis, and leave the output of the run before.
// They get an element of zeros there instead, and what that adds to their output is cut off.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft::detail::to_openvino {

/// `data`, with zeros in a size of 1 where one of `axes` is empty.
inline out_port never_empty(const lowering& op, const out_port& data, const ints& axes) {
  if (axes.empty()) return data;
  dims sizes = data.shape().sizes();
  ints padded_at(sizes.size(), -1);
  for (const std::int64_t axis : axes) {
    const auto index = static_cast<std::size_t>(axis);
    sizes[index] = max(sizes[index], 1);
    padded_at[index] = 0;
  }
  const out_port empty = op.apply<to::equal>(shape_of(op, data), op.value(padded_at));
  return op.make<to::pad>(tensor_type(data.element(), sizes),
                          {data, ints(sizes.size(), 0), converted(op, empty, element_type::i64)},
                          {to::pad::pad_mode = "constant"});
}

/// `data` up to `end`, a vector of one element, along `axis`. That leaves `size` elements.
inline out_port cropped(const lowering& op, const out_port& data, std::int64_t axis, const out_port& end,
                        const dim& size) {
  return op.make<to::slice>(with_size(type_of(data), axis, size), {data, ints{0}, end, ints{1}, ints{axis}});
}

/// Whether the subject may sum over no terms, along axes of the sizes `a` and `b`, and still have an output.
inline bool may_sum_nothing(const lowering& op, const dim& a, const dim& b) {
  const auto empties_with = [&](const dim& size) {
    return provably_at_most(size, a) || provably_at_most(size, b);
  };
  return !provably_positive(a) && !provably_positive(b) &&
         std::ranges::none_of(op.out().shape(), empties_with);
}

}  // namespace regraft::detail::to_openvino
