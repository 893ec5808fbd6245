// Infers the nodes that edits reach, producers first, and stops wherever the facts come out as before.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/detail/inference_engine.hpp"

namespace regraft::detail {

class reinference {
 public:
  reinference() = default;
  reinference(const reinference&) = delete;
  reinference& operator=(const reinference&) = delete;
  ~reinference() {
    for (const auto& [rank, record] : queue_) record->awaits_inference = false;
  }

  [[nodiscard]] bool empty() const { return queue_.empty(); }

  void schedule(node_record& subject) {
    if (!subject.alive || subject.awaits_inference) return;
    subject.awaits_inference = true;
    queue_.emplace_back((std::uint64_t{subject.level} << 32U) | subject.serial, &subject);
    std::push_heap(queue_.begin(), queue_.end(), std::greater{});
  }

  void schedule_readers(const output_record& source) {
    any_use(source, [&](const use_link& use) {
      schedule(*use.consumer);
      return false;
    });
  }

  /// Returns false if it gave up, since inferring the whole graph would be quicker.
  bool run(graph_state& state, const assumptions& assumed, std::vector<node>& affected) {
    inference_engine engine(state, assumed);
    // The levels may be out of date, so a node can meet a mix of old and new facts. It is inferred
    // again when the rest arrive; only a contradiction that remains at the end is real.
    std::vector<node> doubted;
    inference_engine::changed_outputs changed;
    for (std::size_t steps_left = (4 * state.live_nodes) + 64; !queue_.empty(); --steps_left) {
      if (steps_left == 0) return false;
      std::pop_heap(queue_.begin(), queue_.end(), std::greater{});
      node_record& subject = *queue_.back().second;
      queue_.pop_back();
      subject.awaits_inference = false;
      affected.emplace_back(&subject);
      // What is known of a function's calls stays true, since a rewrite keeps what the function computes.
      if (subject.kind->hash == result_hash && subject.scope->parent != nullptr)
        schedule(*subject.scope->parent);
      changed.clear();
      if (engine.infer(node(&subject), &changed)) doubted.emplace_back(&subject);
      for (const output_record* output : changed) schedule_readers(*output);
    }
    for (const node subject : doubted) {
      if (!contradiction_) contradiction_ = engine.infer(subject);
    }
    return true;
  }

  [[nodiscard]] const std::optional<std::string>& contradiction() const { return contradiction_; }

 private:
  std::optional<std::string> contradiction_;
  /// By level, then by age.
  std::vector<std::pair<std::uint64_t, node_record*>> queue_;
};

}  // namespace regraft::detail
