// Convolution and pooling, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "regraft/passes/back/openvino/helpers/empty_axes.hpp"
#include "regraft/passes/back/openvino/helpers/infinities.hpp"
#include "regraft/passes/back/openvino/helpers/window.hpp"

namespace regraft {
namespace to_openvino {

inline outcome check_convolution(const site& op) {
  if (rank_of(op.in()) > 5) return refuse("OpenVINO slides windows along three axes at most");
  const auto extents = op.in(1).shape().extents();
  if (!extents || checked_product(*extents) == 0)
    return refuse("its weights are empty, or their shape is not static");
  return {};
}

/// A `Plain` op, or a `Grouped` one, whose weights have an axis for the groups.
template <op_type Plain, op_type Grouped>
term convolved(const site& op, const term& x, const std::vector<attribute>& settings) {
  const std::int64_t groups = op[from::conv::group];
  if (groups == 1) return make<Plain>(x, op.in(1), settings);
  return make<Grouped>(x, split_axis(op.in(1), 0, {groups, -1}), settings);
}

inline outcome become_biased(const site& op, const term& sums) {
  return op.become(op.in(2) ? sums + on_axis(op.in(2), 1, rank_of(sums)) : sums);
}

/// Whether `reader` is a convolution, lowered or not, that reads single elements and skips some.
inline bool only_subsamples(node reader) {
  if (!reader.is<from::conv, to::convolution>()) return false;
  const ints& strides =
      reader.is<from::conv>() ? reader[from::conv::strides] : reader[to::convolution::strides];
  const dims& sizes = reader.operand(1).shape().sizes();
  return sizes.size() > 2 && std::ranges::any_of(strides, [](std::int64_t stride) { return stride > 1; }) &&
         std::all_of(sizes.begin() + 2, sizes.end(), [](const dim& size) { return size == 1; });
}

/// If all readers of `x` only subsample, the runtime moves their strides up, past pads or into a MaxPool.
/// That drops NaN, and fails on an empty batch. So a Slice takes the strides from the window.
inline term keeping_strides(const term& x, window& slide) {
  const auto holds_them = [](const in_port& use) {
    return !only_subsamples(use.consumer()) && !use.consumer().is<from::shape, to::shape_of>();
  };
  if (is<builtin_ops::parameter>(x) || x.any_destination(holds_them)) return x;
  const std::size_t count = slide.axes.size();
  const term padded = with_pads_as_data(x, slide);
  return make<to::slice>(padded, ints(count, 0), ints(count, open_end),
                         std::exchange(slide.strides, ints(count, 1)), axis_range(2, rank_of(x)));
}

inline outcome conv(const site& op) {
  if (outcome possible = check_convolution(op); !possible) return possible;
  auto slide = window_of(op.root());
  if (!slide) return refuse("the size of its window is unknown");
  // The runtime skips empty data, and reads past the data if a pad is longer than the window.
  bool may_see_pads_alone = false;
  for (std::size_t index = 0; index < slide->axes.size(); ++index) {
    const std::int64_t extent = slide->axes[index].extent();
    may_see_pads_alone |= std::max(slide->before[index], slide->after[index]) > extent;
    may_see_pads_alone |= slide->before[index] + slide->after[index] >= extent &&
                          !provably_positive(op.in().shape()[index + 2]);
  }
  term x = may_see_pads_alone ? with_pads_as_data(op.in(), *slide) : op.in();
  if (only_subsamples(op.root())) x = keeping_strides(x, *slide);
  return become_biased(op, convolved<to::convolution, to::group_convolution>(op, x, slide->settings()));
}

inline outcome conv_transpose(const site& op) {
  if (outcome possible = check_convolution(op); !possible) return possible;
  const auto slide = window_of(op.root());
  if (!slide || !slide->is_explicit()) return refuse("its window or its pads are unknown");
  const auto extra = output_padding(op.root(), *slide);
  if (!extra) return refuse("its pads depend on the run");
  // An empty axis has an output too, if the window is longer than its stride and pads.
  ints guarded;
  std::vector<term> ends;
  for (const std::int64_t axis : axis_range(2, rank_of(op.in()))) {
    const auto index = static_cast<std::size_t>(axis - 2);
    const std::int64_t rim = slide->axes[index].extent() + (*extra)[index] - slide->strides[index] -
                             slide->before[index] - slide->after[index];
    if (rim <= 0 || provably_positive(op.in().shape()[axis])) continue;
    guarded.push_back(axis);
    ends.push_back((count_of(op.in(), {axis}) * slide->strides[index]) + rim);
  }
  std::vector<attribute> settings = slide->settings();
  settings.push_back((to::convolution_backprop_data::output_padding = *extra).setting);
  term sums = convolved<to::convolution_backprop_data, to::group_convolution_backprop_data>(
      op, never_empty(op.in(), guarded), settings);
  for (std::size_t index = 0; index < guarded.size(); ++index)
    sums = cropped(sums, guarded[index], ends[index]);
  return become_biased(op, sums);
}

/// The first forms of the pools have no dilations.
template <op_type Op, node_argument... Arguments>
term pooled(const term& x, const window& slide, const Arguments&... arguments) {
  constexpr bool dilates = std::same_as<Op, to::max_pool_8> || std::same_as<Op, to::avg_pool_16>;
  return make<Op>(x, Op::kernel = slide.kernel, Op::rounding_type = "floor", slide.settings(dilates),
                  arguments...);
}

/// The maxima, and their indices if those are read.
inline std::vector<out_port> pooled_maxima(const site& op, term x, const window& slide) {
  using tag = to::max_pool_8;
  // The runtime gives no index for an integer that is the least of its type.
  if (op.is_read(1) && !is_floating(x.element())) x = converted(x, element_type::f32);
  const bool is_finite = is_never_minus_infinity(op.in());
  if (!is_finite) x = halved_for_search(x);
  // Nor for minus infinity. This number stands for it, and overflows too when it is doubled.
  constexpr double below_halves = -0.75 * std::numeric_limits<float>::max();
  if (!is_finite && op.is_read(1) && bit_width(x.element()) >= 32) x = max(x, below_halves);
  const term maxima = slide.is_dilated() || op.is_read(1)
                          ? pooled<tag>(x, slide, outputs{2}, tag::index_element_type = "i64", tag::axis = 0)
                          : pooled<to::max_pool>(x, slide);
  std::vector<out_port> found{
      converted(is_finite ? maxima : doubled_after_search(maxima), op.in().element())};
  if (op.is_read(1)) found.push_back(maxima.producer().out(1));
  return found;
}

template <op_type Op>
term pooled_means(const term& x, const window& slide, bool counts_pads) {
  return pooled<Op>(x, slide, Op::exclude_pad = counts_pads ? 0 : 1);
}

/// For each axis of `x` that may be too short for one window, the size that is not. 0 for the others.
inline ints missing_room(const out_port& x, const window& slide) {
  ints least{1, 0};
  for (std::size_t index = 0; index < slide.axes.size(); ++index) {
    const std::int64_t needed = slide.axes[index].extent() - slide.before[index] - slide.after[index];
    least.push_back(slide.is_explicit() ? std::max<std::int64_t>(needed, 1) : 1);
  }
  for (std::size_t axis = 0; axis < least.size(); ++axis) {
    if (provably_at_most(least[axis], x.shape()[axis])) least[axis] = 0;
  }
  return least;
}

/// The number of windows along `axis` of `x`, as a vector.
inline term window_count(const term& x, std::int64_t axis, const window& slide) {
  const term size = count_of(x, {axis});
  if (axis == 0) return size;
  const auto index = static_cast<std::size_t>(axis - 2);
  const std::int64_t reach =
      slide.is_explicit() ? slide.axes[index].extent() - slide.before[index] - slide.after[index] : 1;
  return max(size + (slide.strides[index] - reach), 0) / slide.strides[index];
}

inline outcome pool(const site& op) {
  if (rank_of(op.in()) > 5) return refuse("OpenVINO slides windows along three axes at most");
  auto slide = window_of(op.root());
  if (!slide) return refuse("the size of its window is unknown");
  if ((!slide->is_explicit() && slide->is_dilated()) ||
      (op[from::max_pool::auto_pad] == "VALID" && op[from::max_pool::ceil_mode] != 0))
    return refuse("runtimes disagree on its auto_pad");
  if (op.is_read(1) && op[from::max_pool::storage_order] != 0) return refuse("its indices are column-major");
  if (op.is_read(1) && !slide->is_explicit())
    return refuse("the runtime misplaces SAME windows that give indices, unless the sizes are static");
  const ints extra = overhang(op.root(), *slide);
  bool counts_pads = op[from::average_pool::count_include_pad] != 0;
  term x = op.in();
  if (counts_pads && std::ranges::max(extra) > 0) {
    if (slide->is_dilated()) return refuse("runtimes disagree on what its dilated last window counts");
    // The pads count, and the overhang does not.
    x = with_pads_as_data(x, *slide);
    counts_pads = false;
  }
  for (std::size_t index = 0; index < extra.size(); ++index) slide->after[index] += extra[index];
  // The runtime crashes if there is no window, or leaves the output of the run before.
  const ints least = missing_room(x, *slide);
  const bool has_short_side = *std::max_element(least.begin() + 2, least.end()) > 0;
  const term roomy = has_short_side ? at_least(x, least) : least[0] > 0 ? with_some_batch(x) : x;

  const auto means = slide->is_dilated() ? pooled_means<to::avg_pool_16> : pooled_means<to::avg_pool>;
  std::vector<out_port> found = op.root().is<from::max_pool>()
                                    ? pooled_maxima(op, roomy, *slide)
                                    : std::vector<out_port>{means(roomy, *slide, counts_pads)};
  ints axes = axis_range(0, least.size());
  std::erase_if(axes, [&](std::int64_t axis) { return least[static_cast<std::size_t>(axis)] == 0; });
  if (axes.empty()) return op.become(found);
  std::vector<term> ends;
  for (const std::int64_t axis : axes) ends.push_back(window_count(x, axis, *slide));
  for (out_port& part : found)
    part = make<to::slice>(op.rw()[part], ints(axes.size(), 0), size_list(ends), ints(axes.size(), 1), axes);
  return op.become(found);
}

inline constexpr std::array windows_rules{
    rule<from::average_pool, from::max_pool>(checked<pool>),
    rule<from::conv>(checked<conv>),
    rule<from::conv_transpose>(checked<conv_transpose>),
};

}  // namespace to_openvino

namespace passes {
struct lower_windows;
}

template <>
struct pass<passes::lower_windows> {
  static constexpr const auto& rules = to_openvino::windows_rules;
};

}  // namespace regraft
