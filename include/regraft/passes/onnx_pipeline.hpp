// The stock passes on ONNX's ops: they simplify a graph and, if the run has a target, take apart what it
// lacks.
#pragma once

#include "regraft/passes/decomposition_pipeline.hpp"
#include "regraft/passes/simplification_pipeline.hpp"

namespace regraft {

using onnx_pipeline = simplification_pipeline::with<decomposition_pipeline>;

}  // namespace regraft
