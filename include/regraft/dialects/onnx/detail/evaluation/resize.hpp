// Resize and Upsample, one axis at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/definition.hpp"

namespace regraft::detail::evaluators {

/// In single precision, because that decides ONNX Runtime's nearest neighbours.
struct resized_axis {
  std::size_t axis = 0;
  std::int64_t from = 0;
  std::int64_t to = 0;
  float scale = 1;
  float crop_start = 0;
  float crop_end = 1;
};

inline std::vector<float> float_input(const evaluation& op, std::size_t index) {
  const tensor given = converted(op.input(index), element_type::f32);
  return given ? to_vector<float>(given) : std::vector<float>{};
}

inline std::vector<float> resize_scales(const evaluation& op, const std::vector<resized_axis>& axes) {
  if (op.opset() < 11) return op.has_input(1) ? float_input(op, 1) : op[onnx_ops::upsample::scales];
  std::vector<float> scales = float_input(op, 3);
  if (scales.size() != axes.size()) return float_input(op, 2);
  for (std::size_t index = 0; index < axes.size(); ++index)
    scales[index] /= static_cast<float>(axes[index].from);
  const std::string_view policy = op[onnx_ops::resize::keep_aspect_ratio_policy];
  if (policy != "stretch") {
    std::ranges::fill(scales, policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales));
  }
  return scales;
}

inline std::optional<std::vector<resized_axis>> resized_axes(const evaluation& op) {
  const ints& from = op.input(0).extents();
  const ints to = result_extents(op);
  const ints& listed = op[onnx_ops::resize::axes];
  const auto chosen_axes =
      onnx_semantics::normalize_axes(listed.empty() ? counting(std::ssize(from)) : listed, from.size());
  if (!chosen_axes || chosen_axes->empty() || to.size() != from.size() || volume(from) == 0)
    return std::nullopt;
  std::vector<resized_axis> axes;
  for (const std::size_t axis : *chosen_axes) axes.push_back({axis, from[axis], to[axis]});
  const bool crops = op[onnx_ops::resize::coordinate_transformation_mode] == "tf_crop_and_resize";
  const std::vector<float> scales = resize_scales(op, axes);
  const std::vector<float> region = float_input(op, 1);
  if (scales.size() != axes.size() || (crops && region.size() != 2 * axes.size())) return std::nullopt;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    axes[index].scale = scales[index];
    if (!crops) continue;
    axes[index].crop_start = region[index];
    axes[index].crop_end = region[axes.size() + index];
  }
  return axes;
}

/// Where in the input an output position lies. NaN if that is not agreed.
inline float source_coordinate(std::string_view mode, const resized_axis& axis, float position) {
  const auto from = static_cast<float>(axis.from);
  const auto to = static_cast<float>(axis.to);
  const float centered = ((position + 0.5F) / axis.scale) - 0.5F;
  if (mode == "half_pixel") return centered;
  if (mode == "half_pixel_symmetric") return (from / 2 * (1 - (to / (axis.scale * from)))) + centered;
  if (mode == "pytorch_half_pixel") return axis.to > 1 ? centered : 0;
  if (mode == "asymmetric") return position / axis.scale;
  if (mode == "tf_half_pixel_for_nn") return (position + 0.5F) / axis.scale;
  // ONNX Runtime goes by the output's size, and ONNX's reference by the size before it is rounded.
  const bool whole = std::abs((axis.scale * from) - to) <= to * 1e-6F;
  if (!whole || (mode != "align_corners" && mode != "tf_crop_and_resize")) return std::nanf("");
  if (axis.to == 1) return mode == "align_corners" ? 0 : (axis.crop_start + axis.crop_end) * (from - 1) / 2;
  return (axis.crop_start * (from - 1)) +
         (position * (axis.crop_end - axis.crop_start) * (from - 1) / (to - 1));
}

inline double nearest_position(std::string_view mode, double coordinate) {
  if (mode == "floor") return std::floor(coordinate);
  if (mode == "ceil") return std::ceil(coordinate);
  return mode == "round_prefer_ceil" ? std::floor(coordinate + 0.5) : std::ceil(coordinate - 0.5);
}

/// ONNX Runtime breaks what is almost a tie as if it were one.
inline bool is_almost_halfway(double coordinate) {
  const double distance = std::abs(coordinate - std::floor(coordinate) - 0.5);
  return distance > 0 && distance < 1e-5;
}

struct weighted_position {
  std::size_t position;
  double weight;
};

