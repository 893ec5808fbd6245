// The traits and shape rules of ONNX's default domain.
#pragma once

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/ops.hpp"

namespace regraft {

inline void add_onnx_shape_rules(dialect& ops) {
  ops.support("", oldest_onnx_opset, newest_onnx_opset);
  ops.infer<onnx_ops::identity, onnx_ops::relu>([](inference& op) { op.output() = op.input(0).type(); });
}

}  // namespace regraft
