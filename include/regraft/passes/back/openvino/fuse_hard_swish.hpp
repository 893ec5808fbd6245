// x * HardSigmoid(x, 1/6, 0.5)  ->  openvino.HSwish(x), at any opset
#pragma once

#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/middle/fuse_gated_activations.hpp"

namespace regraft {

namespace passes {
struct fuse_hard_swish;
}

template <>
struct pass<passes::fuse_hard_swish> {
  static constexpr bool changes_rounding = true;
  static constexpr auto pattern =
      op<onnx_ops::mul>("x"_c && has_known_rank, pass<passes::fuse_gated_activations>::hard) &&
      helpers::is_float_or_half;

  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<openvino_ops::hswish>(m["x"_c]));
  }
};

}  // namespace regraft
