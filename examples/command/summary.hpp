// What the command prints.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "regraft/core/graph.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace command {

using op_counts = std::map<std::string, std::size_t>;

/// Bodies and functions count, and so does the copy that an output may need. Constants do not.
op_counts count_ops(const regraft::graph& model);

void print_summary(const op_counts& before, const regraft::graph& model, const regraft::report& done);

void print_passes(const regraft::any_pipeline& passes);

}  // namespace command
