#include "regraft/command/tflite_format.hpp"

#include "stock.hpp"

regraft::command::reader stock::tflite_reader() { return regraft::command::tflite_reader(); }

regraft::command::writer stock::tflite_writer() { return regraft::command::tflite_writer(); }
