// The shape rules and the evaluators of OpenVINO's operations.
#pragma once

#include "regraft/dialects/openvino/detail/control_flow.hpp"
#include "regraft/dialects/openvino/detail/layers.hpp"
#include "regraft/dialects/openvino/detail/math.hpp"
#include "regraft/dialects/openvino/detail/movement.hpp"
#include "regraft/dialects/openvino/detail/recurrence.hpp"

namespace regraft {

/// They go through those of ONNX's ops, so `ops` needs ONNX's shape rules, and its evaluators for values.
inline void add_openvino_shape_rules(dialect& ops) {
  using namespace detail::openvino_meanings;
  define_control_flow(ops);
  define_layers(ops);
  define_math(ops);
  define_movement(ops);
  define_recurrence(ops);
}

}  // namespace regraft
