// ONNX, binary and text, for a converter's command.
#pragma once

#include <functional>
#include <utility>

#include "regraft/command/converter.hpp"
#include "regraft/command/progress.hpp"
#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"

namespace regraft::command {

inline reader onnx_reader() {
  return {{".onnx", ".onnxtxt"},
          [](const request& asked, const dialect& ops) { return read_onnx(asked.input, ops); },
          "ONNX"};
}

inline writer onnx_writer(any_target target = "onnx") {
  const auto write = [](const graph& model, const request& asked) {
    progress_line progress;
    write_onnx(model, asked.output, {.progress = std::ref(progress)});
  };
  return {{".onnx", ".onnxtxt"}, std::move(target), write, "ONNX", {}, true};
}

}  // namespace regraft::command
