// A group of edits that takes effect whole or not at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "regraft/core/infer_shapes.hpp"

namespace regraft {
namespace detail {

/// Infers the nodes that edits reach, producers first, and stops wherever the facts come out as before.
class reinference {
 public:
  reinference(graph_state& state, std::vector<node>& affected)
      : state_(&state), engine_(state), affected_(&affected) {}
  reinference(const reinference&) = delete;
  reinference& operator=(const reinference&) = delete;
  ~reinference() {
    for (const auto& [level, record] : queue_) record->awaits_inference = false;
  }

  void schedule(node_record& subject) {
    if (!subject.alive || subject.awaits_inference) return;
    subject.awaits_inference = true;
    queue_.emplace_back(std::pair(subject.level, subject.serial), &subject);
    std::ranges::push_heap(queue_, std::greater{});
  }

  void schedule_readers(const out_port& source) {
    any_use(source.record(), [&](const use_link& use) {
      schedule(*use.consumer);
      return false;
    });
  }

  void run() {
    // The levels may be out of date, so a node can meet a mix of old and new facts. It is inferred
    // again when the rest arrive; only a contradiction that remains at the end is real.
    std::vector<node> doubted;
    for (std::size_t steps_left = (4 * state_->live_nodes) + 64; !queue_.empty(); --steps_left) {
      if (steps_left == 0) return infer_all(*state_);
      std::ranges::pop_heap(queue_, std::greater{});
      const node subject(queue_.back().second);
      queue_.pop_back();
      subject.record().awaits_inference = false;
      affected_->push_back(subject);
      if (subject.is<builtin_ops::result>()) schedule_users_of_body(*subject.record().scope);
      if (engine_.infer(subject, [&](const out_port& output) { schedule_readers(output); }))
        doubted.push_back(subject);
    }
    for (const node subject : doubted) {
      if (const auto cause = engine_.infer(subject, [](const out_port&) {})) fail(*cause);
    }
  }

 private:
  /// A function's callers need nothing, since a rewrite keeps what the function computes.
  void schedule_users_of_body(const body_record& scope) {
    if (scope.parent != nullptr) schedule(*scope.parent);
  }

  graph_state* state_;
  inference_engine engine_;
  std::vector<node>* affected_;
  std::vector<std::pair<std::pair<std::uint32_t, std::uint32_t>, node_record*>> queue_;
};

}  // namespace detail

/// Journals every edit to the graph while it lives, and undoes them all unless it is committed.
/// Transactions nest; an inner commit leaves the decision to the outer one.
class transaction {
 public:
  explicit transaction(const graph& whole) : transaction(whole.main()) {}
  explicit transaction(body scope)
      : state_(scope.record().owner),
        start_(state_->journal.size()),
        outer_start_(std::exchange(state_->innermost_start, start_)),
        first_new_id_(state_->next_serial) {
    ++state_->open_transactions;
  }
  transaction(const transaction&) = delete;
  transaction& operator=(const transaction&) = delete;
  ~transaction() {
    if (!open_) return;
    roll_back();
    close();
  }

  /// Whether anything but names and annotations has changed, apart from new nodes that nothing old reads.
  [[nodiscard]] bool has_edits() const {
    return std::ranges::any_of(entries(), [&](const detail::journal_entry& entry) {
      if (entry.kind == detail::edit_kind::relabelled) return false;
      return entry.subject->serial < first_new_id_ || entry.subject->kind->hash == detail::result_hash ||
             entry.subject->kind->hash == detail::parameter_hash ||
             includes(entry.subject->kind->description.traits, trait::has_effects);
    });
  }

  /// Nodes that this transaction added have at least this `id`.
  [[nodiscard]] std::uint32_t first_new_id() const { return first_new_id_; }
  [[nodiscard]] bool added(node subject) const { return subject.id() >= first_new_id_; }

  /// Undoes the edits so far. The transaction stays open.
  void roll_back() { state_->undo_to(start_); }

  /// Erases the nodes that the edits left unread, and brings the facts up to date. If that fails, the
  /// edits are undone. Appends to `affected` the nodes whose edges, attributes or input facts changed.
  void commit(std::vector<node>& affected) {
    if (!open_) fail("the transaction is already committed");
    if (state_->open_transactions == 1) {
      erase_unread();
      const bool current = std::exchange(state_->facts_current, false);
      report_and_infer(affected, current);
      state_->facts_current = current;
      for (const detail::journal_entry& entry : entries()) {
        if (entry.kind == detail::edit_kind::erased) state_->release(*entry.subject);
      }
      state_->journal.clear();
      state_->undo_steps.clear();
    }
    close();
  }

  void commit() {
    std::vector<node> affected;
    commit(affected);
  }

 private:
  [[nodiscard]] std::span<const detail::journal_entry> entries() const {
    return std::span(state_->journal).subspan(start_);
  }

  void close() {
    open_ = false;
    state_->innermost_start = outer_start_;
    --state_->open_transactions;
  }

  /// Erasing appends to the journal, so this one loop also reaches what fed the erased nodes.
  void erase_unread() {
    for (std::size_t index = start_; index < state_->journal.size(); ++index) {
      const detail::journal_entry entry = state_->journal[index];
      if (entry.producer != nullptr &&
          (!entry.producer->alive || entry.producer->outputs[entry.output].use_count > 0))
        continue;
      const node candidate(entry.kind == detail::edit_kind::added ? entry.subject : entry.producer);
      if (candidate && !candidate.is<builtin_ops::parameter, builtin_ops::result>() && !candidate.is_used() &&
          !has_effects(candidate)) {
        candidate.erase();
      }
    }
  }

  /// Whether a rewired input now reads the same facts as before, so that its node needs no inference.
  [[nodiscard]] bool reads_same_facts(const detail::journal_entry& entry) const {
    if (entry.producer == nullptr || entry.input >= state_->inputs(*entry.subject).size()) return false;
    const detail::use_link& use = state_->input(*entry.subject, entry.input);
    return use.producer != nullptr &&
           identical(use.producer->outputs[use.output].known, entry.producer->outputs[entry.output].known);
  }

  void report_and_infer(std::vector<node>& affected, bool infer) {
    detail::reinference pending(*state_, affected);
    for (const detail::journal_entry& entry : entries()) {
      if (entry.kind == detail::edit_kind::relabelled) continue;
      if (entry.producer != nullptr && entry.producer->alive) affected.emplace_back(entry.producer);
      if (!entry.subject->alive) continue;
      if (!infer || (entry.kind == detail::edit_kind::rewired && reads_same_facts(entry))) {
        affected.emplace_back(entry.subject);
        continue;
      }
      pending.schedule(*entry.subject);
      // Facts that were declared, or inferred early, look unchanged to inference.
      if (entry.kind == detail::edit_kind::changed) {
        for (const out_port& output : node(entry.subject).outputs()) pending.schedule_readers(output);
      }
    }
    pending.run();
  }

  detail::graph_state* state_;
  std::size_t start_;
  std::size_t outer_start_;
  std::uint32_t first_new_id_;
  bool open_ = true;
};

}  // namespace regraft
