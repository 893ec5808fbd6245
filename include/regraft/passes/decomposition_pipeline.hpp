// The stock decompositions. They run only for a declared target, at the nodes that it does not take.
#pragma once

#include "regraft/passes/decompose/activations.hpp"
#include "regraft/passes/decompose/approximately.hpp"
#include "regraft/passes/decompose/arithmetic.hpp"
#include "regraft/passes/decompose/attention.hpp"
#include "regraft/passes/decompose/bounds.hpp"
#include "regraft/passes/decompose/calls.hpp"
#include "regraft/passes/decompose/comparisons.hpp"
#include "regraft/passes/decompose/convolutions.hpp"
#include "regraft/passes/decompose/copies.hpp"
#include "regraft/passes/decompose/defined.hpp"
#include "regraft/passes/decompose/einsum.hpp"
#include "regraft/passes/decompose/generators.hpp"
#include "regraft/passes/decompose/indexing.hpp"
#include "regraft/passes/decompose/loops.hpp"
#include "regraft/passes/decompose/losses.hpp"
#include "regraft/passes/decompose/mentions.hpp"
#include "regraft/passes/decompose/normalizations.hpp"
#include "regraft/passes/decompose/packing.hpp"
#include "regraft/passes/decompose/pools.hpp"
#include "regraft/passes/decompose/products.hpp"
#include "regraft/passes/decompose/quantization.hpp"
#include "regraft/passes/decompose/ranks.hpp"
#include "regraft/passes/decompose/recurrences.hpp"
#include "regraft/passes/decompose/reductions.hpp"
#include "regraft/passes/decompose/repeats.hpp"
#include "regraft/passes/decompose/reshapes.hpp"
#include "regraft/passes/decompose/running_totals.hpp"
#include "regraft/passes/decompose/sampling.hpp"
#include "regraft/passes/decompose/selections.hpp"
#include "regraft/passes/decompose/softmax.hpp"
#include "regraft/passes/decompose/transcendentals.hpp"
#include "regraft/passes/layout/choose_layouts.hpp"
#include "regraft/passes/middle/fold_constants.hpp"
#include "regraft/passes/opset/restate.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using decomposition_pipeline =
    pipeline<passes::remove_unwanted_mentions, passes::fold_constants, passes::inline_all_calls,
             passes::restate_at_opset, passes::restate_as_other_op, passes::decompose_ranks,
             passes::decompose_calls, passes::decompose_defined, passes::decompose_activations,
             passes::decompose_arithmetic, passes::decompose_attention, passes::decompose_bounds,
             passes::decompose_comparisons, passes::decompose_convolutions, passes::decompose_einsum,
             passes::decompose_generators, passes::decompose_indexing, passes::decompose_loops,
             passes::decompose_losses, passes::decompose_normalizations, passes::decompose_packing,
             passes::decompose_pools, passes::decompose_products, passes::decompose_quantization,
             passes::decompose_recurrences, passes::decompose_reductions, passes::decompose_repeats,
             passes::decompose_reshapes, passes::decompose_running_totals, passes::decompose_sampling,
             passes::decompose_selections, passes::decompose_softmax, passes::decompose_transcendentals,
             passes::decompose_approximately, passes::decompose_identity, passes::copy_outputs,
             passes::lay_out_for_target>;

}  // namespace regraft
