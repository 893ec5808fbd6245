// Normalization layers, for OpenVINO IR.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {
namespace to_openvino {

inline term standardized(const term& x, const ints& axes, float epsilon,
                         const char* epsilon_place = "INSIDE_SQRT") {
  return make<to::mvn>(x, axes, to::mvn::eps = epsilon, to::mvn::eps_mode = epsilon_place,
                       to::mvn::normalize_variance = 1);
}

/// Applies the scale and the bias, inputs 1 and 2, along axis 1.
inline term scaled_by_channel(const site& op, const term& x) {
  const term product = x * on_axis(op.in(1), 1, rank_of(x));
  return product + on_axis(op.in(2), 1, rank_of(x));
}

inline outcome batch_normalization(const site& op) {
  using tag = from::batch_normalization;
  if (op[tag::training_mode] != 0 || op.root().output_count() > 1) return refuse("it is in training mode");
  if (op[tag::spatial] == 0 || rank_of(op.in()) < 2) return refuse("it does not work by channel");
  const element_type element = op.in().element();
  if (op.in(1).element() != element || op.in(3).element() != element)
    return refuse("its statistics are of another type than its data");
  return op.become<to::batch_norm_inference>(op.root().operands(),
                                             to::batch_norm_inference::epsilon = op[tag::epsilon]);
}

inline outcome instance_normalization(const site& op) {
  const ints axes = axis_range(2, rank_of(op.in()));
  if (axes.empty()) return refuse("its input has no spatial axis");
  return op.become(
      scaled_by_channel(op, standardized(op.in(), axes, op[from::instance_normalization::epsilon])));
}

/// Before opset 21 the scale and the bias have an element for each group, and from then on for each channel.
inline outcome group_normalization(const site& op) {
  using tag = from::group_normalization;
  const term x = op.in();
  if (rank_of(x) < 2 || op[tag::num_groups] < 1) return refuse("it has no groups of channels");
  const term rows = merge_axes(split_axis(x, 1, {op[tag::num_groups], -1}), 2, rank_of(x) + 1);
  const term groups = standardized(rows, {2}, op[tag::epsilon]);
  return op.become(op.opset() < 21 ? reshape_like(scaled_by_channel(op, groups), x)
                                   : scaled_by_channel(op, reshape_like(groups, x)));
}

inline outcome layer_normalization(const site& op) {
  using tag = from::layer_normalization;
  if (op.is_read(1) || op.is_read(2)) return refuse("its statistics are read");
  const ints axes = axis_range(from_front(op[tag::axis], op.in()), rank_of(op.in()));
  return op.become(plus(standardized(op.in(), axes, op[tag::epsilon]) * op.in(1), op.in(2)));
}

/// In the steps that the runtime fuses into a kernel of its own.
inline outcome rms_normalization(const site& op) {
  using tag = from::rms_normalization;
  const ints axes = axis_range(from_front(op[tag::axis], op.in()), rank_of(op.in()));
  const term x = widened(op.in());
  const term unit = x * pow(sqrt(reduce<from::reduce_mean>(pow(x, 2), axes) + op[tag::epsilon]), -1);
  return op.become(cast(unit, op.in(1).element()) * op.in(1));
}

inline outcome mean_variance_normalization(const site& op) {
  using tag = from::mean_variance_normalization;
  const ints axes = op[tag::axes].empty() ? ints{0, 2, 3} : op[tag::axes];
  return op.become(standardized(op.in(), axes, op[tag::epsilon], "OUTSIDE_SQRT"));
}

/// The runtime drops the fraction of the bias, so such a bias is taken out as a factor.
inline outcome local_response(const site& op) {
  using tag = from::lrn;
  if (op[tag::size] % 2 == 0) return refuse("its size is even");
  const float bias = op[tag::bias];
  const float factor = std::trunc(bias) == bias ? 1 : bias;
  if (!(factor > 0)) return refuse("its bias is a negative fraction");
  const term plain = make<to::lrn>(factor == 1 ? op.in() : widened(op.in()), ints{1},
                                   to::lrn::alpha = op[tag::alpha] / factor, to::lrn::beta = op[tag::beta],
                                   to::lrn::bias = bias / factor, to::lrn::size = op[tag::size]);
  return op.become(cast(scaled(plain, std::pow(double{factor}, -double{op[tag::beta]})), op.in().element()));
}

inline constexpr std::array normalization_rules{
    rule<from::batch_normalization>(checked<batch_normalization>),
    rule<from::group_normalization>(checked<group_normalization>),
    rule<from::instance_normalization>(checked<instance_normalization>),
    rule<from::layer_normalization>(checked<layer_normalization>),
    rule<from::lrn>(checked<local_response>),
    rule<from::mean_variance_normalization>(checked<mean_variance_normalization>),
    rule<from::rms_normalization>(checked<rms_normalization>),
};

}  // namespace to_openvino

namespace passes {
struct lower_normalization;
}

template <>
struct pass<passes::lower_normalization> {
  static constexpr const auto& rules = to_openvino::normalization_rules;
};

}  // namespace regraft
