// Checks each single rewrite on seeded inputs, and stops the run at the first that changes a result.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "regraft/debug/detail/region_check.hpp"
#include "regraft/rewrite/observer.hpp"

namespace regraft {

/// It runs the graph once for each trial and keeps every value, so each rewritten region has real inputs. A
/// wrong rewrite is an error that names the pass and the node; the graph then still holds that rewrite.
class verifier : public observer {
 public:
  /// Without `recipes` it looks for small sizes at which the graph runs, and tries ordinary floats, tiny
  /// ones, at which an epsilon matters, and large ones, at which a bound does.
  explicit verifier(std::vector<input_recipe> recipes = {}) : given_(std::move(recipes)) {}

  [[nodiscard]] std::size_t checked() const { return checked_; }
  /// How many rewrites no trial could check, by reason.
  [[nodiscard]] const std::map<std::string, std::size_t>& unchecked() const { return unchecked_; }

  void started(const graph& whole) override {
    graph_ = &whole;
    order_ = detail::node_order(whole);
    run_trials();
  }

  /// A phase that lowers ops without evaluators leaves stand-ins where there can now be real values.
  void entering(const pass_info& pass) override {
    if (pass.stage <= stage_) return;
    stage_ = pass.stage;
    if (has_stand_ins_) run_trials();
  }

  void rewrote(const rewrite_event& event) override {
    order_.follow(event.made);
    std::string gap = no_trial_;
    bool compared = false;
    bool is_stale = false;
    const bool rounds =
        event.pass.changes_rounding || event.pass.on_demand || event.pass.stage == phase::back;
    const double rounding = rounds ? 1e-4 : 1e-5;
    const double tolerance = event.pass.loses_precision ? detail::region_check::narrow_tolerance : rounding;
    for (auto& [values, is_rough] : trials_) {
      const auto verdict = detail::region_check(values, event.made, tolerance, is_rough).run(order_);
      // Tiny and large inputs may well leave the range of a narrower type.
      const bool is_excused =
          event.pass.loses_precision && given_.empty() && &values != &trials_.front().values;
      if (!verdict.fault.empty() && !is_excused) fail("rewrite ", event.number, " is wrong: ", verdict.fault);
      is_stale = is_stale || !verdict.fault.empty();
      compared = compared || verdict.gap.empty();
      if (gap.empty()) gap = verdict.gap;
    }
    if (is_stale) run_trials();
    ++(compared ? checked_ : unchecked_[gap]);
    has_stand_ins_ = has_stand_ins_ || !compared;
  }

 private:
  struct trial {
    interpreter values;
    bool is_rough;
  };

  void run_trials() {
    trials_.clear();
    has_stand_ins_ = false;
    for (const input_recipe& recipe : given_) add_trial(recipe);
    if (given_.empty()) find_trials();
    if (!trials_.empty()) no_trial_.clear();
  }

  void find_trials() {
    constexpr double tiny = 2e-3;
    constexpr double large = 32;
    for (input_recipe& recipe : candidate_sizes()) {
      if (!add_trial(recipe)) continue;
      recipe.seed = 2;
      recipe.magnitude = tiny;
      add_trial(recipe);
      recipe.seed = 3;
      recipe.magnitude = large;
      add_trial(recipe, true);
      return;
    }
  }

  /// Leading sizes are 2. The others go through combinations of small numbers, since one may have to be the
  /// sum of two, and then through powers of 2, since an image may have to be large.
  [[nodiscard]] std::vector<input_recipe> candidate_sizes() const {
    constexpr std::array<std::int64_t, 3> small{3, 5, 2};
    constexpr std::size_t most_combinations = 81;
    input_recipe leading;
    std::set<std::string_view> others;
    for (const node input : graph_->main().parameters()) {
      if (const auto name = input.out().shape()[0].symbol_name()) leading.sizes.emplace(*name, 2);
      for (const dim& size : input.out().shape()) others.insert(size.symbol_name().value_or(""));
    }
    std::erase_if(others,
                  [&](std::string_view name) { return name.empty() || leading.sizes.contains(name); });

    std::vector<input_recipe> recipes;
    for (std::size_t combination = 0; combination < most_combinations; ++combination) {
      input_recipe recipe = leading;
      std::size_t digits = combination;
      for (const std::string_view name : others) {
        recipe.sizes.emplace(name,
                             small[(digits + recipe.sizes.size() - leading.sizes.size()) % small.size()]);
        digits /= small.size();
      }
      if (digits == 0) recipes.push_back(std::move(recipe));
    }
    for (leading.default_size = 4; leading.default_size <= 1024; leading.default_size *= 2)
      recipes.push_back(leading);
    return recipes;
  }

  /// A rewrite need hold only where the graph runs, so a run that fails is no trial.
  bool add_trial(const input_recipe& recipe, bool is_rough = false) {
    interpreter values(interpreter::gaps::fill);
    values.run(graph_->main(), make_inputs(*graph_, recipe));
    const std::string failure = values.take_failure();
    if (failure.empty()) trials_.push_back({std::move(values), is_rough});
    no_trial_ = message("no seeded input runs the model, so pin its sizes (", failure, ")");
    return failure.empty();
  }

  std::vector<input_recipe> given_;
  const graph* graph_ = nullptr;
  detail::node_order order_;
  std::vector<trial> trials_;
  std::string no_trial_;
  phase stage_ = phase::front;
  bool has_stand_ins_ = false;
  std::size_t checked_ = 0;
  std::map<std::string, std::size_t> unchecked_;
};

}  // namespace regraft
