// The rewriter that passes are handed. Each attempt is settled, checked and judged before it becomes final.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regraft/match/explanation.hpp"
#include "regraft/rewrite/detail/node_maker.hpp"
#include "regraft/rewrite/detail/rounding_guard.hpp"
#include "regraft/rewrite/detail/rule_index.hpp"

namespace regraft::detail {

/// Speaks for the run's target.
class target_judge {
 public:
  target_judge(const target_judge&) = delete;
  target_judge& operator=(const target_judge&) = delete;

  [[nodiscard]] virtual bool may_take(const op_kind& kind) = 0;
  [[nodiscard]] virtual bool is_legal(node subject) = 0;
  /// The ops that a settled simplification made, and that the target could only take apart again.
  [[nodiscard]] virtual std::vector<op_id> unwanted_in(const change& made) = 0;
  /// Once it is undone: whether each of them stood for one that was no better.
  [[nodiscard]] virtual bool were_unwanted(std::span<const op_id> ops, const change& undone) = 0;

 protected:
  target_judge() = default;
  ~target_judge() = default;
};

class editor final : public node_maker {
 public:
  editor(graph_state& state, ledger& books) : state_(&state), books_(&books), guard_(state) {}
  editor(const editor&) = delete;
  editor& operator=(const editor&) = delete;
  ~editor() = default;

  [[nodiscard]] const run_options& options() const override { return books_->options(); }

  [[nodiscard]] bool is_exact() const override { return is_exact_at(frame_.root); }
  [[nodiscard]] bool is_exact_at(node subject) const override {
    return options().exact || (subject && record_of(subject).feeds_quantizer);
  }

  [[nodiscard]] bool is_legal(node subject) const override {
    return judge_ == nullptr || judge_->is_legal(subject);
  }

  [[nodiscard]] graph_state& state() const { return *state_; }
  [[nodiscard]] ledger& books() const { return *books_; }
  [[nodiscard]] rounding_guard& guard() { return guard_; }
  void set_judge(target_judge* judge) { judge_ = judge; }

  /// Tries a rule at `root`, in its pass's turn. If it fails, `why`, if given, says why.
  bool apply(const candidate& chosen, node root, std::string* why = nullptr) {
    const erased_pass& erased = *chosen.slot->pass;
    if (!erased.info.enters_bodies && !root.scope().is_main()) return false;
    return books_->in_turn_of(*chosen.slot, trials_ > 0, [&] {
      const bool reports = trials_ == 0 && books_->is_watched() && books_->wants_misses();
      if (why == nullptr && !reports) {
        const scoped_value<std::string*> unasked(first_refusal_, nullptr);
        return chosen.rule->rewrite_at(chosen.rule->held, root, *this, nullptr);
      }
      return apply_and_explain(chosen, root, why, reports);
    });
  }

  /// Runs a whole-graph pass on one body. What it does outside its attempts counts as rewrites too.
  void run(pass_slot& entry, body scope) {
    books_->in_turn_of(entry, false, [&] {
      begin_direct_edits(scope);
      entry.pass->run(entry.pass->policy.get(), scope, *this);
      end_direct_edits();
      return true;
    });
  }

  /// Runs `work`, in which attempts settle but are not counted, and then undoes all that it did.
  template <class Work>
  void in_sandbox(const Work& work) {
    const journal_scope undone(*state_);
    const scoped_value<int> deeper(trials_, trials_ + 1);
    const scoped_value<bool> outside(in_attempt_, false);
    work();
  }

  /// While `work` runs, the legalizer is at work: no rewrite is judged, and each is summarized.
  template <class Work>
  void while_lowering(const Work& work) {
    const scoped_value<bool> lowering(borrows_versions_, true);
    work();
  }

  [[nodiscard]] bool is_lowering() const { return borrows_versions_; }

