// x * 0.5 * (1 + Erf(x / sqrt(2)))                            ->  Gelu(x)
// x * 0.5 * (1 + Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))   ->  Gelu(x, approximate = "tanh")
//
// From opset 20, with the factors in any order.
#pragma once

#include <numbers>

#include "regraft/passes/helpers/spelled_out.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_gelu;
}

template <>
struct pass<passes::fuse_gelu> : rounding_simplification {
  using add = onnx_ops::add;
  using mul = onnx_ops::mul;
  static constexpr auto x = "x"_c;
  static constexpr auto slope = all_near(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  static constexpr auto bend = all_near(0.044715);
  static constexpr auto cubic =
      op<mul>(bend, op<onnx_ops::pow>(x, all_equal(3)) || op<mul>(x, helpers::squared(x))) ||
      helpers::product_of(x, x, op<mul>(bend, x));
  static constexpr auto polynomial =
      op<mul>(slope, op<add>(x, cubic)) ||
      helpers::product_of(slope, x, op<add>(all_equal(1), helpers::product_of(bend, x, x)));
  static constexpr auto gate = helpers::part<onnx_ops::erf>(helpers::divided(x, std::numbers::sqrt2)) ||
                               ("tanh"_c = helpers::part<onnx_ops::tanh>(polynomial));
  static constexpr auto pattern =
      helpers::product_of(x, all_equal(0.5), helpers::part<add>(all_equal(1), gate)) &&
      helpers::is_float_or_half;

  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port fused = rw.make<onnx_ops::gelu>(m[x]);
    if (m["tanh"_c]) fused.producer().set(onnx_ops::gelu::approximate = "tanh");
    return helpers::replace_by_fused(rw, m.root(), fused);
  }
};

}  // namespace regraft
