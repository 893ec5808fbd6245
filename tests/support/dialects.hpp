// The stock dialects, without the cost of including them.
#pragma once

#include "regraft/core/dialect.hpp"

namespace regraft::test {

void add_onnx_shapes(dialect& ops);
void add_onnx_values(dialect& ops);

/// Every stock shape rule and evaluator.
const dialect& stock_dialect();

}  // namespace regraft::test
