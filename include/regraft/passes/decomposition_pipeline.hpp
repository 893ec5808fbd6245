// The stock decompositions. They run only for a declared target, at the nodes that it does not take.
#pragma once

#include "regraft/passes/decompose/calls.hpp"
#include "regraft/passes/decompose/defined.hpp"
#include "regraft/passes/decompose/mentions.hpp"
#include "regraft/passes/middle/fold_constants.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using decomposition_pipeline =
    pipeline<passes::remove_unwanted_mentions, passes::fold_constants, passes::inline_calls_early,
             passes::decompose_calls, passes::decompose_defined>;

}  // namespace regraft
