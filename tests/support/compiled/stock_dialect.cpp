#include "support/dialects.hpp"

const regraft::dialect& regraft::test::stock_dialect() {
  static const dialect table = [] {
    dialect ops;
    add_onnx_shapes(ops);
    add_onnx_values(ops);
    return ops;
  }();
  return table;
}
