// OpenVINO IR as a target: it takes OpenVINO's operations and extension layers, and these passes make them.
#pragma once

#include "regraft/passes/back/freeze_default_inputs.hpp"
#include "regraft/passes/back/openvino/avoid_saturation.hpp"
#include "regraft/passes/back/openvino/confine_integer_kernels.hpp"
#include "regraft/passes/back/openvino/correct_quotients.hpp"
#include "regraft/passes/back/openvino/enclose_bodies.hpp"
#include "regraft/passes/back/openvino/fence_wrong_fusions.hpp"
#include "regraft/passes/back/openvino/fuse_activations.hpp"
#include "regraft/passes/back/openvino/gather_to_shuffle.hpp"
#include "regraft/passes/back/openvino/hide_sizes_from_bodies.hpp"
#include "regraft/passes/back/openvino/hold_body_outputs.hpp"
#include "regraft/passes/back/openvino/keep_nan.hpp"
#include "regraft/passes/back/openvino/lower_activations.hpp"
#include "regraft/passes/back/openvino/lower_arithmetic.hpp"
#include "regraft/passes/back/openvino/lower_casts.hpp"
#include "regraft/passes/back/openvino/lower_control_flow.hpp"
#include "regraft/passes/back/openvino/lower_images.hpp"
#include "regraft/passes/back/openvino/lower_indexing.hpp"
#include "regraft/passes/back/openvino/lower_movement.hpp"
#include "regraft/passes/back/openvino/lower_normalization.hpp"
#include "regraft/passes/back/openvino/lower_quantization.hpp"
#include "regraft/passes/back/openvino/lower_recurrence.hpp"
#include "regraft/passes/back/openvino/lower_reductions.hpp"
#include "regraft/passes/back/openvino/lower_windows.hpp"
#include "regraft/passes/back/openvino/lower_wrapping_pad.hpp"
#include "regraft/passes/back/openvino/separate_outputs.hpp"
#include "regraft/passes/back/openvino/untie_weights.hpp"
#include "regraft/passes/back/pad_normalize.hpp"
#include "regraft/rewrite/target.hpp"

namespace regraft {

namespace targets {
struct openvino;
}

template <>
struct target<targets::openvino> {
  static constexpr auto legal = patterns(any_op_of<"openvino"> && !op<openvino_ops::rank>);

  using lowerings =
      list<passes::freeze_default_inputs, passes::fuse_hard_swish, passes::fuse_openvino_gelu,
           passes::gather_to_shuffle, passes::pad_normalize, passes::lower_wrapping_pad,
           passes::lower_arithmetic, passes::lower_casts, passes::lower_activations, passes::lower_images,
           passes::lower_indexing, passes::lower_movement, passes::lower_normalization,
           passes::lower_quantization, passes::lower_recurrence, passes::lower_reductions,
           passes::lower_windows, passes::lower_control_flow, passes::enclose_bodies,
           passes::hide_sizes_from_bodies, passes::hold_body_outputs, passes::correct_quotients,
           passes::keep_nan, passes::confine_integer_kernels, passes::avoid_saturation, passes::untie_weights,
           passes::fence_wrong_fusions, passes::separate_outputs>;
};

}  // namespace regraft
