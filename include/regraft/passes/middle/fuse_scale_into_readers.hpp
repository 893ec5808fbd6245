// MatMul(x * c, w)  ->  MatMul(x, c * w), for every reader of the product, and the same for Gemm
//
// c must vary along the last axis at most. Floats of 16 bits are left alone, since x alone may be out of
// range. Off by default: it takes the last step from a spelled-out Gelu or RMSNorm, which runtimes then
// cannot fuse.
#pragma once

#include "regraft/passes/helpers/affine.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_scale_into_readers;
struct fuse_scale_into_weights;
}  // namespace passes

template <>
struct pass<passes::fuse_scale_into_readers> : rounding_simplification {
  static constexpr bool enabled = false;
  using run_after = list<passes::fuse_scale_into_weights>;
  static constexpr auto pattern = op<onnx_ops::mul>("x"_c && has_known_rank, "c"_c = constant) &&
                                  (has_element(element_type::f32) || has_element(element_type::f64));

  static outcome rewrite(const auto& m, rewriter& rw) {
    return fuse(m.root(), m["x"_c], m["c"_c].value(), rw);
  }

  static outcome fuse(node root, const out_port& x, const tensor& given, rewriter& rw) {
    const tensor factor = helpers::with_rank(given, 1);
    if (!factor || !helpers::fits_inside(given, x.shape()))
      return refuse("the constant varies along another axis");
    for (const in_port& use : root.out().destinations()) {
      const node reader = use.consumer();
      const bool multiplies = reader.is<onnx_ops::matmul, onnx_ops::gemm>() && use.index() == 0 &&
                              reader[onnx_ops::gemm::trans_a] == 0;
      if (!multiplies || !helpers::may_change(reader.operand(1)) || reader.operand(1).value().rank() < 2)
        return refuse("a reader has no weights");
      const tensor rows =
          helpers::along_axis(helpers::as_doubles(factor), reader[onnx_ops::gemm::trans_b] != 0 ? 1 : 0, 2);
      const tensor weights =
          helpers::combined(reader.operand(1).value(), helpers::combination::product, rows);
      if (!weights) return refuse("the new weights do not fit their type");
      reader.in(1).connect(rw.constant(weights));
    }
    return rw.replace(root, x);
  }
};

}  // namespace regraft
