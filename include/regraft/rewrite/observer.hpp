// How a tool watches a pipeline run. debug/ has several.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "regraft/core/change.hpp"
#include "regraft/rewrite/pass_info.hpp"

namespace regraft {

/// A rewrite that is final.
struct rewrite_event {
  const pass_info& pass;
  /// From 1, as `run_options::stop_after` counts.
  std::size_t number;
  /// Where it was tried, which may have been erased; null for the direct edits of a whole-graph pass.
  node root;
  /// `to_string(root)` as it was before; empty without a root.
  std::string_view root_label;
  const change& made;
};

/// It must not edit the graph; an error that it raises ends the run.
class observer {
 public:
  observer() = default;
  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;
  virtual ~observer() = default;

  /// The passes that it was asked to watch by name. One that the pipeline lacks is an error.
  [[nodiscard]] virtual std::span<const std::string> named_passes() const { return {}; }

  /// The graph's facts are current, and no pass has run.
  virtual void started(const graph& /*whole*/) {}
  /// The driver turns to a pass. Passes that share a worklist take many short turns.
  virtual void entering(const pass_info& /*pass*/) {}
  virtual void leaving(const pass_info& /*pass*/) {}

  /// Explanations cost time, so they are made only for the passes that are asked for.
  [[nodiscard]] virtual bool wants_misses(const pass_info& /*pass*/) const { return false; }
  /// The root's op fitted, but a predicate failed or the rewrite refused. A node may be reported again.
  virtual void missed(const pass_info& /*pass*/, node /*root*/, std::string_view /*reason*/) {}

  /// The facts are current again.
  virtual void rewrote(const rewrite_event& /*event*/) {}
};

}  // namespace regraft
