#include "regraft/passes/back_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::pipeline() {
  return middle_passes().with(front_passes()).with(regraft::back_pipeline{});
}
