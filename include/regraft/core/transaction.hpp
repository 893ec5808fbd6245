// A group of edits that takes effect whole or not at all.
#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {

/// What a transaction did. The handles of erased nodes in it still compare, hash and give their `id`.
struct change {
  struct removal {
    node was;
    op_id op;
    /// Its own or else its first output's.
    std::string_view name;
  };

  /// An input of an old node, erased since or not, and what it read before.
  struct rewiring {
    in_port reader;
    out_port earlier;
  };

  std::vector<node> added;
  /// Old nodes whose attributes, ports or bodies were changed.
  std::vector<node> edited;
  std::vector<removal> removed;
  std::vector<rewiring> rewired;
};

/// Journals every edit to the graph while it lives, and undoes them all unless it is committed.
/// Transactions nest; an inner commit leaves the decision to the outer one.
class transaction {
 public:
  explicit transaction(const std::same_as<graph> auto& whole) : transaction(whole.main()) {}
  explicit transaction(body scope)
      : state_(scope.record().owner),
        start_(state_->journal.size()),
        first_new_id_(state_->next_serial),
        outer_first_id_(std::exchange(state_->innermost_first_id, first_new_id_)) {
    ++state_->open_transactions;
  }
  transaction(const transaction&) = delete;
  transaction& operator=(const transaction&) = delete;
  ~transaction() {
    if (!open_) return;
    roll_back();
    close();
  }

  /// For the engine: whether anything but names and annotations has changed, apart from new nodes that
  /// nothing old reads.
  [[nodiscard]] bool has_edits() const {
    for (std::size_t index = start_; index < state_->journal.size(); ++index) {
      const detail::journal_entry& entry = state_->journal[index];
      if (entry.kind == detail::edit_kind::relabelled) continue;
      if (entry.subject->serial < first_new_id_ || matters_unread(*entry.subject)) return true;
    }
    return false;
  }

  /// For the engine: nodes that this transaction added have at least this `id`.
  [[nodiscard]] std::uint32_t first_new_id() const { return first_new_id_; }

  /// Undoes the edits so far. The transaction stays open.
  void roll_back() {
    if (state_->journal.size() > start_) state_->undo_to(start_);
  }

  /// Erases the nodes that the edits left unread, and brings the facts up to date. If that fails, the
  /// edits are undone.
  void commit() {
    std::vector<node> affected;
    commit(affected);
  }

  /// For the engine: also appends to `affected` the nodes whose edges, attributes or input facts changed.
  void commit(std::vector<node>& affected, change* summary = nullptr) {
    if (!open_) fail("the transaction is already committed");
    if (state_->open_transactions == 1) state_->commit(affected, summary);
    close();
  }

 private:
  /// Whether a new node has effects, or is an input or an output of an old body.
  [[nodiscard]] bool matters_unread(const detail::node_record& made) const {
    if (includes(made.kind->description.traits, trait::has_effects)) return true;
    if (made.kind->hash != detail::result_hash && made.kind->hash != detail::parameter_hash) return false;
    return made.scope->parent == nullptr || made.scope->parent->serial < first_new_id_;
  }

  void close() {
    open_ = false;
    state_->innermost_first_id = outer_first_id_;
    --state_->open_transactions;
  }

  detail::graph_state* state_;
  std::size_t start_;
  std::uint32_t first_new_id_;
  std::uint32_t outer_first_id_;
  bool open_ = true;
};

}  // namespace regraft
