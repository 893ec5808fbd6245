// The evaluators of ONNX's default domain. They rely on its shape rules.
#pragma once

#include "regraft/dialects/onnx/detail/evaluation/activations.hpp"
#include "regraft/dialects/onnx/detail/evaluation/arithmetic.hpp"
#include "regraft/dialects/onnx/detail/evaluation/attention.hpp"
#include "regraft/dialects/onnx/detail/evaluation/einsum.hpp"
#include "regraft/dialects/onnx/detail/evaluation/generators.hpp"
#include "regraft/dialects/onnx/detail/evaluation/indexing.hpp"
#include "regraft/dialects/onnx/detail/evaluation/losses.hpp"
#include "regraft/dialects/onnx/detail/evaluation/movement.hpp"
#include "regraft/dialects/onnx/detail/evaluation/normalization.hpp"
#include "regraft/dialects/onnx/detail/evaluation/ordering.hpp"
#include "regraft/dialects/onnx/detail/evaluation/products.hpp"
#include "regraft/dialects/onnx/detail/evaluation/quantization.hpp"
#include "regraft/dialects/onnx/detail/evaluation/recurrent.hpp"
#include "regraft/dialects/onnx/detail/evaluation/reductions.hpp"
#include "regraft/dialects/onnx/detail/evaluation/resize.hpp"
#include "regraft/dialects/onnx/detail/evaluation/windows.hpp"

namespace regraft {

inline void add_onnx_evaluators(dialect& ops) {
  using namespace detail::evaluators;
  add_activations(ops);
  add_arithmetic(ops);
  add_attention(ops);
  add_casts(ops);
  add_einsum(ops);
  add_functions(ops);
  add_generators(ops);
  add_indexing(ops);
  add_logic(ops);
  add_losses(ops);
  add_movement(ops);
  add_normalization(ops);
  add_ordering(ops);
  add_products(ops);
  add_quantization(ops);
  add_recurrent(ops);
  add_reductions(ops);
  add_resize(ops);
  add_windows(ops);
}

}  // namespace regraft
