// What TFLite adds to the stock passes: its front passes, the target "tflite", and the fusions that follow.
#pragma once

#include "regraft/passes/back/read_split_sequences.hpp"
#include "regraft/passes/back/stack_loop_sequences.hpp"
#include "regraft/passes/back/tflite/copy_open_outputs.hpp"
#include "regraft/passes/back/tflite/fuse_quantizers.hpp"
#include "regraft/passes/back/tflite/guard_empty_batch.hpp"
#include "regraft/passes/back/tflite/target.hpp"
#include "regraft/passes/front/tflite_source.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using tflite_pipeline =
    pipeline<passes::lower_tflite_source_loops, passes::lower_tflite_source, passes::read_split_sequences,
             passes::stack_loop_sequences, targets::tflite, passes::fuse_tflite_ops,
             passes::fuse_tflite_quantizers, passes::guard_empty_batch, passes::copy_open_outputs>;

}  // namespace regraft
