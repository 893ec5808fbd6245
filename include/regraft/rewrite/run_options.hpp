// What the caller of a pipeline chooses at run time, and what it gets back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/graph.hpp"

namespace regraft {

/// Told of a run's progress. It must not edit the graph; an error that it raises ends the run.
class observer {
 public:
  observer() = default;
  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;
  virtual ~observer() = default;

  /// Explanations cost time, so they are made only for the passes that are asked for.
  [[nodiscard]] virtual bool wants_misses(std::string_view /*pass*/) const { return false; }
  /// The root's op fitted, but a predicate failed or the rewrite refused. A node may be reported again.
  virtual void missed(std::string_view /*pass*/, node /*root*/, std::string_view /*reason*/) {}

  /// A rewrite is about to be tried. The root is null for the direct edits of a whole-graph pass.
  virtual void attempting(std::string_view /*pass*/, node /*root*/) {}
  /// Its edits stand. What it left unread is not erased yet, and an error raised here rolls it back.
  virtual void proposed(std::string_view /*pass*/, node /*root*/) {}
  /// It is final. `affected` are the nodes whose edges, attributes or input facts changed.
  virtual void committed(std::string_view /*pass*/, std::span<const node> /*affected*/) {}
};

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
  regraft::observer* observer = nullptr;
};

struct report {
  struct entry {
    std::string_view pass;
    std::size_t rewrites = 0;
  };

  /// Every pass of the pipeline, in order.
  std::vector<entry> passes;

  [[nodiscard]] std::size_t rewrites() const {
    std::size_t total = 0;
    for (const entry& done : passes) total += done.rewrites;
    return total;
  }

  [[nodiscard]] std::size_t rewrites(std::string_view pass) const {
    const auto found = std::ranges::find(passes, pass, &entry::pass);
    if (found == passes.end()) fail("the pipeline has no pass named '", pass, "'");
    return found->rewrites;
  }
};

}  // namespace regraft
