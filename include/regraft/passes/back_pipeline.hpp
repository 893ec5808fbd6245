// The stock back passes, which lower the working ops to those of `run_options::target`.
#pragma once

#include "regraft/passes/back/onnx/split_to_onnx.hpp"
#include "regraft/passes/back/openvino/fence_wrong_fusions.hpp"
#include "regraft/passes/back/openvino/freeze_default_inputs.hpp"
#include "regraft/passes/back/openvino/inline_all_calls.hpp"
#include "regraft/passes/back/openvino/lower_activations.hpp"
#include "regraft/passes/back/openvino/lower_arithmetic.hpp"
#include "regraft/passes/back/openvino/lower_attention.hpp"
#include "regraft/passes/back/openvino/lower_control_flow.hpp"
#include "regraft/passes/back/openvino/lower_images.hpp"
#include "regraft/passes/back/openvino/lower_indexing.hpp"
#include "regraft/passes/back/openvino/lower_movement.hpp"
#include "regraft/passes/back/openvino/lower_normalization.hpp"
#include "regraft/passes/back/openvino/lower_quantization.hpp"
#include "regraft/passes/back/openvino/lower_recurrence.hpp"
#include "regraft/passes/back/openvino/lower_reductions.hpp"
#include "regraft/passes/back/openvino/lower_windows.hpp"
#include "regraft/passes/back/openvino/read_split_sequences.hpp"
#include "regraft/passes/back/openvino/remove_mentions.hpp"
#include "regraft/passes/back/openvino/separate_outputs.hpp"
#include "regraft/passes/back/openvino/stack_loop_sequences.hpp"
#include "regraft/passes/back/pad_normalize.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using back_pipeline =
    pipeline<passes::split_to_onnx, passes::freeze_default_inputs, passes::remove_mentions,
             passes::inline_all_calls, passes::read_split_sequences, passes::stack_loop_sequences,
             passes::pad_normalize, passes::lower_arithmetic, passes::lower_activations,
             passes::lower_attention, passes::lower_images, passes::lower_indexing, passes::lower_movement,
             passes::lower_normalization, passes::lower_quantization, passes::lower_recurrence,
             passes::lower_reductions, passes::lower_windows, passes::lower_control_flow,
             passes::fence_wrong_fusions, passes::separate_outputs>;

}  // namespace regraft
