// Neg(Neg(x)),  Not(Not(x))          ->  x
// f(f(x)), for Relu, Abs and the like  ->  f(x)
// Where(Not(c), a, b)                ->  Where(c, b, a)
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_repeated_ops;
}

template <>
struct pass<passes::remove_repeated_ops> : simplification {
  static constexpr auto pattern =
      op<onnx_ops::neg>(op<onnx_ops::neg>("x"_c)) || op<onnx_ops::not_>(op<onnx_ops::not_>("x"_c)) ||
      op<onnx_ops::relu, onnx_ops::abs>("x"_c = op<onnx_ops::relu, onnx_ops::abs>) ||
      op<onnx_ops::floor, onnx_ops::ceil, onnx_ops::round>(
          "x"_c = op<onnx_ops::floor, onnx_ops::ceil, onnx_ops::round>) ||
      op<onnx_ops::where>(op<onnx_ops::not_>("condition"_c), "a"_c, "b"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (m["condition"_c])
      return rw.replace(m.root(), rw.make_like(m.root(), m["condition"_c], m["b"_c], m["a"_c]));
    const node inner = m.root().operand(0).producer();
    // Abs of the least integer is negative, and Relu may keep a -0.
    if (inner.is<onnx_ops::relu, onnx_ops::abs>() && inner.op() != m.root().op())
      return refuse("the ops differ");
    return rw.replace(m.root(), m["x"_c]);
  }
};

}  // namespace regraft
