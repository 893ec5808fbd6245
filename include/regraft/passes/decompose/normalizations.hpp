// Normalizations  ->  ReduceMean and arithmetic
//
// Statistics are taken in float32 at least, and a variance is the mean of squared deviations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

struct moments {
  term mean;
  term deviations;
  term variance;

  [[nodiscard]] term spread(double epsilon) const { return sqrt(variance + epsilon); }
  [[nodiscard]] term standardized(double epsilon) const { return deviations / spread(epsilon); }
};

inline moments moments_of(const term& x, const ints& axes) {
  const term mean = reduce<o::reduce_mean>(x, axes);
  const term deviations = x - mean;
  return {mean, deviations, reduce<o::reduce_mean>(deviations * deviations, axes)};
}

/// Operand 0 in the type in which the statistics are taken.
inline term stashed(const site& op) {
  const auto asked = static_cast<element_type>(op[o::layer_normalization::stash_type]);
  return asked == element_type::f64 ? cast(op.in(), asked) : widened(op.in());
}

/// An operand with one entry for each channel, in the type of `x` and shaped to broadcast with it.
inline term per_channel(const site& op, std::size_t index, const term& x) {
  const term values = cast(op.in(index), x.element());
  return rank_of(values) == 1 ? along_axis(values, 1, rank_of(x)) : values;
}

inline outcome layer_normalization(const site& op) {
  using tag = o::layer_normalization;
  const term x = stashed(op);
  const moments found = moments_of(x, axis_range(from_front(op[tag::axis], x), rank_of(x)));
  const term spread = found.spread(op[tag::epsilon]);
  const term y = plus(cast(found.deviations / spread, op.in().element()) * op.in(1), op.in(2));
  const auto stash = static_cast<element_type>(op[tag::stash_type]);
  return op.become({y, cast(found.mean, stash), cast(1 / spread, stash)});
}

inline outcome rms_normalization(const site& op) {
  using tag = o::rms_normalization;
  const term x = stashed(op);
  const term power = reduce<o::reduce_mean>(x * x, axis_range(from_front(op[tag::axis], x), rank_of(x)));
  return op.become(cast(x / sqrt(power + op[tag::epsilon]), op.in(1).element()) * op.in(1));
}

inline outcome instance_normalization(const site& op) {
  const term x = widened(op.in());
  if (rank_of(x) < 3) return refuse("it has no spatial axis");
  const term y =
      moments_of(x, axis_range(2, rank_of(x))).standardized(op[o::instance_normalization::epsilon]);
  return op.become(cast(y * per_channel(op, 1, x) + per_channel(op, 2, x), op.in().element()));
}

inline outcome group_normalization(const site& op) {
  using tag = o::group_normalization;
  const term x = stashed(op);
  if (rank_of(x) < 2 || op[tag::num_groups] < 1) return refuse("it has no groups of channels");
  const term members = folded(count_of(x, axis_range(1, rank_of(x))) / op[tag::num_groups]);
  const term groups = replace_axes(x, 1, rank_of(x), size_list({numbers(x, {op[tag::num_groups]}), members}));
  const term standard = moments_of(groups, {2}).standardized(op[tag::epsilon]);
  // Before opset 21, the scale and the bias have an entry for each group.
  const term y = op.opset() < 21 ? standard : reshape_like(standard, x);
  return op.become(
      cast(reshape_like(y * per_channel(op, 1, y) + per_channel(op, 2, y), x), op.in().element()));
}

inline outcome batch_normalization_in_training(const site& op) {
  using tag = o::batch_normalization;
  const term x = widened(op.in());
  ints axes = axis_range(2, rank_of(x));
  axes.insert(axes.begin(), 0);
  const moments found = moments_of(x, axes);
  const term y = found.standardized(op[tag::epsilon]) * per_channel(op, 1, x) + per_channel(op, 2, x);
  const auto running = [&](const term& old, const term& current) {
    const double kept = op[tag::momentum];
    return cast(cast(old, x.element()) * kept + reshape_like(current, old) * (1 - kept), old.element());
  };
  return op.become(
      {cast(y, op.in().element()), running(op.in(3), found.mean), running(op.in(4), found.variance)});
}

inline outcome batch_normalization(const site& op) {
  using tag = o::batch_normalization;
  if (op[tag::training_mode] != 0) return batch_normalization_in_training(op);
  if (op.opset() < 14 && op.root().output_count() > 1)
    return refuse("it is training, in a form before opset 14");
  const term x = widened(op.in());
  const term factor = per_channel(op, 1, x) / sqrt(per_channel(op, 4, x) + op[tag::epsilon]);
  return op.become(cast((x - per_channel(op, 3, x)) * factor + per_channel(op, 2, x), op.in().element()));
}

inline outcome mean_variance_normalization(const site& op) {
  using tag = o::mean_variance_normalization;
  const term x = widened(op.in());
  const ints listed = op.root().find(tag::axes) != nullptr ? op[tag::axes] : ints{0, 2, 3};
  const auto axes =
      onnx_semantics::sorted_axes(listed.empty() ? axis_range(0, rank_of(x)) : listed, x.shape().rank());
  if (!axes) return refuse("an axis is out of range");
  const moments found = moments_of(x, as_ints(*axes));
  return op.become(cast(found.deviations / (sqrt(found.variance) + op[tag::epsilon]), op.in().element()));
}

/// A vector of zeros stays so.
inline outcome lp_normalization(const site& op) {
  using tag = o::lp_normalization;
  if (op[tag::p] != 1 && op[tag::p] != 2) return refuse("its order is neither 1 nor 2");
  const term x = widened(op.in());
  const ints axes{from_front(op[tag::axis], x)};
  const term norm = op[tag::p] == 1 ? reduce<o::reduce_l1>(x, axes) : reduce<o::reduce_l2>(x, axes);
  return op.become(cast(x / (norm + cast(logical_not(norm > 0), x.element())), op.in().element()));
}

/// The channels become a spatial axis, along which a pool takes the mean.
inline outcome local_response_normalization(const site& op) {
  using pool = o::average_pool;
  const term x = widened(op.in());
  const std::int64_t size = op[o::lrn::size];
  if (rank_of(x) < 2 || size < 1) return refuse("it has no window of channels");
  const term squares = unsqueeze(merge_axes(x * x, 2, rank_of(x)), {1});
  const term mean = make<pool>(squares, pool::kernel_shape = ints{size, 1}, pool::count_include_pad = 1,
                               pool::pads = ints{(size - 1) / 2, 0, size / 2, 0});
  const term base = reshape_like(mean, x) * op[o::lrn::alpha] + op[o::lrn::bias];
  return op.become(cast(x / pow(base, op[o::lrn::beta]), op.in().element()));
}

inline constexpr std::array normalization_rules{
    rule<o::batch_normalization>(ranked<batch_normalization>),
    rule<o::group_normalization>(ranked<group_normalization>),
    rule<o::instance_normalization>(ranked<instance_normalization>),
    rule<o::layer_normalization>(ranked<layer_normalization>),
    rule<o::lp_normalization>(ranked<lp_normalization>),
    rule<o::lrn>(ranked<local_response_normalization>),
    rule<o::mean_variance_normalization>(ranked<mean_variance_normalization>),
    rule<o::rms_normalization>(ranked<rms_normalization>),
};

}  // namespace decompositions

namespace passes {
struct decompose_normalizations;
}

template <>
struct pass<passes::decompose_normalizations> : decomposition {
  static constexpr const auto& rules = decompositions::normalization_rules;
};

}  // namespace regraft
