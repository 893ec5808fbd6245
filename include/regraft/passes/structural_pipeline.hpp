// The stock passes that go by traits alone. They serve any dialect, and include nothing of ONNX.
#pragma once

#include "regraft/passes/middle/merge_duplicates.hpp"
#include "regraft/passes/middle/remove_dead_nodes.hpp"
#include "regraft/passes/middle/remove_identity.hpp"
#include "regraft/passes/middle/remove_redundant_reshapes.hpp"
#include "regraft/passes/middle/remove_useless_concat_split.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using structural_pipeline =
    pipeline<passes::remove_dead_nodes, passes::remove_identity, passes::remove_redundant_reshapes,
             configured<passes::remove_useless_concat_split,
                        pass<passes::remove_useless_concat_split>{.allow_other_readers = true}>,
             passes::merge_duplicates>;

}  // namespace regraft
