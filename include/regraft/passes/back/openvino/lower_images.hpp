// Resizing, sampling and box selection, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "regraft/passes/back/openvino/detail/resampling.hpp"
#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// Leaves out the batch and the channels if they are known to stay, which the runtime's fast modes need.
inline resizing plan_resize(const lowering& op) {
  using tag = from::resize;
  const bool early = op.subject().opset() < 11;
  const bool by_sizes = op.in(3) && op.in(3).shape()[0] != 0;
  const std::size_t scales_input = early ? 1 : 2;
  resizing target{.amounts = op.in(by_sizes ? 3 : scales_input),
                  .by_sizes = by_sizes,
                  .axes = op[tag::axes],
                  .mode = std::string(op[tag::mode]),
                  .mapping = std::string(early ? "asymmetric" : op[tag::coordinate_transformation_mode]),
                  .rounding = std::string(early ? "simple" : op[tag::nearest_mode])};
  if (op.subject().find(from::upsample::scales) != nullptr)
    target.amounts = op.value(make_tensor(op[from::upsample::scales]));
  if (target.axes.empty()) target.axes = range_of_axes(0, rank_of(op.in()));
  const tensor& known = target.amounts.value();
  const std::vector<float> scales =
      known && !target.by_sizes ? to_vector<float>(known) : std::vector<float>();
  ints entries;
  ints axes;
  for (std::size_t index = 0; index < target.axes.size(); ++index) {
    const std::int64_t axis = from_front(target.axes[index], op.in());
    const bool stays = index < scales.size()
                           ? scales[index] == 1
                           : target.by_sizes && op.in().shape()[axis] == op.out().shape()[axis];
    if (stays && axis < std::min<std::int64_t>(2, rank_of(op.in()) - 2)) continue;
    entries.push_back(static_cast<std::int64_t>(index));
    axes.push_back(axis);
  }
  if (axes.size() < target.axes.size()) target.amounts = gathered(op, target.amounts, entries);
  target.axes = axes;
  return target;
}

/// A whole number or a power of two, with which sizes and ties are computed without rounding.
inline bool is_exact_scale(float scale) {
  int exponent = 0;
  return scale >= 0x1p-10F && (std::floor(scale) == scale || std::frexp(scale, &exponent) == 0.5F);
}

/// The runtime rounds up a size that is almost whole, ignores a scale that changes no size, and lets rounding
/// errors decide a tie.
inline bool interpolates_rightly(const lowering& op, const resizing& plan, std::size_t index) {
  const dim before = op.in().shape()[plan.axes[index]];
  const dim after = op.out().shape()[plan.axes[index]];
  const bool has_ties = plan.mode == "nearest" && plan.rounding.starts_with("round");
  if (has_ties && plan.mapping == "align_corners") return false;
  if (plan.by_sizes) {
    const dim factor = exact_div(after, before);
    return !has_ties || (factor.is_constant() && after == factor * before);
  }
  if (!plan.amounts.value()) return false;
  const float scale = to_vector<float>(plan.amounts.value()).at(index);
  if (is_exact_scale(scale)) return true;
  if (has_ties || !before.is_constant() || !after.is_constant() || before == after) return false;
  return (static_cast<double>(before.value()) * scale) + 1e-3 < static_cast<double>(after.value() + 1);
}

inline outcome resize(const lowering& op) {
  using tag = from::resize;
  const resizing plan = plan_resize(op);
  if (plan.mapping == "tf_crop_and_resize" || plan.mapping == "half_pixel_symmetric")
    return refuse("OpenVINO has no mode ", plan.mapping);
  if (op[tag::antialias] != 0 || (plan.mode == "cubic" && op[tag::exclude_outside] != 0) ||
      op[tag::keep_aspect_ratio_policy] != "stretch")
    return refuse("it uses antialias, exclude_outside or keep_aspect_ratio_policy");
  if (plan.mode != "nearest" && plan.mode != "linear" && plan.mode != "cubic")
    return refuse("its mode is ", plan.mode);
  if (plan.axes.empty()) return pass_through(op);
  if (plan.mode != "nearest" && !is_floating(op.in().element())) return refuse("it interpolates integers");
  const std::int64_t rank = rank_of(op.in());
  const bool spatial = rank <= 5 && std::ranges::min(plan.axes) >= std::min<std::int64_t>(2, rank - 2);
  bool is_native = spatial || plan.mode != "cubic";
  for (std::size_t index = 0; index < plan.axes.size(); ++index)
    is_native &= interpolates_rightly(op, plan, index);
  if (!is_native) {
    const out_port result = resampled(op, plan);
    return result == op.in() ? pass_through(op) : op.become(result);
  }
  return op.become<to::interpolate>(
      {op.in(), plan.amounts, plan.axes},
      {to::interpolate::mode = plan.mode == "linear" && spatial ? "linear_onnx" : plan.mode,
       to::interpolate::shape_calculation_mode = plan.by_sizes ? "sizes" : "scales",
       to::interpolate::coordinate_transformation_mode = plan.mapping,
       to::interpolate::nearest_mode = plan.rounding, to::interpolate::cube_coeff = op[tag::cubic_coeff_a]});
}

