// ONNX in and out, with every stock shape rule and evaluator. Slow to compile: in a large program, include
// it in one source file, and onnx/read.hpp or onnx/write.hpp elsewhere.
#pragma once

#include <filesystem>

#include "regraft/dialects/onnx/dialect.hpp"
#include "regraft/io/onnx/read.hpp"
#include "regraft/io/onnx/write.hpp"

namespace regraft {

inline graph read_onnx(const std::filesystem::path& path) { return read_onnx(path, onnx_dialect()); }

}  // namespace regraft
