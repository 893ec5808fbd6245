// Resizing, sampling and box selection, for OpenVINO IR.
#pragma once

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// The scales or sizes of a Resize or an Upsample, with the axes that they belong to.
struct resize_target {
  out_port amounts;
  bool by_sizes = false;
  ints axes;
};

/// Leaves out the batch and the channels if they are known to stay, which the runtime's fast modes need.
inline resize_target target_of_resize(const lowering& op) {
  resize_target target{op.in(op.subject().opset() < 11 ? 1 : 2), false, op[from::resize::axes]};
  if (op.subject().find(from::upsample::scales) != nullptr)
    target.amounts = op.value(make_tensor(op[from::upsample::scales]));
  if (op.in(3) && op.in(3).shape()[0] != 0) target = {op.in(3), true, target.axes};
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

inline outcome resize(const lowering& op) {
  using tag = from::resize;
  const bool early = op.subject().opset() < 11;
  const std::string mapping(early ? "asymmetric" : op[tag::coordinate_transformation_mode]);
  std::string mode(op[tag::mode]);
  if (mapping == "tf_crop_and_resize" || mapping == "half_pixel_symmetric")
    return refuse("OpenVINO has no mode ", mapping);
  if (op[tag::antialias] != 0 || (mode == "cubic" && op[tag::exclude_outside] != 0) ||
      op[tag::keep_aspect_ratio_policy] != "stretch")
    return refuse("it uses antialias, exclude_outside or keep_aspect_ratio_policy");
  const resize_target target = target_of_resize(op);
  if (target.axes.empty()) return pass_through(op);
  const std::int64_t rank = rank_of(op.in());
  const bool spatial = rank <= 5 && std::ranges::min(target.axes) >= std::min<std::int64_t>(2, rank - 2);
  if (mode != "nearest" && !is_floating(op.in().element())) return refuse("it interpolates integers");
  if (mode == "cubic" && !spatial && target.amounts.value())
    return refuse("the runtime's cubic mode is wrong on the batch and channel axes");
  if (mode == "linear" && spatial) mode = "linear_onnx";
  return op.become<to::interpolate>(
      {op.in(), target.amounts, target.axes},
      {to::interpolate::mode = mode,
       to::interpolate::shape_calculation_mode = target.by_sizes ? "sizes" : "scales",
       to::interpolate::coordinate_transformation_mode = mapping,
       to::interpolate::nearest_mode = std::string(early ? "simple" : op[tag::nearest_mode]),
       to::interpolate::cube_coeff = op[tag::cubic_coeff_a]});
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

inline outcome roi_align(const lowering& op) {
  using tag = from::roi_align;
  if (op[tag::mode] != "avg") return refuse("OpenVINO takes another maximum");
  const bool shifted = op.subject().opset() >= 16 && op[tag::coordinate_transformation_mode] == "half_pixel";
  return op.become<to::roi_align>(
      {op.in(0), op.in(1), op.in(2)},
      {to::roi_align::pooled_h = op[tag::output_height], to::roi_align::pooled_w = op[tag::output_width],
       to::roi_align::sampling_ratio = op[tag::sampling_ratio],
       to::roi_align::spatial_scale = op[tag::spatial_scale], to::roi_align::mode = "avg",
       to::roi_align::aligned_mode = shifted ? "half_pixel_for_nn" : "asymmetric"});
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
