// Normalization layers, for OpenVINO IR.
#pragma once

#include <array>
#include <cmath>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

inline out_port standardized(const lowering& op, const out_port& data, const ints& axes, float epsilon,
                             const char* epsilon_place = "INSIDE_SQRT") {
  return op.make<to::mvn>(
      type_of(data), {data, axes},
      {to::mvn::eps = epsilon, to::mvn::eps_mode = epsilon_place, to::mvn::normalize_variance = 1});
}

/// Applies the scale and the bias, inputs 1 and 2, along axis 1.
inline out_port scaled_by_channel(const lowering& op, const out_port& data) {
  const out_port product = op.apply<to::multiply>(data, along_axis(op, op.in(1), 1, rank_of(data)));
  return op.apply<to::add>(product, along_axis(op, op.in(2), 1, rank_of(data)));
}

/// The inverse of the root of the mean square.
inline out_port inverse_magnitude(const lowering& op, const out_port& data, const ints& axes, float epsilon) {
  const out_port square = reduced<to::reduce_mean>(op, op.apply<to::power>(data, 2), axes);
  return op.apply<to::power>(op.apply<to::sqrt>(op.apply<to::add>(square, epsilon)), -1);
}

inline outcome batch_normalization(const lowering& op) {
  using tag = from::batch_normalization;
  if (op[tag::training_mode] != 0 || op.subject().output_count() > 1) return refuse("it is in training mode");
  if (op[tag::spatial] == 0 || rank_of(op.in()) < 2) return refuse("it does not work by channel");
  // The statistics may be of a wider type than the data, and beyond its range.
  const element_type element = op.in().element();
  const bool mixed = op.in(1).element() != element || op.in(3).element() != element;
  const out_port x = mixed ? widened(op, op.in()) : op.in();
  const auto statistic = [&](std::size_t index) { return converted(op, op.in(index), x.element()); };
  const out_port y = op.make<to::batch_norm_inference>(
      type_of(x), {x, statistic(1), statistic(2), statistic(3), statistic(4)},
      {to::batch_norm_inference::epsilon = op[tag::epsilon]});
  return op.become(converted(op, y, element));
}

inline outcome instance_normalization(const lowering& op) {
  const ints axes = range_of_axes(2, rank_of(op.in()));
  if (axes.empty()) return refuse("its input has no spatial axis");
  return op.become(
      scaled_by_channel(op, standardized(op, op.in(), axes, op[from::instance_normalization::epsilon])));
}

/// Before opset 21 the scale and the bias have an element for each group, and from then on for each channel.
inline outcome group_normalization(const lowering& op) {
  using tag = from::group_normalization;
  const out_port groups = standardized(
      op, op.rw().make<from::reshape>(op.in(), ints{0, op[tag::num_groups], -1}), {2}, op[tag::epsilon]);
  return op.become(op.subject().opset() < 21 ? reshaped_like(op, scaled_by_channel(op, groups), op.in())
                                             : scaled_by_channel(op, reshaped_like(op, groups, op.in())));
}

inline outcome layer_normalization(const lowering& op) {
  using tag = from::layer_normalization;
  const ints axes = range_of_axes(from_front(op[tag::axis], op.in()), rank_of(op.in()));
  std::array<out_port, 3> made{
      op.apply<to::multiply>(standardized(op, op.in(), axes, op[tag::epsilon]), op.in(1))};
  if (op.in(2)) made[0] = op.apply<to::add>(made[0], op.in(2));
  if (op.is_read(1) || op.is_read(2)) {
    const out_port x = converted(op, op.in(), op.out(1).element());
    made[1] = reduced<to::reduce_mean>(op, x, axes);
    made[2] = inverse_magnitude(op, op.apply<to::subtract>(x, made[1]), axes, op[tag::epsilon]);
  }
  return op.become(made);
}

inline outcome rms_normalization(const lowering& op) {
  using tag = from::rms_normalization;
  const ints axes = range_of_axes(from_front(op[tag::axis], op.in()), rank_of(op.in()));
  const out_port x = widened(op, op.in());  // Squares overflow the narrow floats.
  const out_port unit = op.apply<to::multiply>(x, inverse_magnitude(op, x, axes, op[tag::epsilon]));
  return op.become(op.apply<to::multiply>(converted(op, unit, op.in(1).element()), op.in(1)));
}

inline outcome mean_variance_normalization(const lowering& op) {
  using tag = from::mean_variance_normalization;
  const ints axes = op[tag::axes].empty() ? ints{0, 2, 3} : op[tag::axes];
  return op.become(standardized(op, op.in(), axes, op[tag::epsilon], "OUTSIDE_SQRT"));
}

/// A vector of zeros stays as it is.
inline outcome lp_normalization(const lowering& op) {
  const out_port x = op.in();
  const ints axes{from_front(op[from::lp_normalization::axis], x)};
  const out_port norm = op[from::lp_normalization::p] == 1
                            ? reduced<to::reduce_sum>(op, op.apply<to::abs>(x), axes)
                            : reduced<to::reduce_l2>(op, x, axes);
  const out_port divisor = op.select(op.apply<to::equal>(norm, 0), op.scalar(1, x.element()), norm);
  return op.become(op.apply<to::divide>(x, divisor));
}

/// The runtime drops the fraction of the bias, so such a bias is taken out as a factor.
inline outcome local_response(const lowering& op) {
  using tag = from::lrn;
  if (op[tag::size] % 2 == 0) return refuse("its size is even");
  const float bias = op[tag::bias];
  const float factor = std::trunc(bias) == bias ? 1 : bias;
  if (!(factor > 0)) return refuse("its bias is a negative fraction");
  const out_port plain =
      op.make<to::lrn>(type_of(op.out()), {op.in(), ints{1}},
                       {to::lrn::alpha = op[tag::alpha] / factor, to::lrn::beta = op[tag::beta],
                        to::lrn::bias = bias / factor, to::lrn::size = op[tag::size]});
  return op.become(scaled(op, plain, std::pow(double{factor}, -double{op[tag::beta]})));
}

inline constexpr std::array normalization_rules{
    rule<from::batch_normalization>(batch_normalization),
    rule<from::group_normalization>(group_normalization),
    rule<from::instance_normalization>(instance_normalization),
    rule<from::layer_normalization>(layer_normalization),
    rule<from::lp_normalization>(lp_normalization),
    rule<from::lrn>(local_response),
    rule<from::mean_variance_normalization>(mean_variance_normalization),
    rule<from::rms_normalization>(rms_normalization),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_normalization;
}

template <>
struct pass<passes::lower_normalization>
    : detail::to_openvino::table_pass<detail::to_openvino::normalization_rules> {};

}  // namespace regraft