  /// Of the latest rewrite that stood on trial, or while lowering.
  [[nodiscard]] change take_change() { return std::exchange(made_, {}); }
  /// Of the latest rewrite that became final: the nodes whose edges, attributes or input facts changed.
  [[nodiscard]] std::span<const node> affected() const { return affected_; }
  [[nodiscard]] std::uint32_t first_new_id() const { return latest_first_id_; }
  /// Whether a function has been rewritten since the last call.
  bool take_function_edits() { return std::exchange(edited_function_, false); }

 private:
  [[gnu::noinline]] bool apply_and_explain(const candidate& chosen, node root, std::string* why,
                                           bool reports) {
    std::string reason;
    near_miss closest;
    const scoped_value<std::string*> asked(first_refusal_, &reason);
    if (chosen.rule->rewrite_at(chosen.rule->held, root, *this, &closest)) return true;
    if (reason.empty() && !closest.expected.empty()) reason = to_string(closest);
    if (reports && !reason.empty()) books_->report_miss(root, reason);
    if (why != nullptr) *why = std::move(reason);
    return false;
  }

  void begin_direct_edits(body scope) {
    direct_edits_.emplace(*state_);
    frame_ = {.scope = scope, .first_new_id = direct_edits_->first_new_id(), .flaw = &direct_flaw_};
  }

  void end_direct_edits() {
    if (direct_flaw_) fail(*std::exchange(direct_flaw_, std::nullopt));
    if (!books_->is_stopped() && direct_edits_->has_edits()) {
      if (const outcome settled = settle(*direct_edits_, true); !settled) fail(settled.reason());
      finalize(*direct_edits_, {}, "");
    } else if (!books_->is_stopped()) {
      static_cast<void>(settle(*direct_edits_, true));  // Names and annotations alone.
      direct_edits_->keep();
    }
    direct_edits_.reset();
  }

  template <class Work>
  auto between_direct_edits(const Work& work) {
    if (!direct_edits_) return work();
    end_direct_edits();
    auto result = work();
    begin_direct_edits(frame_.scope);
    return result;
  }

  bool attempt_erased(node root, erased_call<outcome> rewrite) override {
    if (in_attempt_) return root && attempt_part(root, rewrite);
    return between_direct_edits([&] {
      if (books_->is_stopped() || !root) return false;
      const outcome result = attempt_whole(root, rewrite);
      if (!result) note_refusal(root, result);
      return static_cast<bool>(result);
    });
  }

  outcome trial_erased(node root, erased_call<outcome> rewrite,
                       erased_call<void, const change&> inspect) override {
    return between_direct_edits([&] {
      outcome result = refuse("the root was erased");
      in_sandbox([&] {
        if (root) result = attempt_whole(root, rewrite);
        if (result) inspect(take_change());
      });
      return result;
    });
  }

  [[nodiscard]] bool takes_erased(const op_id& op, int since) const override {
    const body_record& place = record_of(frame_.scope);
    return allows(place, op.domain, since) &&
           (judge_ == nullptr || judge_->may_take(state_->kind_of(op, opset_of(place, op.domain))));
  }

  /// Of several ways to match, the first is the one that the author had most in mind.
  void note_refusal(node root, const outcome& result) {
    if (first_refusal_ != nullptr) {
      if (first_refusal_->empty()) *first_refusal_ = result.reason();
    } else if (trials_ == 0 && books_->is_watched() && books_->wants_misses()) {
      books_->report_miss(root, result.reason());
    }
  }

  outcome run_rewrite(node root, std::uint32_t first_new_id, erased_call<outcome> rewrite) {
    std::optional<std::string> flaw;
    const scoped_value<frame> place(frame_, {root.scope(), root, first_new_id, &flaw});
    const scoped_value<bool> inside(in_attempt_, true);
    outcome result = rewrite();
    if (flaw) return refuse("", *flaw);
    return result;
  }

  bool attempt_part(node root, erased_call<outcome> rewrite) {
    const error_context where([&] { return message("at ", root); });
    journal_scope edits(*state_);
    const bool stands = static_cast<bool>(run_rewrite(root, frame_.first_new_id, rewrite));
    if (stands) edits.keep();
    return stands;
  }

