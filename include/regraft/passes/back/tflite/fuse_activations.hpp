// The parts of a GELU or a hard swish  ->  TFLite's op, at any opset
#pragma once

#include "regraft/dialects/tflite/ops.hpp"
#include "regraft/passes/middle/fuse_gated_activations.hpp"
#include "regraft/passes/middle/fuse_gelu.hpp"

namespace regraft {

namespace passes {
struct lower_tflite_gelu;
struct lower_tflite_hard_swish;
}  // namespace passes

template <>
struct pass<passes::lower_tflite_gelu> {
  static constexpr auto pattern = pass<passes::fuse_gelu>::pattern;

  static outcome rewrite(const auto& m, rewriter& rw) {
    using tflite_ops::gelu;
    if (m["x"_c].element() != element_type::f32) return refuse("it is not in float32");
    return helpers::replace_by_fused(rw, m.root(),
                                     rw.make<gelu>(m["x"_c], gelu::approximate = m["tanh"_c] ? 1 : 0));
  }
};

template <>
struct pass<passes::lower_tflite_hard_swish> {
  static constexpr auto pattern =
      op<onnx_ops::mul>("x"_c && has_element(element_type::f32), pass<passes::fuse_gated_activations>::hard);

  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<tflite_ops::hard_swish>(m["x"_c]));
  }
};

}  // namespace regraft
