// x * HardSigmoid(x, 1/6, 0.5)  ->  HardSwish(x)   from opset 14
// x * Tanh(Softplus(x))         ->  Mish(x)        from opset 18
// x * Sigmoid(x)                ->  Swish(x)       at opset 24
#pragma once

#include "regraft/passes/helpers/spelled_out.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_gated_activations;
}

template <>
struct pass<passes::fuse_gated_activations> : rounding_simplification {
  static constexpr auto hard = helpers::part<onnx_ops::hard_sigmoid>("x"_c) &&
                               attribute_is(onnx_ops::hard_sigmoid::alpha, 1.0F / 6) &&
                               attribute_is(onnx_ops::hard_sigmoid::beta, 0.5F);
  static constexpr auto soft = helpers::part<onnx_ops::tanh>(helpers::part<onnx_ops::softplus>("x"_c));
  static constexpr auto pattern = op<onnx_ops::mul>("x"_c, ("hard"_c = hard) || ("soft"_c = soft) ||
                                                               helpers::part<onnx_ops::sigmoid>("x"_c)) &&
                                  helpers::is_float_or_half;

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (m["hard"_c]) return rw.replace(m.root(), rw.make<onnx_ops::hard_swish>(m["x"_c]));
    if (m["soft"_c]) return rw.replace(m.root(), rw.make<onnx_ops::mish>(m["x"_c]));
    if (rw.scope().opset() > 24) return refuse("ONNX Runtime runs no Swish after opset 24");
    return rw.replace(m.root(), rw.make<onnx_ops::swish>(m["x"_c]));
  }
};

}  // namespace regraft
