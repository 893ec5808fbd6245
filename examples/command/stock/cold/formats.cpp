#include "regraft/command/caffe_format.hpp"
#include "regraft/command/dot_format.hpp"
#include "regraft/command/openvino_format.hpp"
#include "regraft/command/tflite_format.hpp"

#include "stock.hpp"

std::vector<regraft::command::reader> stock::readers() {
  return {onnx_reader(), regraft::command::caffe_reader(), regraft::command::tflite_reader()};
}

std::vector<regraft::command::writer> stock::writers() {
  return {onnx_writer(), regraft::command::openvino_writer(), regraft::command::tflite_writer(),
          regraft::command::dot_writer()};
}
