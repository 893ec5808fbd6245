// Decides which passes run, and when. Its code is the same however many passes there are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "regraft/rewrite/detail/legalizer.hpp"
#include "regraft/rewrite/detail/ordering.hpp"
#include "regraft/rewrite/detail/sweeper.hpp"

namespace regraft::detail {

/// It and its parts are templates so that only a file which runs a pipeline compiles them.
template <class Graph>
class driver {
 public:
  driver(const Graph& whole, std::span<const erased_pass> passes, const std::vector<std::size_t>& order,
         run_options options)
      : graph_(&whole),
        state_(record_of(whole.main()).owner),
        books_(std::move(options), slots_for(passes, order), state_->live_nodes),
        editor_(*state_, books_) {
    const auto require_known = [&](std::span<const std::string> names) {
      for (const std::string& name : names) {
        if (std::ranges::none_of(books_.slots(),
                                 [&](const pass_slot& entry) { return entry.pass->info.name == name; }))
          fail("there is no pass named '", name, "'");
      }
    };
    const run_options& asked = books_.options();
    for (const auto* names : {&asked.only, &asked.enable, &asked.disable}) require_known(*names);
    for (const observer* watcher : asked.observers) require_known(watcher->named_passes());
  }

  report run() {
    if (!state_->facts_current) state_->infer_all();
    for (observer* watcher : books_.options().observers) watcher->started(*graph_);
    editor_.guard().mark_all();
    find_simplifications();
    if (books_.options().target.is_declared()) prepare_target();

    // The legalizer has its turn where the first of the target's own rules stands.
    std::vector<pass_slot*> ahead;
    std::vector<pass_slot*> behind;
    bool has_passed_rule = false;
    for (pass_slot& entry : books_.slots()) {
      has_passed_rule = has_passed_rule || (entry.is_rule() && entry.is_own);
      const pass_info& info = entry.pass->info;
      if (!entry.is_rule())
        (has_passed_rule || info.on_demand || info.stage == phase::last ? behind : ahead).push_back(&entry);
    }
    run_steps(ahead);
    legalize_and_simplify();
    const std::size_t legalized_at = books_.total();
    run_steps(behind);
    if (legalizer_ && books_.total() != legalized_at) legalize();

    report done{.target = books_.options().target.name()};
    for (const pass_slot& entry : books_.slots())
      done.passes.push_back({entry.pass->info.name, entry.rewrites, entry.selected && has_run(entry)});
    if (legalizer_) done.leftovers = legalizer_->leftovers();
    return done;
  }

 private:
  static std::vector<pass_slot> slots_for(std::span<const erased_pass> passes,
                                          const std::vector<std::size_t>& order) {
    std::vector<pass_slot> slots;
    slots.reserve(order.size());
    for (const std::size_t index : order) slots.push_back({&passes[index]});
    return slots;
  }

  void find_simplifications() {
    for (const pass_slot& member : books_.slots()) {
      if (!member.pass->info.reruns || member.pass->info.group.empty() || member.simplifies) continue;
      for (pass_slot& entry : books_.slots()) {
        if (in_one_group(entry.pass->info, member.pass->info)) entry.simplifies = true;
      }
    }
  }

  /// The rules and the simplifications are chosen now, since trials may call on them at any time.
  void prepare_target() {
    const target_rules& rules = record_of(books_.options().target);
    for (pass_slot& entry : books_.slots()) {
      entry.is_own = std::ranges::any_of(
          rules.lowerings, [&](const erased_pass& own) { return own.info.id == entry.pass->info.id; });
      if (entry.lowers() || entry.simplifies) entry.selected = is_selected(entry);
    }
    editor_.set_judge(&legalizer_.emplace(editor_, rules));
  }

  [[nodiscard]] bool has_run(const pass_slot& entry) const {
    return entry.rewrites > 0 || (entry.is_rule() ? has_legalized_ : entry.had_turn);
  }

  static bool in_one_group(const pass_info& a, const pass_info& b) {
    return !a.group.empty() && a.group == b.group && a.stage == b.stage;
  }

  [[nodiscard]] bool is_selected(const pass_slot& entry) const {
    const erased_pass& erased = *entry.pass;
    const run_options& asked = books_.options();
    const auto listed = [&](const std::vector<std::string>& names) {
      return std::ranges::find(names, erased.info.name) != names.end();
    };
    const bool wanted =
        listed(asked.enable) || (asked.only.empty() ? erased.info.enabled : listed(asked.only));
    return wanted && !listed(asked.disable) && !(asked.exact && erased.info.changes_rounding) &&
           (entry.is_own || !erased.belongs_to_target) &&
           (!erased.info.on_demand || asked.target.is_declared()) &&
           (erased.condition == nullptr || erased.condition(erased.policy.get(), *graph_, asked));
  }

  void legalize() {
    if (books_.is_stopped()) return;
    has_legalized_ = true;
    legalizer_->run();
    wake_all_passes();
  }

  /// What lowering leaves can be simplified, and what that leaves may fuse by the target's rules.
  void legalize_and_simplify() {
    constexpr int most_rounds = 4;
    if (!legalizer_) return;
    std::vector<pass_slot*> simplifications;
    for (pass_slot& entry : books_.slots()) {
      if (entry.simplifies && entry.selected && !entry.is_rule()) simplifications.push_back(&entry);
    }
    const bool has_other_opset = !books_.is_stopped() && legalizer_->change_opset();
    for (int round = 1;; ++round) {
      const std::size_t before = books_.total();
      legalize();
      const std::size_t lowered = books_.total();
      if ((lowered == before && (round > 1 || !has_other_opset)) || round == most_rounds) return;
      while (!books_.is_stopped() && take_turns(simplifications)) {
      }
      if (books_.total() == lowered) return;
    }
  }

