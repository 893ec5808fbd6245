// What the caller of a pipeline chooses at run time, and what it gets back.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/error.hpp"

namespace regraft {

class observer;

struct run_options {
  /// The format that the graph is headed for, for passes' conditions. Stock passes know "onnx" and
  /// "openvino".
  std::string target = "onnx";
  /// Skip the passes that may change rounding.
  bool exact = false;

  /// Names of passes. If there are any, no other pass runs.
  std::vector<std::string> only{};
  /// Names of passes that are off by default.
  std::vector<std::string> enable{};
  /// Wins over `only` and `enable`. In all three, a name that the pipeline lacks is an error.
  std::vector<std::string> disable{};

  /// More rewrites than this are taken for a loop, and are an error. By default it grows with the graph.
  std::optional<std::size_t> budget{};
  /// Stop quietly after this many rewrites, to bisect a fault.
  std::optional<std::size_t> stop_after{};
  /// Each must outlive the run.
  std::vector<observer*> observers{};
};

struct report {
  struct entry {
    std::string_view pass;
    std::size_t rewrites = 0;
    /// False if it was off, its condition failed, or the run stopped before it.
    bool ran = false;
  };

  /// Every pass of the pipeline, in order.
  std::vector<entry> passes;

  [[nodiscard]] std::size_t rewrites() const {
    std::size_t total = 0;
    for (const entry& done : passes) total += done.rewrites;
    return total;
  }

  /// Of all passes of that name.
  [[nodiscard]] std::size_t rewrites(std::string_view pass) const {
    std::optional<std::size_t> total;
    for (const entry& done : passes) {
      if (done.pass == pass) total = total.value_or(0) + done.rewrites;
    }
    if (!total) fail("the pipeline has no pass named '", pass, "'");
    return *total;
  }
};

}  // namespace regraft
