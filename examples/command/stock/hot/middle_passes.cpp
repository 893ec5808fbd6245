#include "regraft/passes/simplification_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::middle_passes() {
  return regraft::any_pipeline(regraft::simplification_pipeline{}).with(decompositions());
}
