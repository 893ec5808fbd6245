#include "regraft/passes/decomposition_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::decompositions() { return regraft::decomposition_pipeline{}; }
