#include "regraft/dialects/caffe/shape_rules.hpp"
#include "regraft/dialects/openvino/shape_rules.hpp"

#include "support/dialects.hpp"

const regraft::dialect& regraft::test::stock_dialect() {
  static const dialect table = [] {
    dialect ops;
    add_onnx_shapes(ops);
    add_onnx_values(ops);
    add_caffe_shape_rules(ops);
    add_openvino_shape_rules(ops);
    return ops;
  }();
  return table;
}
