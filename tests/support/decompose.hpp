// Runs the stock decompositions, all together or one rule at a time, without the cost of including them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft::test {

/// One for each row of each table, such as `decompose_pools.3`.
const std::vector<std::string>& rule_names();

/// The rules that are for an op of the graph, as indices of `rule_names()`.
std::vector<std::size_t> rules_for(const graph& whole);

/// Applies one rule wherever it will go, for a target that takes all that the opset has. Returns nothing if
/// it went somewhere, and else why not.
std::string apply_rule(graph& whole, std::size_t rule);

/// `decomposition_pipeline`.
any_pipeline erased_decompositions();

report run_onnx_pipeline(graph& whole, const run_options& options);

/// The same for a target that takes only the listed ops, or with a leading `!`, all but those.
/// Names are separated by spaces.
report legalize(graph& whole, std::string_view ops, bool exact = false);

}  // namespace regraft::test
