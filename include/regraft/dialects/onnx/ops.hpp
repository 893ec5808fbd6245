// Tags for the operators of ONNX's default domain. Light: the shape rules and evaluators live apart.
// A key without a fallback is required, or has a default that depends on the opset or on the inputs.
#pragma once

#include "regraft/dialects/onnx/ops/containers.hpp"
#include "regraft/dialects/onnx/ops/generators.hpp"
#include "regraft/dialects/onnx/ops/layers.hpp"
#include "regraft/dialects/onnx/ops/logic.hpp"
#include "regraft/dialects/onnx/ops/math.hpp"
#include "regraft/dialects/onnx/ops/media.hpp"
#include "regraft/dialects/onnx/ops/movement.hpp"
#include "regraft/dialects/onnx/ops/quantization.hpp"
#include "regraft/dialects/onnx/ops/recurrent.hpp"
#include "regraft/dialects/onnx/ops/reductions.hpp"

namespace regraft {

/// Under other opsets, ONNX nodes are opaque.
inline constexpr int oldest_onnx_opset = 7;
inline constexpr int newest_onnx_opset = 29;

}  // namespace regraft
