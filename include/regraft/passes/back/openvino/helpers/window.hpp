// The window of a convolution or a pool, in the IR's terms.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/semantics/window.hpp"
#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft::to_openvino {

/// Where the pads depend on the run they are 0 here, and `auto_pad` rules.
struct window {
  ints kernel, strides, dilations, before, after;
  std::string auto_pad = "explicit";
  std::vector<onnx_semantics::window_axis> axes;

  [[nodiscard]] bool is_explicit() const { return auto_pad == "explicit"; }
  [[nodiscard]] bool is_dilated() const { return std::ranges::max(dilations) > 1; }

  [[nodiscard]] std::vector<attribute> settings(bool with_dilations = true) const {
    using tag = to::convolution;
    std::vector<attribute> all{(tag::strides = strides).setting, (tag::pads_begin = before).setting,
                               (tag::pads_end = after).setting, (tag::auto_pad = auto_pad).setting};
    if (with_dilations) all.push_back((tag::dilations = dilations).setting);
    return all;
  }
};

/// A SAME ConvTranspose gives its input's size times the stride, also with an `output_padding`. Inference
/// leaves that open, since ONNX's own counts otherwise.
inline void settle_same_pads(node layer, std::vector<onnx_semantics::window_axis>& axes) {
  using tag = from::conv_transpose;
  if (!layer[tag::auto_pad].starts_with("SAME") || !layer[tag::output_shape].empty()) return;
  for (std::size_t index = 0; index < layer[tag::output_padding].size(); ++index) {
    const std::int64_t total = layer[tag::output_padding][index] + axes[index].extent() - axes[index].stride;
    const std::int64_t before = layer[tag::auto_pad] == "SAME_UPPER" ? total / 2 : total - (total / 2);
    if (total >= 0) axes[index].pads = {before, total - before};
  }
}

inline std::optional<window> window_of(node layer) {
  auto axes = onnx_semantics::window_axes(layer);
  if (!axes) return std::nullopt;
  window found;
  found.axes = std::move(*axes);
  if (layer.is<from::conv_transpose>()) settle_same_pads(layer, found.axes);
  for (const auto& axis : found.axes) {
    if (!axis.pads.before.is_constant() || !axis.pads.after.is_constant())
      found.auto_pad = layer[from::conv::auto_pad] == "SAME_UPPER" ? "same_upper" : "same_lower";
  }
  for (const auto& axis : found.axes) {
    found.kernel.push_back(axis.kernel);
    found.strides.push_back(axis.stride);
    found.dilations.push_back(axis.dilation);
    found.before.push_back(found.is_explicit() ? axis.pads.before.value() : 0);
    found.after.push_back(found.is_explicit() ? axis.pads.after.value() : 0);
  }
  return found;
}

/// `x` with the window's pads as zeros of its own, which the window then loses.
inline term with_pads_as_data(const term& x, window& slide) {
  ints before{0, 0};
  ints after{0, 0};
  for (std::int64_t& amount : slide.before) before.push_back(std::exchange(amount, 0));
  for (std::int64_t& amount : slide.after) after.push_back(std::exchange(amount, 0));
  if (std::ranges::max(before) == 0 && std::ranges::max(after) == 0) return x;
  return make<to::pad>(x, before, after, to::pad::pad_mode = "constant");
}

/// How much further than its windows the output of a ConvTranspose reaches. Nothing if that depends on the
/// run.
inline std::optional<ints> output_padding(node layer, const window& slide) {
  ints extra = layer[from::conv_transpose::output_padding];
  extra.resize(slide.axes.size());
  if (layer[from::conv_transpose::output_shape].empty()) return extra;
  for (std::size_t index = 0; index < extra.size(); ++index) {
    const auto& axis = slide.axes[index];
    const dim covered = ((layer.operand(0).shape()[index + 2] - 1) * axis.stride) + axis.extent();
    const dim missing = axis.output + axis.pads.before + axis.pads.after - covered;
    if (!missing.is_constant()) return std::nullopt;
    extra[index] = missing.value();
  }
  return extra;
}

/// The further pads at the end with which rounding down finds the windows that `ceil_mode` does. OpenVINO's
/// own rounding up keeps a window that starts in the padding, and counts what hangs over.
inline ints overhang(node pool, const window& slide) {
  ints extra(slide.axes.size());
  if (pool[from::max_pool::ceil_mode] == 0 || pool[from::max_pool::auto_pad].starts_with("SAME"))
    return extra;
  for (std::size_t index = 0; index < extra.size(); ++index) {
    const auto& axis = slide.axes[index];
    const std::int64_t most =
        std::clamp<std::int64_t>(axis.extent() - 1 - slide.after[index], 0, axis.stride - 1);
    const dim room =
        pool.operand(0).shape()[index + 2] + slide.before[index] + slide.after[index] - axis.extent();
    const std::int64_t needed = floor_mod(-room, axis.stride).constant().value_or(most);
    extra[index] = needed <= most ? needed : 0;
  }
  return extra;
}

}  // namespace regraft::to_openvino
