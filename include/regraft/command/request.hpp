// What the command line asks for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/command/typed_text.hpp"
#include "regraft/rewrite/run_options.hpp"

namespace regraft::command {

struct request {
  std::filesystem::path input;
  /// Empty to write nothing.
  std::filesystem::path output;
  bool list_passes = false;
  run_options run;

  /// These four hold each use of their flag as it was typed.
  std::vector<std::string> input_shapes;
  std::vector<std::string> sizes;
  std::vector<std::string> cut_inputs;
  std::vector<std::string> cut_outputs;

  /// So do these. `reversed` has an empty entry for a use without a name.
  std::vector<std::string> channels_last;
  std::vector<std::string> channels_first;
  std::vector<std::string> means;
  std::vector<std::string> scales;
  std::vector<std::string> reversed;
  std::vector<std::string> channel_axes;
  std::vector<std::string> keep_fp32;
  bool fp16 = false;
  bool fp16_weights = false;

  /// What narrows the writer's target. The lists hold each use of their flag as it was typed.
  std::optional<int> opset;
  std::vector<std::string> ops;
  std::vector<std::string> without;
  std::optional<std::size_t> max_rank;
  bool partition = false;

  /// Names of passes.
  std::vector<std::string> explain;
  bool verify = false;
  /// Empty for none, as is `trace`.
  std::filesystem::path report;
  std::filesystem::path trace;

  /// What was typed for the flags of the formats, by the flags' names.
  std::map<std::string, std::string, std::less<>> settings;

  /// Empty if the flag was not given.
  [[nodiscard]] std::string text(std::string_view flag) const {
    const auto found = settings.find(flag);
    return found != settings.end() ? found->second : std::string();
  }

  /// A whole number from 0 up, or `fallback` if the flag was not given.
  [[nodiscard]] int number(std::string_view flag, int fallback) const {
    if (!settings.contains(flag)) return fallback;
    const error_context where([&] { return flag; });
    const std::int64_t value = parse_size(text(flag));
    if (!std::in_range<int>(value)) fail(value, " is too large");
    return static_cast<int>(value);
  }
};

}  // namespace regraft::command
