// The stock back passes, which lower the working ops to those of `run_options::target`.
#pragma once

#include "regraft/passes/decomposition_pipeline.hpp"
#include "regraft/passes/targets_pipeline.hpp"

namespace regraft {

using back_pipeline = decomposition_pipeline::with<targets_pipeline>;

}  // namespace regraft
