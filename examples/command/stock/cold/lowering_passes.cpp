#include "regraft/passes/targets_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::pipeline() {
  return middle_passes().with(front_passes()).with(regraft::targets_pipeline{}).with(tflite_passes());
}
