// Convolution and pooling, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/semantics/window.hpp"
#include "regraft/passes/back/openvino/detail/empty_axes.hpp"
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

/// `data` with the window's pads as zeros of its own, which the window then loses.
inline out_port with_pads_as_data(const lowering& op, const out_port& data, window& shape) {
  ints before{0, 0};
  ints after{0, 0};
  for (std::int64_t& amount : shape.before) before.push_back(std::exchange(amount, 0));
  for (std::int64_t& amount : shape.after) after.push_back(std::exchange(amount, 0));
  if (std::ranges::max(before) == 0 && std::ranges::max(after) == 0) return data;
  return op.rw().make<to::pad>(data, before, after, to::pad::pad_mode = "constant");
}

inline outcome check_convolution(const lowering& op) {
  if (rank_of(op.in()) > 5) return refuse("OpenVINO slides windows along three axes at most");
  const auto extents = op.in(1).shape().extents();
  if (!extents || checked_product(*extents) == 0)
    return refuse("its weights are empty, or their shape is not static");
  return {};
}

/// A `plain` op, or a `grouped` one, whose weights have an axis for the groups.
inline node convolved(const lowering& op, const out_port& data, const value_type& type, const window& shape,
                      const op_id& plain, const op_id& grouped) {
  const std::int64_t groups = op[from::conv::group];
  out_port weights = op.in(1);
  if (auto extents = weights.shape().extents(); extents && groups != 1) {
    extents->front() /= groups;
    extents->insert(extents->begin(), groups);
    weights = reshaped(op, weights, *extents);
  }
  return with_window(
      op.add_node(groups == 1 ? plain : grouped, std::array{type}, operand_list{data, weights}), shape);
}

inline outcome become_biased(const lowering& op, const out_port& sums) {
  return op.become(op.in(2) ? op.apply<to::add>(sums, along_axis(op, op.in(2), 1, rank_of(sums))) : sums);
}

inline outcome conv(const lowering& op) {
  if (outcome possible = check_convolution(op); !possible) return possible;
  auto shape = window_of(op);
  if (!shape) return refuse("the size of its window is unknown");
  bool may_see_pads_alone = false;
  for (std::size_t index = 0; index < shape->axes.size(); ++index) {
    may_see_pads_alone |= shape->before[index] + shape->after[index] >= shape->axes[index].extent() &&
                          !provably_positive(op.in().shape()[index + 2]);
  }
  const out_port data = may_see_pads_alone ? with_pads_as_data(op, op.in(), *shape) : op.in();
  return become_biased(
      op,
      convolved(op, data, type_of(op.out()), *shape, to::convolution::id, to::group_convolution::id).out());
}

/// How much further than its windows the output of a ConvTranspose reaches. Nothing if that depends on the
/// run.
inline std::optional<ints> output_padding(const lowering& op, const window& shape) {
  ints extra = op[from::conv_transpose::output_padding];
  extra.resize(shape.axes.size());
  for (std::size_t index = 0; !op[from::conv_transpose::output_shape].empty() && index < extra.size();
       ++index) {
    const auto& axis = shape.axes[index];
    const dim covered = ((op.in().shape()[index + 2] - 1) * axis.stride) + axis.extent();
    const dim missing = axis.output + axis.pads.before + axis.pads.after - covered;
    if (!missing.is_constant()) return std::nullopt;
    extra[index] = missing.value();
  }
  return extra;
}

