// Hyperbolic functions, Tan, Expm1 and Log1p  ->  Exp, Log, Tanh, Sin and Cos
//
// Each keeps its digits near 0, and overflows no sooner than the op.
#pragma once

#include <array>
#include <numbers>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

inline term cosh_formula(const site& /*op*/, const term& x) {
  const term root = exp(x * 0.5);
  return root * 0.5 * root + 0.5 / root / root;
}

inline term sinh_formula(const site& /*op*/, const term& x) { return tanh(x) * make<o::cosh>(x); }

inline term tan_formula(const site& /*op*/, const term& x) { return sin(x) / cos(x); }

inline term expm1_formula(const site& /*op*/, const term& x) { return tanh(x * 0.5) * (exp(x) + 1); }

/// The second term restores what rounding took from 1 + x. It is 0 at the bounds of `small`.
inline term log1p_formula(const site& /*op*/, const term& x) {
  const term small = clip(x, -0.5, 1);
  const term sum = small + 1;
  return log(x + 1) + (small - (sum - 1)) / sum;
}

inline term atanh_formula(const site& /*op*/, const term& x) {
  return (make<o::log1p>(x) - make<o::log1p>(-x)) * 0.5;
}

/// Beyond it, 1 is nothing beside a square, which may overflow.
inline constexpr double huge_argument = 1e9;

inline term asinh_formula(const site& /*op*/, const term& x) {
  const term size = abs(x);
  const term square = x * x;
  const term moderate = make<o::log1p>(size + square / (sqrt(square + 1) + 1));
  const term y = select(size > huge_argument, log(size) + std::numbers::ln2, moderate);
  return select(x < 0, -y, y);
}

inline term acosh_formula(const site& /*op*/, const term& x) {
  const term excess = x - 1;
  const term moderate = make<o::log1p>(excess + sqrt(excess) * sqrt(x + 1));
  return select(x > huge_argument, log(x) + std::numbers::ln2, moderate);
}

inline constexpr std::array transcendental_rules{
    rule<o::acosh>(in_float32<acosh_formula>), rule<o::asinh>(in_float32<asinh_formula>),
    rule<o::atanh>(in_float32<atanh_formula>), rule<o::cosh>(in_float32<cosh_formula>),
    rule<o::expm1>(in_float32<expm1_formula>), rule<o::log1p>(in_float32<log1p_formula>),
    rule<o::sinh>(in_float32<sinh_formula>),   rule<o::tan>(in_float32<tan_formula>),
};

}  // namespace decompositions

namespace passes {
struct decompose_transcendentals;
}

template <>
struct pass<passes::decompose_transcendentals> : decomposition {
  static constexpr const auto& rules = decompositions::transcendental_rules;
};

}  // namespace regraft
