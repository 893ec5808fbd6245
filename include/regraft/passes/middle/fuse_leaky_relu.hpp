// Max(x, a * x), with 0 < a < 1   ->  LeakyRelu(x, a)
// Where(x > 0, x, a * x), a > 0   ->  LeakyRelu(x, a)
#pragma once

#include <cmath>

#include "regraft/passes/helpers/spelled_out.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_leaky_relu;
}

template <>
struct pass<passes::fuse_leaky_relu> : simplification {
  static constexpr auto leak = helpers::part<onnx_ops::mul>("x"_c, "a"_c = helpers::single_number);
  static constexpr auto positive = op<onnx_ops::greater, onnx_ops::greater_or_equal>("x"_c, all_equal(0));
  static constexpr auto pattern =
      (("max"_c = op<onnx_ops::max>("x"_c, leak)) || op<onnx_ops::where>(positive, "x"_c, leak)) &&
      helpers::is_float_or_half;

  static outcome rewrite(const auto& m, rewriter& rw) {
    const auto slope = to_scalar<float>(m["a"_c].value());
    if (!std::isfinite(slope) || slope <= 0 || (m["max"_c] && slope >= 1))
      return refuse("the slope is out of range");
    return helpers::replace_by_fused(
        rw, m.root(), rw.make<onnx_ops::leaky_relu>(m["x"_c], onnx_ops::leaky_relu::alpha = slope));
  }
};

}  // namespace regraft
