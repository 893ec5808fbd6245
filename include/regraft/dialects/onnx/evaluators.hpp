// The evaluators of ONNX's default domain. They rely on its shape rules.
#pragma once

#include "regraft/dialects/onnx/evaluation/activations.hpp"
#include "regraft/dialects/onnx/evaluation/arithmetic.hpp"
#include "regraft/dialects/onnx/evaluation/generators.hpp"
#include "regraft/dialects/onnx/evaluation/indexing.hpp"
#include "regraft/dialects/onnx/evaluation/movement.hpp"
#include "regraft/dialects/onnx/evaluation/ordering.hpp"
#include "regraft/dialects/onnx/evaluation/reductions.hpp"

namespace regraft {

inline void add_onnx_evaluators(dialect& ops) {
  using namespace detail::evaluators;
  add_activations(ops);
  add_arithmetic(ops);
  add_casts(ops);
  add_functions(ops);
  add_generators(ops);
  add_indexing(ops);
  add_logic(ops);
  add_movement(ops);
  add_ordering(ops);
  add_reductions(ops);
}

}  // namespace regraft
