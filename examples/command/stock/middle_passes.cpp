#include "regraft/passes/onnx_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::middle_passes() { return regraft::onnx_pipeline{}; }
