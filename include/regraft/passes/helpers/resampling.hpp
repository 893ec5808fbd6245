// A Resize as Gathers and weighted sums, one axis at a time, with ONNX Runtime's single-precision
// coordinates. Where sizes and scales are known, the indices and the weights are constants.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/passes/helpers/known_values.hpp"

namespace regraft::resampling {

using namespace formulas;
using helpers::computed;

/// A Resize or an Upsample, in the terms of the newest opset.
struct resizing {
  /// The scales or the sizes, one for each of `axes`.
  term amounts;
  bool by_sizes = false;
  ints axes;
  std::string mode, mapping, rounding;
};

/// Leaves out the batch and the channels if they are known to stay, which runtimes' fast modes need.
inline resizing plan_resize(const site& op) {
  using tag = onnx_ops::resize;
  const bool early = op.opset() < 11;
  const bool by_sizes = op.in(3) && op.in(3).shape()[0] != 0;
  const std::size_t scales_input = early ? 1 : 2;
  resizing target{.amounts = op.in(by_sizes ? 3 : scales_input),
                  .by_sizes = by_sizes,
                  .axes = op[tag::axes],
                  .mode = std::string(op[tag::mode]),
                  .mapping = std::string(early ? "asymmetric" : op[tag::coordinate_transformation_mode]),
                  .rounding = std::string(early ? "simple" : op[tag::nearest_mode])};
  if (op.root().find(onnx_ops::upsample::scales) != nullptr)
    target.amounts = op.constant(make_tensor(op[onnx_ops::upsample::scales]));
  if (target.axes.empty()) target.axes = axis_range(0, rank_of(op.in()));
  const tensor& known = target.amounts.value();
  const std::vector<float> scales =
      known && !target.by_sizes ? to_vector<float>(known) : std::vector<float>();
  ints entries;
  ints axes;
  for (std::size_t index = 0; index < target.axes.size(); ++index) {
    const std::int64_t axis = from_front(target.axes[index], op.in());
    const bool stays = index < scales.size()
                           ? scales[index] == 1
                           : target.by_sizes && op.in().shape()[axis] == op.out().shape()[axis];
    if (stays && axis < std::min<std::int64_t>(2, rank_of(op.in()) - 2)) continue;
    entries.push_back(static_cast<std::int64_t>(index));
    axes.push_back(axis);
  }
  if (axes.size() < target.axes.size()) target.amounts = folded(gather(target.amounts, entries));
  target.axes = axes;
  return target;
}

/// Refuses what `resampled` cannot compute.
inline outcome check_plan(const site& op, const resizing& plan) {
  using tag = onnx_ops::resize;
  if (plan.mapping == "tf_crop_and_resize" || plan.mapping == "half_pixel_symmetric")
    return refuse("the target has no mode ", plan.mapping);
  if (op[tag::antialias] != 0 || (plan.mode == "cubic" && op[tag::exclude_outside] != 0) ||
      op[tag::keep_aspect_ratio_policy] != "stretch")
    return refuse("it uses antialias, exclude_outside or keep_aspect_ratio_policy");
  if (plan.mode != "nearest" && plan.mode != "linear" && plan.mode != "cubic")
    return refuse("its mode is ", plan.mode);
  const bool computes = plan.mode != "nearest" && !plan.axes.empty();
  return computes && !is_floating(op.in().element()) ? refuse("it interpolates integers") : outcome();
}

/// A float32 value, with arithmetic that gives a constant where it can.
class real_value {
 public:
  explicit real_value(const term& value) : value_(computed(cast(value, element_type::f32))) {}

  [[nodiscard]] const tensor& known() const { return value_.value(); }
  [[nodiscard]] term as(element_type element) const { return computed(cast(value_, element)); }
  [[nodiscard]] real_value number(double value) const { return real_value(scalar_like(value_, value)); }

  /// A comparison gives 0 or 1.
  template <op_type Op>
  [[nodiscard]] real_value with(const real_value& other) const {
    return real_value(computed(make<Op>(value_, other.value_)));
  }
  [[nodiscard]] real_value floor() const { return real_value(formulas::floor(value_)); }
  [[nodiscard]] real_value differs_from(const real_value& other) const {
    return with<onnx_ops::greater>(other) + other.with<onnx_ops::greater>(*this);
  }

  real_value operator+(const real_value& other) const { return with<onnx_ops::add>(other); }
  real_value operator-(const real_value& other) const { return with<onnx_ops::sub>(other); }
  real_value operator*(const real_value& other) const { return with<onnx_ops::mul>(other); }
  real_value operator+(double other) const { return other == 0 ? *this : *this + number(other); }
  real_value operator*(double other) const { return *this * number(other); }

  /// A runtime may multiply by the reciprocal, which may miss the quotient by a last digit. So a multiple of
  /// `step` is taken out first, without rounding, and only the small rest is divided.
  [[nodiscard]] real_value over(const real_value& divisor, double step = 1) const {
    const real_value rough = with<onnx_ops::div>(divisor);
    if (rough.known()) return rough;
    const real_value bulk = ((rough * (1 / step)) + 0.5).floor() * step;
    const real_value leading = (divisor * 256).floor() * (1.0 / 256);
    return bulk + (*this - (bulk * leading) - (bulk * (divisor - leading))).with<onnx_ops::div>(divisor);
  }