  void run_steps(std::span<pass_slot* const> passes) {
    for (std::size_t first = 0, end = 0; first < passes.size() && !books_.is_stopped(); first = end) {
      end = first + length_of_step(passes.subspan(first));
      run_step(passes.first(end), first);
    }
  }

  /// A step is a stretch of passes that run together. A constraint between two passes parts them.
  [[nodiscard]] static std::size_t length_of_step(std::span<pass_slot* const> passes) {
    const pass_info& head = passes.front()->pass->info;
    std::size_t end = 1;
    for (; end < passes.size(); ++end) {
      const erased_pass& last = *passes[end - 1]->pass;
      const erased_pass& next = *passes[end]->pass;
      const bool alone =
          head.group.empty() && (last.run != nullptr || next.run != nullptr || next.condition != nullptr);
      if (alone || last.info.clean_up || last.info.reinfer || next.info.stage != head.stage ||
          next.info.group != head.group)
        break;
      const auto precedes = [&](const pass_slot* entry) {
        return must_precede(entry->pass->info, next.info);
      };
      if (std::ranges::any_of(passes.first(end), precedes)) break;
    }
    return end;
  }

  /// Runs the passes from `first` on. Those of a named group stay active in its later steps.
  void run_step(std::span<pass_slot* const> passes, std::size_t first) {
    const erased_pass& head = *passes[first]->pass;
    std::vector<pass_slot*> active;
    for (std::size_t index = 0; index < passes.size(); ++index) {
      pass_slot& entry = *passes[index];
      if (index >= first) entry.selected = is_selected(entry);
      entry.had_turn = true;
      if (entry.selected && (index >= first || in_one_group(entry.pass->info, head.info)))
        active.push_back(&entry);
    }
    const bool runs_once = head.info.group.empty() && head.run != nullptr;
    for (bool again = true; again;) {
      const std::size_t before = books_.total();
      while (take_turns(active) && !runs_once && !books_.is_stopped()) {
      }
      // What a later run would infer, this one must, or that would find more to do.
      again = passes[first]->simplifies && books_.total() != before && !books_.is_stopped() &&
              state_->review_assumptions();
      if (again) wake_all_passes();
    }
    if (passes.back()->selected) finish(passes.back()->pass->info);
  }

  /// Runs each pass that may have something to do, the patterns all together. Returns whether any rewrote.
  bool take_turns(const std::vector<pass_slot*>& active) {
    const std::size_t before = books_.total();
    bool swept = false;
    for (pass_slot* entry : active) {
      if (entry->pass->run != nullptr && entry->quiet_at != books_.total()) {
        const std::size_t start = books_.total();
        run_on(*entry, body(state_->main));
        for (body_record* function : state_->functions) {
          if (entry->pass->info.enters_bodies) run_on(*entry, body(function));
        }
        entry->quiet_at = start;
      } else if (entry->pass->run == nullptr && !std::exchange(swept, true)) {
        sweep(active);
      }
    }
    if (books_.total() == before) return false;
    // A simpler function may tell more about its calls. Inferring them after each rewrite would be quadratic.
    if (editor_.take_function_edits()) {
      state_->infer_all();
      wake_all_passes();
    }
    if (editor_.guard().mark_all()) wake_all_passes();
    return true;
  }

  void wake_all_passes() {
    for (pass_slot& entry : books_.slots()) entry.quiet_at.reset();
  }

  void run_on(pass_slot& entry, body scope) {
    if (books_.is_stopped()) return;
    editor_.run(entry, scope);
    if (!entry.pass->info.enters_bodies || !state_->may_have_bodies) return;
    std::vector<body> nested;
    for (const node_record* member = record_of(scope).first; member != nullptr; member = member->next) {
      if (!member->has_bodies) continue;
      for (body_record* held : member->bodies) nested.emplace_back(held);
    }
    for (const body inner : nested) {
      if (inner) run_on(entry, inner);
    }
  }

  void sweep(const std::vector<pass_slot*>& active) {
    const std::size_t start = books_.total();
    std::vector<pass_slot*> patterns = active;
    std::erase_if(patterns, [&](const pass_slot* entry) {
      return entry->pass->run != nullptr || entry->quiet_at == start;
    });
    if (patterns.empty()) return;
    sweeper<>(editor_, patterns).run();
    for (pass_slot* entry : patterns) entry->quiet_at = start;
  }

  void finish(const pass_info& info) {
    if (info.clean_up) {
      transaction edits{body(state_->main)};
      erase_dead_nodes(body(state_->main));
      for (body_record* function : state_->functions) erase_dead_nodes(body(function));
      edits.commit();
      editor_.guard().mark_all();
    }
    if (info.reinfer) state_->infer_all();
    if (info.clean_up || info.reinfer) wake_all_passes();
  }

  const graph* graph_;
  graph_state* state_;
  ledger<> books_;
  editor<> editor_;
  std::optional<legalizer<>> legalizer_;
  bool has_legalized_ = false;
};

}  // namespace regraft::detail
