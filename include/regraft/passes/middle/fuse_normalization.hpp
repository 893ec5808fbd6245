// x / Sqrt(ReduceMean(x^2) + epsilon)  ->  RMSNormalization(x, ones)     from opset 23
// the same of x - ReduceMean(x)        ->  LayerNormalization(x, ones)   from opset 17
//
// The means must keep their axes, which must be the last ones and of a fixed, moderate size. A scale and a
// bias that follow are then folded in by fuse_scale_into_weights and fuse_shift_into_bias.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "regraft/core/tensor_layout.hpp"
#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/helpers/spelled_out.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_normalization;
}

template <>
struct pass<passes::fuse_normalization> : rounding_simplification {
  static constexpr auto centred = "d"_c =
      op<onnx_ops::sub>("x"_c, "mean"_c = op<onnx_ops::reduce_mean>("x"_c, etc));
  static constexpr auto variance = "variance"_c =
      helpers::part<onnx_ops::reduce_mean>(helpers::squared("d"_c), etc);
  static constexpr auto deviation =
      helpers::part<onnx_ops::sqrt>(op<onnx_ops::add>(variance, "epsilon"_c = helpers::single_number));
  static constexpr auto pattern = op<onnx_ops::div>(centred || "d"_c, deviation) && helpers::is_float_or_half;

  static outcome rewrite(const auto& m, rewriter& rw) {
    constexpr std::int64_t most_ones = 1 << 16;
    if (m["variance"_c].operand(0).shape() != m["d"_c].shape())
      return refuse("the exponent may broadcast the input");
    const auto count = trailing_axes(m["variance"_c].producer());
    if (!count || (m["mean"_c] && trailing_axes(m["mean"_c].producer()) != count))
      return refuse("the means are not over the last axes");
    const auto extents = to_ints(std::span<const dim>(m["d"_c].shape().sizes()).last(*count));
    if (!extents || checked_product(*extents).value_or(0) == 0)
      return refuse("the normalized axes have no fixed size");
    if (checked_product(*extents) > most_ones) return refuse("the scale would bloat the file");
    const tensor ones = broadcast_to(make_scalar(m.root().out().element(), 1), *extents);
    const auto epsilon = to_scalar<float>(m["epsilon"_c].value());
    const auto axis = -static_cast<std::int64_t>(*count);
    using layer = onnx_ops::layer_normalization;
    using rms = onnx_ops::rms_normalization;
    return helpers::replace_by_fused(
        rw, m.root(),
        m["mean"_c] ? rw.make<layer>(m["x"_c], ones, layer::axis = axis, layer::epsilon = epsilon)
                    : rw.make<rms>(m["d"_c], ones, rms::axis = axis, rms::epsilon = epsilon));
  }

  static std::optional<std::size_t> trailing_axes(node mean) {
    const auto axes = onnx_semantics::reduced_axes(mean);
    if (!axes || axes->empty() || !onnx_semantics::keeps_reduced_axes(mean)) return std::nullopt;
    return axes->front() + axes->size() == mean.operand(0).shape().rank() ? std::optional(axes->size())
                                                                          : std::nullopt;
  }
};

}  // namespace regraft
