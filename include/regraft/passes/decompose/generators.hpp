// Ops that make a tensor from its size  ->  Range and arithmetic, and Range  ->  NonZero or a Loop
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/decompose/steps.hpp"

namespace regraft {
namespace decompositions {

inline bool counts_from_zero(const site& op) {
  return op.in().element() == element_type::i64 && op.in().known().elements() == dims{0} &&
         op.in(2).known().elements() == dims{1};
}

inline outcome range_by_counting(const site& op) {
  if (counts_from_zero(op)) return refuse("it counts from 0 already");
  const element_type element = op.in().element();
  const auto operand = [&](std::size_t index) {
    const term x = as_scalar(op.in(index));
    return is_integer(element) ? cast(x, element_type::i64) : widened(x);
  };
  const term start = operand(0);
  const term step = operand(2);
  const term distance = operand(1) - start;
  const term count = is_integer(element) ? (distance + step - sign(step)) / step
                                         : cast(ceil(distance / step), element_type::i64);
  return op.become(cast(cast(make<o::range>(0, folded(count), 1), start.element()) * step + start, element));
}

inline outcome range_as_non_zero(const site& op) {
  if (!counts_from_zero(op)) return refuse("it does not count from 0");
  const term count = unsqueeze(max(as_scalar(op.in(1)), 0), {0});
  return op.become(squeeze(make<o::non_zero>(filled(count, make_scalar(true))), {0}));
}

inline outcome range_as_loop(const site& op) {
  if (!counts_from_zero(op)) return refuse("it does not count from 0");
  const auto step = [](const term& index, const std::vector<term>& /*states*/) {
    return stepped{{}, {index}};
  };
  return op.become(repeat_in_loop(as_scalar(op.in(1)), {}, step).outputs.at(0));
}

inline outcome window_function(const site& op) {
  using tag = o::hamming_window;
  const auto element = static_cast<element_type>(op[tag::output_datatype]);
  const element_type wide = element == element_type::f64 ? element : element_type::f32;
  const term size = folded(cast(as_scalar(op.in()), element_type::i64));
  const term period = cast(op[tag::periodic] != 0 ? size : size - 1, wide);
  const term angle = cast(counting(size), wide) * (2 * std::numbers::pi / period);
  if (is<o::blackman_window>(op.root()))
    return op.become(cast(0.42 - cos(angle) * 0.5 + cos(angle * 2) * 0.08, element));
  std::pair<double, double> weights{0.5, 0.5};
  if (is<tag>(op.root()) && op.opset() < 29) weights = {25.0 / 46, 21.0 / 46};
  if (is<tag>(op.root()) && op.opset() >= 29) weights = {op[tag::alpha], op[tag::beta]};
  return op.become(cast(weights.first - cos(angle) * weights.second, element));
}

/// Each column of the matrices weighs the coordinate along one axis, the last axis first.
inline outcome affine_grid(const site& op) {
  const auto length = op.in(1).shape()[0].constant();
  if (length != 4 && length != 5) return refuse("the length of its size is unknown");
  const std::int64_t axes = *length - 2;
  const term theta = widened(op.in());
  const auto column = [&](std::int64_t index) {
    return unsqueeze(gather(theta, index, 2), axis_range(1, axes + 1));
  };
  term grid = column(axes);
  for (std::int64_t index = 0; index < axes; ++index) {
    const term count = folded(gather(op.in(1), *length - 1 - index));
    const term size = cast(count, theta.element());
    const term centred = cast(counting(count), theta.element()) * 2 + (1 - size);
    const term places = centred / (op[o::affine_grid::align_corners] != 0 ? max(size - 1, 1) : size);
    grid = grid + along_axis(places, axes - index, axes + 2) * column(index);
  }
  return op.become(cast(grid, op.in().element()));
}

inline outcome bernoulli(const site& op) {
  std::vector<attribute> settings;
  if (const attribute* seed = op.root().find("seed")) settings.push_back(*seed);
  const term chance = widened(op.in());
  return op.become(cast(chance > make<o::random_uniform_like>(chance, settings), op.out().element()));
}

inline outcome size_as_product(const site& op) {
  return op.become(as_scalar(count_of(op.in(), axis_range(0, rank_of(op.in())))));
}

inline outcome shape_in_part(const site& op) {
  if (op.root().attributes().empty()) return refuse("it gives the whole shape already");
  const std::int64_t* end = op.root().find(o::shape::end);
  return op.become(slice(make<o::shape>(op.in()), 0, op[o::shape::start], end != nullptr ? *end : open_end));
}

inline outcome cast_like(const site& op) {
  if (op.in(1).element() == element_type::unknown) return refuse("the type of its model is unknown");
  const auto settings = op.root().attributes();
  return op.become<o::cast>(op.in(), o::cast::to = static_cast<std::int64_t>(op.in(1).element()),
                            std::vector(settings.begin(), settings.end()));
}

inline outcome idle_dropout(const site& op) {
  const auto is_zero = [](const term& x) { return x && lone_number(x, x) == 0; };
  if (op.in(2) && !is_zero(op.in(2)) && !is_zero(op.in(1))) return refuse("it may be training");
  if (op.is_read(1) && op.opset() < 12) return refuse("its mask is undefined before opset 12");
  return op.become({op.in(), op.is_read(1) ? filled(shape_of(op.in()), make_scalar(true)) : out_port()});
}

inline constexpr std::array generator_rules{
    rule<o::affine_grid>(ranked<affine_grid>),
    rule<o::bernoulli>(ranked<bernoulli>),
    rule<o::blackman_window, o::hamming_window, o::hann_window>(ranked<window_function>),
    rule<o::cast_like>(cast_like),
    rule<o::dropout>(idle_dropout),
    rule<o::range>(ranked<range_by_counting>),
    rule<o::range>(ranked<range_as_non_zero>),
    rule<o::range>(ranked<range_as_loop>),
    rule<o::shape>(shape_in_part),
    rule<o::size>(ranked<size_as_product>),
};

}  // namespace decompositions

namespace passes {
struct decompose_generators;
}

template <>
struct pass<passes::decompose_generators> : decomposition {
  static constexpr const auto& rules = decompositions::generator_rules;
};

}  // namespace regraft
