// The parts of a hard swish or a GELU  ->  OpenVINO's op, at any opset
#pragma once

#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/middle/fuse_gated_activations.hpp"
#include "regraft/passes/middle/fuse_gelu.hpp"

namespace regraft {

namespace passes {
struct fuse_hard_swish;
struct fuse_openvino_gelu;
}  // namespace passes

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

template <>
struct pass<passes::fuse_openvino_gelu> {
  static constexpr bool changes_rounding = true;
  static constexpr auto pattern = pass<passes::fuse_gelu>::pattern && has_known_rank;

  static outcome rewrite(const auto& m, rewriter& rw) {
    using openvino_ops::gelu;
    return helpers::replace_by_fused(
        rw, m.root(), rw.make<gelu>(m["x"_c], gelu::approximation_mode = m["tanh"_c] ? "TANH" : "ERF"));
  }
};

}  // namespace regraft
