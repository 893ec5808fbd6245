// What `back_pipeline` adds to the stock decompositions, for a program that has those from `onnx_pipeline`.
#pragma once

#include "regraft/passes/back/onnx/split_to_onnx.hpp"
#include "regraft/passes/back/openvino/target.hpp"
#include "regraft/passes/back/read_split_sequences.hpp"
#include "regraft/passes/back/stack_loop_sequences.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using targets_pipeline = pipeline<passes::split_to_onnx, passes::read_split_sequences,
                                  passes::stack_loop_sequences, targets::openvino>;

}  // namespace regraft
