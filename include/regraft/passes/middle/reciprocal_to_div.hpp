// x * Reciprocal(y)  ->  x / y, and the same for x * (1 / y)
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/helpers/rounding.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct reciprocal_to_div;
}

template <>
struct pass<passes::reciprocal_to_div> : rounding_simplification {
  static constexpr auto inverse =
      op<onnx_ops::reciprocal>("y"_c) || op<onnx_ops::div>(scalar_equal(1), "y"_c && is_float);
  static constexpr auto pattern =
      op<onnx_ops::mul>("x"_c, used_once&& inverse) && helpers::tolerates_rounding;

  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::div>(m["x"_c], m["y"_c]));
  }
};

}  // namespace regraft
