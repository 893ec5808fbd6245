#include "regraft/core/graph.hpp"

#include "stock.hpp"

template regraft::report regraft::any_pipeline::run(regraft::graph&, regraft::run_options) const;
