// BatchNormalization(Conv(x, w, b))  ->  Conv(x, w', b'), and the same after ConvTranspose, Gemm and MatMul
//
// It must be in inference mode with constant statistics, nothing else may read its input, and the new weights
// must fit their type.
#pragma once

#include <cmath>
#include <vector>

#include "regraft/passes/helpers/affine.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_batch_norm;
}

template <>
struct pass<passes::fuse_batch_norm> : rounding_simplification {
  static constexpr auto pattern =
      op<onnx_ops::batch_normalization>("x"_c && has_known_rank && used_once,
                                        each(constant&& has_rank(1) && is_float)) &&
      where("inference mode", helpers::is_inference_batch_norm);

  static outcome rewrite(const auto& m, rewriter& rw) { return fuse(m.root(), rw); }

  static outcome fuse(node norm, rewriter& rw) {
    const out_port x = norm.operand(0);
    if (norm.input_count() != 5 || x.shape().rank() < 2) return refuse("it has no channels");
    const auto statistic = [&](std::size_t input) { return to_vector<double>(norm.operand(input).value()); };
    std::vector<double> factors = statistic(1);
    std::vector<double> offsets = statistic(2);
    const std::vector<double> means = statistic(3);
    const std::vector<double> variances = statistic(4);
    if (offsets.size() != factors.size() || means.size() != factors.size() ||
        variances.size() != factors.size())
      return refuse("the statistics differ in length");
    const float epsilon = norm[onnx_ops::batch_normalization::epsilon];
    for (std::size_t channel = 0; channel < factors.size(); ++channel) {
      factors[channel] /= std::sqrt(variances[channel] + epsilon);
      offsets[channel] -= means[channel] * factors[channel];
    }
    const auto per_channel = [&](const std::vector<double>& values) {
      return helpers::along_axis(make_tensor(values), 1, x.shape().rank());
    };
    const out_port scaled = helpers::scaled_value(rw, x, per_channel(factors));
    if (!scaled) return refuse("its input has no weights that can take the scale");
    if (const out_port shifted = helpers::shifted_value(rw, scaled, per_channel(offsets)))
      return rw.replace(norm, shifted);
    if (!is_computable(x.element())) return refuse("the type of its input is unknown");
    if (!helpers::stays_in_range(x.element(), per_channel(factors)))
      return refuse("the scaled input may overflow before the offset is added");
    const tensor offset =
        helpers::combined(make_scalar(x.element(), 0), helpers::combination::sum, per_channel(offsets));
    return offset ? rw.replace(norm, rw.make<onnx_ops::add>(scaled, offset))
                  : refuse("the offset does not fit its type");
  }
};

}  // namespace regraft
