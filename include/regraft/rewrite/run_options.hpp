// What the caller of a pipeline chooses at run time, and what it gets back.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/rewrite/any_target.hpp"
#include "regraft/rewrite/leftover.hpp"

namespace regraft {

class observer;

struct run_options {
  /// What the graph is headed for: `target_of<Tag>()`, or a name. `back_pipeline` knows "onnx" and
  /// "openvino".
  any_target target = "onnx";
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
  std::vector<entry> passes{};
  /// The name of the run's target.
  std::string target{};
  /// What it cannot run, root causes first.
  std::vector<leftover> leftovers{};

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

/// Fails, with one message for all, if the run has left anything that its target does not take.
inline void require_legal(const report& done) {
  constexpr std::size_t most_named = 12;
  std::string causes;
  std::size_t named = 0;
  std::size_t consequences = 0;
  for (const leftover& left : done.leftovers) {
    if (left.is_consequence) {
      consequences += left.count;
    } else if (++named <= most_named) {
      causes += message(causes.empty() ? "" : ", ", left);
    }
  }
  if (named > most_named) causes += message(", and ", named - most_named, " more ops");
  if (consequences > 0) causes += message("; ", consequences, " further nodes only wait for these");
  if (!done.leftovers.empty()) fail("the target '", done.target, "' cannot run ", causes);
}

}  // namespace regraft
