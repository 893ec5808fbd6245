// ONNX as a declared target, for a source in another format: its report lists the source's ops that are left.
#pragma once

#include "regraft/rewrite/target.hpp"

namespace regraft {

namespace targets {
struct onnx;
}

template <>
struct target<targets::onnx> {
  static constexpr auto legal =
      patterns(!any_op_of<"caffe"> && !any_op_of<"openvino"> && !any_op_of<"tflite">);
  static constexpr bool takes_functions = true;
};

}  // namespace regraft
