// Caffe, for a converter's command. It needs Caffe's shape rules, and `front_pipeline`.
#pragma once

#include "regraft/command/converter.hpp"
#include "regraft/io/caffe/read.hpp"
#include "regraft/passes/back/onnx/target.hpp"

namespace regraft::command {

inline reader caffe_reader() {
  const auto read = [](const request& asked, const dialect& ops) {
    return read_caffe(asked.input, asked.text("--weights"), ops,
                      std::max(asked.opset.value_or(default_opset_for_caffe), oldest_opset_for_caffe));
  };
  return {.extensions = {".prototxt"},
          .read = read,
          .name = "Caffe",
          .flags = {{"--weights", "FILE", "The .caffemodel of a Caffe net"}},
          .mistaken = {{".caffemodel", "name the net's .prototxt, and this file with --weights"}},
          .targets = {target_of<targets::onnx>()}};
}

}  // namespace regraft::command
