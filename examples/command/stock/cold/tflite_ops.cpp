#include "regraft/passes/definitions/tflite.hpp"

#include "stock.hpp"

void stock::add_tflite_ops(regraft::dialect& ops) { regraft::add_tflite_ops(ops); }
