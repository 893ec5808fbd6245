// Comparisons and logic  ->  one another. Each rule keeps what a NaN gives.
#pragma once

#include <array>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

template <op_type Swapped>
outcome with_sides_swapped(const site& op) {
  return op.rw().takes<Swapped>() ? op.become<Swapped>(op.in(1), op.in()) : unwanted();
}

inline outcome or_equal(const site& op) {
  const bool is_less = is<o::less_or_equal>(op.root());
  const term low = op.in(is_less ? 0 : 1);
  const term high = op.in(is_less ? 1 : 0);
  return op.become(is_integer(low.element()) ? logical_not(low > high)
                                             : logical_or(high > low, equal(low, high)));
}

/// False for a NaN alone.
inline term is_number(const term& x) { return logical_or(x > 0, x < 1); }

inline outcome equal_by_order(const site& op) {
  const term a = op.in();
  const term b = op.in(1);
  if (a.element() == element_type::boolean) return op.become(logical_not(make<o::xor_>(a, b)));
  if (!is_integer(a.element()) && !is_floating(a.element())) return refuse("its operands have no order");
  const term level = logical_not(logical_or(a > b, b > a));
  return op.become(is_integer(a.element()) ? level
                                           : logical_and(level, logical_and(is_number(a), is_number(b))));
}

inline outcome is_inf_as_equal(const site& op) {
  const term x = widened(op.in());
  const bool high = op[o::is_inf::detect_positive] != 0;
  const bool low = op[o::is_inf::detect_negative] != 0;
  if (high == low) return op.become(high ? equal(abs(x), infinity) : x > infinity);
  return op.become(equal(x, high ? infinity : -infinity));
}

inline outcome where_as_logic(const site& op) {
  if (op.in(1).element() != element_type::boolean) return refuse("it does not choose among truth values");
  return op.become(logical_or(logical_and(op.in(), op.in(1)), logical_and(logical_not(op.in()), op.in(2))));
}

inline constexpr std::array comparison_rules{
    rule<o::and_>([](const site& op) {
      if (!op.rw().takes<o::or_>()) return unwanted();
      return op.become(logical_not(logical_or(logical_not(op.in()), logical_not(op.in(1)))));
    }),
    rule<o::equal>(equal_by_order),
    rule<o::greater>(with_sides_swapped<o::less>),
    rule<o::greater_or_equal>(with_sides_swapped<o::less_or_equal>),
    rule<o::greater_or_equal, o::less_or_equal>(or_equal),
    rule<o::is_inf>(is_inf_as_equal),
    rule<o::is_nan>([](const site& op) {
      const term x = widened(op.in());
      return op.become(logical_not(equal(x, x)));
    }),
    rule<o::is_nan>([](const site& op) { return op.become(logical_not(is_number(widened(op.in())))); }),
    rule<o::less>([](const site& op) { return op.become(op.in(1) > op.in()); }),
    rule<o::less_or_equal>(with_sides_swapped<o::greater_or_equal>),
    rule<o::not_>([](const site& op) {
      return op.rw().takes<o::equal>() ? op.become(equal(op.in(), false)) : unwanted();
    }),
    rule<o::not_>([](const site& op) {
      return op.rw().takes<o::xor_>() ? op.become<o::xor_>(op.in(), true) : unwanted();
    }),
    rule<o::or_>([](const site& op) {
      return op.become(logical_not(logical_and(logical_not(op.in()), logical_not(op.in(1)))));
    }),
    rule<o::where>(where_as_logic),
    rule<o::xor_>([](const site& op) {
      return op.become(
          logical_and(logical_or(op.in(), op.in(1)), logical_not(logical_and(op.in(), op.in(1)))));
    }),
};

}  // namespace decompositions

namespace passes {
struct decompose_comparisons;
}

template <>
struct pass<passes::decompose_comparisons> : decomposition {
  static constexpr const auto& rules = decompositions::comparison_rules;
};

}  // namespace regraft
