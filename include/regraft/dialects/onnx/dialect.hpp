// ONNX's default domain in full. Slow to compile: include it in one source file, and pass the dialect on.
#pragma once

#include "regraft/dialects/onnx/evaluators.hpp"
#include "regraft/dialects/onnx/shape_rules.hpp"

namespace regraft {

inline const dialect& onnx_dialect() {
  static const dialect table = [] {
    dialect ops;
    add_onnx_shape_rules(ops);
    add_onnx_evaluators(ops);
    return ops;
  }();
  return table;
}

}  // namespace regraft
