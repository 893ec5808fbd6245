// Runs sorted passes on a graph. It is no template, so it is compiled once however many passes there are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "regraft/rewrite/clean_up.hpp"
#include "regraft/rewrite/detail/ordering.hpp"

namespace regraft::detail {

class driver {
 public:
  driver(graph& whole, std::span<const erased_pass> passes, const run_options& options)
      : graph_(&whole), options_(&options), rewriter_(whole, options, *this, &on_commit) {
    for (const erased_pass& erased : passes) slots_.push_back({&erased});
    for (const auto* names : {&options.only, &options.enable, &options.disable}) {
      for (const std::string& name : *names) {
        if (std::ranges::none_of(passes,
                                 [&](const erased_pass& erased) { return erased.info.name == name; })) {
          fail("there is no pass named '", name, "'");
        }
      }
    }
    budget_ = options.budget.value_or((20 * whole.state().live_nodes) + 10'000);
    rewriter_.stopped_ = options.stop_after == 0;
  }

  driver(const driver&) = delete;
  driver& operator=(const driver&) = delete;
  ~driver() { clear_worklist(); }

  report run() {
    infer_shapes(*graph_);
    for (std::size_t first = 0, end = 0; first < slots_.size() && !rewriter_.stopped_; first = end) {
      end = end_of_step(first);
      run_step(first, end);
    }
    report done;
    for (const slot& entry : slots_) done.passes.push_back({entry.pass->info.name, entry.rewrites});
    return done;
  }

 private:
  struct slot {
    const erased_pass* pass;
    bool selected = false;
    std::size_t rewrites = 0;
    /// The run's count of rewrites at this pass's latest one.
    std::size_t latest_rewrite = 0;
    /// The run's count of rewrites when this pass last found nothing to do.
    std::optional<std::size_t> quiet_at{};
  };

  /// A step is a stretch of passes that run together. A constraint between two passes parts them.
  [[nodiscard]] std::size_t end_of_step(std::size_t first) const {
    const pass_info& head = slots_[first].pass->info;
    std::size_t end = first + 1;
    for (; end < slots_.size(); ++end) {
      const erased_pass& last = *slots_[end - 1].pass;
      const erased_pass& next = *slots_[end].pass;
      const bool alone =
          head.group.empty() && (last.run != nullptr || next.run != nullptr || next.condition != nullptr);
      if (alone || last.info.clean_up || last.info.reinfer || next.info.stage != head.stage ||
          next.info.group != head.group)
        break;
      const auto precedes = [&](const slot& entry) { return must_precede(entry.pass->info, next.info); };
      if (std::ranges::any_of(std::span(slots_).subspan(first, end - first), precedes)) break;
    }
    return end;
  }

  [[nodiscard]] bool is_selected(const erased_pass& erased) const {
    const auto listed = [&](const std::vector<std::string>& names) {
      return std::ranges::find(names, erased.info.name) != names.end();
    };
    const bool wanted =
        options_->only.empty() ? erased.info.enabled || listed(options_->enable) : listed(options_->only);
    return wanted && !listed(options_->disable) && !(options_->exact && erased.info.changes_rounding) &&
           (erased.condition == nullptr || erased.condition(erased.policy.get(), *graph_, *options_));
  }

  /// The passes of a named group stay active in its later steps.
  void run_step(std::size_t first, std::size_t end) {
    const pass_info& head = slots_[first].pass->info;
    std::vector<slot*> active;
    for (std::size_t index = 0; index < end; ++index) {
      slot& entry = slots_[index];
      if (index >= first) entry.selected = is_selected(*entry.pass);
      const bool joins =
          !head.group.empty() && entry.pass->info.group == head.group && entry.pass->info.stage == head.stage;
      if (entry.selected && (index >= first || joins)) active.push_back(&entry);
    }
    const bool runs_once = head.group.empty() && slots_[first].pass->run != nullptr;
    while (take_turns(active) && !runs_once && !rewriter_.stopped_) {
    }
    if (const slot& last = slots_[end - 1]; last.selected) finish(last.pass->info);
  }

  /// Runs each pass that may have something to do, the patterns all together. Returns whether any rewrote.
  bool take_turns(const std::vector<slot*>& active) {
    const std::size_t before = total_;
    bool swept = false;
    for (slot* entry : active) {
      if (entry->pass->run != nullptr && entry->quiet_at != total_) {
        const std::size_t start = total_;
        run_on(*entry, graph_->main());
        for (const body function : graph_->functions()) {
          if (entry->pass->info.enters_bodies) run_on(*entry, function);
        }
        entry->quiet_at = start;
      } else if (entry->pass->run == nullptr && !std::exchange(swept, true)) {
        sweep(active);
      }
    }
    return total_ != before;
  }

  void run_on(slot& entry, body scope) {
    if (rewriter_.stopped_) return;
    {
      const error_context where([&] { return message("pass ", entry.pass->info.name); });
      select(entry);
      rewriter_.scope_ = scope;
      rewriter_.direct_edits_.emplace(scope);
      entry.pass->run(entry.pass->policy.get(), scope, rewriter_);
      rewriter_.finish_direct_edits();
    }
    if (!entry.pass->info.enters_bodies) return;
    std::vector<body> nested;
    for (const node_record* member = scope.record().first; member != nullptr; member = member->next) {
      for (body_record* held : member->bodies) nested.emplace_back(held);
    }
    for (const body inner : nested) {
      if (inner) run_on(entry, inner);
    }
  }

  /// Offers every node to the patterns, and again each node that a rewrite comes near.
  void sweep(const std::vector<slot*>& active) {
    patterns_.clear();
    for (slot* entry : active) {
      if (entry->pass->run == nullptr && entry->quiet_at != total_) patterns_.push_back(entry);
    }
    if (patterns_.empty()) return;
    by_kind_.clear();
    const std::size_t start = total_;
    sweeping_ = true;
    for_each_node(*graph_, [&](node member) { enqueue(member.record(), false); });
    while (!worklist_.empty() && !rewriter_.stopped_) {
      const node root = worklist_.front();
      worklist_.pop_front();
      if (!root) continue;
      root.record().awaits_rewriting = false;
      offer(root);
    }
    clear_worklist();
    for (slot* entry : patterns_) entry->quiet_at = start;
  }

  void offer(node root) {
    for (slot* entry : candidates(*root.record().kind)) {
      const erased_pass& erased = *entry->pass;
      if (!erased.info.enters_bodies && !root.scope().is_main()) continue;
      const error_context where([&] { return message("pass ", erased.info.name); });
      select(*entry);
      observer* const watcher = options_->observer;
      if (watcher == nullptr || !watcher->wants_misses(erased.info.name)) {
        if (erased.rewrite_at(erased.policy.get(), root, rewriter_, nullptr)) return;
        continue;
      }
      near_miss closest;
      if (erased.rewrite_at(erased.policy.get(), root, rewriter_, &closest)) return;
      if (!closest.reason.empty()) watcher->missed(erased.info.name, root, closest.reason);
    }
  }

  const std::vector<slot*>& candidates(const op_kind& kind) {
    if (kind.index >= by_kind_.size()) by_kind_.resize(kind.index + 1);
    std::optional<std::vector<slot*>>& found = by_kind_[kind.index];
    if (!found) {
      found.emplace();
      std::ranges::copy_if(patterns_, std::back_inserter(*found),
                           [&](const slot* entry) { return entry->pass->admits(kind); });
    }
    return *found;
  }

  void select(slot& entry) {
    current_ = &entry;
    rewriter_.pass_name_ = entry.pass->info.name;
  }

  void enqueue(node_record& record, bool urgent) {
    if (record.awaits_rewriting || candidates(*record.kind).empty()) return;
    record.awaits_rewriting = true;
    urgent ? worklist_.push_front(node(&record)) : worklist_.push_back(node(&record));
  }

  void clear_worklist() {
    for (const node member : worklist_) {
      if (member) member.record().awaits_rewriting = false;
    }
    worklist_.clear();
    sweeping_ = false;
  }

  static void on_commit(driver& self, std::span<const node> affected, std::uint32_t first_new_id) {
    ++self.current_->rewrites;
    self.current_->latest_rewrite = ++self.total_;
    if (self.total_ > self.budget_) self.fail_with_loop();
    if (self.options_->stop_after == self.total_) self.rewriter_.stopped_ = true;
    if (self.sweeping_) self.revisit(affected, first_new_id);
  }

  /// What lies further off, or reads a widely shared value, waits for the next sweep.
  void revisit(std::span<const node> affected, std::uint32_t first_new_id) {
    constexpr std::size_t most_readers = 4;
    for (auto member = affected.rbegin(); member != affected.rend(); ++member) {
      if (!*member) continue;
      enqueue(member->record(), member->id() >= first_new_id);
      if (member->output_count() != 1 || member->out().use_count() > most_readers) continue;
      any_use(member->out().record(), [&](const use_link& use) {
        enqueue(*use.consumer, false);
        return false;
      });
    }
  }

  [[noreturn]] void fail_with_loop() const {
    std::vector<std::string_view> looping;
    for (const slot& entry : slots_) {
      if (entry.rewrites > 0 && entry.latest_rewrite > total_ - std::min<std::size_t>(total_, 64))
        looping.push_back(entry.pass->info.name);
    }
    fail("the budget of ", budget_, " rewrites is spent; these passes keep firing: ", looping);
  }

  void finish(const pass_info& info) {
    if (info.clean_up) {
      transaction edits(*graph_);
      erase_dead_nodes(graph_->main());
      for (const body function : graph_->functions()) erase_dead_nodes(function);
      edits.commit();
    }
    if (info.reinfer) infer_all(graph_->state());
    if (info.clean_up || info.reinfer) {
      for (slot& entry : slots_) entry.quiet_at.reset();
    }
  }

  graph* graph_;
  const run_options* options_;
  std::vector<slot> slots_;
  slot* current_ = nullptr;
  std::size_t total_ = 0;
  std::size_t budget_ = 0;
  bool sweeping_ = false;
  std::vector<slot*> patterns_;
  /// A deque, since a rewrite may bring a new kind of op while one entry is being walked.
  std::deque<std::optional<std::vector<slot*>>> by_kind_;
  std::deque<node> worklist_;
  rewriter rewriter_;
};

}  // namespace regraft::detail
