// The geometry of convolution and pooling.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "regraft/dialects/onnx/semantics/pad.hpp"

namespace regraft::onnx_semantics {

/// How a window slides along one spatial axis.
struct window_axis {
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  /// With `auto_pad` and `output_shape` resolved. A transposed convolution cuts these off its output.
  padding pads{};
  dim output{};

  /// The distance that one window covers.
  [[nodiscard]] std::int64_t extent() const { return ((kernel - 1) * dilation) + 1; }
};

}  // namespace regraft::onnx_semantics

namespace regraft::detail::onnx_forms {

using namespace onnx_semantics;

/// An attribute with `count` entries, or null if it has others or one that is out of range.
inline std::optional<ints> window_list(const ints& given, std::size_t count, std::int64_t least) {
  if (given.empty()) return ints(count, least);
  const auto in_range = [&](std::int64_t item) {
    return item >= least && item <= std::numeric_limits<std::int32_t>::max();
  };
  return given.size() == count && std::ranges::all_of(given, in_range) ? std::optional(given) : std::nullopt;
}

/// The attributes as they stand. `weights` has unknown rank for an op without any.
inline std::optional<std::vector<window_axis>> stated_window(const op_view& op, const shape& weights) {
  using onnx_ops::conv;
  ints stated = op[conv::kernel_shape];
  if (stated.empty() && weights.sizes().size() > 2)
    stated = to_ints(std::span(weights.sizes()).subspan(2)).value_or(ints{});
  const std::size_t count = stated.size();
  const auto kernel = window_list(stated, count, 1);
  const auto strides = window_list(op[conv::strides], count, 1);
  const auto dilations = window_list(op[conv::dilations], count, 1);
  const auto pads = window_list(op[conv::pads], 2 * count, 0);
  if (count == 0 || !kernel || !strides || !dilations || !pads) return std::nullopt;
  for (const shape& operand : {op.input(0).shape, weights}) {
    if (operand.has_rank() && operand.rank() != count + 2) return std::nullopt;
  }
  const std::string_view mode = op[conv::auto_pad];
  if (mode != "NOTSET" && !mode.empty()) {
    const bool valid = mode == "VALID" || mode == "SAME_UPPER" || mode == "SAME_LOWER";
    if (!valid || std::ranges::max(*pads) > 0) return std::nullopt;
  }
  std::vector<window_axis> axes;
  for (std::size_t axis = 0; axis < count; ++axis) {
    if (provably_different(weights[axis + 2], (*kernel)[axis])) return std::nullopt;
    axes.push_back(
        {(*kernel)[axis], (*strides)[axis], (*dilations)[axis], {(*pads)[axis], (*pads)[count + axis]}});
  }
  return axes;
}

inline padding halves(const dim& total, bool more_after) {
  const dim less = floor_div(total, 2);
  return more_after ? padding{less, total - less} : padding{total - less, less};
}

inline void slide(const op_view& op, bool pools, const dim& size, window_axis& axis) {
  const std::string_view mode = op[onnx_ops::conv::auto_pad];
  const bool rounds_up = pools && op[onnx_ops::max_pool::ceil_mode] != 0;
  if (mode.starts_with("SAME")) {
    // ONNX Runtime leaves a pool's dilation out of the sum, and crops where the sum is negative.
    axis.pads = {dim(), dim()};
    if (pools && axis.extent() != axis.kernel) return;
    const dim total = ((ceil_div(size, axis.stride) - 1) * axis.stride) + axis.extent() - size;
    // Before opset 22, ONNX's own inference counts one more window in what the last one leaves over.
    const bool disputed = rounds_up && op.opset() < 22 && !provably_nonnegative(total);
    axis.output = disputed ? dim() : ceil_div(size, axis.stride);
    axis.pads = halves(provably_at_most(-1, total) ? max(total, 0) : dim(), mode == "SAME_UPPER");
    return;
  }
  const dim room = size + axis.pads.before + axis.pads.after - axis.extent();
  if (provably_less(room, rounds_up ? 1 - axis.stride : 0)) return;
  const dim fitting = floor_div(room, axis.stride) + 1;
  if (!rounds_up) {
    // Where a pool's window overhangs the input, ONNX Runtime rounds toward zero and so finds one more.
    const bool always_fits = provably_nonnegative(room) || provably_nonnegative(room - size + 1);
    if (!pools || axis.stride == 1 || always_fits) axis.output = fitting;
    return;
  }
  // Runtimes drop a window that starts in the padding; the specification says so from opset 22 on.
  const dim all = ceil_div(room, axis.stride) + 1;
  const bool none_dropped = axis.pads.after.value() + axis.stride <= axis.extent();
  const dim kept = none_dropped ? all : min(all, ceil_div(size + axis.pads.before, axis.stride));
  const bool disputed = (mode == "VALID" && kept != fitting) || (op.opset() < 22 && kept != all);
  axis.output = disputed ? dim() : kept;
}

inline void spread(const op_view& op, const dim& size, std::int64_t extra, const dim& wanted,
                   window_axis& axis) {
  const std::string_view mode = op[onnx_ops::conv::auto_pad];
  const dim whole = ((size - 1) * axis.stride) + extra + axis.extent();
  if (!wanted.is_known() && !mode.starts_with("SAME")) {
    const dim cut = whole - axis.pads.before - axis.pads.after;
    if (!provably_less(cut, 1)) axis.output = cut;
    return;
  }
  const bool disputed = extra != 0 || axis.extent() < axis.stride;
  axis.output = wanted.is_known() || disputed ? wanted : size * axis.stride;
  axis.pads = halves(max(whole - axis.output, 0), mode == "SAME_UPPER");
}

}  // namespace regraft::detail::onnx_forms

namespace regraft::onnx_semantics {

/// The window along each spatial axis of a Conv, ConvInteger, QLinearConv, DeformConv, ConvTranspose,
/// MaxPool, AveragePool, LpPool or MaxUnpool. Pads and output sizes that cannot be told are unknown.
inline std::optional<std::vector<window_axis>> window_axes(const op_view& op) {
  using onnx_ops::conv_transpose;
  const node subject = op.subject();
  const bool pools = subject.is<onnx_ops::max_pool, onnx_ops::average_pool, onnx_ops::lp_pool>();
  const bool unpools = subject.is<onnx_ops::max_unpool>();
  const std::size_t weights = subject.is<onnx_ops::qlinear_conv>() ? 3 : 1;
  auto axes = detail::onnx_forms::stated_window(op, pools || unpools ? shape() : op.input(weights).shape);
  if (!axes) return std::nullopt;
  const std::size_t count = axes->size();
  const auto extra = detail::onnx_forms::window_list(op[conv_transpose::output_padding], count, 0);
  const ints& stated = op[conv_transpose::output_shape];
  const auto wanted =
      detail::onnx_forms::window_list(stated, stated.size() == count + 2 ? count + 2 : count, 1);
  if (!extra || !wanted) return std::nullopt;
  for (std::size_t axis = 0; axis < count; ++axis) {
    const dim& size = op.input(0).shape[axis + 2];
    if (unpools || subject.is<conv_transpose>()) {
      const dim target = stated.empty() ? dim() : dim((*wanted)[wanted->size() - count + axis]);
      detail::onnx_forms::spread(op, size, (*extra)[axis], target, (*axes)[axis]);
    } else {
      detail::onnx_forms::slide(op, pools, size, (*axes)[axis]);
    }
  }
  return axes;
}

}  // namespace regraft::onnx_semantics
