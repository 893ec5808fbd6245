// Runs sorted passes on a graph. Its code is the same however many passes there are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "regraft/match/explanation.hpp"
#include "regraft/rewrite/detail/clean_up.hpp"
#include "regraft/rewrite/detail/journalled_rewriter.hpp"
#include "regraft/rewrite/detail/ordering.hpp"
#include "regraft/rewrite/detail/prefetch.hpp"

namespace regraft::detail {

/// `Graph` is `graph`. As a parameter, it keeps the driver from being compiled where no pipeline is run.
template <class Graph>
class driver final : public journalled_rewriter<driver<Graph>> {
 public:
  driver(Graph& whole, std::span<const erased_pass> passes, std::span<const std::size_t> order,
         const run_options& options)
      : journalled_rewriter<driver>(options),
        graph_(&whole),
        budget_(options.budget.value_or((20 * whole.state().live_nodes) + 10'000)) {
    for (const std::size_t index : order) slots_.push_back({&passes[index]});
    const auto require_known = [&](std::span<const std::string> names) {
      for (const std::string& name : names) {
        if (std::ranges::none_of(passes, [&](const erased_pass& erased) { return erased.info.name == name; }))
          fail("there is no pass named '", name, "'");
      }
    };
    for (const auto* names : {&options.only, &options.enable, &options.disable}) require_known(*names);
    for (const observer* watcher : options.observers) require_known(watcher->named_passes());
    if (options.stop_after == 0) this->stop();
  }

  driver(const driver&) = delete;
  driver& operator=(const driver&) = delete;
  ~driver() { clear_worklist(); }

  report run() {
    infer_shapes(*graph_);
    for (observer* watcher : this->options().observers) watcher->started(*graph_);
    for (std::size_t first = 0, end = 0; first < slots_.size() && !this->is_stopped(); first = end) {
      end = end_of_step(first);
      run_step(first, end);
    }
    report done;
    for (const slot& entry : slots_)
      done.passes.push_back({entry.pass->info.name, entry.rewrites, entry.selected});
    return done;
  }

  void committed(std::span<const node> affected, std::uint32_t first_new_id) {
    ++current_->rewrites;
    current_->latest_rewrite = this->total();
    if (this->total() > budget_) fail_with_loop();
    if (this->options().stop_after == this->total()) this->stop();
    if (!graph_->state().functions.empty() && std::ranges::any_of(affected, lies_in_function))
      functions_changed_ = true;
    if (!sweeping_) return;
    if (by_kind_.size() != graph_->state().kinds.size()) find_candidates();
    revisit(affected, first_new_id);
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

  /// A stretch of `candidates_`: the patterns that admit one kind of op at their root.
  struct candidate_range {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  static bool lies_in_function(node member) {
    return member && member.record().scope->root != member.record().owner->main;
  }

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
    const run_options& asked = this->options();
    const auto listed = [&](const std::vector<std::string>& names) {
      return std::ranges::find(names, erased.info.name) != names.end();
    };
    const bool wanted =
        listed(asked.enable) || (asked.only.empty() ? erased.info.enabled : listed(asked.only));
    return wanted && !listed(asked.disable) && !(asked.exact && erased.info.changes_rounding) &&
           (erased.condition == nullptr || erased.condition(erased.policy.get(), *graph_, asked));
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
    while (take_turns(active) && !runs_once && !this->is_stopped()) {
    }
    if (const slot& last = slots_[end - 1]; last.selected) finish(last.pass->info);
  }

  /// Runs each pass that may have something to do, the patterns all together. Returns whether any rewrote.
  bool take_turns(const std::vector<slot*>& active) {
    const std::size_t before = this->total();
    bool swept = false;
    for (slot* entry : active) {
      if (entry->pass->run != nullptr && entry->quiet_at != this->total()) {
        const std::size_t start = this->total();
        run_on(*entry, graph_->main());
        for (const body function : graph_->functions()) {
          if (entry->pass->info.enters_bodies) run_on(*entry, function);
        }
        entry->quiet_at = start;
      } else if (entry->pass->run == nullptr && !std::exchange(swept, true)) {
        sweep(active);
      }
    }
    // A simpler function may tell more about its calls. Inferring them after each rewrite would be quadratic.
    if (std::exchange(functions_changed_, false)) {
      graph_->state().infer_all();
      wake_all_passes();
    }
    return this->total() != before;
  }

  void wake_all_passes() {
    for (slot& entry : slots_) entry.quiet_at.reset();
  }

  /// Gives a pass its turn: errors name it, rewrites are credited to it, and observers are told.
  template <class Work>
  bool in_turn_of(slot& entry, const Work& work) {
    const pass_info& info = entry.pass->info;
    const error_context where([&] { return message("pass ", info.name); });
    current_ = &entry;
    this->turn_to(info);
    for (observer* watcher : this->options().observers) watcher->entering(info);
    const bool result = work();
    for (observer* watcher : this->options().observers) watcher->leaving(info);
    return result;
  }

  void run_on(slot& entry, body scope) {
    if (this->is_stopped()) return;
    const bool goes_deeper = in_turn_of(entry, [&] {
      this->begin_direct_edits(scope);
      entry.pass->run(entry.pass->policy.get(), scope, *this);
      this->end_direct_edits();
      return entry.pass->info.enters_bodies;
    });
    if (!goes_deeper) return;
    std::vector<body> nested;
    for (const node_record* member = scope.record().first; member != nullptr; member = member->next) {
      if (!member->has_bodies) continue;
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
      if (entry->pass->run == nullptr && entry->quiet_at != this->total()) patterns_.push_back(entry);
    }
    if (patterns_.empty()) return;
    by_kind_.clear();
    candidates_.clear();
    find_candidates();
    const std::size_t start = this->total();
    sweeping_ = true;
    if (has_roots()) {
      enqueue_all(graph_->main());
      for (const body function : graph_->functions()) enqueue_all(function);
    }
    read_ahead coming;
    for (std::size_t next = 0; (!urgent_.empty() || next < worklist_.size()) && !this->is_stopped();) {
      if (urgent_.empty()) coming.advance_to(*worklist_[next]);
      node_record* const root = urgent_.empty() ? worklist_[next++] : urgent_.back();
      if (!urgent_.empty()) urgent_.pop_back();
      if (std::exchange(root->awaits_rewriting, false) && root->alive) offer(node(root));
    }
    if (!this->is_stopped()) worklist_.clear();
    clear_worklist();
    for (slot* entry : patterns_) entry->quiet_at = start;
  }

  /// Whether the graph has a node that some pattern admits, which spares a walk over all that it has.
  [[nodiscard]] bool has_roots() const {
    return std::ranges::any_of(graph_->state().kinds,
                               [&](const op_kind* kind) { return kind->live_nodes > 0 && is_root(*kind); });
  }

  void enqueue_all(body scope) {
    const auto visit = [&](node_record& member) {
      prefetch_further_on(&member);
      enqueue(member, worklist_);
      if (!member.has_bodies) return;
      for (body_record* nested : member.bodies) enqueue_all(body(nested));
    };
    if (scope.record().in_order) {
      for (node_record* member = scope.record().first; member != nullptr; member = member->next)
        visit(*member);
    } else {
      for (const node member : scope.nodes()) visit(member.record());
    }
  }

  void offer(node root) {
    const candidate_range range = by_kind_[root.record().kind->index];
    for (std::uint32_t index = range.first; index < range.end; ++index) {
      slot& entry = *candidates_[index];
      const erased_pass& erased = *entry.pass;
      if (!erased.info.enters_bodies && !root.scope().is_main()) continue;
      const auto try_pattern = [&] {
        if (!this->wants_misses()) return erased.rewrite_at(erased.policy.get(), root, *this, nullptr);
        near_miss closest;
        if (erased.rewrite_at(erased.policy.get(), root, *this, &closest)) return true;
        if (!closest.expected.empty()) this->report_miss(root, to_string(closest));
        return false;
      };
      if (in_turn_of(entry, try_pattern)) return;
    }
  }

  /// For each kind of op that the graph has gained since the last call.
  void find_candidates() {
    for (const op_kind* kind : std::span(graph_->state().kinds).subspan(by_kind_.size())) {
      const auto first = static_cast<std::uint32_t>(candidates_.size());
      for (slot* entry : patterns_) {
        if (entry->pass->admits(*kind)) candidates_.push_back(entry);
      }
      by_kind_.push_back({first, static_cast<std::uint32_t>(candidates_.size())});
    }
  }

  [[nodiscard]] bool is_root(const op_kind& kind) const {
    return by_kind_[kind.index].first != by_kind_[kind.index].end;
  }

  [[gnu::always_inline]] void enqueue(node_record& record, std::vector<node_record*>& list) {
    if (!is_root(*record.kind) || record.awaits_rewriting) return;
    record.awaits_rewriting = true;
    list.push_back(&record);
  }

  void clear_worklist() {
    for (std::vector<node_record*>* list : {&worklist_, &urgent_}) {
      for (node_record* member : *list) member->awaits_rewriting = false;
      list->clear();
    }
    sweeping_ = false;
  }

  /// What lies further off, or reads a widely shared value, waits for the next sweep.
  void revisit(std::span<const node> affected, std::uint32_t first_new_id) {
    constexpr std::size_t most_readers = 4;
    node previous;
    for (auto next = affected.rbegin(); next != affected.rend(); ++next) {
      if (std::exchange(previous, *next) == *next || !*next) continue;
      node_record& member = next->record();
      enqueue(member, member.serial >= first_new_id ? urgent_ : worklist_);
      if (member.outputs.size() != 1 || member.outputs[0].use_count > most_readers) continue;
      any_use(member.outputs[0], [&](const use_link& use) {
        enqueue(*use.consumer, worklist_);
        return false;
      });
    }
  }

  [[noreturn]] void fail_with_loop() const {
    std::vector<std::string_view> looping;
    for (const slot& entry : slots_) {
      if (entry.rewrites > 0 &&
          entry.latest_rewrite > this->total() - std::min<std::size_t>(this->total(), 64))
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
    if (info.reinfer) graph_->state().infer_all();
    if (info.clean_up || info.reinfer) wake_all_passes();
  }

  Graph* graph_;
  std::vector<slot> slots_;
  slot* current_ = nullptr;
  std::size_t budget_;
  bool sweeping_ = false;
  bool functions_changed_ = false;
  std::vector<slot*> patterns_;
  std::vector<slot*> candidates_;
  std::vector<candidate_range> by_kind_;
  /// An entry counts only while its record is marked `awaits_rewriting`, which recycling a record undoes.
  std::vector<node_record*> worklist_;
  /// New nodes, which go before the worklist, the latest first.
  std::vector<node_record*> urgent_;
};

}  // namespace regraft::detail
