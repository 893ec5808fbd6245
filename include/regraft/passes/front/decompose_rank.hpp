// Rank(x)  ->  Squeeze(Shape(Shape(x)))
#pragma once

#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/front/front_pass.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct decompose_rank;
}

template <>
struct pass<passes::decompose_rank> : front_pass {
  static constexpr auto pattern = op<openvino_ops::rank>("x"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port length = rw.make<onnx_ops::shape>(rw.make<onnx_ops::shape>(m["x"_c]));
    return rw.replace(m.root(), make_with_axes<onnx_ops::squeeze>(rw, length, {0}));
  }
};

}  // namespace regraft
