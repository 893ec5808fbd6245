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

template <class Lazy>
class editor final : public node_maker<> {
 public:
  editor(graph_state& state, ledger<>& books) : state_(&state), books_(&books), guard_(state) {}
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
  [[nodiscard]] ledger<>& books() const { return *books_; }
  [[nodiscard]] rounding_guard<>& guard() { return guard_; }
  void set_judge(target_judge* judge) { judge_ = judge; }

  /// Tries a rule at `root`, in its pass's turn. If it fails, `why`, if given, says why.
  bool apply(const candidate& chosen, node root, std::string* why = nullptr) {
    const erased_pass& erased = *chosen.slot->pass;
    if ((!erased.info.enters_bodies && !root.scope().is_main()) ||
        !chosen.rule->admits(*record_of(root).kind))
      return false;
    return books_->in_turn_of(*chosen.slot, trials_ > 0, [&] {
      const bool reports = trials_ == 0 && books_->is_watched() && books_->wants_misses();
      if (why == nullptr && !reports) {
        const scoped_value<std::string*> unasked(first_refusal_, nullptr);
        return chosen.rule->rewrite_at(chosen.rule->held, root, *this, nullptr);
      }
      return apply_and_explain(chosen, root, why, reports);
    });
  }

  /// Runs `work`, which may call `apply_unwatched`.
  template <class Work>
  void in_sweep(const Work& work) {
    const scoped_value<std::string*> unasked(first_refusal_, nullptr);
    books_->in_many_turns(work);
  }

  /// A quicker `apply`, for a root that the rule admits, where no observer is to hear of the turn.
  [[gnu::always_inline]] bool apply_unwatched(const candidate& chosen, node root) {
    if (!chosen.slot->pass->info.enters_bodies && !root.scope().is_main()) return false;
    books_->give_turn(*chosen.slot);
    return chosen.rule->rewrite_at(chosen.rule->held, root, *this, nullptr);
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
    if (in_attempt_ || direct_edits_) return attempt_among_edits(root, rewrite);
    return attempt_alone(root, rewrite);
  }

  [[gnu::noinline]] bool attempt_among_edits(node root, erased_call<outcome> rewrite) {
    if (in_attempt_) return root && attempt_part(root, rewrite);
    return between_direct_edits([&] { return attempt_alone(root, rewrite); });
  }

  [[gnu::always_inline]] bool attempt_alone(node root, erased_call<outcome> rewrite) {
    if (books_->is_stopped() || !root) return false;
    const outcome result = attempt_whole(root, rewrite);
    if (!result) note_refusal(root, result);
    return static_cast<bool>(result);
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

  [[gnu::always_inline]] outcome run_rewrite(node root, std::uint32_t first_new_id,
                                             erased_call<outcome> rewrite) {
    std::optional<std::string> flaw;
    const scoped_value<frame> place(frame_, {root.scope(), root, first_new_id, &flaw});
    const scoped_value<bool> inside(in_attempt_, true);
    outcome result = rewrite();
    if (flaw) result = refuse("", *flaw);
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
    const node_record& record = record_of(root);
    if (record.feeds_quantizer && books_->current().pass->info.changes_rounding)
      return refuse("it may change the rounding ahead of a quantizer");
    if (trials_ > 0 || borrows_versions_ || books_->is_watched() || is_judged(root))
      return attempt_in_full(root, rewrite);
    const error_context where([&] { return message("at ", root); });
    journal_scope edits(*state_);
    outcome result = run_rewrite(root, edits.first_new_id(), rewrite);
    if (!result) return result;
    if (edits.settle_if_only_moves(affected_)) {
      guard_.follow(affected_);
    } else if (result = settle_and_name(edits, record, true); !result) {
      return result;
    }
    edits.keep();
    count(edits, root, {});
    return result;
  }

  [[nodiscard]] bool is_judged(node root) const {
    return judge_ != nullptr && trials_ == 0 && !borrows_versions_ && books_->current().simplifies &&
           !root.callee();
  }

  /// For an attempt that is on trial, lowers, is watched, or must please the target.
  [[gnu::noinline]] outcome attempt_in_full(node root, erased_call<outcome> rewrite) {
    const node_record& record = record_of(root);
    const std::string label = trials_ == 0 && books_->is_watched() ? to_string(root) : std::string();
    const error_context where([&] { return message("at ", label.empty() ? to_string(root) : label); });
    for (bool judged = is_judged(root);; judged = false) {
      journal_scope edits(*state_);
      if (outcome result = run_rewrite(root, edits.first_new_id(), rewrite); !result) return result;
      if (outcome settled = settle_and_name(edits, record, trials_ == 0 && !judged); !settled) return settled;
      if (judged) {
        const change made = edits.summary();
        if (const std::vector<op_id> unwanted = judge_->unwanted_in(made); !unwanted.empty()) {
          edits.roll_back();
          if (judge_->were_unwanted(unwanted, made)) continue;
          return refuse("the target does not take ", unwanted.front());
        }
      }
      finalize(edits, root, label);
      return {};
    }
  }

  [[gnu::noinline]] outcome settle_and_name(journal_scope& edits, const node_record& root, bool last_edits) {
    if (!edits.has_edits()) return refuse("the rewrite changed nothing");
    if (outcome settled = settle(edits, last_edits); !settled) return settled;
    if (trials_ == 0 && state_->next_serial != edits.first_new_id()) derive_names(edits, root_names(root));
    return {};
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
    if (borrows_versions_) books_->allow_for_lowering();
    count(edits, root, label);
  }

  [[gnu::always_inline]] void count(const journal_scope& edits, node root, std::string_view label) {
    latest_first_id_ = edits.first_new_id();
    if (!state_->functions.empty()) note_function_edits();
    books_->count_rewrite(root, label, made_);
  }

  [[gnu::noinline]] void note_function_edits() {
    edited_function_ = edited_function_ || std::ranges::any_of(affected_, [](node member) {
                         return member && !member.scope().root().is_main();
                       });
  }

  graph_state* state_;
  ledger<>* books_;
  rounding_guard<> guard_;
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
