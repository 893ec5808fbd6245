#include "regraft/dialects/onnx/shape_rules.hpp"

#include "support/dialects.hpp"

void regraft::test::add_onnx_shapes(dialect& ops) { add_onnx_shape_rules(ops); }
