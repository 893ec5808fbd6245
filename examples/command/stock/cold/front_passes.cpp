#include "regraft/passes/front_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::front_passes() { return regraft::front_pipeline{}; }
