#include "regraft/dialects/onnx/evaluators.hpp"

#include "stock.hpp"

void stock::add_evaluators(regraft::dialect& ops) { regraft::add_onnx_evaluators(ops); }
