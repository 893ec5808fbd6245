// A Resize as Gathers and weighted sums, one axis at a time, with ONNX Runtime's single-precision
// coordinates. Where sizes and scales are known, the indices and the weights are constants.
#pragma once

#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft::detail::to_openvino {

/// A Resize or an Upsample, in the terms of the newest opset.
struct resizing {
  /// The scales or the sizes, one for each of `axes`.
  out_port amounts;
  bool by_sizes = false;
  ints axes;
  std::string mode, mapping, rounding;
};

/// A float32 value, with arithmetic that gives a constant where it can.
class real_value {
 public:
  real_value(const lowering& op, const out_port& value)
      : op_(&op), port_(value.element() == element_type::f32 ? value : cast(op, value, element_type::f32)) {}

  [[nodiscard]] out_port port() const { return port_; }
  [[nodiscard]] out_port as(element_type element) const {
    return element == element_type::f32 ? port_ : cast(*op_, port_, element);
  }
  [[nodiscard]] real_value number(double value) const {
    return {*op_, op_->scalar(value, element_type::f32)};
  }

  /// A comparison gives 0 or 1.
  template <op_type Op>
  [[nodiscard]] real_value with(const real_value& other) const {
    return {*op_, folded(*op_, op_->rw().make<Op>(port_, other.port_))};
  }
  [[nodiscard]] real_value floor() const { return {*op_, folded(*op_, op_->rw().make<from::floor>(port_))}; }
  [[nodiscard]] real_value differs_from(const real_value& other) const {
    return with<from::greater>(other) + other.with<from::greater>(*this);
  }

  real_value operator+(const real_value& other) const { return with<from::add>(other); }
  real_value operator-(const real_value& other) const { return with<from::sub>(other); }
  real_value operator*(const real_value& other) const { return with<from::mul>(other); }
  real_value operator+(double other) const { return other == 0 ? *this : *this + number(other); }
  real_value operator*(double other) const { return *this * number(other); }

  /// The runtime multiplies by the reciprocal, which may miss the quotient by a last digit. So a multiple of
  /// `step` is taken out first, without rounding, and only the small rest is divided.
  [[nodiscard]] real_value over(const real_value& divisor, double step = 1) const {
    const real_value rough = with<from::div>(divisor);
    if (rough.port_.value()) return rough;
    const real_value bulk = ((rough * (1 / step)) + 0.5).floor() * step;
    const real_value leading = (divisor * 256).floor() * (1.0 / 256);
    return bulk + (*this - (bulk * leading) - (bulk * (divisor - leading))).with<from::div>(divisor);
  }

 private:
  static out_port cast(const lowering& op, const out_port& value, element_type element) {
    return folded(op, op.rw().make<from::cast>(value, from::cast::to = static_cast<std::int64_t>(element)));
  }

  const lowering* op_;
  out_port port_;
};

struct resampled_axis {
  std::int64_t axis;
  real_value before, after, scale;
};

inline std::vector<resampled_axis> resampled_axes(const lowering& op, const resizing& plan) {
  std::vector<resampled_axis> axes;
  real_value changes(op, op.scalar(0, element_type::f32));
  for (const std::int64_t axis : plan.axes) {
    const real_value before(op, as_scalar(op, span_of(op, op.in(), axis, axis + 1)));
    const real_value amount(op, gathered(op, plan.amounts, make_scalar(std::int64_t{std::ssize(axes)})));
    if (plan.by_sizes) {
      axes.push_back({axis, before, amount, amount.over(before, 1.0 / 256)});
      continue;
    }
    axes.push_back({axis, before, (before * amount).floor(), amount});
    changes = changes.with<from::max>(axes.back().after.differs_from(before));
  }
  // Scales that change no size change nothing.
  for (resampled_axis& each : axes) {
    if (!plan.by_sizes) each.scale = (each.scale * changes) + (changes.number(1) - changes);
  }
  return axes;
}

