// Keeps a run's books: whose turn it is, how many rewrites each pass has made, and who is to hear of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/rewrite/detail/erased_pass.hpp"
#include "regraft/rewrite/observer.hpp"

namespace regraft::detail {

/// Restores a variable when a scope ends, however it ends.
template <class T>
class scoped_value {
 public:
  scoped_value(T& variable, T value)
      : variable_(&variable), before_(std::exchange(variable, std::move(value))) {}
  scoped_value(const scoped_value&) = delete;
  scoped_value& operator=(const scoped_value&) = delete;
  ~scoped_value() { *variable_ = std::move(before_); }

 private:
  T* variable_;
  T before_;
};

/// A pass in one run.
struct pass_slot {
  const erased_pass* pass;
  bool selected = false;
  bool had_turn = false;
  /// Whether the run's target lists it among its lowerings.
  bool is_own = false;
  /// Whether it is in a group that `reruns`.
  bool simplifies = false;
  std::size_t rewrites = 0;
  /// The run's count of rewrites at this pass's latest one.
  std::size_t latest_rewrite = 0;
  /// The run's count of rewrites when this pass last found nothing to do.
  std::optional<std::size_t> quiet_at{};

  /// Whether the legalizer alone runs it.
  [[nodiscard]] bool is_rule() const {
    return pass->run == nullptr && (pass->info.on_demand || pass->belongs_to_target);
  }

  /// Whether the legalizer may try it. That a front pass is tried again lets a leftover tell why it refused.
  [[nodiscard]] bool lowers() const {
    return is_rule() || (pass->run == nullptr && pass->info.stage == phase::front);
  }
};

template <class Lazy = void>
class ledger {
 public:
  ledger(run_options options, std::vector<pass_slot> slots, std::size_t nodes)
      : options_(std::move(options)),
        slots_(std::move(slots)),
        budget_(options_.budget.value_or((rewrites_per_node * nodes) + 10'000)),
        stopped_(options_.stop_after == 0) {}

  [[nodiscard]] const run_options& options() const { return options_; }
  [[nodiscard]] std::span<pass_slot> slots() { return slots_; }
  [[nodiscard]] const pass_slot& current() const { return *current_; }
  /// The rewrites so far.
  [[nodiscard]] std::size_t total() const { return total_; }
  [[nodiscard]] bool is_stopped() const { return stopped_; }
  [[nodiscard]] bool is_watched() const { return !options_.observers.empty(); }

  /// Gives a pass its turn: errors name it, and rewrites are credited to it. Observers are told unless it is
  /// only on trial.
  template <class Work>
  bool in_turn_of(pass_slot& entry, bool on_trial, const Work& work) {
    const pass_info& info = entry.pass->info;
    const error_context where([&] { return message("pass ", info.name); });
    const scoped_value<pass_slot*> turn(current_, &entry);
    if (on_trial) return work();
    for (observer* watcher : options_.observers) watcher->entering(info);
    const bool result = work();
    for (observer* watcher : options_.observers) watcher->leaving(info);
    return result;
  }

  /// Runs `work`, in which errors name the pass that was last given the turn.
  template <class Work>
  void in_many_turns(const Work& work) {
    const error_context where([&] { return message("pass ", current_->pass->info.name); });
    const scoped_value<pass_slot*> turn(current_, &slots_.front());
    work();
  }
  void give_turn(pass_slot& entry) { current_ = &entry; }

  /// `made` is read only if the run is watched.
  [[gnu::always_inline]] void count_rewrite(node root, std::string_view label, const change& made) {
    ++current_->rewrites;
    current_->latest_rewrite = ++total_;
    if (is_watched()) report_rewrite(root, label, made);
    if (total_ > budget_) fail_with_loop();
    if (options_.stop_after == total_) stopped_ = true;
  }

  /// The legalizer ends by itself, and may make a graph much larger. A budget that was given stays.
  void allow_for_lowering() {
    if (!options_.budget) budget_ += rewrites_per_node;
  }

  [[nodiscard]] bool wants_misses() const {
    return std::ranges::any_of(options_.observers, [&](const observer* watcher) {
      return watcher->wants_misses(current_->pass->info);
    });
  }

  void report_miss(node root, std::string_view reason) const {
    for (observer* watcher : options_.observers) {
      if (watcher->wants_misses(current_->pass->info)) watcher->missed(current_->pass->info, root, reason);
    }
  }

 private:
  static constexpr std::size_t rewrites_per_node = 20;

  [[gnu::noinline]] void report_rewrite(node root, std::string_view label, const change& made) const {
    for (observer* watcher : options_.observers)
      watcher->rewrote({current_->pass->info, total_, root, label, made});
  }

  [[noreturn]] void fail_with_loop() const {
    std::vector<std::string_view> looping;
    for (const pass_slot& entry : slots_) {
      if (entry.rewrites > 0 && entry.latest_rewrite > total_ - std::min<std::size_t>(total_, 64))
        looping.push_back(entry.pass->info.name);
    }
    fail("the budget of ", budget_, " rewrites is spent; these passes keep firing: ", looping);
  }

  run_options options_;
  std::vector<pass_slot> slots_;
  pass_slot* current_ = nullptr;
  std::size_t budget_;
  std::size_t total_ = 0;
  bool stopped_;
};

}  // namespace regraft::detail
