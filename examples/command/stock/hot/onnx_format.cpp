#include "regraft/command/onnx_format.hpp"

#include "stock.hpp"

regraft::command::reader stock::onnx_reader() { return regraft::command::onnx_reader(); }

regraft::command::writer stock::onnx_writer() { return regraft::command::onnx_writer(); }
