// Convolution and pooling, for TFLite: each goes channels-last, between Transposes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/passes/back/tflite/helpers/shapes.hpp"
#include "regraft/passes/decompose/window_settings.hpp"

namespace regraft {
namespace to_tflite {

using decompositions::window_settings;

/// Operand `index` with its channels last, and with a height of 1 if it has only a width.
inline term as_images(const site& op, std::size_t index = 0) {
  const term x = channels_last(op.in(index));
  return rank_of(x) == 3 ? unsqueeze(x, {1}) : x;
}

inline outcome become_channels_first(const site& op, const term& images) {
  return op.become(channels_first(rank_of(op.in()) == 3 ? squeeze(images, {1}) : images));
}

/// A window over what `as_images` gives. Its pads are those that the op's own padding leaves to a PAD.
struct window : window_settings {
  std::int64_t padding = to::valid_padding;

  /// The options of an `Op`, but for those of a third axis.
  template <op_type Op>
  [[nodiscard]] std::vector<attribute> options() const {
    const std::size_t height = kernel.size() - 2;
    std::vector<attribute> all{(Op::padding = padding).setting, (Op::stride_h = strides[height]).setting,
                               (Op::stride_w = strides.back()).setting};
    if constexpr (requires { Op::filter_height; }) {
      all.insert(all.end(),
                 {(Op::filter_height = kernel[height]).setting, (Op::filter_width = kernel.back()).setting});
    } else if constexpr (requires { Op::dilation_h_factor; }) {
      all.insert(all.end(), {(Op::dilation_h_factor = dilations[height]).setting,
                             (Op::dilation_w_factor = dilations.back()).setting});
    }
    return all;
  }

  [[nodiscard]] bool has_pads() const { return std::ranges::max(with_overhang().pads()) > 0; }