inline outcome grid_sample(const lowering& op) {
  using tag = from::grid_sample;
  if (rank_of(op.in()) != 4) return refuse("OpenVINO samples two spatial axes only");
  const std::string* given = op.subject().find(tag::mode);
  std::string mode = given != nullptr ? *given : "linear";
  if (mode == "linear" || mode == "cubic") mode.insert(0, "bi");
  return op.become<to::grid_sample>(
      {op.in(0), op.in(1)},
      {to::grid_sample::align_corners = op[tag::align_corners], to::grid_sample::mode = mode,
       to::grid_sample::padding_mode = std::string(op[tag::padding_mode])});
}

/// For each region that is shifted by half a pixel, as a column: whether it has both a width and a height.
inline out_port has_area(const lowering& op, const out_port& regions) {
  const out_port corners =
      op.apply<to::subtract>(scaled(op, widened(op, regions), op[from::roi_align::spatial_scale]), 0.5);
  const out_port rises = op.apply<to::greater>(sliced(op, corners, 1, 2, 4), sliced(op, corners, 1, 0, 2));
  return op.apply<to::logical_and>(sliced(op, rises, 1, 0, 1), sliced(op, rises, 1, 1, 2));
}

inline outcome roi_align(const lowering& op) {
  using tag = from::roi_align;
  if (op[tag::mode] != "avg") return refuse("OpenVINO takes another maximum");
  const bool shifted = op.subject().opset() >= 16 && op[tag::coordinate_transformation_mode] == "half_pixel";
  const auto aligned = [&](const out_port& regions) {
    return op.make<to::roi_align>(
        type_of(op.out()), {op.in(0), regions, op.in(2)},
        {to::roi_align::pooled_h = op[tag::output_height], to::roi_align::pooled_w = op[tag::output_width],
         to::roi_align::sampling_ratio = op[tag::sampling_ratio],
         to::roi_align::spatial_scale = op[tag::spatial_scale], to::roi_align::mode = "avg",
         to::roi_align::aligned_mode = shifted ? "half_pixel_for_nn" : "asymmetric"});
  };
  if (!shifted || op[tag::sampling_ratio] > 0) return op.become(aligned(op.in(1)));
  // A region without area gets no samples. Their mean is 0 in ONNX, and the runtime divides by their number.
  const out_port sampled = has_area(op, op.in(1));
  const out_port stand_in = op.value(make_tensor(op.in(1).element(), {4}, floats{0, 0, 1, 1}));
  return op.become(op.select(make_with_axes<from::unsqueeze>(op.rw(), sampled, {2, 3}),
                             aligned(op.select(sampled, op.in(1), stand_in)),
                             op.scalar(0, op.out().element())));
}

inline outcome suppress_boxes(const lowering& op) {
  using tag = to::non_max_suppression;
  const auto limit = [&](std::size_t index, const tensor& fallback) {
    return op.in(index) ? as_scalar(op, op.in(index)) : op.value(fallback);
  };
  // OpenVINO suppresses a box whose overlap equals the threshold, and ONNX keeps it.
  using limits = std::numeric_limits<float>;
  const out_port overlap =
      op.apply<to::add>(scaled(op, limit(3, make_scalar(0.0F)), 1 + limits::epsilon()), limits::min());
  const node made = op.make_node<tag>(
      std::array{type_of(op.out()), tensor_type(element_type::f32, op.out().shape()),
                 tensor_type(element_type::i64, {1})},
      {op.in(0), op.in(1), limit(2, make_scalar(std::int64_t{0})), overlap,
       limit(4, make_scalar(limits::lowest()))},
      {tag::box_encoding = op[from::non_max_suppression::center_point_box] != 0 ? "center" : "corner",
       tag::sort_result_descending = 0, tag::output_type = "i64"});
  return op.become(made.out());
}

inline constexpr std::array images_rules{
    rule<from::grid_sample>(grid_sample),
    rule<from::non_max_suppression>(suppress_boxes),
    rule<from::resize, from::upsample>(resize),
    rule<from::roi_align>(roi_align),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_images;
}

template <>
struct pass<passes::lower_images> : detail::to_openvino::table_pass<detail::to_openvino::images_rules> {};

}  // namespace regraft
