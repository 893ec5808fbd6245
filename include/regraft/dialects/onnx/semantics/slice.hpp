// What a Slice takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"

namespace regraft::onnx_semantics {

/// One entry of a Slice as the model spells it: any part may be negative, and the bounds may overshoot.
struct slice_bounds {
  std::int64_t axis = 0;
  dim start;
  dim end;
  dim step;
};

/// `count` elements, from index `first` on, `step` apart. `first` means nothing where `count` is 0.
struct slice_range {
  dim first;
  dim count;
  dim step;
};

/// A Slice's entries, from its attributes or its inputs, with the default axes and steps filled in.
inline std::optional<std::vector<slice_bounds>> listed_bounds(const op_view& op) {
  const auto starts = op.list(onnx_ops::slice::starts, 1);
  const auto ends = op.list(onnx_ops::slice::ends, 2);
  const auto axes = op.list(onnx_ops::slice::axes, 3);
  const auto steps = op.list(4);
  if (!starts || !ends || !axes || !steps || ends->size() != starts->size()) return std::nullopt;
  const auto fits = [&](const dims& given) { return given.empty() || given.size() == starts->size(); };
  if (!fits(*axes) || !fits(*steps) || !to_ints(*axes)) return std::nullopt;
  std::vector<slice_bounds> entries;
  for (std::size_t index = 0; index < starts->size(); ++index) {
    entries.push_back({axes->empty() ? static_cast<std::int64_t>(index) : (*axes)[index].value(),
                       (*starts)[index], (*ends)[index], steps->empty() ? 1 : (*steps)[index]});
  }
  return entries;
}

}  // namespace regraft::onnx_semantics

namespace regraft::detail::onnx_forms {

using namespace onnx_semantics;

/// Whether `bound` is one of the numbers by which exporters say "as far as it goes".
inline bool is_open_bound(const dim& bound) {
  constexpr std::int64_t beyond_any_size = std::int64_t{1} << 62;
  const std::int64_t number = bound.constant().value_or(0);
  return number >= beyond_any_size || number <= -beyond_any_size ||
         number == std::numeric_limits<std::int32_t>::max();
}

/// `bound` counted from the front, and no less than `least`, which is 0 or -1. It may overshoot.
inline dim from_front(const dim& bound, const dim& size, std::int64_t least) {
  if (is_open_bound(bound)) return bound.value() > 0 ? size : dim(least);
  if (bound == size || provably_nonnegative(bound)) return bound;
  const dim is_negative = min(max(-bound, 0), 1);
  return max(bound, 0) + (max(bound + size, least) * is_negative);
}

}  // namespace regraft::detail::onnx_forms

namespace regraft::onnx_semantics {

/// What `bounds` takes of an axis of `size` elements. Parts that cannot be told are unknown.
inline slice_range clamp(const slice_bounds& bounds, const dim& size) {
  const dim start = detail::onnx_forms::from_front(bounds.start, size, 0);
  const dim& step = bounds.step;
  if (provably_positive(step)) {
    const dim end = min(detail::onnx_forms::from_front(bounds.end, size, 0), size);
    return {start, ceil_div(start == 0 ? end : max(end - start, 0), step), step};
  }
  // Going backwards, ONNX Runtime reads the greatest end as "to the front"; the specification does not.
  const bool disputed = detail::onnx_forms::is_open_bound(bounds.end) && bounds.end.value() > 0;
  if (disputed || !provably_less(step, 0)) return {{}, {}, step};
  const dim first = min(start, size - 1);
  const dim end = detail::onnx_forms::from_front(bounds.end, size, -1);
  const dim stride = step == std::numeric_limits<std::int64_t>::min() ? -(step + 1) : -step;
  return {first, ceil_div(max(first - end, 0), stride), step};
}

/// Bounds with a step of 1. They are negative only where they count from the back of a dynamic axis.
struct cut {
  std::int64_t start = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_whole() const { return start == 0 && end == cut().end; }
};

/// The cut of each axis of a Slice's input, if the bounds are numbers and the steps are 1.
inline std::optional<std::vector<cut>> unit_step_cuts(const op_view& op) {
  const shape& sizes = op.input(0).shape;
  const auto entries = listed_bounds(op);
  if (!entries || !sizes.has_rank()) return std::nullopt;
  std::vector<cut> cuts(sizes.rank());
  for (const slice_bounds& entry : *entries) {
    const auto axis = normalize_axis(entry.axis, sizes.rank());
    if (!axis || entry.step != 1 || !entry.start.is_constant() || !entry.end.is_constant())
      return std::nullopt;
    const slice_range range = clamp(entry, sizes[*axis]);
    const dim end = range.first + range.count;
    const bool fixed = sizes[*axis].is_constant() && end.is_constant();
    cuts[*axis] = {fixed ? range.first.value() : entry.start.value(),
                   fixed ? end.value() : entry.end.value()};
    if (fixed && end == sizes[*axis]) cuts[*axis].end = cut().end;
  }
  return cuts;
}

struct axis_cut {
  std::size_t axis = 0;
  cut range{};
};

/// The cut of a Slice that takes something, with a step of 1, from just one axis of fixed size.
inline std::optional<axis_cut> only_cut(const op_view& op) {
  const auto cuts = unit_step_cuts(op);
  if (!cuts || std::ranges::count(*cuts, false, &cut::is_whole) != 1) return std::nullopt;
  const auto found = std::ranges::find(*cuts, false, &cut::is_whole);
  const auto axis = static_cast<std::size_t>(found - cuts->begin());
  const bool fixed = op.input(0).shape[axis].is_constant() && found->start < found->end;
  return fixed ? std::optional(axis_cut{axis, *found}) : std::nullopt;
}

/// What a Slice takes of each axis of its input, the untouched ones included.
inline std::optional<std::vector<slice_range>> slice_ranges(const op_view& op) {
  const shape& sizes = op.input(0).shape;
  const auto entries = listed_bounds(op);
  if (!entries || !sizes.has_rank()) return std::nullopt;
  ints listed;
  for (const slice_bounds& entry : *entries) listed.push_back(entry.axis);
  const auto axes = normalize_axes(listed, sizes.rank());
  if (!axes) return std::nullopt;
  std::vector<slice_range> ranges;
  for (const dim& size : sizes) ranges.push_back({0, size, 1});
  for (std::size_t index = 0; index < axes->size(); ++index) {
    if ((*entries)[index].step == 0) return std::nullopt;
    ranges[(*axes)[index]] = clamp((*entries)[index], sizes[(*axes)[index]]);
  }
  return ranges;
}

}  // namespace regraft::onnx_semantics
