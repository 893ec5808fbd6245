// Normalization layers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "regraft/dialects/onnx/detail/evaluation/reductions.hpp"

namespace regraft::detail::evaluators {

struct moments {
  tensor mean;
  tensor centered;
  tensor variance;

  moments(const tensor& x, const axis_list& axes)
      : mean(mean_over(x, axes)),
        centered(minus(x, mean)),
        variance(mean_over(times(centered, centered), axes)) {}
};

inline tensor inverse_deviation(const tensor& variance, double epsilon) {
  return mapped(variance, [&](double value) { return 1 / std::sqrt(value + epsilon); });
}

/// `x` times input 1, plus input 2 if there is one. Both first get trailing axes up to `rank`, if given.
inline tensor scaled_and_shifted(const evaluation& op, const tensor& x, std::size_t rank = 0) {
  const auto parameter = [&](std::size_t index) {
    return real(rank > 0 ? extended(op.input(index), rank) : op.input(index));
  };
  const tensor product = times(x, parameter(1));
  return op.has_input(2) ? plus(product, parameter(2)) : product;
}

inline tensor batch_normalization(evaluation& op) {
  using onnx_ops::batch_normalization;
  const tensor x = real(extended(op.input(0), std::max<std::size_t>(op.input(0).rank(), 2)));
  if (!x) return {};
  tensor mean = real(extended(op.input(3), x.rank() - 1));
  tensor variance = real(extended(op.input(4), x.rank() - 1));
  if (op[batch_normalization::training_mode] != 0) {
    axis_list axes = axes_between(0, x.rank());
    axes.erase(axes.begin() + 1);
    const moments batch(x, axes);
    const double momentum = op[batch_normalization::momentum];
    const auto blend = [&](double running, double current) {
      return (running * momentum) + (current * (1 - momentum));
    };
    deliver(op, 1, combined_reals(std::exchange(mean, batch.mean), batch.mean, blend));
    deliver(op, 2, combined_reals(std::exchange(variance, batch.variance), batch.variance, blend));
  } else if (op.output_count() > 1) {
    return {};  // Before opset 14, further outputs are what asks for training.
  }
  const tensor normal = times(minus(x, mean), inverse_deviation(variance, op[batch_normalization::epsilon]));
  return scaled_and_shifted(op, normal, x.rank() - 1);
}

/// InstanceNormalization, which has a group for each channel, and GroupNormalization.
inline tensor group_normalization(evaluation& op) {
  using onnx_ops::group_normalization;
  const ints& extents = op.input(0).extents();
  if (extents.size() < 2) return {};
  const bool grouped = op.subject().is<group_normalization>();
  const std::int64_t groups = grouped ? op[group_normalization::num_groups] : extents[1];
  if (groups < 1 || extents[1] % groups != 0) return {};
  const std::int64_t per_sample = volume(extents, 1);
  const moments group(real(reshaped(op.input(0), {extents[0], groups, per_sample / groups})), {2});
  const tensor normal =
      times(group.centered, inverse_deviation(group.variance, op[group_normalization::epsilon]));
  // Before opset 21 there is a scale and a bias for each group, and since then for each channel.
  const std::int64_t scales = op.opset() < 21 ? groups : extents[1];
  return scaled_and_shifted(op, reshaped(normal, {extents[0], scales, per_sample / scales}), 2);
}

inline tensor layer_normalization(evaluation& op) {
  const auto axis = axis_of(op, onnx_ops::layer_normalization::axis);
  if (!axis) return {};
  const moments layer(real(op.input(0)), axes_between(*axis, op.input(0).rank()));
  const tensor factor = inverse_deviation(layer.variance, op[onnx_ops::layer_normalization::epsilon]);
  deliver(op, 1, layer.mean);
  deliver(op, 2, factor);
  return scaled_and_shifted(op, times(layer.centered, factor));
}

inline tensor rms_normalization(evaluation& op) {
  const auto axis = axis_of(op, onnx_ops::rms_normalization::axis);
  if (!axis) return {};
  const tensor x = real(op.input(0));
  const tensor power = mean_over(times(x, x), axes_between(*axis, op.input(0).rank()));
  return scaled_and_shifted(op, times(x, inverse_deviation(power, op[onnx_ops::rms_normalization::epsilon])));
}

inline tensor mean_variance_normalization(evaluation& op) {
  using onnx_ops::mean_variance_normalization;
  const ints* listed = op.subject().find(mean_variance_normalization::axes);
  const std::size_t rank = op.input(0).rank();
  const auto axes = onnx_semantics::normalize_axes(listed != nullptr ? *listed : ints{0, 2, 3}, rank);
  if (!axes) return {};
  const moments found(real(op.input(0)), axes->empty() ? axes_between(0, rank) : *axes);
  const double epsilon = op[mean_variance_normalization::epsilon];
  // ONNX Runtime adds no epsilon, and so divides by a variance of 0.
  const tensor variance =
      unless_any(found.variance, [&](double value) { return value == 0 && op.opset() < 29; });
  return over(found.centered, mapped(variance, [&](double value) { return std::sqrt(value) + epsilon; }));
}

inline tensor lp_normalization(evaluation& op) {
  const auto axis = axis_of(op, onnx_ops::lp_normalization::axis);
  if (!axis) return {};
  const tensor norms =
      norm_over(op.input(0), {*axis}, static_cast<double>(op[onnx_ops::lp_normalization::p]));
  return combined_reals(op.input(0), norms,
                        [](double value, double norm) { return norm == 0 ? 0 : value / norm; });
}

inline tensor local_response_normalization(evaluation& op) {
  using onnx_ops::lrn;
  const std::int64_t size = op[lrn::size];
  if (size < 1 || op.input(0).rank() < 2) return {};
  const double factor = op[lrn::alpha] / static_cast<double>(size);
  const double bias = op[lrn::bias];
  const double exponent = op[lrn::beta];
  return along<double>(op.input(0), {1}, [&](line<double>& channels) {
    const std::vector<double> given = channels.storage();
    for (std::int64_t channel = 0; channel < std::ssize(given); ++channel) {
      const auto first = given.begin() + std::max<std::int64_t>(channel - ((size - 1) / 2), 0);
      const auto last = given.begin() + std::min<std::int64_t>(channel + (size / 2) + 1, std::ssize(given));
      channels.storage()[as_size(channel)] /=
          std::pow(bias + (factor * std::inner_product(first, last, first, 0.0)), exponent);
    }
  });
}

inline void add_normalization(dialect& ops) {
  define<onnx_ops::batch_normalization, batch_normalization, 5>(ops);
  define<onnx_ops::group_normalization, group_normalization, 3>(ops);
  define<onnx_ops::instance_normalization, group_normalization, 3>(ops);
  define<onnx_ops::layer_normalization, layer_normalization, 2>(ops);
  define<onnx_ops::lp_normalization, lp_normalization>(ops);
  define<onnx_ops::lrn, local_response_normalization>(ops);
  define<onnx_ops::mean_variance_normalization, mean_variance_normalization>(ops);
  define<onnx_ops::rms_normalization, rms_normalization, 2>(ops);
}

}  // namespace regraft::detail::evaluators
