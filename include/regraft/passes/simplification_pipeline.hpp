// The stock middle passes, which simplify a graph of ONNX ops at its own opset.
#pragma once

#include "regraft/passes/layout/choose_layouts.hpp"
#include "regraft/passes/middle/fix_expand_targets.hpp"
#include "regraft/passes/middle/fix_reshape_targets.hpp"
#include "regraft/passes/middle/fold_constants.hpp"
#include "regraft/passes/middle/fuse_batch_norm.hpp"
#include "regraft/passes/middle/fuse_casts.hpp"
#include "regraft/passes/middle/fuse_concats.hpp"
#include "regraft/passes/middle/fuse_gated_activations.hpp"
#include "regraft/passes/middle/fuse_gelu.hpp"
#include "regraft/passes/middle/fuse_hard_sigmoid.hpp"
#include "regraft/passes/middle/fuse_leaky_relu.hpp"
#include "regraft/passes/middle/fuse_movement_around_elementwise.hpp"
#include "regraft/passes/middle/fuse_normalization.hpp"
#include "regraft/passes/middle/fuse_pad.hpp"
#include "regraft/passes/middle/fuse_reshape_into_gather.hpp"
#include "regraft/passes/middle/fuse_reshape_into_reduction.hpp"
#include "regraft/passes/middle/fuse_reshapes_sequence.hpp"
#include "regraft/passes/middle/fuse_scale_into_readers.hpp"
#include "regraft/passes/middle/fuse_scale_into_weights.hpp"
#include "regraft/passes/middle/fuse_shift_into_bias.hpp"
#include "regraft/passes/middle/fuse_slices.hpp"
#include "regraft/passes/middle/fuse_softmax.hpp"
#include "regraft/passes/middle/fuse_transpose_into_gemm.hpp"
#include "regraft/passes/middle/fuse_transposes.hpp"
#include "regraft/passes/middle/hoist_reshapes_over_split.hpp"
#include "regraft/passes/middle/inline_functions.hpp"
#include "regraft/passes/middle/inline_known_branches.hpp"
#include "regraft/passes/middle/keep_sizes_in_lists.hpp"
#include "regraft/passes/middle/matmul_add_to_gemm.hpp"
#include "regraft/passes/middle/merge_duplicates.hpp"
#include "regraft/passes/middle/rebuild_size_lists.hpp"
#include "regraft/passes/middle/reciprocal_to_div.hpp"
#include "regraft/passes/middle/remove_dead_nodes.hpp"
#include "regraft/passes/middle/remove_dropout.hpp"
#include "regraft/passes/middle/remove_expand_before_broadcast.hpp"
#include "regraft/passes/middle/remove_failing_branches.hpp"
#include "regraft/passes/middle/remove_identity.hpp"
#include "regraft/passes/middle/remove_noop_casts.hpp"
#include "regraft/passes/middle/remove_noop_movement.hpp"
#include "regraft/passes/middle/remove_redundant_reshapes.hpp"
#include "regraft/passes/middle/remove_repeated_ops.hpp"
#include "regraft/passes/middle/remove_unit_operands.hpp"
#include "regraft/passes/middle/remove_useless_concat_split.hpp"
#include "regraft/passes/middle/remove_zero_states.hpp"
#include "regraft/passes/middle/repeats_to_gather.hpp"
#include "regraft/passes/middle/share_sizes.hpp"
#include "regraft/passes/middle/shuffles_to_gather.hpp"
#include "regraft/passes/middle/slices_to_split.hpp"
#include "regraft/passes/middle/swap_reshape_and_transpose.hpp"
#include "regraft/passes/middle/transpose_to_reshape.hpp"
#include "regraft/passes/middle/unflatten_matmul.hpp"
#include "regraft/passes/middle/unit_slices_to_gather.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using simplification_pipeline = pipeline<
    // No-ops and constants.
    passes::remove_dead_nodes, passes::remove_identity, passes::remove_dropout, passes::fold_constants,
    passes::inline_known_branches, passes::inline_functions, passes::remove_noop_casts,
    passes::remove_noop_movement, passes::remove_unit_operands, passes::remove_repeated_ops,
    passes::remove_zero_states,
    // Data movement and shape arithmetic.
    passes::fuse_casts, passes::fix_reshape_targets, passes::fix_expand_targets,
    passes::fuse_reshapes_sequence, passes::fuse_transposes, passes::transpose_to_reshape,
    passes::fuse_concats, passes::fuse_slices, passes::remove_expand_before_broadcast,
    configured<passes::remove_useless_concat_split,
               pass<passes::remove_useless_concat_split>{.allow_other_readers = true}>,
    passes::merge_duplicates, passes::share_sizes, passes::remove_redundant_reshapes,
    passes::remove_failing_branches, passes::swap_reshape_and_transpose,
    passes::fuse_movement_around_elementwise, passes::fuse_reshape_into_reduction,
    // Spelled-out ops.
    passes::reciprocal_to_div, passes::fuse_normalization, passes::fuse_softmax, passes::fuse_gelu,
    passes::fuse_hard_sigmoid, passes::fuse_gated_activations, passes::fuse_leaky_relu,
    // Arithmetic.
    passes::fuse_pad, passes::fuse_batch_norm, passes::fuse_scale_into_weights, passes::fuse_shift_into_bias,
    passes::matmul_add_to_gemm, passes::fuse_transpose_into_gemm, passes::unflatten_matmul,
    // Last, since they hide patterns that the others look for.
    passes::slices_to_split, passes::unit_slices_to_gather, passes::shuffles_to_gather,
    passes::repeats_to_gather, passes::hoist_reshapes_over_split, passes::keep_sizes_in_lists,
    passes::fuse_reshape_into_gather, passes::rebuild_size_lists, passes::fuse_scale_into_readers,
    // Layouts, once all else is in place.
    passes::choose_layouts>;

}  // namespace regraft
