// Marks the nodes whose floats reach a quantizer, where a change in the last digit can become a whole step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <unordered_set>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft::detail {

template <class Lazy = void>
class rounding_guard {
 public:
  explicit rounding_guard(graph_state& state) : state_(&state) {}

  /// Marks the graph afresh. Returns whether a node has lost its mark.
  bool mark_all() {
    const bool may_quantize = std::ranges::any_of(state_->kinds, [](const op_kind* kind) {
      return kind->live_nodes > 0 && kind->description.quantizes != nullptr;
    });
    if (!may_quantize && !has_marks_) return false;
    has_marks_ = false;
    quantizing_.clear();
    std::vector<node_record*> earlier;
    each_record([&](node_record& member) {
      if (std::exchange(member.feeds_quantizer, false)) earlier.push_back(&member);
    });
    // A call is known to quantize only once its function has been marked.
    for (std::size_t known = 0;; known = quantizing_.size()) {
      each_record([&](node_record& member) {
        if (!member.feeds_quantizer && quantizes(member)) mark(member);
      });
      if (quantizing_.size() == known) break;
    }
    return !std::ranges::all_of(earlier, &node_record::feeds_quantizer);
  }

  /// Extends the marks to what a rewrite made or connected.
  void follow(std::span<const node> affected) {
    if (has_marks_) extend_marks(affected);
  }

 private:
  [[gnu::noinline]] void extend_marks(std::span<const node> affected) {
    for (const node member : affected) {
      if (member && (record_of(member).feeds_quantizer || quantizes(record_of(member))))
        mark(record_of(member));
    }
  }

  template <class Visit>
  void each_record(const Visit& visit) const {
    for_each_record(*state_->main, visit);
    for (const body_record* function : state_->functions) for_each_record(*function, visit);
  }

  [[nodiscard]] bool quantizes(node_record& member) const {
    if (const auto test = member.kind->description.quantizes) return test(node(&member));
    return !quantizing_.empty() && quantizing_.contains(state_->function_called(member));
  }

  void mark(node_record& start) {
    has_marks_ = true;
    start.feeds_quantizer = true;
    std::vector<node_record*> pending{&start};
    const auto reach = [&](node_record* member) {
      if (!std::exchange(member->feeds_quantizer, true)) pending.push_back(member);
    };
    while (!pending.empty()) {
      const node_record& member = *pending.back();
      pending.pop_back();
      for (const use_link* use : member.inputs) {
        if (use->producer == nullptr) continue;
        const element_type element = use->producer->outputs[use->output].known.element;
        if (is_floating(element) || element == element_type::unknown) reach(use->producer);
      }
      for (const body_record* nested : member.bodies) std::ranges::for_each(nested->results, reach);
      if (const body_record* function = state_->function_called(member))
        std::ranges::for_each(function->results, reach);
      if (member.kind->hash != parameter_hash || member.scope == state_->main) continue;
      if (member.scope->parent != nullptr) {
        reach(member.scope->parent);
      } else {
        quantizing_.insert(member.scope);
      }
    }
  }

  graph_state* state_;
  bool has_marks_ = false;
  /// The functions whose arguments reach a quantizer.
  std::unordered_set<const body_record*> quantizing_;
};

}  // namespace regraft::detail