  outcome attempt_whole(node root, erased_call<outcome> rewrite) {
    if (books_->current().pass->info.changes_rounding && record_of(root).feeds_quantizer)
      return refuse("it may change the rounding ahead of a quantizer");
    const std::string label = trials_ == 0 && books_->is_watched() ? to_string(root) : std::string();
    const root_names names(record_of(root));
    const error_context where([&] { return message("at ", label.empty() ? to_string(root) : label); });
    bool is_judged = judge_ != nullptr && trials_ == 0 && !borrows_versions_ &&
                     books_->current().simplifies && !root.callee();
    for (;; is_judged = false) {
      journal_scope edits(*state_);
      if (outcome result = run_rewrite(root, edits.first_new_id(), rewrite); !result) return result;
      if (!edits.has_edits()) return refuse("the rewrite changed nothing");
      if (outcome settled = settle(edits, trials_ == 0 && !is_judged); !settled) return settled;
      if (is_judged) {
        const change made = edits.summary();
        if (const std::vector<op_id> unwanted = judge_->unwanted_in(made); !unwanted.empty()) {
          edits.roll_back();
          if (judge_->were_unwanted(unwanted, made)) continue;
          return refuse("the target does not take ", unwanted.front());
        }
      }
      if (trials_ == 0 && state_->next_serial != edits.first_new_id()) derive_names(edits, names);
      finalize(edits, root, label);
      return {};
    }
  }

  outcome settle(journal_scope& edits, bool last_edits) {
    std::vector<node>& affected = trials_ > 0 ? affected_on_trial_ : affected_;
    affected.clear();
    if (const std::optional<std::string> cause = edits.settle(affected, last_edits)) {
      if (trials_ == 0) fail(*cause);
      return refuse("", *cause);
    }
    for (const journal_entry& entry : edits.entries()) {
      if (is_erasure(entry) || !may_break_signature(entry)) continue;
      if (const auto misfit = nonconformity(node(entry.subject))) return refuse("", *misfit);
    }
    guard_.follow(affected);
    return {};
  }

  /// A node that merely reads another value of the same type stays as valid, or not, as its source had it.
  static bool may_break_signature(const journal_entry& entry) {
    if (entry.kind == edit_kind::relabelled || !entry.subject->alive ||
        entry.subject->kind->description.signatures.empty())
      return false;
    if (entry.kind != edit_kind::rewired) return true;
    if (entry.subject->serial >= entry.subject->owner->innermost_first_id) return false;
    if (entry.producer == nullptr || entry.input >= entry.subject->inputs.size()) return true;
    const use_link& use = *entry.subject->inputs[entry.input];
    return use.producer == nullptr || use.producer->outputs[use.output].known.element !=
                                          entry.producer->outputs[entry.output].known.element;
  }

  void finalize(journal_scope& edits, node root, std::string_view label) {
    if (trials_ > 0 || borrows_versions_ || books_->is_watched()) made_ = edits.summary();
    edits.keep();
    if (trials_ > 0) return;
    latest_first_id_ = edits.first_new_id();
    if (!state_->functions.empty()) {
      edited_function_ = edited_function_ || std::ranges::any_of(affected_, [](node member) {
                           return member && !member.scope().root().is_main();
                         });
    }
    if (borrows_versions_) books_->allow_for_lowering();
    books_->count_rewrite(root, label, made_);
  }

  graph_state* state_;
  ledger* books_;
  rounding_guard guard_;
  target_judge* judge_ = nullptr;
  bool in_attempt_ = false;
  /// Open while a whole-graph pass is between attempts.
  std::optional<journal_scope> direct_edits_;
  std::optional<std::string> direct_flaw_;
  /// Where the rule that is being applied is to say why it failed, if anyone asks.
  std::string* first_refusal_ = nullptr;

  change made_;
  std::vector<node> affected_;
  std::vector<node> affected_on_trial_;
  std::uint32_t latest_first_id_ = 0;
  bool edited_function_ = false;
};

}  // namespace regraft::detail