 private:
  term value_;
};

struct resampled_axis {
  std::int64_t axis;
  real_value before, after, scale;
};

inline std::vector<resampled_axis> resampled_axes(const site& op, const resizing& plan) {
  std::vector<resampled_axis> axes;
  real_value changes(op.constant(make_scalar(0.0F)));
  for (const std::int64_t axis : plan.axes) {
    const real_value before(size_of(op.in(), axis));
    const real_value amount(gather(plan.amounts, std::ssize(axes)));
    if (plan.by_sizes) {
      axes.push_back({axis, before, amount, amount.over(before, 1.0 / 256)});
      continue;
    }
    axes.push_back({axis, before, (before * amount).floor(), amount});
    changes = changes.with<onnx_ops::max>(axes.back().after.differs_from(before));
  }
  // Scales that change no size change nothing.
  for (resampled_axis& each : axes) {
    if (!plan.by_sizes) each.scale = (each.scale * changes) + (changes.number(1) - changes);
  }
  return axes;
}

/// 0, 1, ... for each place of the output.
inline real_value output_places(const site& op, const resampled_axis& axis) {
  constexpr float most_stored = 1 << 16;
  if (const tensor& count = axis.after.known()) {
    if (const auto known = to_scalar<float>(count); known >= 0 && known <= most_stored) {
      floats places(static_cast<std::size_t>(known));
      std::iota(places.begin(), places.end(), 0.0F);
      return real_value(op.constant(make_tensor(places)));
    }
  }
  return real_value(make<onnx_ops::range>(0, axis.after.as(element_type::i32), 1));
}

inline real_value source_coordinates(const real_value& places, const resampled_axis& axis,
                                     std::string_view mapping) {
  const real_value one = places.number(1);
  if (mapping == "asymmetric") return places.over(axis.scale);
  if (mapping == "align_corners")
    return (places * (axis.before - one)).over((axis.after - one).with<onnx_ops::max>(one));
  if (mapping == "tf_half_pixel_for_nn")
    return (places + (axis.scale.differs_from(one) * 0.5)).over(axis.scale);
  const real_value centred = (places + 0.5).over(axis.scale) + -0.5;
  return mapping == "half_pixel" ? centred : centred * axis.after.with<onnx_ops::greater>(one);
}

/// 1 where the nearest neighbour is the upper one, and else 0.
inline real_value rounds_up(const real_value& fraction, const real_value& scale, std::string_view rounding) {
  constexpr double tie_width = 1e-6;
  const auto beyond = [&](double limit) { return fraction.with<onnx_ops::greater>(fraction.number(limit)); };
  if (rounding == "floor") return fraction.number(0);
  if (rounding == "ceil") return beyond(0);
  if (rounding == "simple") return beyond(0) * scale.number(1).with<onnx_ops::greater>(scale);
  return beyond(rounding == "round_prefer_ceil" ? 0.5 - tie_width : 0.5 + tie_width);
}

/// The weights of the neighbours, of which the second of four, or the first of two, lies `t` below.
inline std::vector<real_value> neighbour_weights(const real_value& t, std::string_view mode, double a) {
  const real_value u = t.number(1) - t;
  if (mode == "linear") return {u, t};
  const auto inner = [&](const real_value& d) { return (((d * (a + 2)) + -(a + 3)) * d * d) + 1; };
  return {t * u * u * a, inner(t), inner(u), u * t * t * a};
}

inline term resampled(const site& op, const resizing& plan, const term& x, const resampled_axis& axis) {
  const real_value coordinates = source_coordinates(output_places(op, axis), axis, plan.mapping);
  const real_value below = coordinates.floor();
  const real_value fraction = coordinates - below;
  const auto taken = [&](const real_value& places) {
    const real_value inside =
        places.with<onnx_ops::min>(axis.before + -1).with<onnx_ops::max>(places.number(0));
    return gather(x, inside.as(element_type::i64), axis.axis);
  };
  if (plan.mode == "nearest") return taken(below + rounds_up(fraction, axis.scale, plan.rounding));
  term sum = op.rw()[{}];
  int offset = plan.mode == "linear" ? 0 : -1;
  for (const real_value& weight :
       neighbour_weights(fraction, plan.mode, op[onnx_ops::resize::cubic_coeff_a])) {
    const term neighbours = taken(below + offset++);
    sum = plus(neighbours * along_axis(weight.as(x.element()), axis.axis, rank_of(x)), sum);
  }
  return sum;
}

inline term resampled(const site& op, const resizing& plan) {
  term x = op.in();
  for (const resampled_axis& axis : resampled_axes(op, plan)) {
    if (axis.scale.known() != make_scalar(1.0F)) x = resampled(op, plan, x, axis);
  }
  return x;
}

}  // namespace regraft::resampling
