// What OpenVINO's convolutions, pools, normalizations and ops on images compute.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/openvino/detail/calculation.hpp"

namespace regraft::detail::openvino_meanings {

inline std::vector<attribute> window_settings(const calculation& op) {
  using from = ov::convolution;
  using twin = onnx::conv;
  std::vector<attribute> settings{(twin::strides = op[from::strides]).setting,
                                  (twin::dilations = op[from::dilations]).setting};
  const std::string_view mode = op[from::auto_pad];
  if (mode.starts_with("same")) {
    settings.push_back((twin::auto_pad = mode == "same_upper" ? "SAME_UPPER" : "SAME_LOWER").setting);
  } else if (mode != "valid") {
    ints pads = op[from::pads_begin];
    pads.insert(pads.end(), op[from::pads_end].begin(), op[from::pads_end].end());
    settings.push_back((twin::pads = pads).setting);
  }
  return settings;
}

inline results pool(calculation& op) {
  std::vector<attribute> settings = window_settings(op);
  settings.push_back((onnx::max_pool::kernel_shape = op[ov::max_pool::kernel]).setting);
  if (op[ov::max_pool::rounding_type] != "floor") return of_unknown_shape(op);
  if (op.subject().is<ov::max_pool, ov::max_pool_8>())
    return op.apply(onnx::max_pool::id, op.subject().output_count(), op.all(), std::move(settings));
  settings.push_back((onnx::average_pool::count_include_pad = 1 - op[ov::avg_pool::exclude_pad]).setting);
  return op.apply(onnx::average_pool::id, 1, op.all(), std::move(settings));
}

template <op_type Twin>
results convolve(calculation& op) {
  std::vector<attribute> settings = window_settings(op);
  settings.push_back(
      (onnx::conv_transpose::output_padding = op[ov::convolution_backprop_data::output_padding]).setting);
  facts weights = op.input(1);
  if (op.subject().is<ov::group_convolution, ov::group_convolution_backprop_data>()) {
    auto extents = weights.shape.extents();
    if (!extents || extents->size() < 2) return of_unknown_shape(op);
    settings.push_back((Twin::group = extents->front()).setting);
    (*extents)[1] *= extents->front();
    extents->erase(extents->begin());
    weights = op.apply<onnx::reshape>({weights, make_tensor(*extents)});
  }
  return op.apply(Twin::id, 1, {op.in(), weights}, std::move(settings));
}

inline results batch_norm(calculation& op) {
  using twin = onnx::batch_normalization;
  return {op.apply<twin>(op.all(), {twin::epsilon = op[ov::batch_norm_inference::epsilon]})};
}

inline results lrn(calculation& op) {
  using twin = onnx::lrn;
  if (op.number(1) != 1) return {op.input(0).type()};
  return {op.apply<twin>({op.in()}, {twin::alpha = op[ov::lrn::alpha], twin::beta = op[ov::lrn::beta],
                                     twin::bias = op[ov::lrn::bias], twin::size = op[ov::lrn::size]})};
}

inline results mvn(calculation& op) {
  if (!op.evaluates()) return {op.input(0).type()};
  const auto mean = [&](const facts& x) { return op.apply<onnx::reduce_mean>({x, op.in(1)}); };
  const facts x = op.cast(op.input(0), element_type::f64);
  facts y = op.apply<onnx::sub>({x, mean(x)});
  if (op[ov::mvn::normalize_variance] != 0) {
    const tensor epsilon = make_scalar(double{op[ov::mvn::eps]});
    const facts variance = mean(op.apply<onnx::mul>({y, y}));
    y = op.apply<onnx::div>({y, op[ov::mvn::eps_mode] == "INSIDE_SQRT"
                                    ? op.apply<onnx::sqrt>({op.apply<onnx::add>({variance, epsilon})})
                                    : op.apply<onnx::add>({op.apply<onnx::sqrt>({variance}), epsilon})});
  }
  return {op.cast(y, op.input(0).element)};
}

inline results grid_sample(calculation& op) {
  using twin = onnx::grid_sample;
  std::string_view mode = op[ov::grid_sample::mode];
  if (mode.starts_with("bi")) mode.remove_prefix(2);
  return {op.apply<twin>(
      op.all(), {twin::align_corners = op[ov::grid_sample::align_corners], twin::mode = std::string(mode),
                 twin::padding_mode = std::string(op[ov::grid_sample::padding_mode])})};
}

inline results interpolate(calculation& op) {
  using from = ov::interpolate;
  using twin = onnx::resize;
  const auto axes = op.input(2).integers();
  if (!axes) return of_unknown_shape(op);
  const bool by_sizes = op[from::shape_calculation_mode] == "sizes";
  const auto resized = [&](std::string_view rounding) {
    return op.apply<twin>(
        {op.in(), std::nullopt, by_sizes ? std::nullopt : op.in(1), by_sizes ? op.in(1) : std::nullopt},
        {twin::axes = *axes, twin::cubic_coeff_a = op[from::cube_coeff],
         twin::mode = std::string(op[from::mode] == "linear_onnx" ? "linear" : op[from::mode]),
         twin::coordinate_transformation_mode = std::string(op[from::coordinate_transformation_mode]),
         twin::nearest_mode = std::string(rounding)});
  };
  if (op[from::nearest_mode] != "simple") return {resized(op[from::nearest_mode])};
  // That rounds down along an axis that grows, and up along one that shrinks.
  const facts floored = resized("floor");
  if (!op.evaluates() || std::ranges::equal(op.input(0).shape, floored.shape, provably_at_most))
    return {floored};
  return {std::ranges::equal(floored.shape, op.input(0).shape, provably_at_most) ? resized("ceil") : facts()};
}

inline results suppress_boxes(calculation& op) {
  using twin = onnx::non_max_suppression;
  const facts picked = op.apply<twin>(
      op.all(), {twin::center_point_box = op[ov::non_max_suppression::box_encoding] == "center" ? 1 : 0});
  const facts places = op.apply<onnx::gather>({op.cast(picked, element_type::f32), make_tensor(ints{0, 1})},
                                              {onnx::gather::axis = 1});
  const facts scores = op.apply<onnx::unsqueeze>(
      {op.cast(op.apply<onnx::gather_nd>({op.in(1), picked}), element_type::f32), make_tensor(ints{1})});
  return {op[ov::non_max_suppression::sort_result_descending] == 0 ? picked : facts(picked.type()),
          op.apply<onnx::concat>({places, scores}, {onnx::concat::axis = 1}),
          op.apply<onnx::shape>({picked}, {onnx::shape::end = 1})};
}

inline results roi_align(calculation& op) {
  return {tensor_type(op.input(0).element, {op.input(1).shape[0], op.input(0).shape[1],
                                            op[ov::roi_align::pooled_h], op[ov::roi_align::pooled_w]})};
}

inline results detection_output(calculation& op) {
  using from = ov::detection_output;
  const std::int64_t classes = op[from::num_classes];
  dim rows = floor_div(op.input(1).shape[1], classes) * classes;
  if (op[from::top_k] > 0) rows = dim(op[from::top_k]) * classes;
  if (op[from::keep_top_k] > 0) rows = op[from::keep_top_k];
  return {tensor_type(op.input(0).element, {1, 1, op.input(0).shape[0] * rows, 7})};
}

inline void define_layers(dialect& ops) {
  define<pool, ov::avg_pool, ov::avg_pool_16, ov::max_pool, ov::max_pool_8>(ops);
  define<convolve<onnx::conv>, ov::convolution, ov::group_convolution>(ops);
  define<convolve<onnx::conv_transpose>, ov::convolution_backprop_data, ov::group_convolution_backprop_data>(
      ops);
  define<batch_norm, ov::batch_norm_inference>(ops);
  define<lrn, ov::lrn>(ops);
  define<mvn, ov::mvn>(ops);
  define<grid_sample, ov::grid_sample>(ops);
  define<interpolate, ov::interpolate>(ops);
  define<suppress_boxes, ov::non_max_suppression>(ops);
  ops.infer<ov::roi_align>([](inference& op) { infer_by(op, roi_align); });
  ops.infer<ov::detection_output>([](inference& op) { infer_by(op, detection_output); });
}

}  // namespace regraft::detail::openvino_meanings
