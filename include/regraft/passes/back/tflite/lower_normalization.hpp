// Normalizations of images, for TFLite. They go channels-last, like the convolutions around them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "regraft/passes/back/tflite/helpers/shapes.hpp"

namespace regraft {
namespace to_tflite {

inline outcome batch_norm(const site& op) {
  using tag = from::batch_normalization;
  if (op[tag::training_mode] != 0 || op[tag::spatial] == 0 || op.root().output_count() > 1 ||
      rank_of(op.in()) < 2)
    return refuse("");
  const auto operand = [&](std::size_t index) { return computed(cast(op.in(index), element_type::f32)); };
  const term factor = computed(operand(1) / computed(sqrt(computed(operand(4) + op[tag::epsilon]))));
  const term shift = computed(operand(2) - computed(operand(3) * factor));
  return op.become(channels_first((channels_last(op.in()) * factor) + shift));
}

/// The runtime sums in float32, and on a flat image the error of the mean would be all that is normalized. So
/// the deviations are centred once more. Rank 3 is how exporters spell groups, and keeps its layout.
inline outcome instance_norm(const site& op) {
  const std::int64_t rank = rank_of(op.in());
  if (rank < 3) return refuse("");
  const bool is_image = rank > 3;
  const ints axes = is_image ? axis_range(1, rank - 1) : ints{2};
  const auto mean = [&](const term& x) { return reduce<from::reduce_mean>(x, axes); };
  const auto operand = [&](std::size_t index) {
    return is_image ? op.in(index) : unsqueeze(op.in(index), {1});
  };
  const term x = is_image ? channels_last(op.in()) : op.in();
  const term rough = x - mean(x);
  const term deviations = rough - mean(rough);
  const term factor =
      operand(1) / sqrt(mean(deviations * deviations) + op[from::instance_normalization::epsilon]);
  const term y = (deviations * factor) + operand(2);
  return op.become(is_image ? channels_first(y) : y);
}

inline outcome local_response(const site& op) {
  using tag = to::local_response_normalization;
  const std::int64_t size = op[from::lrn::size];
  if (rank_of(op.in()) != 4 || size % 2 != 1) return refuse("TFLite's takes images, and an odd size");
  return op.become(channels_first(make<tag>(
      channels_last(op.in()), tag::radius = size / 2, tag::bias = op[from::lrn::bias],
      tag::alpha = op[from::lrn::alpha] / static_cast<float>(size), tag::beta = op[from::lrn::beta])));
}

inline constexpr std::array normalization_rules{
    rule<from::batch_normalization>(kernel<batch_norm, reals>),
    rule<from::instance_normalization>(kernel<instance_norm, reals>),
    rule<from::lrn>(kernel<local_response, reals>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_normalization;
}

template <>
struct pass<passes::lower_tflite_normalization> {
  static constexpr const auto& rules = to_tflite::normalization_rules;
};

}  // namespace regraft
