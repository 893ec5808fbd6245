// x * 1,  x / 1,  x ^ 1,  x + 0,  x - 0,  x and true,  x or false,  Where(true, x, y)  ->  x
//
// The other operands must enlarge neither the shape nor the rank. Adding 0 turns a float's -0 into 0, so that
// stays in an exact run, and before a division by the sum.
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/helpers/rounding.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_unit_operands;
}

template <>
struct pass<passes::remove_unit_operands> : simplification {
  static constexpr auto pattern =
      op<onnx_ops::mul, onnx_ops::div, onnx_ops::pow, onnx_ops::and_>("x"_c, "unit"_c = all_equal(1)) ||
      op<onnx_ops::add, onnx_ops::sub, onnx_ops::or_, onnx_ops::xor_>("x"_c, "zero"_c = all_equal(0)) ||
      op<onnx_ops::where>(all_equal(1), "x"_c, "other"_c) ||
      op<onnx_ops::where>(all_equal(0), "other"_c, "x"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port x = m["x"_c];
    const out_port neutral = m["unit"_c] ? out_port(m["unit"_c]) : m["zero"_c];
    const bool keeps_shape = (neutral && neutral.shape().has_rank(0)) || m.root().out().shape() == x.shape();
    if (!keeps_shape) return refuse("the other operand may enlarge the shape");
    if (m["zero"_c] && is_floating(x.element()) &&
        (rw.is_exact() || helpers::soon_reaches(m.root().out(), helpers::shows_sign_of_zero)))
      return refuse("it may change the sign of a zero");
    return rw.replace(m.root(), x);
  }
};

}  // namespace regraft
