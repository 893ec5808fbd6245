// The stock back passes, which lower the working ops to those of `run_options::target`.
#pragma once

#include "regraft/passes/back/pad_normalize.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using back_pipeline = pipeline<passes::pad_normalize>;

}  // namespace regraft
