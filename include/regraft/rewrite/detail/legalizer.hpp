// Brings a graph to what its target takes, and keeps simplification from working against that.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "regraft/rewrite/detail/clean_up.hpp"
#include "regraft/rewrite/detail/leftovers.hpp"

namespace regraft::detail {

template <class Lazy = void>
class legalizer final : public target_judge {
 public:
  legalizer(editor<>& edits, const target_rules& rules)
      : editor_(&edits), opset_(rules.opset), legal_(rules), plans_(edits, legal_) {}
  legalizer(const legalizer&) = delete;
  legalizer& operator=(const legalizer&) = delete;
  ~legalizer() = default;

  /// The target's own rules go first over the whole graph, so that no stock rule takes apart what one of them
  /// could have fused.
  void run() {
    constexpr int most_rounds = 8;
    const ledger<>& books = editor_->books();
    const body main(editor_->state().main);
    if (!first_made_id_) first_made_id_ = editor_->state().next_serial;
    transaction tidying(main);
    erase_dead_nodes(main);
    tidying.commit();
    editor_->while_lowering([&] {
      for (int round = 0; round < most_rounds && !books.is_stopped(); ++round) {
        const std::size_t before = books.total();
        if (!plans_.own_rules().passes().empty()) lower_all(main, true);
        lower_all(main, false);
        if (opset_) {
          // What stays illegal must still be of the model's opset.
          legal_.set_lenient(true);
          lower_all(main, false);
          legal_.set_lenient(false);
        }
        if (books.total() == before) break;
      }
    });
  }

  /// Gives each body the target's opset, if that is another. The nodes keep their own until rules restate
  /// them.
  bool change_opset() {
    if (!opset_) return false;
    std::vector<body_record*> roots = editor_->state().functions;
    roots.push_back(editor_->state().main);
    bool changed = false;
    for (body_record* root : roots) changed = std::exchange(root->opsets[""], *opset_) != *opset_ || changed;
    legal_.forget_functions();
    return changed;
  }

  std::vector<leftover> leftovers() {
    std::vector<leftover> found;
    legal_.forget_functions();
    editor_->while_lowering(
        [&] { found = leftover_finder<>(legal_, plans_).find(body(editor_->state().main)); });
    return found;
  }

  bool may_take(const op_kind& kind) override {
    const graph_state& state = editor_->state();
    return !legal_.forms_of(kind, state).empty() ||
           ((!has_run() || editor_->is_lowering()) && !plans_.own_rules().at(kind, state).empty());
  }

  bool is_legal(node subject) override { return legal_.is_legal(subject); }

  std::vector<op_id> unwanted_in(const change& made) override {
    std::vector<op_id> unwanted;
    for (const node member : planner<>::left_by(made, {})) {
      if (!is_wanted(member) && !fuses_further(member)) unwanted.push_back(member.op());
    }
    return unwanted;
  }

  bool were_unwanted(std::span<const op_id> ops, const change& undone) override {
    std::vector<node> earlier = undone.edited;
    for (const change::removal& removed : undone.removed) earlier.push_back(removed.was);
    std::vector<op_id> excused;
    const auto holds = [](std::span<const op_id> all, const op_id& op) {
      return std::ranges::find(all, op) != all.end();
    };
    for (const node old : earlier) {
      if (!holds(excused, old.op()) && holds(ops, old.op()) && !is_wanted(old)) excused.push_back(old.op());
    }
    return std::ranges::all_of(ops, [&](const op_id& op) { return holds(excused, op); });
  }

 private:
  [[nodiscard]] bool has_run() const { return first_made_id_.has_value(); }

  /// Whether the node is legal or, while the legalizer is still to come, a rule of the target's own takes it.
  bool is_wanted(node subject) {
    bool wanted = legal_.is_legal(subject);
    if (!wanted && !has_run())
      editor_->while_lowering([&] { wanted = plans_.own_plan(subject).has_value(); });
    return wanted;
  }

  /// Whether a further simplification turns the node and its reader into something wanted.
  bool fuses_further(node subject) {
    const node reader = subject.output_count() == 1 ? subject.out().destination().consumer() : node();
    if (!reader) return false;
    bool fuses = false;
    for (const candidate& chosen : plans_.simplifying_rules()[record_of(reader)]) {
      editor_->in_sandbox([&] {
        fuses = editor_->apply(chosen, reader) && !subject &&
                std::ranges::all_of(planner<>::left_by(editor_->take_change(), {}),
                                    [&](node member) { return is_wanted(member); });
      });
      if (fuses) return true;
    }
    return fuses_by_own_rule(subject, reader);
  }

  bool fuses_by_own_rule(node subject, node reader) {
    bool fuses = false;
    if (has_run()) return fuses;
    editor_->while_lowering([&] {
      const std::optional<plan> found = plans_.own_plan(reader);
      if (found) editor_->in_sandbox([&] { fuses = plans_.follow(*found, reader) && !subject; });
    });
    return fuses;
  }

  void lower_all(body main, bool own_only) {
    plans_.forget_failures();
    lowered_functions_.clear();
    lower_body(main, own_only);
  }

  /// Readers come before their producers, so that a fusion finds its parts whole, and bodies before their
  /// holders.
  void lower_body(body scope, bool own_only) {
    std::vector<node> pending = scope.nodes();
    while (!pending.empty() && !editor_->books().is_stopped()) {
      const node subject = pending.back();
      pending.pop_back();
      if (!subject || !is_operation(subject)) continue;
      for (const body nested : subject.bodies()) lower_body(nested, own_only);
      if (legal_.needs_function(subject) && lowered_functions_.insert(subject.callee()).second) {
        lower_body(subject.callee(), own_only);
        legal_.forget_functions();
      }
      const std::optional<plan> found = plan_for(subject, own_only);
      if (!found) continue;
      // Its reader may fuse with what it becomes.
      const node reader = subject.output_count() == 1 ? subject.out().destination().consumer() : node();
      if (plans_.follow(*found, subject) && own_only && reader && !reader.has_bodies())
        pending.push_back(reader);
    }
  }

  /// At a node that is legal already, a rule must not add nodes, and must save one if the node is itself the
  /// legalizer's work. So rules that undo each other come to an end.
  std::optional<plan> plan_for(node subject, bool own_only) {
    if (own_only && plans_.own_rules()[record_of(subject)].empty()) return std::nullopt;
    if (!legal_.is_legal(subject)) return own_only ? plans_.own_plan(subject) : plans_.any_plan(subject);
    if (!own_only) return std::nullopt;
    return plans_.own_plan(subject, subject.id() < first_made_id_ ? 0 : -1);
  }

  editor<>* editor_;
  std::optional<int> opset_;
  legality<> legal_;
  planner<> plans_;
  /// Nothing until the legalizer has run.
  std::optional<std::uint32_t> first_made_id_;
  std::unordered_set<body> lowered_functions_;
};

}  // namespace regraft::detail