  /// Leaves the pads to the op, if SAME puts its windows where they are.
  void prefer_same(const shape& images) {
    for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
      const dim& size = images[axis + 1];
      const std::int64_t extent = ((kernel[axis] - 1) * dilations[axis]) + 1;
      const dim count =
          floor_div(size + before[axis] + after[axis] + overhang[axis] - extent, strides[axis]) + 1;
      const dim total = max(((count - 1) * strides[axis]) + extent - size, 0);
      if (count != ceil_div(size, strides[axis]) || floor_div(total, 2) != before[axis]) return;
    }
    if (has_pads()) padding = to::same_padding;
    before = after = overhang = ints(kernel.size());
  }
};

inline std::optional<window> window_of(const site& op) {
  window found;
  if (const auto stated = decompositions::window_of(op)) {
    found = {*stated};
  } else if (const auto axes = onnx_semantics::window_axes(op.root());
             axes && op[from::conv::auto_pad] == "SAME_UPPER") {
    found.padding = to::same_padding;
    for (const onnx_semantics::window_axis& axis : *axes) {
      found.kernel.push_back(axis.kernel);
      found.strides.push_back(axis.stride);
      found.dilations.push_back(axis.dilation);
    }
    found.before = found.after = found.overhang = ints(axes->size());
  } else {
    return std::nullopt;
  }
  if (found.kernel.size() > 1) return found;
  for (ints* list : {&found.kernel, &found.strides, &found.dilations}) list->insert(list->begin(), 1);
  for (ints* list : {&found.before, &found.after, &found.overhang}) list->insert(list->begin(), 0);
  return found;
}

inline outcome refuse_open_window(const site& op) {
  for (const std::int64_t axis : axis_range(2, rank_of(op.in()))) {
    for (const node input : op.root().scope().root().parameters()) {
      for (const dim& size : input.out().shape()) {
        const auto name = size.symbol_name();
        const auto pin = [&](std::string_view symbol) {
          return symbol == name ? std::optional<dim>(1) : std::nullopt;
        };
        if (name && !identical(substitute(op.in().shape()[axis], pin), op.in().shape()[axis]))
          return refuse("its padding depends on a size; pin that with --dim ", *name, "=N");
      }
    }
  }
  return refuse("its padding depends on the run");
}

inline term with_pads(const term& images, ints before, ints after, double fill = 0) {
  before.insert(before.begin(), 0);
  before.insert(before.end(), {0, 0});
  before.insert(before.end(), after.begin(), after.end());
  before.push_back(0);
  return pad(images, before, fill);
}

inline term convolved(const site& op, const term& x, const term& bias, const window& slide) {
  const shape sizes = op.in(1).shape();
  const std::int64_t groups = op[from::conv::group];
  if (sizes.rank() == 5) {
    using tag = to::conv_3d;
    return make<tag>(x, permuted(op.in(1), {2, 3, 4, 1, 0}), bias, slide.options<tag>(),
                     tag::stride_d = slide.strides[0], tag::dilation_d_factor = slide.dilations[0]);
  }
  if (groups == 1 || sizes[1] != 1)
    return make<to::conv_2d>(x, as_images(op, 1), bias, slide.options<to::conv_2d>());
  using tag = to::depthwise_conv_2d;
  const term weights = permuted(sizes.rank() == 3 ? unsqueeze(op.in(1), {2}) : op.in(1), {1, 2, 3, 0});
  return make<tag>(x, weights, bias, slide.options<tag>(), tag::depth_multiplier = sizes[0].value() / groups);
}

inline outcome convolve(const site& op) {
  const shape sizes = op.in(1).shape();
  const std::int64_t groups = op[from::conv::group];
  auto slide = window_of(op);
  if (!sizes.is_static() || sizes.element_count() == 0)
    return refuse("its weights are empty, or their shape is not static");
  if (sizes.rank() > 5 || (sizes.rank() == 5 && groups != 1))
    return refuse("TFLite has neither more than three axes, nor groups with three");
  if (!slide) return refuse_open_window(op);
  term x = as_images(op);
  if (slide->padding != to::same_padding) slide->prefer_same(x.shape());
  x = with_pads(x, slide->before, slide->after);
  const term bias = op.in(2) ? op.in(2) : zero_bias(op, sizes[0]);
  const term y = convolved(op, x, bias, *slide);
  // What the delegate leaves to the runtime's own kernels makes the largest float of NaN.
  const bool is_delegated = sizes.rank() < 5 && is_weight(op.in(1)) && is_weight(bias);
  return become_channels_first(op, is_delegated ? y : with_nan_of(y, y + y));
}

/// The kernel cuts half of what it makes too much off each end. Other pads are cut off afterwards.
inline outcome convolve_backward(const site& op) {
  using tag = to::transpose_conv;
  const shape sizes = op.in(1).shape();
  auto slide = window_of(op);
  if (!sizes.has_rank(4) || !sizes.is_static() || sizes.element_count() == 0 || op[from::conv::group] != 1 ||
      !slide || slide->padding == to::same_padding || std::ranges::max(slide->dilations) > 1)
    return refuse("TFLite's has two axes, static pads, and neither groups nor dilations");
  const shape wanted = op.out().shape();
  dims whole{wanted[0], {}, {}, sizes[1]};
  bool is_same = true;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const dim& size = op.in().shape()[axis + 2];
    const std::int64_t stride = slide->strides[axis];
    is_same = is_same && wanted[axis + 2] == size * stride &&
              slide->before[axis] == std::max<std::int64_t>(slide->kernel[axis] - stride, 0) / 2;
    whole[axis + 1] = wanted[axis + 2] + slide->before[axis] + slide->after[axis];
    const auto extra = (whole[axis + 1] - ((size - 1) * stride) - slide->kernel[axis]).constant();
    if (!extra || *extra < 0 || *extra >= stride)
      return refuse("the size of its result does not follow from its input's");
  }
  std::vector<term> extents{word_list(op, {wanted[0]})};
  for (const std::int64_t axis : {2, 3}) {
    const dim size = op.in().shape()[axis];
    const std::int64_t stride = slide->strides[static_cast<std::size_t>(axis - 2)];
    const dim rim = is_same ? 0 : whole[static_cast<std::size_t>(axis - 1)] - (size * stride);
    const term strided = folded(word_list(op, {size}) * stride);
    extents.push_back(rim == 0 ? strided : folded(strided + rim.value()));
  }
  extents.push_back(op.constant(words({sizes[1].value()})));
  slide->padding = is_same ? to::same_padding : to::valid_padding;
  const term y = make<tag>(size_list(extents), permuted(op.in(1), {1, 2, 3, 0}), as_images(op), op.in(2),
                           slide->options<tag>());
  for (std::int64_t& amount : slide->before) amount = is_same ? 0 : -amount;
  for (std::int64_t& amount : slide->after) amount = is_same ? 0 : -amount;
  return become_channels_first(op, with_pads(y, slide->before, slide->after));
}

