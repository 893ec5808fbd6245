// The stock middle passes, which simplify a graph of ONNX ops at its own opset.
#pragma once

#include "regraft/passes/middle/fold_constants.hpp"
#include "regraft/passes/middle/fuse_reshapes_sequence.hpp"
#include "regraft/passes/middle/remove_dead_nodes.hpp"
#include "regraft/passes/middle/remove_identity.hpp"
#include "regraft/passes/middle/remove_redundant_reshapes.hpp"
#include "regraft/passes/middle/remove_useless_concat_split.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using onnx_pipeline =
    pipeline<passes::remove_dead_nodes, passes::remove_identity, passes::fold_constants,
             passes::fuse_reshapes_sequence, passes::remove_redundant_reshapes,
             configured<passes::remove_useless_concat_split,
                        pass<passes::remove_useless_concat_split>{.allow_other_readers = true}>>;

}  // namespace regraft
