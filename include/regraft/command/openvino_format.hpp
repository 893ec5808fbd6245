// OpenVINO IR, for a converter's command. It needs OpenVINO's shape rules, and `back_pipeline`.
#pragma once

#include <functional>

#include "regraft/command/converter.hpp"
#include "regraft/command/progress.hpp"
#include "regraft/io/openvino/write.hpp"

namespace regraft::command {

inline writer openvino_writer() {
  const auto write = [](const graph& model, const request& asked) {
    progress_line progress;
    write_openvino(model, asked.output,
                   {.ir_version = asked.number("--ir-version", openvino_options().ir_version),
                    .progress = std::ref(progress)});
  };
  return {
      .extensions = {".xml"},
      .target = "openvino",
      .write = write,
      .name = "OpenVINO IR",
      .flags = {{"--ir-version", "N", "The version of OpenVINO IR to write; 11 by default", {"10", "11"}}}};
}

}  // namespace regraft::command