/// Where the mean leaves pads out, it is divided by the share of each window that counts.
inline term pooled_means(const site& op, const term& x, window slide) {
  using tag = to::average_pool_2d;
  const bool counts_pads =
      op[from::average_pool::count_include_pad] != 0 && std::ranges::max(slide.pads()) > 0;
  if (!counts_pads && slide.padding != to::same_padding) slide.prefer_same(x.shape());
  const ints beyond = slide.with_overhang().after;
  const term means = make<tag>(with_pads(x, slide.before, beyond), slide.options<tag>());
  if (counts_pads ? beyond == slide.after : !slide.has_pads()) return means;
  const term one = numbers(x, {1});
  term counted = filled(size_list({one, sizes_of(x, 1, 3), one}), make_scalar(1.0F));
  counted =
      with_pads(with_pads(counted, slide.before, slide.after, counts_pads ? 1 : 0), {0, 0}, slide.overhang);
  return means / make<tag>(counted, slide.options<tag>());
}

inline bool is_dequantized(out_port value) {
  while (is<from::transpose, to::transpose, from::reshape, to::reshape>(value))
    value = value.producer().operand(0);
  return is<from::dequantize_linear, to::dequantize>(value);
}

/// The kernel makes minus infinity of NaN.
inline term means_keeping_nan(const site& op, const term& x, const window& slide) {
  const term means = pooled_means(op, x, slide);
  return is_dequantized(op.in()) ? means : with_nan_of(means, pooled_means(op, tanh(x), slide));
}

inline outcome pool(const site& op) {
  auto slide = window_of(op);
  if (op.is_read(1)) return refuse("TFLite's gives no indices");
  if (rank_of(op.in()) > 4) return refuse("TFLite pools along two axes at most");
  if (!slide || (slide->padding == to::same_padding && op[from::average_pool::count_include_pad] != 0))
    return refuse_open_window(op);
  if (std::ranges::max(slide->dilations) > 1) return refuse("TFLite's has no dilations");
  term x = as_images(op);
  if (op.root().is<from::average_pool>()) return become_channels_first(op, means_keeping_nan(op, x, *slide));
  if (slide->padding != to::same_padding) slide->prefer_same(x.shape());
  x = with_pads(x, slide->before, slide->with_overhang().after,
                is_nonnegative(op.in()) ? 0 : -decompositions::infinity);
  return become_channels_first(op, make<to::max_pool_2d>(x, slide->options<to::max_pool_2d>()));
}

inline constexpr std::array window_rules{
    rule<from::average_pool, from::max_pool>(kernel<pool, reals>),
    rule<from::conv>(kernel<convolve, reals>),
    rule<from::conv_transpose>(kernel<convolve_backward, reals>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_windows;
}

template <>
struct pass<passes::lower_tflite_windows> {
  static constexpr const auto& rules = to_tflite::window_rules;
};

}  // namespace regraft
