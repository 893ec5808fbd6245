// Shape rules of resampling and object detection.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

/// A size that runtimes compute in single or in double precision, and then round down.
inline dim agreed_size(float single, double twice) {
  const bool agree = twice >= 0 && twice < 0x1p53 && std::floor(single) == std::floor(twice);
  return agree ? dim(static_cast<std::int64_t>(twice)) : dim();
}

inline dim scaled(const dim& size, float scale) {
  if (scale == 1) return size;
  if (const auto number = size.constant())
    return agreed_size(static_cast<float>(*number) * scale, static_cast<double>(*number) * scale);
  // Only a small multiple of a power of two multiplies without rounding.
  constexpr float most_numerator = 64;
  for (std::int64_t denominator = 1; denominator <= 1024; denominator *= 2) {
    const float numerator = scale * static_cast<float>(denominator);
    if (numerator > 0 && numerator <= most_numerator && numerator == std::floor(numerator))
      return floor_div(size * static_cast<std::int64_t>(numerator), denominator);
  }
  return {};
}

inline dims scaled(inference& op, dims sizes, const std::optional<floats>& scales) {
  if (scales && scales->size() != sizes.size())
    op.contradiction("it has ", scales->size(), " scales for ", sizes.size(), " axes");
  if (!scales || op.contradicted()) return dims(sizes.size());
  for (std::size_t index = 0; index < sizes.size(); ++index)
    sizes[index] = scaled(sizes[index], (*scales)[index]);
  return sizes;
}

inline std::optional<floats> scales_input(const inference& op, std::size_t input) {
  const tensor& given = op.input(input).value;
  return given && given.element() == element_type::f32 ? std::optional(to_vector<float>(given))
                                                       : std::nullopt;
}

/// `sizes` under the one scale that makes them no larger, or no smaller, than `wanted`.
inline dims fitted(const dims& sizes, const dims& wanted, bool not_larger) {
  const auto from = to_ints(sizes);
  const auto to = to_ints(wanted);
  dims made(sizes.size());
  if (!from || !to || std::ranges::count(*from, 0) > 0) return made;
  const auto ratio = [&](std::size_t index) {
    return static_cast<double>((*to)[index]) / static_cast<double>((*from)[index]);
  };
  std::size_t tightest = 0;
  for (std::size_t index = 0; index < made.size(); ++index) {
    if ((ratio(index) < ratio(tightest)) == not_larger) tightest = index;
  }
  for (std::size_t index = 0; index < made.size(); ++index) {
    const float single = static_cast<float>(ratio(tightest)) * static_cast<float>((*from)[index]);
    made[index] =
        agreed_size(std::round(single), std::round(ratio(tightest) * static_cast<double>((*from)[index])));
  }
  return made;
}

/// What a Resize of opset 11 or later makes of `sizes`, those of its axes.
inline dims resized(inference& op, const dims& sizes) {
  const auto is_given = [&](std::size_t input) {
    return op.has_input(input) && op.input(input).shape.element_count() != 0;
  };
  if (is_given(3)) {
    if (!provably_positive(op.input(3).shape.element_count())) return dims(sizes.size());
    dims wanted = list_input(op, 3, sizes.size());
    const std::string_view policy = op[onnx_ops::resize::keep_aspect_ratio_policy];
    if (policy == "stretch") return wanted;
    // In keeping the ratio, ONNX Runtime overlooks the axes that count from the back.
    const bool disputed =
        std::ranges::any_of(op[onnx_ops::resize::axes], [](std::int64_t axis) { return axis < 0; });
    return disputed ? dims(sizes.size()) : fitted(sizes, wanted, policy == "not_larger");
  }
  // The specification scales the cropped region, and ONNX Runtime the whole.
  const bool disputed = op[onnx_ops::resize::coordinate_transformation_mode] == "tf_crop_and_resize";
  return scaled(op, sizes, disputed ? std::nullopt : scales_input(op, 2));
}

inline void upsample(inference& op) {
  const shape& sizes = op.input(0).shape;
  const auto scales = op.has_input(1) ? scales_input(op, 1) : op[onnx_ops::upsample::scales];
  set_shape(op, sizes.has_rank() ? scaled(op, sizes.sizes(), scales) : shape());
}

inline void resize(inference& op) {
  const shape& sizes = op.input(0).shape;
  if (op.opset() < 11 || !sizes.has_rank()) return upsample(op);
  const auto axes = require_axes(op, op[onnx_ops::resize::axes], sizes.rank());
  if (!axes) return;
  dims chosen;
  for (const std::size_t axis : *axes) chosen.push_back(sizes[axis]);
  chosen = resized(op, chosen);
  dims made = sizes.sizes();
  for (std::size_t index = 0; index < chosen.size(); ++index) made[(*axes)[index]] = chosen[index];
  set_shape(op, std::move(made));
}

inline void grid_sample(inference& op) {
  const shape& x = op.input(0).shape;
  const shape& points = op.input(1).shape;
  if (!ranked(op, 1, 3)) return set_shape(op, {});
  ranked(op, 0, points.rank(), points.rank());
  set_shape(op, joined({op.require_equal(x[0], points[0], "the batch sizes"), x[1]},
                       part(points, 1, points.rank() - 1)));
}

inline void affine_grid(inference& op) {
  const auto image = op_view(op).list(1);
  if (!image) return set_shape(op, {});
  if (image->size() != 4 && image->size() != 5) return op.contradiction("its size must have 4 or 5 elements");
  set_shape(op, joined(spliced(*image, 1, 1, {}), {image->size() - 2}));
}

inline void roi_align(inference& op) {
  const dim regions = op.require_equal(of_rank(op, 1, 2)[0], of_rank(op, 2, 1)[0], "the numbers of regions");
  set_shape(op, {regions, of_rank(op, 0, 4)[1], op[onnx_ops::roi_align::output_height],
                 op[onnx_ops::roi_align::output_width]});
}

inline void max_roi_pool(inference& op) {
  const ints& pooled = op[onnx_ops::max_roi_pool::pooled_shape];
  if (pooled.size() != 2) return op.contradiction("its pooled shape is ", pooled);
  set_shape(op, {of_rank(op, 1, 2)[0], of_rank(op, 0, 4)[1], pooled[0], pooled[1]});
}

inline void non_max_suppression(inference& op) { set_tensor(op, element_type::i64, {dim(), 3}); }

inline void image_decoder(inference& op) {
  set_tensor(op, element_type::u8,
             {dim(), dim(), op[onnx_ops::image_decoder::pixel_format] == "Grayscale" ? 1 : 3});
}

inline void add_image_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::upsample>(needing<1, upsample>);
  ops.infer<o::resize>(needing<1, resize>);
  ops.infer<o::grid_sample>(needing<2, grid_sample>);
  ops.infer<o::affine_grid>(needing<2, affine_grid>);
  ops.infer<o::roi_align>(needing<3, roi_align>);
  ops.infer<o::max_roi_pool>(needing<2, max_roi_pool>);
  ops.infer<o::non_max_suppression>(needing<2, non_max_suppression>);
  ops.infer<o::image_decoder>(needing<1, image_decoder>);
}

}  // namespace regraft::detail::onnx_shapes
