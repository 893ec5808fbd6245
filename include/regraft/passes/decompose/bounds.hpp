// Relu, Clip, Max and Min  ->  one another, or Where
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// A Max or Min of a value and one constant float.
struct bounded {
  term x;
  double bound;
};

inline std::optional<bounded> bound_of(const site& op) {
  if (op.root().input_count() != 2 || !is_floating(op.in().element())) return std::nullopt;
  for (std::size_t side = 0; side < 2; ++side) {
    const auto bound = lone_number(op.in(1 - side), op.in(side));
    if (bound && !std::isnan(*bound)) return bounded{op.in(side), *bound};
  }
  return std::nullopt;
}

/// Turns the order of numbers round, is its own inverse, and cannot overflow.
inline term mirrored(const term& x) { return is_floating(x.element()) ? -x : -1 - x; }

inline outcome clip_as_max_and_min(const site& op) {
  const auto given = [&](std::size_t index, const float* stated, double open) {
    const term bound = stated != nullptr ? scalar_like(op.in(), *stated) : op.in(index);
    return bound && lone_number(bound, bound) != open ? as_scalar(bound) : op.rw()[{}];
  };
  const term least = given(1, op.root().find(o::clip::min), -infinity);
  const term most = given(2, op.root().find(o::clip::max), infinity);
  const term above = least ? max(op.in(), least) : op.in();
  return op.become(most ? min(above, most) : above);
}

inline outcome extreme_as_clip(const site& op) {
  const auto found = bound_of(op);
  if (!found) return refuse("no operand is one constant float");
  if (!op.rw().takes<o::clip>()) return unwanted();
  if (op.rw().scope().opset() < 11 && found->x.element() == element_type::f64)
    return refuse("the bounds of a Clip would be float32");
  return op.become(is<o::max>(op.root()) ? clip(found->x, found->bound, infinity)
                                         : clip(found->x, -infinity, found->bound));
}

inline outcome extreme_as_relu(const site& op) {
  const auto found = bound_of(op);
  if (!found || found->bound != 0) return refuse("no operand is the float 0");
  if (!op.rw().takes<o::relu>()) return unwanted();
  return op.become(is<o::max>(op.root()) ? relu(found->x) : -relu(-found->x));
}

template <op_type Opposite>
outcome extreme_as_opposite(const site& op) {
  if (op.root().input_count() != 2) return refuse("it has other than two operands");
  if (!op.rw().takes<Opposite>()) return unwanted();
  return op.become(mirrored(make<Opposite>(mirrored(op.in()), mirrored(op.in(1)))));
}

/// A NaN on either side wins.
inline outcome extreme_by_selection(const site& op) {
  if (op.root().input_count() != 2) return refuse("it has other than two operands");
  const auto found = bound_of(op);
  const term a = found ? found->x : op.in();
  const term b = op.in(a == op.in() ? 1 : 0);
  const term beyond = is<o::max>(op.root()) ? b > a : a > b;
  return op.become(select(found || is_integer(a.element()) ? beyond : logical_or(beyond, is_nan(b)), b, a));
}

inline constexpr std::array bound_rules{
    rule<o::clip>([](const site& op) {
      for (const out_port& bound : {op.in(1), op.in(2)}) {
        if (bound && !bound.shape().has_rank()) return refuse("the rank of a bound is unknown");
      }
      return is_computable(op.in().element()) ? clip_as_max_and_min(op) : refuse("its type is unknown");
    }),
    rule<o::max, o::min>(extreme_as_relu),
    rule<o::max, o::min>(extreme_as_clip),
    rule<o::max>(extreme_as_opposite<o::min>),
    rule<o::min>(extreme_as_opposite<o::max>),
    rule<o::max, o::min>(extreme_by_selection),
    rule<o::relu>([](const site& op) { return op.become(max(op.in(), 0)); }),
};

}  // namespace decompositions

namespace passes {
struct decompose_bounds;
}

template <>
struct pass<passes::decompose_bounds> : decomposition {
  static constexpr const auto& rules = decompositions::bound_rules;
};

}  // namespace regraft
