// A group of edits that takes effect whole or not at all.
#pragma once

#include <concepts>
#include <vector>

#include "regraft/core/change.hpp"
#include "regraft/core/detail/journal_scope.hpp"

namespace regraft {

/// Journals every edit to the graph while it lives, and undoes them all unless it is committed.
/// Transactions nest; an inner commit leaves the decision to the outer one.
class transaction {
 public:
  explicit transaction(const std::same_as<graph> auto& whole) : transaction(whole.main()) {}
  explicit transaction(body scope) : edits_(*detail::record_of(scope).owner) {}

  /// Undoes the edits so far. The transaction stays open.
  void roll_back() { edits_.roll_back(); }

  /// Erases the nodes that the edits left unread, and brings the facts up to date. If that fails, the
  /// edits are undone.
  void commit() {
    if (!edits_.is_open()) fail("the transaction is already committed");
    if (edits_.is_outermost()) {
      std::vector<node> affected;
      if (const auto cause = edits_.settle(affected, true)) fail(*cause);
    }
    edits_.keep();
  }

 private:
  detail::journal_scope edits_;
};

}  // namespace regraft
