// Erf  ->  Tanh, Tanh  <->  Sigmoid, and Max or Min with a small bound  ->  Relu
//
// In float32 each result is within 1e-6 of the op's, or within 1e-6 of its size if that is over 1. So a
// result near 0 may lose its digits.
#pragma once

#include <array>
#include <cmath>

#include "regraft/passes/decompose/bounds.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// The polynomial is a minimax fit of atanh(erf(x)) on [-4, 4], weighted so that the error of the whole is
/// under 6e-8 before rounding. Past 4, erf is 1 in float32.
inline term erf_formula(const site& /*op*/, const term& x) {
  const term bounded = clip(x, -4, 4);
  const term square = bounded * bounded;
  term sum = square * 1.589600776e-07 + -5.985688353e-06;
  for (const double next : {8.971257481e-05, -0.0006257195451, -0.0001843837196, 0.1027654815, 1.128379705})
    sum = sum * square + next;
  return tanh(sum * bounded);
}

inline term tanh_by_sigmoid(const site& /*op*/, const term& x) { return sigmoid(x * 2) * 2 + -1; }

inline term sigmoid_by_tanh(const site& /*op*/, const term& x) { return tanh(x * 0.5) * 0.5 + 0.5; }

/// Two roundings at the size of the bound.
inline outcome extreme_as_shifted_relu(const site& op) {
  if (!op.rw().takes<o::relu>()) return unwanted();
  const auto found = bound_of(op);
  if (!found || std::abs(found->bound) > 8) return refuse("no operand is a constant float of at most 8");
  const term x = widened(found->x);
  const double bound = found->bound;
  return op.become(
      cast(is<o::max>(op.root()) ? relu(x + -bound) + bound : bound - relu(bound - x), op.in().element()));
}

inline constexpr std::array approximate_rules{
    rule<o::erf>(in_float32<erf_formula>),
    rule<o::max, o::min>(extreme_as_shifted_relu),
    rule<o::sigmoid>([](const site& op) {
      return op.rw().takes<o::tanh>() ? in_float32<sigmoid_by_tanh>(op) : unwanted();
    }),
    rule<o::tanh>(in_float32<tanh_by_sigmoid>),
};

}  // namespace decompositions

namespace passes {
struct decompose_approximately;
}

template <>
struct pass<passes::decompose_approximately> : approximation {
  static constexpr const auto& rules = decompositions::approximate_rules;
};

}  // namespace regraft
