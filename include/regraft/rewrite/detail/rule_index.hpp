// Finds the rules that can have an op at their root, so that a rule costs nothing at other nodes.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "regraft/rewrite/detail/ledger.hpp"

namespace regraft::detail {

struct candidate {
  pass_slot* slot = nullptr;
  const erased_rule* rule = nullptr;
};

template <class Lazy = void>
class rule_index {
 public:
  rule_index() = default;
  explicit rule_index(std::vector<pass_slot*> passes) : passes_(std::move(passes)) {}

  [[nodiscard]] const std::vector<pass_slot*>& passes() const { return passes_; }

  /// In the order of the passes. It stays valid for as long as the index does.
  [[gnu::always_inline]] std::span<const candidate> operator[](const node_record& root) {
    return at(*root.kind, *root.owner);
  }

  [[gnu::always_inline]] std::span<const candidate> at(const op_kind& kind, const graph_state& state) {
    if (kind.index >= by_kind_.size()) extend(state);
    return by_kind_[kind.index];
  }

 private:
  [[gnu::noinline]] void extend(const graph_state& state) {
    for (const op_kind* kind : std::span(state.kinds).subspan(by_kind_.size())) {
      std::vector<candidate>& found = by_kind_.emplace_back();
      for (pass_slot* entry : passes_) {
        for (const erased_rule& rule : entry->pass->rules) {
          if (rule.admits(*kind)) found.push_back({entry, &rule});
        }
      }
    }
  }

  std::vector<pass_slot*> passes_;
  std::vector<std::vector<candidate>> by_kind_;
};

}  // namespace regraft::detail
