// Offers every node to some patterns, and again each node that a rewrite comes near.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "regraft/core/detail/prefetch.hpp"
#include "regraft/rewrite/detail/editor.hpp"

namespace regraft::detail {

template <class Lazy = void>
class sweeper {
 public:
  sweeper(editor<>& edits, std::vector<pass_slot*> passes) : editor_(&edits), rules_(std::move(passes)) {}
  sweeper(const sweeper&) = delete;
  sweeper& operator=(const sweeper&) = delete;
  ~sweeper() {
    for (const std::vector<node_record*>* list : {&worklist_, &urgent_}) {
      for (node_record* member : *list) member->awaits_rewriting = false;
    }
    for (const op_kind* kind : editor_->state().kinds) kind->is_idle = false;
  }

  void run() {
    const graph_state& state = editor_->state();
    bool has_roots = false;
    for (const op_kind* kind : state.kinds) {
      kind->is_idle = rules_.at(*kind, state).empty();
      has_roots = has_roots || (kind->live_nodes > 0 && !kind->is_idle);
    }
    if (!has_roots) return;  // This spares a walk over all that the graph has.
    enqueue_all(body(state.main));
    for (body_record* function : state.functions) enqueue_all(body(function));
    if (editor_->books().is_watched()) {
      offer_all([&](const candidate& chosen, node root) { return editor_->apply(chosen, root); });
    } else {
      editor_->in_sweep([&] {
        offer_all([&](const candidate& chosen, node root) { return editor_->apply_unwatched(chosen, root); });
      });
    }
  }

 private:
  void enqueue_all(body scope) {
    const auto visit = [&](node_record& member) {
      prefetch_further_on(&member);
      enqueue(member, worklist_);
      if (!member.has_bodies) return;
      for (body_record* nested : member.bodies) enqueue_all(body(nested));
    };
    if (record_of(scope).in_order) {
      for (node_record* member = record_of(scope).first; member != nullptr; member = member->next)
        visit(*member);
    } else {
      for (const node member : scope.nodes()) visit(record_of(member));
    }
  }

  template <class Apply>
  void offer_all(const Apply& apply) {
    read_ahead coming;
    for (std::size_t next = 0; !editor_->books().is_stopped();) {
      node_record* root = nullptr;
      if (!urgent_.empty()) {
        root = urgent_.back();
        urgent_.pop_back();
      } else if (next < worklist_.size()) {
        root = worklist_[next++];
        coming.advance_to(*root);
      } else {
        return worklist_.clear();
      }
      if (!std::exchange(root->awaits_rewriting, false) || !root->alive) continue;
      for (const candidate& chosen : rules_[*root]) {
        if (!apply(chosen, node(root))) continue;
        revisit();
        break;
      }
    }
  }

  /// An op that is newer than the sweep may turn out to have no rules.
  [[gnu::always_inline]] static void enqueue(node_record& record, std::vector<node_record*>& list) {
    if (record.kind->is_idle || record.awaits_rewriting) return;
    record.awaits_rewriting = true;
    list.push_back(&record);
  }

  /// What lies further off, or reads a widely shared value, waits for the next sweep.
  [[gnu::always_inline]] void revisit() {
    constexpr std::size_t most_readers = 4;
    const std::span<const node> affected = editor_->affected();
    for (auto next = affected.rbegin(); next != affected.rend(); ++next) {
      if (!*next) continue;
      node_record& member = record_of(*next);
      enqueue(member, member.serial >= editor_->first_new_id() ? urgent_ : worklist_);
      if (member.outputs.size() != 1 || member.outputs[0].use_count > most_readers) continue;
      const use_link* use = member.outputs[0].first_use;
      for (std::uint32_t left = member.outputs[0].use_count; left > 0; --left, use = use->next)
        enqueue(*use->consumer, worklist_);
    }
  }

  editor<>* editor_;
  rule_index<> rules_;
  /// An entry counts only while its record is marked `awaits_rewriting`, which recycling a record undoes.
  std::vector<node_record*> worklist_;
  /// New nodes, which go before the worklist, the latest first.
  std::vector<node_record*> urgent_;
};

}  // namespace regraft::detail