/// The input elements that a linear or a cubic filter mixes at `coordinate`.
inline std::vector<weighted_position> filter_at(const evaluation& op, const resized_axis& axis,
                                                double coordinate) {
  using onnx_ops::resize;
  const bool cubic = op[resize::mode] == "cubic";
  const bool excludes = op[resize::exclude_outside] != 0;
  const double a = op[resize::cubic_coeff_a];
  const double stretch = op[resize::antialias] != 0 ? std::max(1.0 / axis.scale, 1.0) : 1;
  const double reach = cubic ? 2 * stretch : stretch;
  std::vector<weighted_position> filter;
  double sum = 0;
  const auto end = static_cast<std::int64_t>(std::ceil(coordinate + reach));
  for (auto at = static_cast<std::int64_t>(std::floor(coordinate - reach)) + 1; at < end; ++at) {
    const double d = std::abs(static_cast<double>(at) - coordinate) / stretch;
    double weight = 1 - d;
    if (cubic) weight *= d <= 1 ? 1 + d - ((a + 2) * d * d) : -a * (d - 2) * (d - 2);
    const std::int64_t inside = std::clamp<std::int64_t>(at, 0, axis.from - 1);
    if (excludes && inside != at) continue;
    filter.push_back({as_size(inside), weight});
    sum += weight;
  }
  for (weighted_position& tap : filter) tap.weight /= sum;
  return filter;
}

inline tensor interpolated(const evaluation& op, const tensor& x, const resized_axis& axis,
                           const std::vector<double>& coordinates) {
  std::vector<std::vector<weighted_position>> filters;
  filters.reserve(coordinates.size());
  for (const double coordinate : coordinates) filters.push_back(filter_at(op, axis, coordinate));
  const auto resample = [&](line<double>& values) {
    const std::vector<double> given = values.storage();
    values.resize({filters.size()});
    for (std::size_t index = 0; double& value : values.storage()) {
      value = 0;
      for (const weighted_position& tap : filters[index++]) value += tap.weight * given[tap.position];
    }
  };
  ints extents = x.extents();
  extents[axis.axis] = axis.to;
  // Runtimes differ on whether a neighbour of weight 0 counts, which matters unless it is finite.
  const tensor finite = unless_any(real(x), [](double value) { return !std::isfinite(value); });
  return from_rows(map_rows<double>(element_type::f64, finite, {axis.axis}, resample, axis.to), {axis.axis},
                   extents);
}

/// Clears `inside` where a crop reaches beyond the input.
inline tensor resized(const evaluation& op, const tensor& x, const resized_axis& axis, tensor& inside) {
  using onnx_ops::resize;
  const std::string_view mapping =
      op.opset() < 11 ? "asymmetric" : op[resize::coordinate_transformation_mode];
  const bool crops = mapping == "tf_crop_and_resize";
  if (!x) return {};
  // ONNX Runtime does not crop an axis that keeps its size, and breaks this mapping's ties in its own way.
  if (axis.scale == 1) return axis.crop_start == 0 && axis.crop_end == 1 ? x : tensor();
  if (mapping == "half_pixel_symmetric" && op[resize::mode] == "nearest") return {};
  if (!std::isfinite(axis.scale) || axis.scale * static_cast<float>(axis.from) < 0.5F) return {};
  // ONNX Runtime may skip an axis whose scale is too near 1 to change its size.
  const bool may_skip = op[resize::antialias] != 0 || result_extents(op) == op.input(0).extents();
  if (axis.to == axis.from && may_skip) return {};
  const std::string_view older_rounding = axis.scale < 1 ? "ceil" : "floor";
  const std::string_view rounding = op.opset() < 11 ? older_rounding : op[resize::nearest_mode];
  const bool has_ties = op[resize::mode] == "nearest" && rounding.starts_with("round");
  const auto last = static_cast<double>(axis.from - 1);
  std::vector<double> coordinates;
  ints nearest;
  ints within;
  for (std::int64_t position = 0; position < axis.to; ++position) {
    const double coordinate = source_coordinate(mapping, axis, static_cast<float>(position));
    if (!std::isfinite(coordinate) || (has_ties && is_almost_halfway(coordinate))) return {};
    coordinates.push_back(std::clamp(coordinate, -1.0, last + 2));
    nearest.push_back(
        static_cast<std::int64_t>(std::clamp(nearest_position(rounding, coordinate), 0.0, last)));
    within.push_back(coordinate >= 0 && coordinate <= last ? 1 : 0);
  }
  if (crops)
    inside =
        times(inside, extended(make_tensor(element_type::boolean, {axis.to}, within), x.rank() - axis.axis));
  if (op[resize::mode] == "nearest") return taken(x, axis.axis, nearest);
  return op[resize::mode] == "linear" || op[resize::mode] == "cubic" ? interpolated(op, x, axis, coordinates)
                                                                     : tensor();
}

inline tensor resize(evaluation& op) {
  const auto axes = resized_axes(op);
  if (!axes) return {};
  tensor x = op.input(0);
  tensor inside = make_scalar(true);
  for (const resized_axis& axis : *axes) x = resized(op, x, axis, inside);
  if (!x || inside == make_scalar(true)) return x;
  return chosen(inside, x, converted(make_scalar(op[onnx_ops::resize::extrapolation_value]), x.element()));
}

inline void add_resize(dialect& ops) {
  define<onnx_ops::resize, resize>(ops);
  define<onnx_ops::upsample, resize>(ops);
}

}  // namespace regraft::detail::evaluators
