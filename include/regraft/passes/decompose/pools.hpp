// Global pools  <->  reductions; LpPool  ->  AveragePool  ->  Conv; and pools in 1-D  ->  2-D
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/decompose/window_settings.hpp"

namespace regraft {
namespace decompositions {

inline ints spatial_axes(const term& x) { return axis_range(2, rank_of(x)); }

template <op_type Reduction>
outcome global_pool_as_reduction(const site& op) {
  return op.become(reduce<Reduction>(op.in(), spatial_axes(op.in())));
}

template <op_type Pool>
outcome global_pool_as_window(const site& op) {
  const auto kernel =
      rank_of(op.in()) > 2 ? to_ints(std::span(op.in().shape().sizes()).subspan(2)) : std::nullopt;
  if (!kernel || std::ranges::min(*kernel) < 1) return refuse("the size of its image is not static");
  return op.become<Pool>(op.in(), Pool::kernel_shape = *kernel);
}

/// Axes other than the spatial ones are moved there.
template <op_type Pool>
outcome reduction_as_global_pool(const site& op) {
  if (!op.rw().takes<Pool>()) return unwanted();
  const auto found = onnx_semantics::reduced_axes(op.root());
  if (!found || found->empty()) return refuse("it has no known axes");
  const ints axes = as_ints(*found);
  ints order = axis_range(0, rank_of(op.in()));
  for (const std::int64_t axis : axes) std::erase(order, axis);
  for (std::int64_t axis = 0; axis < rank_of(op.in()); ++axis) {
    const bool is_batch = !order.empty() && axis == order.front();
    if (!is_batch && !provably_positive(op.in().shape()[axis]))
      return refuse("an axis may be empty, which a pool does not take");
  }
  const std::int64_t kept = std::ssize(order);
  order.insert(order.end(), axes.begin(), axes.end());
  const term x = transpose(op.in(), order);
  const term planes = kept == 0 ? unsqueeze(x, {0, 1}) : merge_axes(x, 1, kept);
  const term pooled =
      make<Pool>(axes.size() == 1 ? unsqueeze(planes, {2}) : merge_axes(planes, 3, rank_of(planes)));
  std::vector<term> sizes{numbers(x, {})};
  for (std::int64_t axis = 0; axis < rank_of(x); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      sizes.push_back(count_of(op.in(), {axis}));
    } else if (onnx_semantics::keeps_reduced_axes(op.root())) {
      sizes.push_back(numbers(x, {1}));
    }
  }
  return op.become(reshape_by(pooled, size_list(sizes)));
}

inline term to_order(const term& x, std::int64_t order) {
  if (order == 2) return x * x;
  return order == 1 ? abs(x) : pow(abs(x), static_cast<double>(order));
}

inline term root_of_order(const term& x, std::int64_t order) {
  if (order == 2) return sqrt(x);
  return order == 1 ? x : pow(x, 1 / static_cast<double>(order));
}

inline outcome global_lp_pool(const site& op) {
  const std::int64_t order = op[o::global_lp_pool::p];
  const term total = reduce<o::reduce_sum>(to_order(widened(op.in()), order), spatial_axes(op.in()));
  return op.become(cast(root_of_order(total, order), op.in().element()));
}

inline outcome lp_pool(const site& op) {
  using pool = o::average_pool;
  const auto window = window_of(op);
  if (!window) return refuse("its padding is not static");
  const std::int64_t order = op[o::lp_pool::p];
  const term powers = pad(to_order(widened(op.in()), order), window->with_overhang().tensor_pads());
  std::vector<attribute> settings{{"kernel_shape", window->kernel}, {"strides", window->strides}};
  if (std::ranges::max(window->dilations) > 1) settings.push_back({"dilations", window->dilations});
  return op.become(
      cast(root_of_order(make<pool>(powers, settings) * window->area(), order), op.in().element()));
}

/// The sum of each window, by a depthwise convolution. The number of channels is static.
inline term window_sums(const term& x, const window_settings& window) {
  using tag = o::conv;
  ints extents = window.kernel;
  extents.insert(extents.begin(), {x.shape()[1].value(), 1});
  return make<tag>(x, broadcast_to(make_scalar(x.element(), 1), extents), tag::group = extents[0],
                   tag::strides = window.strides, tag::dilations = window.dilations,
                   tag::pads = window.pads());
}

inline outcome average_pool_as_conv(const site& op) {
  const auto window = window_of(op);
  if (!window || !op.in().shape()[1].is_constant())
    return refuse("its padding or its channels are not static");
  if (op[o::average_pool::count_include_pad] != 0 && std::ranges::max(window->dilations) > 1 &&
      std::ranges::max(window->overhang) > 0)
    return refuse("runtimes disagree on what its dilated last window counts");
  const term x = widened(op.in());
  const term sums = window_sums(x, window->with_overhang());
  // What the mean leaves out: the overhang, and perhaps the padding.
  window_settings skipped = *window;
  term sizes = sizes_of(x, 2, rank_of(x));
  if (op[o::average_pool::count_include_pad] != 0) {
    sizes = folded(folded(sizes + window->before) + window->after);
    skipped.before = skipped.after = ints(window->kernel.size(), 0);
  }
  skipped = skipped.with_overhang();
  if (std::ranges::max(skipped.pads()) == 0) return op.become(cast(sums / window->area(), op.in().element()));
  const term ones = filled(size_list({numbers(x, {1, 1}), sizes}), make_scalar(x.element(), 1));
  return op.become(cast(sums / window_sums(ones, skipped), op.in().element()));
}

inline outcome max_pool_with_pad(const site& op) {
  using tag = o::max_pool;
  const auto window = window_of(op);
  if (!window) return refuse("its padding is not static");
  if (op.is_read(1) || !is_floating(op.in().element()))
    return refuse("it gives indices, or works on integers");
  const ints amounts = window->with_overhang().tensor_pads();
  if (std::ranges::max(amounts) == 0 && op[tag::ceil_mode] == 0) return refuse("it pads nothing");
  std::vector<attribute> settings{{"kernel_shape", window->kernel}, {"strides", window->strides}};
  if (std::ranges::max(window->dilations) > 1) settings.push_back({"dilations", window->dilations});
  return op.become(make<tag>(pad(op.in(), amounts, -infinity), settings));
}

/// A box is pooled plane by plane, and then along its depth.
inline outcome pool_in_two_steps(const site& op) {
  if (rank_of(op.in()) != 5 || op.is_read(1))
    return refuse("it has other than three spatial axes, or gives indices");
  // For each axis of the step, one of the window's or -1.
  const auto pooled = [&](const term& x, const ints& axes) {
    using tag = o::max_pool;
    std::vector<attribute> settings;
    for (const auto& key : {tag::kernel_shape, tag::strides, tag::dilations, tag::pads}) {
      ints picked;
      for (std::size_t first = 0; first + 3 <= op[key].size(); first += 3) {
        const std::int64_t neutral = key.name == tag::pads.name ? 0 : 1;
        for (const std::int64_t axis : axes)
          picked.push_back(axis < 0 ? neutral : op[key][first + static_cast<std::size_t>(axis)]);
      }
      if (!picked.empty()) settings.push_back((key = picked).setting);
    }
    return op.rw()[op.rw().make_like(op.root(), x, settings, outputs{1})];
  };
  const term planes = pooled(merge_axes(op.in(), 1, 3), {1, 2});
  const term columns = reshape_by(planes, size_list({sizes_of(op.in(), 0, 3), count_of(planes, {2, 3})}));
  return op.become(replace_axes(pooled(columns, {0, -1}), 3, 4, sizes_of(planes, 2, 4)));
}

inline constexpr std::array pool_rules{
    rule<o::average_pool, o::lp_pool, o::max_pool>(ranked<as_one_row<>>),
    rule<o::average_pool, o::lp_pool, o::max_pool>(ranked<with_stated_pads>),
    rule<o::average_pool, o::max_pool>(ranked<pool_in_two_steps>),
    rule<o::average_pool>(ranked<average_pool_as_conv>),
    rule<o::global_average_pool>(ranked<global_pool_as_reduction<o::reduce_mean>>),
    rule<o::global_average_pool>(ranked<global_pool_as_window<o::average_pool>>),
    rule<o::global_lp_pool>(ranked<global_lp_pool>),
    rule<o::global_max_pool>(ranked<global_pool_as_reduction<o::reduce_max>>),
    rule<o::global_max_pool>(ranked<global_pool_as_window<o::max_pool>>),
    rule<o::lp_pool>(ranked<lp_pool>),
    rule<o::max_pool>(ranked<max_pool_with_pad>),
    rule<o::reduce_max>(ranked<reduction_as_global_pool<o::global_max_pool>>),
    rule<o::reduce_mean>(ranked<reduction_as_global_pool<o::global_average_pool>>),
};

}  // namespace decompositions

namespace passes {
struct decompose_pools;
}

template <>
struct pass<passes::decompose_pools> : decomposition {
  static constexpr const auto& rules = decompositions::pool_rules;
};

}  // namespace regraft
