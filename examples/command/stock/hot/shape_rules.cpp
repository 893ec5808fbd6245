#include "regraft/dialects/caffe/shape_rules.hpp"

#include "regraft/dialects/onnx/shape_rules.hpp"
#include "regraft/dialects/openvino/shape_rules.hpp"

#include "stock.hpp"

void stock::add_shape_rules(regraft::dialect& ops) {
  regraft::add_onnx_shape_rules(ops);
  regraft::add_caffe_shape_rules(ops);
  regraft::add_openvino_shape_rules(ops);
}

const regraft::dialect& stock::dialect() {
  static const regraft::dialect table = [] {
    regraft::dialect ops;
    add_shape_rules(ops);
    add_evaluators(ops);
    add_definitions(ops);
    stock::add_tflite_ops(ops);
    return ops;
  }();
  return table;
}
