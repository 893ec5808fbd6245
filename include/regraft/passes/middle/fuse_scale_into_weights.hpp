// f(x, w) * c  ->  f(x, w * c), and the same for a division by c
//
// The scale travels back through biases, reshapes, Transposes, Splits and products, as far as a weight of a
// Conv, ConvTranspose, Gemm, MatMul or normalization, or another constant factor. Nothing else may read the
// values on the way, and the new weights must fit their type.
#pragma once

#include "regraft/passes/helpers/affine.hpp"
#include "regraft/passes/helpers/rounding.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_scale_into_weights;
}

template <>
struct pass<passes::fuse_scale_into_weights> : rounding_simplification {
  static constexpr auto scaled = "x"_c && used_once && !constant;
  static constexpr auto pattern =
      op<onnx_ops::mul, onnx_ops::div>(scaled, "c"_c = constant && is_float) && helpers::tolerates_rounding;

  static outcome rewrite(const auto& m, rewriter& rw) {
    return fuse(m.root(), m["x"_c], m["c"_c].value(), rw);
  }

  static outcome fuse(node root, const out_port& x, const tensor& given, rewriter& rw) {
    if (!is_computable(given.element()) || !helpers::fits_inside(given, x.shape()))
      return refuse("the constant may enlarge the shape");
    const bool divides = root.is<onnx_ops::div>();
    const tensor factor = helpers::mapped(given, [&](double value) { return divides ? 1 / value : value; });
    const out_port fused = helpers::scaled_value(rw, x, factor);
    return fused ? rw.replace(root, fused) : refuse("no weight can take the scale");
  }
};

}  // namespace regraft
