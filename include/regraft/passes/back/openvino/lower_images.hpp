// Resizing, sampling and box selection, for OpenVINO IR.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"
#include "regraft/passes/helpers/resampling.hpp"
#include "regraft/passes/helpers/rounding.hpp"

namespace regraft {
namespace to_openvino {

using resampling::plan_resize;
using resampling::resizing;

/// A whole number or a power of two, with which sizes and ties are computed without rounding.
inline bool is_exact_scale(float scale) {
  int exponent = 0;
  return scale >= 0x1p-10F && (std::floor(scale) == scale || std::frexp(scale, &exponent) == 0.5F);
}

/// The runtime rounds up a size that is almost whole, ignores a scale that changes no size, and lets rounding
/// errors decide a tie.
inline bool interpolates_rightly(const site& op, const resizing& plan, std::size_t index) {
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

/// The runtime cannot resize the batch of an image or the channels of a volume, nor an axis that a later
/// Transpose puts there.
inline bool may_resize_leading_axis(const site& op, const resizing& plan) {
  const auto displaces = [](node reader, std::size_t /*input*/) {
    const auto order = reader.is<from::transpose>() ? onnx_semantics::permutation(reader) : std::nullopt;
    return order && order->size() > 1 && (order->front() != 0 || (order->size() > 4 && order->at(1) != 1));
  };
  constexpr int farthest = 8;
  const std::int64_t rank = rank_of(op.in());
  if (rank < 4 || (rank == 4 && plan.mode != "nearest")) return false;
  return std::ranges::min(plan.axes) < rank - 3 || helpers::soon_reaches(op.out(), displaces, farthest);
}

inline outcome resize(const site& op) {
  using tag = from::resize;
  const resizing plan = plan_resize(op);
  if (outcome possible = check_plan(op, plan); !possible) return possible;
  if (plan.axes.empty()) return pass_through(op);
  const std::int64_t rank = rank_of(op.in());
  const bool spatial = rank <= 5 && std::ranges::min(plan.axes) >= std::min<std::int64_t>(2, rank - 2);
  bool is_native = (spatial || plan.mode != "cubic") && !may_resize_leading_axis(op, plan);
  for (std::size_t index = 0; index < plan.axes.size(); ++index)
    is_native &= interpolates_rightly(op, plan, index);
  if (!is_native) {
    const term result = resampled(op, plan);
    return result == op.in() ? pass_through(op) : op.become(result);
  }
  return op.become<to::interpolate>(
      op.in(), plan.amounts, plan.axes,
      to::interpolate::mode = plan.mode == "linear" && spatial ? "linear_onnx" : plan.mode,
      to::interpolate::shape_calculation_mode = plan.by_sizes ? "sizes" : "scales",
      to::interpolate::coordinate_transformation_mode = plan.mapping,
      to::interpolate::nearest_mode = plan.rounding, to::interpolate::cube_coeff = op[tag::cubic_coeff_a]);
}

inline outcome grid_sample(const site& op) {
  using tag = from::grid_sample;
  if (rank_of(op.in()) != 4) return refuse("OpenVINO samples two spatial axes only");
  const std::string* given = op.root().find(tag::mode);
  std::string mode = given != nullptr ? *given : "linear";
  if (mode == "linear" || mode == "cubic") mode.insert(0, "bi");
  return op.become<to::grid_sample>(
      op.in(0), op.in(1), to::grid_sample::align_corners = op[tag::align_corners],
      to::grid_sample::mode = mode, to::grid_sample::padding_mode = std::string(op[tag::padding_mode]));
}

/// For each region that is shifted by half a pixel, as a column: whether it has both a width and a height.
inline term has_area(const term& regions, float scale) {
  const term corners = scaled(widened(regions), scale) - 0.5;
  const term starts = slice(corners, 1, 0, 2);
  const term rises = slice(corners, 1, 2, 4) > starts;
  const term has_width = slice(rises, 1, 0, 1);
  return logical_and(has_width, slice(rises, 1, 1, 2));
}

inline outcome roi_align(const site& op) {
  using tag = from::roi_align;
  if (op[tag::mode] != "avg") return refuse("OpenVINO takes another maximum");
  const bool shifted = op.opset() >= 16 && op[tag::coordinate_transformation_mode] == "half_pixel";
  const auto aligned = [&](const term& regions) {
    return make<to::roi_align>(op.in(0), regions, op.in(2), to::roi_align::pooled_h = op[tag::output_height],
                               to::roi_align::pooled_w = op[tag::output_width],
                               to::roi_align::sampling_ratio = op[tag::sampling_ratio],
                               to::roi_align::spatial_scale = op[tag::spatial_scale],
                               to::roi_align::mode = "avg",
                               to::roi_align::aligned_mode = shifted ? "half_pixel_for_nn" : "asymmetric");
  };
  if (!shifted || op[tag::sampling_ratio] > 0) return op.become(aligned(op.in(1)));
  // A region without area gets no samples. Their mean is 0 in ONNX, and the runtime divides by their number.
  const term sampled = has_area(op.in(1), op[tag::spatial_scale]);
  const term means =
      aligned(select(sampled, op.in(1), make_tensor(op.in(1).element(), {4}, floats{0, 0, 1, 1})));
  return op.become(select(unsqueeze(sampled, {2, 3}), means, 0));
}

inline outcome suppress_boxes(const site& op) {
  using tag = to::non_max_suppression;
  using limits = std::numeric_limits<float>;
  const auto limit = [&](std::size_t index, const tensor& fallback) {
    return op.in(index) ? as_scalar(op.in(index)) : op.constant(fallback);
  };
  const term most_boxes = limit(2, make_scalar(std::int64_t{0}));
  // OpenVINO suppresses a box whose overlap equals the threshold, and ONNX keeps it.
  const term overlap = (limit(3, make_scalar(0.0F)) * (1 + limits::epsilon())) + limits::min();
  return op.become(make<tag>(
      op.in(0), op.in(1), most_boxes, overlap, limit(4, make_scalar(limits::lowest())), outputs{3},
      tag::box_encoding = op[from::non_max_suppression::center_point_box] != 0 ? "center" : "corner",
      tag::sort_result_descending = 0, tag::output_type = "i64"));
}

inline constexpr std::array images_rules{
    rule<from::grid_sample>(checked<grid_sample>),
    rule<from::non_max_suppression>(checked<suppress_boxes>),
    rule<from::resize, from::upsample>(checked<resize>),
    rule<from::roi_align>(checked<roi_align>),
};

}  // namespace to_openvino

namespace passes {
struct lower_images;
}

template <>
struct pass<passes::lower_images> {
  static constexpr const auto& rules = to_openvino::images_rules;
};

}  // namespace regraft
