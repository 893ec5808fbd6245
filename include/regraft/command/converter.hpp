// What a converter's command is made of: ops, passes and formats. main.hpp runs one.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regraft/command/request.hpp"
#include "regraft/core/graph.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft::command {

/// An option of one format. `request::text` and `request::number` give its value.
struct flag {
  /// With its dashes.
  std::string name;
  /// How `--help` shows the value.
  std::string value;
  std::string help;
  /// Empty for any value.
  std::vector<std::string> choices{};
};

struct reader {
  /// In lower case, with their dots.
  std::vector<std::string> extensions;
  std::function<graph(const request&, const dialect&)> read;
  /// For `--help` and for messages. It may be empty.
  std::string name{};
  std::vector<flag> flags{};
  /// Extensions that people give by mistake, each with what to do instead.
  std::vector<std::pair<std::string, std::string>> mistaken{};
  /// Each stands for a writer's target that is only its name, so that what is left of the source's own ops is
  /// reported.
  std::vector<any_target> targets{};
};

struct writer {
  /// In lower case, with their dots.
  std::vector<std::string> extensions;
  /// `write` gets only graphs that it takes. Without one, it gets any graph, made for the first writer.
  std::optional<any_target> target;
  std::function<void(const graph&, const request&)> write;
  /// For `--help` and for messages. It may be empty.
  std::string name{};
  std::vector<flag> flags{};
  /// Whether it can write what `--partition` leaves: functions, and ops that its target lacks.
  bool takes_partitions = false;
};

struct converter {
  /// Of the program.
  std::string name;
  /// It must outlive the converter.
  const dialect* ops;
  any_pipeline passes;
  std::vector<reader> readers;
  /// A run without an output is made for the first one's target.
  std::vector<writer> writers;
  /// Empty for no `--version`.
  std::string version{};
  std::string description = "Simplifies and converts a neural-network model. Extensions choose the formats.";
};

}  // namespace regraft::command
