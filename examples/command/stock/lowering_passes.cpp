#include "regraft/passes/back_pipeline.hpp"
#include "regraft/passes/front_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::pipeline() {
  return middle_passes().with(regraft::front_pipeline{}).with(regraft::back_pipeline{});
}
