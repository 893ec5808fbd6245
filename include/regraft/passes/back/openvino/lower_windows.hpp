// Convolution and pooling, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "regraft/dialects/onnx/semantics/window.hpp"
#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// A window in the IR's terms. Where the pads depend on the run they are 0 here, and `auto_pad` rules.
struct window {
  ints kernel, strides, dilations, before, after;
  std::string auto_pad = "explicit";
  std::vector<onnx_semantics::window_axis> axes;

  [[nodiscard]] bool is_explicit() const { return auto_pad == "explicit"; }
  [[nodiscard]] bool is_dilated() const { return std::ranges::max(dilations) > 1; }
};

inline std::optional<window> window_of(const lowering& op) {
  auto axes = onnx_semantics::window_axes(op.subject());
  if (!axes) return std::nullopt;
  window found;
  found.axes = std::move(*axes);
  for (const auto& axis : found.axes) {
    if (!axis.pads.before.is_constant() || !axis.pads.after.is_constant())
      found.auto_pad = op[from::conv::auto_pad] == "SAME_UPPER" ? "same_upper" : "same_lower";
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

inline node with_window(node made, const window& shape) {
  made.set(to::convolution::strides = shape.strides);
  if (!made.is<to::max_pool, to::avg_pool>()) made.set(to::convolution::dilations = shape.dilations);
  made.set(to::convolution::pads_begin = shape.before);
  made.set(to::convolution::pads_end = shape.after);
  made.set(to::convolution::auto_pad = shape.auto_pad);
  return made;
}

/// Replaces a Conv or a ConvTranspose by `plain`, or by `grouped`, whose weights have an axis for the groups.
inline outcome convolve(const lowering& op, const window& shape, const op_id& plain, const op_id& grouped,
                        const ints& output_padding = {}) {
  if (rank_of(op.in()) > 5) return refuse("OpenVINO slides windows along three axes at most");
  const std::int64_t groups = op[from::conv::group];
  out_port weights = op.in(1);
  if (groups != 1) {
    auto extents = weights.shape().extents();
    if (!extents) return refuse("it has groups, and the shape of its weights is not static");
    extents->front() /= groups;
    extents->insert(extents->begin(), groups);
    weights = reshaped(op, weights, *extents);
  }
  const node made = with_window(op.add_node(groups == 1 ? plain : grouped, std::array{type_of(op.out())},
                                            operand_list{op.in(), weights}),
                                shape);
  if (!output_padding.empty()) made.set(to::convolution_backprop_data::output_padding = output_padding);
  if (!op.in(2)) return op.become(made.out());
  return op.become(op.apply<to::add>(made.out(), along_axis(op, op.in(2), 1, rank_of(op.in()))));
}

inline outcome conv(const lowering& op) {
  const auto shape = window_of(op);
  return shape ? convolve(op, *shape, to::convolution::id, to::group_convolution::id)
               : refuse("the size of its window is unknown");
}

inline outcome conv_transpose(const lowering& op) {
  const auto shape = window_of(op);
  if (!shape || !shape->is_explicit()) return refuse("its window or its pads are unknown");
  ints extra = op[from::conv_transpose::output_padding];
  extra.resize(shape->axes.size());
  // A stated output shape may ask for more than the windows cover.
  for (std::size_t index = 0; !op[from::conv_transpose::output_shape].empty() && index < extra.size();
       ++index) {
    const auto& axis = shape->axes[index];
    const dim covered = ((op.in().shape()[index + 2] - 1) * axis.stride) + axis.extent();
    const dim missing = axis.output + axis.pads.before + axis.pads.after - covered;
    if (!missing.is_constant()) return refuse("its pads depend on the run");
    extra[index] = missing.value();
  }
  return convolve(op, *shape, to::convolution_backprop_data::id, to::group_convolution_backprop_data::id,
                  extra);
}

/// The further pads at the end with which rounding down finds the windows that `ceil_mode` does. OpenVINO's
/// own rounding up keeps a window that starts in the padding, and counts what hangs over.
inline ints overhang(const lowering& op, const window& shape) {
  ints extra(shape.axes.size());
  if (op[from::max_pool::ceil_mode] == 0 || op[from::max_pool::auto_pad].starts_with("SAME")) return extra;
  for (std::size_t index = 0; index < extra.size(); ++index) {
    const auto& axis = shape.axes[index];
    const std::int64_t most =
        std::clamp<std::int64_t>(axis.extent() - 1 - shape.after[index], 0, axis.stride - 1);
    const dim room = op.in().shape()[index + 2] + shape.before[index] + shape.after[index] - axis.extent();
    const std::int64_t needed = floor_mod(-room, axis.stride).constant().value_or(most);
    extra[index] = needed <= most ? needed : 0;
  }
  return extra;
}

inline outcome pool(const lowering& op) {
  if (rank_of(op.in()) > 5) return refuse("OpenVINO slides windows along three axes at most");
  auto shape = window_of(op);
  if (!shape) return refuse("the size of its window is unknown");
  if ((!shape->is_explicit() && shape->is_dilated()) ||
      (op[from::max_pool::auto_pad] == "VALID" && op[from::max_pool::ceil_mode] != 0))
    return refuse("runtimes disagree on its auto_pad");
  if (op.is_read(1) && op[from::max_pool::storage_order] != 0) return refuse("its indices are column-major");
  if (op.is_read(1) && shape->auto_pad == "same_lower")
    return refuse("the runtime misplaces SAME_LOWER windows that give indices, unless the sizes are static");
  const ints extra = overhang(op, *shape);
  bool counts_pads = op[from::average_pool::count_include_pad] != 0;
  out_port data = op.in();
  if (counts_pads && std::ranges::max(extra) > 0) {
    if (shape->is_dilated()) return refuse("runtimes disagree on what its dilated last window counts");
    // The pads count and the overhang does not, so the pads become data.
    ints before{0, 0};
    ints after{0, 0};
    for (std::int64_t& amount : shape->before) before.push_back(std::exchange(amount, 0));
    for (std::int64_t& amount : shape->after) after.push_back(std::exchange(amount, 0));
    if (std::ranges::max(before) > 0 || std::ranges::max(after) > 0)
      data = op.rw().make<to::pad>(data, before, after, to::pad::pad_mode = "constant");
    counts_pads = false;
  }
  for (std::size_t index = 0; index < extra.size(); ++index) shape->after[index] += extra[index];

  const std::array types{type_of(op.out()), tensor_type(element_type::i64, op.out().shape())};
  node made;
  if (op.subject().is<from::average_pool>()) {
    made = op.add_node(shape->is_dilated() ? to::avg_pool_16::id : to::avg_pool::id,
                       std::span(types).first(1), operand_list{data});
    made.set(to::avg_pool::exclude_pad = counts_pads ? 0 : 1);
  } else if (shape->is_dilated() || op.is_read(1)) {
    made = op.make_node<to::max_pool_8>(
        types, {data}, {to::max_pool_8::index_element_type = "i64", to::max_pool_8::axis = 0});
  } else {
    made = op.make<to::max_pool>(types[0], {data}).producer();
  }
  made.set(to::max_pool::kernel = shape->kernel);
  made.set(to::max_pool::rounding_type = "floor");
  return op.become(with_window(made, *shape).outputs());
}

inline constexpr std::array windows_rules{
    rule<from::average_pool, from::max_pool>(pool),
    rule<from::conv>(conv),
    rule<from::conv_transpose>(conv_transpose),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_windows;
}

template <>
struct pass<passes::lower_windows> : detail::to_openvino::table_pass<detail::to_openvino::windows_rules> {};

}  // namespace regraft