inline outcome conv_transpose(const lowering& op) {
  const auto shape = window_of(op);
  if (!shape || !shape->is_explicit()) return refuse("its window or its pads are unknown");
  if (outcome possible = check_convolution(op); !possible) return possible;
  const auto extra = output_padding(op, *shape);
  if (!extra) return refuse("its pads depend on the run");
  // An empty axis has an output too, if the window is longer than its stride and pads.
  ints guarded;
  ints rims;
  value_type type = type_of(op.out());
  for (const std::int64_t axis : range_of_axes(2, rank_of(op.in()))) {
    const auto index = static_cast<std::size_t>(axis - 2);
    const std::int64_t rim = shape->axes[index].extent() + (*extra)[index] - shape->strides[index] -
                             shape->before[index] - shape->after[index];
    if (rim <= 0 || provably_positive(op.in().shape()[axis])) continue;
    guarded.push_back(axis);
    rims.push_back(rim);
    type = with_size(type, axis, dim());
  }
  const node made = convolved(op, never_empty(op, op.in(), guarded), type, *shape,
                              to::convolution_backprop_data::id, to::group_convolution_backprop_data::id);
  made.set(to::convolution_backprop_data::output_padding = *extra);
  out_port sums = made.out();
  for (std::size_t index = 0; index < guarded.size(); ++index) {
    const std::int64_t axis = guarded[index];
    const auto stride = static_cast<double>(shape->strides[static_cast<std::size_t>(axis - 2)]);
    const out_port end = op.apply<to::add>(scaled(op, span_of(op, op.in(), axis, axis + 1), stride),
                                           static_cast<double>(rims[index]));
    sums = cropped(op, sums, axis, end, op.out().shape()[axis]);
  }
  return become_biased(op, sums);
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

inline bool is_never_minus_infinity(const out_port& value) {
  return !is_floating(value.element()) || value.producer()
                                              .is<from::relu, from::sigmoid, from::tanh, from::hard_swish,
                                                  to::relu, to::sigmoid, to::tanh, to::hswish, to::clamp>();
}

inline node add_pool(const lowering& op, const op_id& pool, const out_port& data, const window& shape) {
  const value_type type = with_size(tensor_type(data.element(), op.out().shape()), 0, data.shape()[0]);
  const std::array types{type, tensor_type(element_type::i64, type.shape)};
  const node made =
      op.add_node(pool, std::span(types).first(pool == to::max_pool_8::id ? 2 : 1), operand_list{data});
  made.set(to::max_pool::kernel = shape.kernel);
  made.set(to::max_pool::rounding_type = "floor");
  return with_window(made, shape);
}

/// The maxima, and their indices if those are read.
inline std::vector<out_port> pooled_maxima(const lowering& op, out_port data, const window& shape) {
  // The runtime gives no index for an integer that is the least of its type.
  if (op.is_read(1) && !is_floating(data.element())) data = converted(op, data, element_type::f32);
  const bool is_finite = is_never_minus_infinity(op.in());
  const bool is_plain = !shape.is_dilated() && !op.is_read(1);
  const node made = add_pool(op, is_plain ? to::max_pool::id : to::max_pool_8::id,
                             is_finite ? data : halved_for_search(op, data), shape);
  if (!is_plain) {
    made.set(to::max_pool_8::index_element_type = "i64");
    made.set(to::max_pool_8::axis = 0);
  }
  const out_port maxima = is_finite ? made.out() : doubled_after_search(op, made.out());
  std::vector<out_port> found{converted(op, maxima, op.in().element())};
  if (op.is_read(1)) found.push_back(made.out(1));
  return found;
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
  const dim batch = op.in().shape()[0];
  out_port data = provably_positive(batch) ? op.in() : never_empty(op, op.in(), {0});
  if (counts_pads && std::ranges::max(extra) > 0) {
    if (shape->is_dilated()) return refuse("runtimes disagree on what its dilated last window counts");
    // The pads count, and the overhang does not.
    data = with_pads_as_data(op, data, *shape);
    counts_pads = false;
  }
  for (std::size_t index = 0; index < extra.size(); ++index) shape->after[index] += extra[index];

  std::vector<out_port> found;
  if (op.subject().is<from::average_pool>()) {
    const node made =
        add_pool(op, shape->is_dilated() ? to::avg_pool_16::id : to::avg_pool::id, data, *shape);
    made.set(to::avg_pool::exclude_pad = counts_pads ? 0 : 1);
    found = made.outputs();
  } else {
    found = pooled_maxima(op, data, *shape);
  }
  for (out_port& part : found) {
    if (!provably_positive(batch)) part = cropped(op, part, 0, span_of(op, op.in(), 0, 1), batch);
  }
  return op.become(found);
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
