// A stretch of the journal, which is undone unless it is kept. Its edits are first settled, can then still be
// looked at and refused, and only then become final.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/change.hpp"

namespace regraft::detail {

class journal_scope {
 public:
  explicit journal_scope(graph_state& state)
      : state_(&state),
        start_(state.journal.size()),
        first_new_id_(state.next_serial),
        outer_first_id_(std::exchange(state.innermost_first_id, first_new_id_)) {
    ++state.open_transactions;
  }
  journal_scope(const journal_scope&) = delete;
  journal_scope& operator=(const journal_scope&) = delete;
  ~journal_scope() {
    if (!open_) return;
    roll_back();
    close();
  }

  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] bool is_outermost() const { return state_->open_transactions == 1; }
  /// Nodes that were added here have at least this `id`.
  [[nodiscard]] std::uint32_t first_new_id() const { return first_new_id_; }
  /// Valid until the next edit.
  [[nodiscard]] std::span<const journal_entry> entries() const {
    return std::span(state_->journal).subspan(start_);
  }

  /// Whether anything but names and annotations has changed, apart from new nodes that nothing old reads.
  [[nodiscard]] bool has_edits() const {
    for (const journal_entry& entry : entries()) {
      if (entry.kind == edit_kind::relabelled) continue;
      if (entry.subject->serial < first_new_id_ || matters_unread(*entry.subject)) return true;
    }
    return false;
  }

  /// Settles last edits, if there are some and all keep the facts. Returns whether it did.
  [[nodiscard]] bool settle_if_only_moves(std::vector<node>& affected) {
    const auto end = state_->journal.end();
    auto entry = state_->journal.begin() + static_cast<std::ptrdiff_t>(start_);
    do {
      if (entry == end || !entry->keeps_facts) return false;
    } while (++entry != end);
    affected.clear();
    state_->settle_moves(start_, affected);
    return true;
  }

  /// Undoes the edits so far. The scope stays open.
  void roll_back() {
    if (state_->journal.size() > start_) state_->undo_to(start_);
  }

  /// See `graph_state::settle`.
  [[nodiscard]] std::optional<std::string> settle(std::vector<node>& affected, bool last_edits) {
    return state_->settle(start_, affected, last_edits);
  }

  /// Makes the edits final, or leaves them to the scope around this one.
  void keep() {
    if (is_outermost()) state_->forget_journal();
    close();
  }

  [[nodiscard]] change summary() const {
    change made;
    std::set<std::pair<const node_record*, std::size_t>> seen;
    const auto is_first = [&](const node_record* subject, std::size_t input) {
      return seen.emplace(subject, input).second;
    };
    for (const journal_entry& entry : entries()) {
      const node subject(entry.subject);
      if (entry.kind == edit_kind::added && subject) made.added.push_back(subject);
      if (entry.kind == edit_kind::relabelled || subject.id() >= first_new_id_) continue;
      if (is_erasure(entry)) {
        const node_record& victim = *entry.subject;
        for (const use_link* use : victim.inputs) {
          if (use->producer != nullptr && is_first(&victim, use->input))
            made.rewired.push_back({{subject, use->input}, source_of(*use)});
        }
        const bool named = !victim.name.empty() || victim.outputs.empty();
        made.removed.push_back({subject,
                                {victim.kind->domain, victim.kind->name},
                                named ? victim.name : victim.outputs[0].name});
      } else if (entry.kind == edit_kind::rewired && is_first(entry.subject, entry.input)) {
        made.rewired.push_back({{subject, entry.input}, {node(entry.producer), entry.output}});
      } else if (entry.kind == edit_kind::changed && subject &&
                 is_first(entry.subject, graph_state::whole_node)) {
        made.edited.push_back(subject);
      }
    }
    return made;
  }

 private:
  /// Whether a new node has effects, or is an input or an output of an old body.
  [[nodiscard]] bool matters_unread(const node_record& made) const {
    if (includes(made.kind->description.traits, trait::has_effects)) return true;
    if (made.kind->hash != result_hash && made.kind->hash != parameter_hash) return false;
    return made.scope->parent == nullptr || made.scope->parent->serial < first_new_id_;
  }

  void close() {
    open_ = false;
    state_->innermost_first_id = outer_first_id_;
    --state_->open_transactions;
  }

  graph_state* state_;
  std::size_t start_;
  std::uint32_t first_new_id_;
  std::uint32_t outer_first_id_;
  bool open_ = true;
};

}  // namespace regraft::detail
