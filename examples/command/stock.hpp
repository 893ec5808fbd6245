// The library's stock dialects, passes and formats, and the command's driver, without the cost of including
// them.
#pragma once

#include <vector>

#include "regraft/rewrite/pipeline.hpp"

namespace regraft::command {
struct converter;
struct reader;
struct writer;
}  // namespace regraft::command

// The engine is compiled once, in stock/hot/engine.cpp.
extern template regraft::report regraft::any_pipeline::run(regraft::graph&, regraft::run_options) const;

namespace stock {

/// The ops of ONNX, ONNX Runtime, Caffe, OpenVINO and TFLite.
const regraft::dialect& dialect();

/// The front, middle and back passes.
regraft::any_pipeline pipeline();

std::vector<regraft::command::reader> readers();
std::vector<regraft::command::writer> writers();

/// `regraft::command::run`.
int run(int argc, char** argv, const regraft::command::converter& tool);

// The parts, a source file each so that they compile side by side.

void add_shape_rules(regraft::dialect& ops);
void add_evaluators(regraft::dialect& ops);
void add_definitions(regraft::dialect& ops);
regraft::any_pipeline front_passes();
regraft::any_pipeline decompositions();
/// `onnx_pipeline`.
regraft::any_pipeline middle_passes();
void add_tflite_ops(regraft::dialect& ops);
regraft::any_pipeline tflite_passes();
regraft::command::reader onnx_reader();
regraft::command::writer onnx_writer();

}  // namespace stock
