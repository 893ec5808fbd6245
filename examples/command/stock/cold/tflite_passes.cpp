#include "regraft/passes/tflite_pipeline.hpp"

#include "stock.hpp"

regraft::any_pipeline stock::tflite_passes() { return regraft::tflite_pipeline{}; }
