// Slice(Slice(x))  ->  Slice(x)
//
// The bounds must be constant and the steps 1. On an axis that both cut, no bound may count from the back,
// unless the axis has a fixed size.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "regraft/dialects/onnx/semantics/slice.hpp"
#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct fuse_slices;
}

template <>
struct pass<passes::fuse_slices> : simplification {
  static constexpr auto pattern =
      op<onnx_ops::slice>("inner"_c = op<onnx_ops::slice>("x"_c && has_known_rank, etc) && used_once, etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const auto first = onnx_semantics::unit_step_cuts(m["inner"_c].producer());
    const auto second = onnx_semantics::unit_step_cuts(m.root());
    if (!first || !second) return refuse("the bounds are not constant, or a step is not 1");
    ints starts;
    ints ends;
    ints axes;
    for (std::size_t axis = 0; axis < first->size(); ++axis) {
      const auto both = compose((*first)[axis], (*second)[axis]);
      if (!both) return refuse("a bound counts from the back of a dynamic axis");
      if (both->is_whole()) continue;
      starts.push_back(both->start);
      ends.push_back(both->end);
      axes.push_back(static_cast<std::int64_t>(axis));
    }
    return rw.replace(m.root(), axes.empty() ? m["x"_c] : make_slice(rw, m["x"_c], starts, ends, axes));
  }

  static std::optional<onnx_semantics::cut> compose(const onnx_semantics::cut& first,
                                                    const onnx_semantics::cut& second) {
    if (first.is_whole() || second.is_whole()) return first.is_whole() ? second : first;
    if (std::min({first.start, first.end, second.start, second.end}) < 0) return std::nullopt;
    return onnx_semantics::cut{checked_add(first.start, second.start).value_or(open_end),
                               std::min(first.end, checked_add(first.start, second.end).value_or(open_end))};
  }
};

}  // namespace regraft
