// Offers every node to some patterns, and again each node that a rewrite comes near.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "regraft/core/detail/prefetch.hpp"
#include "regraft/rewrite/detail/editor.hpp"

namespace regraft::detail {

class sweeper {
 public:
  sweeper(editor& edits, std::vector<pass_slot*> passes) : editor_(&edits), rules_(std::move(passes)) {}
  sweeper(const sweeper&) = delete;
  sweeper& operator=(const sweeper&) = delete;
  ~sweeper() {
    for (const std::vector<node_record*>* list : {&worklist_, &urgent_}) {
      for (node_record* member : *list) member->awaits_rewriting = false;
    }
  }

  void run() {
    const graph_state& state = editor_->state();
    const ledger& books = editor_->books();
    // This spares a walk over all that the graph has.
    if (std::ranges::none_of(state.kinds, [&](const op_kind* kind) {
          return kind->live_nodes > 0 && !rules_.at(*kind, state).empty();
        }))
      return;
    enqueue_all(body(state.main));
    for (body_record* function : state.functions) enqueue_all(body(function));
    read_ahead coming;
    for (std::size_t next = 0; (!urgent_.empty() || next < worklist_.size()) && !books.is_stopped();) {
      if (urgent_.empty()) coming.advance_to(*worklist_[next]);
      node_record* const root = urgent_.empty() ? worklist_[next++] : urgent_.back();
      if (!urgent_.empty()) urgent_.pop_back();
      if (std::exchange(root->awaits_rewriting, false) && root->alive) offer(*root);
    }
    if (!books.is_stopped()) worklist_.clear();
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

  void offer(node_record& root) {
    for (const candidate& chosen : rules_[root]) {
      if (editor_->apply(chosen, node(&root))) return revisit();
    }
  }

  [[gnu::always_inline]] void enqueue(node_record& record, std::vector<node_record*>& list) {
    if (record.awaits_rewriting || rules_[record].empty()) return;
    record.awaits_rewriting = true;
    list.push_back(&record);
  }

  /// What lies further off, or reads a widely shared value, waits for the next sweep.
  void revisit() {
    constexpr std::size_t most_readers = 4;
    const std::span<const node> affected = editor_->affected();
    node previous;
    for (auto next = affected.rbegin(); next != affected.rend(); ++next) {
      if (std::exchange(previous, *next) == *next || !*next) continue;
      node_record& member = record_of(*next);
      enqueue(member, member.serial >= editor_->first_new_id() ? urgent_ : worklist_);
      if (member.outputs.size() != 1 || member.outputs[0].use_count > most_readers) continue;
      any_use(member.outputs[0], [&](const use_link& use) {
        enqueue(*use.consumer, worklist_);
        return false;
      });
    }
  }

  editor* editor_;
  rule_index rules_;
  /// An entry counts only while its record is marked `awaits_rewriting`, which recycling a record undoes.
  std::vector<node_record*> worklist_;
  /// New nodes, which go before the worklist, the latest first.
  std::vector<node_record*> urgent_;
};

}  // namespace regraft::detail
