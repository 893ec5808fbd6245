// TFLite's builtin operators, each defined by ONNX's ops. A definition is the op's evaluator, its way to any
// other target and, for all but the commonest, its shape rule.
#pragma once

#include "regraft/dialects/tflite/shape_rules.hpp"
#include "regraft/passes/definitions/tflite/indexing.hpp"
#include "regraft/passes/definitions/tflite/layers.hpp"
#include "regraft/passes/definitions/tflite/math.hpp"
#include "regraft/passes/definitions/tflite/movement.hpp"
#include "regraft/passes/definitions/tflite/recurrence.hpp"

namespace regraft {

/// `ops` needs ONNX's shape rules too, and its evaluators for values.
inline void add_tflite_ops(dialect& ops) {
  tflite_definitions::define_indexing(ops);
  tflite_definitions::define_layers(ops);
  tflite_definitions::define_math(ops);
  tflite_definitions::define_movement(ops);
  tflite_definitions::define_recurrence(ops);
  add_tflite_shape_rules(ops);
}

}  // namespace regraft
