// The graph of a small converter that was written without regraft. Its layers work on vectors of floats.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace host {

struct layer {
  /// Dense, Scale, Relu, Copy, Join or Halve.
  std::string type;
  std::string name;
  /// Values are joined by their names.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// Of a Dense: a row for each output element, in memory that the net does not own.
  const float* weights = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool rectified = false;
  /// Of a Scale.
  float factor = 1;
  /// Means nothing to regraft, and must survive.
  int device = 0;
};

struct net {
  std::string input;
  std::size_t input_size = 0;
  std::string output;
  std::vector<layer> layers;
};

/// The result borrows the same weights.
net optimize(const net& source);

}  // namespace host
