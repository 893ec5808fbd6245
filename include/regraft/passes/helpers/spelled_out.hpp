// Pieces of the patterns that recognize a standard op in its parts.
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::helpers {

/// An intermediate that nothing else reads, so that fusing saves its work.
template <op_type Op, pattern_type... Operands>
constexpr auto part(Operands... operands) {
  return op<Op>(operands...) && used_once;
}

/// Runtimes compute the fused ops in float, which would cost a double its precision.
inline constexpr auto is_float_or_half = has_element(element_type::f32) || has_element(element_type::f16);

/// `a * b * c`, multiplied in any order.
template <pattern_type A, pattern_type B, pattern_type C>
constexpr auto product_of(A a, B b, C c) {
  using onnx_ops::mul;
  return op<mul>(part<mul>(a, b), c) || op<mul>(part<mul>(a, c), b) || op<mul>(a, part<mul>(b, c));
}

/// `inner / divisor`, or `inner` times its reciprocal.
template <pattern_type Inner>
constexpr auto divided(Inner inner, double divisor) {
  return op<onnx_ops::div>(inner, all_near(divisor)) || op<onnx_ops::mul>(inner, all_near(1 / divisor));
}

template <pattern_type Inner>
constexpr auto squared(Inner inner) {
  return op<onnx_ops::pow>(inner, all_equal(2)) || op<onnx_ops::mul>(inner, inner);
}

/// The only element of a floating-point constant.
inline constexpr auto single_number = where("one floating-point number", [](const out_port& value) {
  return value.value() && value.value().size() == 1 && is_floating(value.element()) &&
         is_computable(value.element());
});

/// Replaces `root` by an op that keeps the shape of its input, unless the parts' constants enlarged that.
inline outcome replace_by_fused(rewriter& rw, node root, const out_port& fused) {
  if (root.out().shape() != fused.producer().operand(0).shape())
    return refuse("the constants may broadcast the input");
  return rw.replace(root, fused);
}

}  // namespace regraft::helpers
