// The evaluators of ONNX's default domain. They rely on its shape rules.
#pragma once

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/ops.hpp"

namespace regraft {

inline void add_onnx_evaluators(dialect& ops) {
  ops.evaluate<onnx_ops::identity>([](evaluation& op) { return op.set_output(0, op.input(0)); });
}

}  // namespace regraft
