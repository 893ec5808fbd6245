#include "regraft/command/caffe_format.hpp"
#include "regraft/command/dot_format.hpp"
#include "regraft/command/onnx_format.hpp"
#include "regraft/command/openvino_format.hpp"

#include "stock.hpp"

std::vector<regraft::command::reader> stock::readers() {
  return {regraft::command::onnx_reader(), regraft::command::caffe_reader(), tflite_reader()};
}

std::vector<regraft::command::writer> stock::writers() {
  return {regraft::command::onnx_writer(), regraft::command::openvino_writer(), tflite_writer(),
          regraft::command::dot_writer()};
}
