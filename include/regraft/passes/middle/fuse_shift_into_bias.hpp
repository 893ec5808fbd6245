// f(x, w, b) + c  ->  f(x, w, b + c), for Conv, ConvTranspose, Gemm and normalizations, and the same for - c
//
// c may vary only where the bias does, and nothing else may read the sum's input.
#pragma once

#include "regraft/passes/helpers/affine.hpp"
#include "regraft/passes/helpers/rounding.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_shift_into_bias;
}

template <>
struct pass<passes::fuse_shift_into_bias> : rounding_simplification {
  static constexpr auto biased =
      op<onnx_ops::conv, onnx_ops::conv_transpose, onnx_ops::gemm, onnx_ops::batch_normalization,
         onnx_ops::instance_normalization, onnx_ops::layer_normalization>;
  static constexpr auto pattern =
      op<onnx_ops::add, onnx_ops::sub>("x"_c = biased && used_once, "c"_c = constant && is_float) &&
      helpers::tolerates_rounding;

  static outcome rewrite(const auto& m, rewriter& rw) {
    return fuse(m.root(), m["x"_c], m["c"_c].value(), rw);
  }

  static outcome fuse(node root, const out_port& x, const tensor& given, rewriter& rw) {
    if (!is_computable(given.element()) || !helpers::fits_inside(given, x.shape()))
      return refuse("the constant may enlarge the shape");
    const bool subtracts = root.is<onnx_ops::sub>();
    const out_port fused = helpers::shifted_value(
        rw, x, helpers::mapped(given, [&](double value) { return subtracts ? -value : value; }));
    return fused ? rw.replace(root, fused) : refuse("the bias cannot take the constant");
  }
};

}  // namespace regraft
