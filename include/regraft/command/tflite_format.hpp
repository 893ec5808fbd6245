// TFLite, for a converter's command. It needs `add_tflite_ops`, and `tflite_pipeline`.
#pragma once

#include <algorithm>
#include <functional>

#include "regraft/command/converter.hpp"
#include "regraft/command/progress.hpp"
#include "regraft/io/tflite/read.hpp"
#include "regraft/io/tflite/write.hpp"
#include "regraft/passes/back/onnx/target.hpp"

namespace regraft::command {

inline reader tflite_reader() {
  const auto read = [](const request& asked, const dialect& ops) {
    const int opset = std::max(asked.opset.value_or(tflite_read_options().opset), oldest_opset_for_tflite);
    return read_tflite(asked.input, ops, {.signature = asked.text("--signature"), .opset = opset});
  };
  return {.extensions = {".tflite"},
          .read = read,
          .name = "TFLite",
          .flags = {{"--signature", "KEY", "The signature to read, of a TFLite model with several"}},
          .targets = {target_of<targets::onnx>()}};
}

inline writer tflite_writer() {
  const auto write = [](const graph& model, const request& asked) {
    progress_line progress;
    write_tflite(model, asked.output, {.progress = std::ref(progress)});
  };
  return {.extensions = {".tflite"}, .target = "tflite", .write = write, .name = "TFLite"};
}

}  // namespace regraft::command
