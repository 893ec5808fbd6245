// Clip(x + 3, 0, 6) / 6      ->  HardSigmoid(x, 1/6, 0.5)
// y * Clip(x + 3, 0, 6) / 6  ->  y * HardSigmoid(x, 1/6, 0.5)
#pragma once

#include "regraft/passes/helpers/spelled_out.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_hard_sigmoid;
}

template <>
struct pass<passes::fuse_hard_sigmoid> : rounding_simplification {
  static constexpr auto shifted = helpers::part<onnx_ops::add>("x"_c, all_equal(3));
  static constexpr auto clipped = "clipped"_c =
      helpers::part<onnx_ops::clip>(shifted, all_equal(0), all_equal(6)) ||
      (helpers::part<onnx_ops::clip>(shifted) && attribute_is(onnx_ops::clip::min, 0) &&
       attribute_is(onnx_ops::clip::max, 6));
  static constexpr auto pattern =
      helpers::divided(clipped || ("gated"_c = helpers::part<onnx_ops::mul>("y"_c, clipped)), 6) &&
      helpers::is_float_or_half;

  static outcome rewrite(const auto& m, rewriter& rw) {
    using onnx_ops::hard_sigmoid;
    const out_port gate =
        rw.make<hard_sigmoid>(m["x"_c], hard_sigmoid::alpha = 1.0F / 6, hard_sigmoid::beta = 0.5F);
    if (!m["y"_c]) return helpers::replace_by_fused(rw, m.root(), gate);
    const out_port fused = rw.make<onnx_ops::mul>(m["y"_c], gate);
    return fused.shape() == m.root().out().shape() ? rw.replace(m.root(), fused)
                                                   : refuse("the constants may broadcast the input");
  }
};

}  // namespace regraft
