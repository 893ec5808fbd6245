#include "regraft/dialects/onnx/evaluators.hpp"

#include "support/dialects.hpp"

void regraft::test::add_onnx_values(dialect& ops) { add_onnx_evaluators(ops); }
