// What the command line asks for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "regraft/rewrite/run_options.hpp"

namespace command {

struct request {
  std::filesystem::path input;
  /// For a Caffe net alone, as is `opset`.
  std::filesystem::path weights;
  std::optional<int> opset;
  /// Empty to write nothing.
  std::filesystem::path output;
  std::optional<int> ir_version;
  bool list_passes = false;
  regraft::run_options run;

  /// These four hold each use of their flag as it was typed.
  std::vector<std::string> input_shapes;
  std::vector<std::string> sizes;
  std::vector<std::string> cut_inputs;
  std::vector<std::string> cut_outputs;

  /// Names of passes.
  std::vector<std::string> explain;
  bool verify = false;
  /// Empty for none, as is `trace`.
  std::filesystem::path report;
  std::filesystem::path trace;
};

/// The request, or the exit status if there is nothing more to do, as after `--help`.
std::variant<request, int> parse_request(int argc, char** argv);

}  // namespace command