/// 0, 1, ... for each place of the output.
inline real_value output_places(const lowering& op, const resampled_axis& axis) {
  constexpr float most_stored = 1 << 16;
  if (const tensor count = axis.after.port().value()) {
    if (const auto known = to_scalar<float>(count); known >= 0 && known <= most_stored) {
      floats places(static_cast<std::size_t>(known));
      std::iota(places.begin(), places.end(), 0.0F);
      return {op, op.value(make_tensor(places))};
    }
  }
  return {op, op.make<to::range>(tensor_type(element_type::f32, {op.out().shape()[axis.axis]}),
                                 {make_scalar(0.0F), axis.after.port(), make_scalar(1.0F)},
                                 {to::range::output_type = "f32"})};
}

inline real_value source_coordinates(const real_value& places, const resampled_axis& axis,
                                     std::string_view mapping) {
  const real_value one = places.number(1);
  if (mapping == "asymmetric") return places.over(axis.scale);
  if (mapping == "align_corners")
    return (places * (axis.before - one)).over((axis.after - one).with<from::max>(one));
  if (mapping == "tf_half_pixel_for_nn")
    return (places + (axis.scale.differs_from(one) * 0.5)).over(axis.scale);
  const real_value centred = (places + 0.5).over(axis.scale) + -0.5;
  return mapping == "half_pixel" ? centred : centred * axis.after.with<from::greater>(one);
}

/// 1 where the nearest neighbour is the upper one, and else 0.
inline real_value rounds_up(const real_value& fraction, const real_value& scale, std::string_view rounding) {
  constexpr double tie_width = 1e-6;
  const auto beyond = [&](double limit) { return fraction.with<from::greater>(fraction.number(limit)); };
  if (rounding == "floor") return fraction.number(0);
  if (rounding == "ceil") return beyond(0);
  if (rounding == "simple") return beyond(0) * scale.number(1).with<from::greater>(scale);
  return beyond(rounding == "round_prefer_ceil" ? 0.5 - tie_width : 0.5 + tie_width);
}

/// The weights of the neighbours, of which the second of four, or the first of two, lies `t` below.
inline std::vector<real_value> neighbour_weights(const real_value& t, std::string_view mode, double a) {
  const real_value u = t.number(1) - t;
  if (mode == "linear") return {u, t};
  const auto inner = [&](const real_value& d) { return (((d * (a + 2)) + -(a + 3)) * d * d) + 1; };
  return {t * u * u * a, inner(t), inner(u), u * t * t * a};
}

inline out_port resampled(const lowering& op, const resizing& plan, const out_port& x,
                          const resampled_axis& axis) {
  const real_value coordinates = source_coordinates(output_places(op, axis), axis, plan.mapping);
  const real_value below = coordinates.floor();
  const real_value fraction = coordinates - below;
  const auto taken = [&](const real_value& places) {
    const real_value inside = places.with<from::min>(axis.before + -1).with<from::max>(places.number(0));
    return gathered(op, x, inside.as(element_type::i64), axis.axis);
  };
  if (plan.mode == "nearest") return taken(below + rounds_up(fraction, axis.scale, plan.rounding));
  out_port sum;
  int offset = plan.mode == "linear" ? 0 : -1;
  for (const real_value& weight : neighbour_weights(fraction, plan.mode, op[from::resize::cubic_coeff_a])) {
    const out_port term = op.rw().make<from::mul>(
        taken(below + offset++), along_axis(op, weight.as(x.element()), axis.axis, rank_of(x)));
    sum = sum ? op.rw().make<from::add>(sum, term) : term;
  }
  return sum;
}

inline out_port resampled(const lowering& op, const resizing& plan) {
  out_port x = op.in();
  for (const resampled_axis& axis : resampled_axes(op, plan)) {
    if (axis.scale.port().value() != make_scalar(1.0F)) x = resampled(op, plan, x, axis);
  }
  return x;
}

}  // namespace regraft::detail::to_openvino
