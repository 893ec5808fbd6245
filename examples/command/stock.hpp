// The library's stock dialects and passes, without the cost of including them.
#pragma once

#include "regraft/rewrite/pipeline.hpp"

namespace stock {

/// The ops of ONNX, Caffe and OpenVINO.
const regraft::dialect& dialect();

/// The front, middle and back passes.
regraft::any_pipeline pipeline();

// The parts, a source file each so that they compile side by side.

void add_shape_rules(regraft::dialect& ops);
void add_evaluators(regraft::dialect& ops);
regraft::any_pipeline front_passes();
regraft::any_pipeline middle_passes();

}  // namespace stock
