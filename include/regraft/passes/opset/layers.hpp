// What changed between opsets in windows, resampling, normalizations and other layers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/semantics.hpp"
#include "regraft/passes/opset/restatement.hpp"

namespace regraft::restatements {

/// States the pads as numbers. With `overhangs`, those behind grow to hold the last window.
inline void spell_out_pads(restatement& op, bool overhangs) {
  const auto axes = onnx_semantics::window_axes(op.root());
  if (!op.require(axes.has_value(), "its window is unknown") || !axes) return;
  const bool counts_pads = op[o::average_pool::count_include_pad] != 0;
  dims pads(2 * axes->size());
  for (std::size_t index = 0; index < axes->size(); ++index) {
    const onnx_semantics::window_axis& axis = (*axes)[index];
    const dim reach = ((axis.output - 1) * axis.stride) + axis.extent() - axis.pads.before;
    const dim after = overhangs ? max(reach - op.in().shape()[index + 2], 0) : axis.pads.after;
    pads[index] = axis.pads.before;
    pads[axes->size() + index] = after;
    if (overhangs)
      op.require(provably_at_most(after, counts_pads ? axis.pads.after : axis.kernel - 1),
                 "its last window cannot be had by padding");
  }
  const auto numbers = to_ints(pads);
  if (!op.require(numbers.has_value(), "its padding depends on the input's size") || !numbers) return;
  op.root().set(o::conv::pads = *numbers);
  for (const std::string_view name : {"auto_pad", "ceil_mode", "output_shape"}) op.root().unset(name);
}

/// Whether rounding up may add a window that starts in the padding, which only opset 22 leaves out.
inline bool may_drop_a_window(const restatement& op) {
  const auto axes = onnx_semantics::window_axes(op.root());
  return !axes || std::ranges::any_of(*axes, [](const onnx_semantics::window_axis& axis) {
    return !provably_at_most(axis.pads.after + axis.stride, axis.extent());
  });
}

inline void restate_pool(restatement& op) {
  using tag = o::max_pool;
  const int rounds_from = is<o::lp_pool>(op.root()) ? 18 : 10;
  if (op[tag::ceil_mode] != 0 &&
      (op.falls_below(rounds_from) || (op.falls_below(22) && may_drop_a_window(op))))
    spell_out_pads(op, true);
  op.brought(rounds_from, tag::ceil_mode);
  op.brought(is<o::average_pool>(op.root()) ? 19 : rounds_from, tag::dilations);
  op.brought(8, tag::storage_order);
}

/// Spreads what a Resize says of some axes over all of them.
inline void spell_out_axes(restatement& op) {
  const term x = op.in();
  const ints listed = op[o::resize::axes];
  op.root().unset(o::resize::axes.name);
  if (listed.empty() || !op.require(x.shape().has_rank(), "it has no axes")) return;
  const std::int64_t rank = rank_of(x);
  const auto spread = [&](std::size_t input, const term& others) {
    const std::int64_t sides = input == 1 ? 2 : 1;
    ints picks = axis_range(0, sides * rank);
    for (std::int64_t index = 0; index < sides * std::ssize(listed); ++index) {
      const std::int64_t axis = from_front(listed[static_cast<std::size_t>(index) % listed.size()], x);
      picks.at(static_cast<std::size_t>(axis + (index < std::ssize(listed) ? 0 : rank))) =
          (sides * rank) + index;
    }
    op.root().set_operand(input, folded(gather(concat({others, op.in(input)}), picks)));
  };
  const auto is_given = [&](std::size_t input) {
    return op.in(input) && op.in(input).shape().element_count() != 0;
  };
  std::vector<double> bounds(x.shape().rank(), 0);
  bounds.resize(2 * bounds.size(), 1);
  if (is_given(1)) spread(1, op.constant(make_tensor(op.in(1).element(), {2 * rank}, bounds)));
  if (is_given(2)) spread(2, op.constant(make_tensor(floats(x.shape().rank(), 1))));
  if (is_given(3)) spread(3, shape_of(x));
}

/// Empty unless they are constants.
inline floats scales_in(const term& scales) {
  return scales && scales.value() ? to_vector<float>(scales.value()) : floats();
}

/// At opset 10, the nearest element is the one below when it enlarges, and the one above when it shrinks.
inline std::string_view rounding_for(const floats& scales) {
  if (scales.empty()) return "";
  return std::ranges::min(scales) >= 1 ? "floor" : std::ranges::max(scales) <= 1 ? "ceil" : "";
}

/// The scales of a Resize that has sizes, if they are whole numbers.
inline floats whole_scales(const restatement& op) {
  floats scales;
  for (std::size_t axis = 0; axis < op.in().shape().sizes().size(); ++axis) {
    const auto scale = exact_div(op.out().shape()[axis], op.in().shape()[axis]).constant();
    if (!scale || *scale < 1) return {};
    scales.push_back(static_cast<float>(*scale));
  }
  return scales;
}

inline void resize_as_at_10(restatement& op) {
  using tag = o::resize;
  const floats scales = op.in(3) ? whole_scales(op) : scales_in(op.in(2));
  op.require(!op.in(3) || !scales.empty(), "it takes no sizes");
  op.require(op[tag::coordinate_transformation_mode] == "asymmetric", "its coordinates are asymmetric");
  op.require(op[tag::mode] == "linear" ||
                 (op[tag::mode] == "nearest" && op[tag::nearest_mode] == rounding_for(scales)),
             "it has no such mode");
  op.root().set_operand(1, scales.empty() ? op.in(2) : op.constant(make_tensor(scales)));
  op.keep_inputs(2);
  for (const std::string_view name :
       {tag::coordinate_transformation_mode.name, tag::cubic_coeff_a.name, tag::exclude_outside.name,
        tag::extrapolation_value.name, tag::nearest_mode.name})
    op.root().unset(name);
}

inline void restate_resize(restatement& op) {
  using tag = o::resize;
  const std::string coordinates(op[tag::coordinate_transformation_mode]);
  if ((op.falls_below(19) && coordinates == "half_pixel_symmetric") ||
      (op.rises_to(13) && coordinates == "tf_half_pixel_for_nn"))
    op.require(false, "it has no ", coordinates);
  op.brought(18, tag::antialias, tag::keep_aspect_ratio_policy);
  if (op.falls_below(18)) spell_out_axes(op);
  if (op.falls_below(11)) return resize_as_at_10(op);
  if (op.rises_to(11)) {
    const std::string_view rounding = rounding_for(scales_in(op.in(1)));
    op.require(op[tag::mode] != "nearest" || !rounding.empty(), "it rounds one way on all axes");
    if (!rounding.empty()) op.root().set(tag::nearest_mode = std::string(rounding));
    op.root().set(tag::coordinate_transformation_mode = "asymmetric");
    op.root().set_operand(2, op.in(1));
    op.root().set_operand(1, {});
  }
  // What is left out is an empty tensor before opset 13, and absent from then on.
  for (const std::size_t input : {1U, 2U}) {
    if (op.destination() < 13 && !op.in(input))
      op.root().set_operand(input, op.constant(make_tensor(floats())));
    if (op.rises_to(13) && op.in(input) && op.in(input).shape().element_count() == 0)
      op.root().set_operand(input, {});
  }
}

inline void restate_upsample(restatement& op) {
  if (op.rises_to(9)) {
    op.root().set_operand(1, op.constant(make_tensor(op[o::upsample::scales])));
    op.root().unset(o::upsample::scales.name);
  } else if (op.falls_below(9) && op.require(!scales_in(op.in(1)).empty(), "its scales cannot be computed")) {
    op.root().set(o::upsample::scales = scales_in(op.in(1)));
    op.keep_inputs(1);
  }
}

inline void restate_grid_sample(restatement& op) {
  const std::string* mode = op.root().find(o::grid_sample::mode);
  if (op.falls_below(20)) op.require(op.in().shape().sizes().size() == 4, "it takes images of two axes");
  if (!op.crosses(20) || mode == nullptr || *mode == "nearest") return;
  const std::string_view plain = mode->ends_with("cubic") ? "cubic" : "linear";
  op.root().set(o::grid_sample::mode = message(op.falls_below(20) ? "bi" : "", plain));
}

inline void restate_roi_align(restatement& op) {
  constexpr auto key = o::roi_align::coordinate_transformation_mode;
  if (op.rises_to(16)) op.root().set(key = "output_half_pixel");
  if (op.falls_below(16) && op.require(op[key] == "output_half_pixel", "it has no half_pixel"))
    op.root().unset(key.name);
}

inline void restate_dft(restatement& op) {
  if (op.rises_to(20)) {
    op.root().set_operand(2, op.constant(make_scalar(op[o::dft::axis])));
    op.root().unset(o::dft::axis.name);
  } else if (op.falls_below(20) && op.require(!op.in(2) || op.in(2).value(), "its axis cannot be computed")) {
    op.root().set(o::dft::axis = op.in(2) ? to_scalar<std::int64_t>(op.in(2).value()) : -2);
    op.keep_inputs(op.in(1) ? 2 : 1);
  }
}

inline void restate_batch_normalization(restatement& op) {
  using tag = o::batch_normalization;
  if (op.crosses(14)) op.require(op.root().output_count() == 1, "it trains in another way");
  op.brought(14, tag::training_mode);
  if (op.rises_to(9) && op.require(op[tag::spatial] == 1, "it is always spatial"))
    op.root().unset(tag::spatial.name);
}

inline void restate_attention(restatement& op) {
  op.brought(25, o::attention::left_window_size, o::attention::right_window_size);
  if (!op.crosses(24)) return;
  const dim keys = op.in(1).shape()[-2] + (op.in(4) ? op.in(4).shape()[-2] : dim(0));
  op.require(!op.in(3) || op.in(3).shape()[-1] == keys, "a short mask means something else");
  if (op.falls_below(24) && !op.in(6)) op.keep_inputs(6);
}

inline void restate_layers(restatement& op) {
  const node root = op.root();
  if (root.is<o::average_pool, o::lp_pool, o::max_pool>()) restate_pool(op);
  if (root.is<o::conv_transpose>() && op.crosses(11) &&
      (op[o::conv::auto_pad].starts_with("SAME") || !op[o::conv_transpose::output_shape].empty()))
    spell_out_pads(op, false);
  if (root.is<o::resize>()) restate_resize(op);
  if (root.is<o::upsample>()) restate_upsample(op);
  if (root.is<o::grid_sample>()) restate_grid_sample(op);
  if (root.is<o::roi_align>()) restate_roi_align(op);
  if (root.is<o::dft>()) restate_dft(op);
  if (root.is<o::batch_normalization>()) restate_batch_normalization(op);
  if (root.is<o::attention>()) restate_attention(op);
  if (root.is<o::gru, o::lstm, o::rnn>()) op.brought(14, o::lstm::layout);
  if (root.is<o::causal_conv_with_state>()) op.brought(29, o::causal_conv_with_state::dilation);
  if (root.is<o::mean_variance_normalization>()) op.brought(29, o::mean_variance_normalization::epsilon);
  // ONNX's checker does not find the default.
  if (root.is<o::mean_variance_normalization>() && root.find(o::mean_variance_normalization::axes) == nullptr)
    root.set(o::mean_variance_normalization::axes = ints{0, 2, 3});
  if (root.is<o::group_normalization>()) op.require(!op.crosses(21), "its scale means something else");
  if (root.is<o::hamming_window>()) op.require(!op.crosses(29), "its weights differ");
  if (root.is<o::gemm>() && op.falls_below(29))
    op.require(op.in().shape().sizes().size() == 2, "it takes matrices");
  if (root.is<o::gemm>() && op.falls_below(11) && !op.in(2) && is_computable(op.in().element()))
    root.set_operand(2, scalar_like(op.in(), 0));
}

}  // namespace regraft::restatements
