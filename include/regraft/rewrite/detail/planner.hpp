// Searches, in trials, for a chain of rules that leaves only legal nodes in place of one. It knows no op.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/core/equality.hpp"
#include "regraft/rewrite/detail/editor.hpp"
#include "regraft/rewrite/detail/legality.hpp"
#include "regraft/rewrite/leftover.hpp"

namespace regraft::detail {

/// A rule, and what then becomes of the nodes that it leaves.
struct plan {
  candidate first;
  /// Which of the nodes that the rule before left it applies to.
  std::size_t subject = 0;
  std::vector<plan> then{};
  /// By how many operations the graph grows in all.
  std::ptrdiff_t growth = 0;
};

/// Why a search failed.
struct dead_end {
  std::vector<leftover::attempt> tried;
  /// The fewest ops that some rule would need. Empty if none applied.
  std::set<std::string> needs;
};

template <class Lazy = void>
class planner {
 public:
  planner(editor<>& edits, legality<>& legal) : editor_(&edits), legal_(&legal) {
    const auto passes = [&](const auto& test) {
      std::vector<pass_slot*> found;
      for (pass_slot& entry : edits.books().slots()) {
        if (entry.selected && test(entry)) found.push_back(&entry);
      }
      return rule_index<>(std::move(found));
    };
    own_ = passes([](const pass_slot& entry) { return entry.is_rule() && entry.is_own; });
    stock_ =
        passes([](const pass_slot& entry) { return entry.lowers() && !(entry.is_rule() && entry.is_own); });
    simplifying_ = passes([](const pass_slot& entry) { return entry.simplifies && !entry.is_rule(); });
  }

  [[nodiscard]] rule_index<>& own_rules() { return own_; }
  [[nodiscard]] rule_index<>& simplifying_rules() { return simplifying_; }

  /// The first plan that starts with a rule of the target's own, and grows the graph by no more than given.
  std::optional<plan> own_plan(node subject, std::ptrdiff_t most_growth = unbounded) {
    if (own_[record_of(subject)].empty()) return std::nullopt;
    failures_left_ = most_failures;
    const on_path here(*this, key_of(subject));
    return first_own(subject, most_growth, nullptr);
  }

  /// That, or else the stock plan with the fewest nodes.
  std::optional<plan> any_plan(node subject, dead_end* why = nullptr) {
    failures_left_ = most_failures;
    return search(subject, why);
  }

  /// What failed may succeed in a graph that has changed.
  void forget_failures() { failed_.clear(); }

  /// Applies a plan rule by rule. Returns false if the run stops on the way.
  bool follow(const plan& found, node subject) {
    if (!subject || !editor_->apply(found.first, subject)) return false;
    const std::vector<node> left = left_by(editor_->take_change(), subject);
    return std::ranges::all_of(found.then, [&](const plan& next) {
      return next.subject < left.size() && follow(next, left[next.subject]);
    });
  }

  /// The operations that a rewrite made or edited, and its root if that is still there.
  static std::vector<node> left_by(const change& made, node root) {
    std::vector<node> left = made.edited;
    if (root && std::ranges::find(left, root) == left.end()) left.push_back(root);
    left.insert(left.end(), made.added.begin(), made.added.end());
    std::erase_if(left, [](node member) { return !is_operation(member); });
    return left;
  }

 private:
  static constexpr std::ptrdiff_t unbounded = std::numeric_limits<std::ptrdiff_t>::max();
  static constexpr std::size_t most_depth = 24;
  /// Of rules that applied and led nowhere, in the search for one node.
  static constexpr int most_failures = 1024;

  struct on_path {
    on_path(planner& owner, std::size_t key) : path(&owner.path_) { path->push_back(key); }
    on_path(const on_path&) = delete;
    on_path& operator=(const on_path&) = delete;
    ~on_path() { path->pop_back(); }
    std::vector<std::size_t>* path;
  };

  /// Equal for nodes that a rule which looks no further than its root's operands cannot tell apart.
  static std::size_t key_of(node subject) {
    std::size_t key = hash_step(record_of(subject).kind->index, subject.output_count());
    for (const attribute& setting : subject.attributes())
      key += hash_step(std::hash<std::string>()(setting.name), hash_of(setting.value));
    for (const out_port& output : subject.outputs()) key = hash_step(key, output.use_count() > 0 ? 1 : 0);
    for (const out_port& operand : subject.operands()) {
      key = hash_step(key, operand ? static_cast<std::uint64_t>(operand.element()) + 1 : 0);
      if (!operand) continue;
      key = hash_step(key, hash_of(operand.shape()));
      const tensor& value = operand.value();
      if (value) key = hash_step(key, value.size() <= most_tracked_elements ? hash_of(value) : 1);
    }
    // No other node has the same bodies.
    return subject.has_bodies() ? hash_step(key, subject.id()) : key;
  }

  std::optional<plan> search(node subject, dead_end* why) {
    const std::size_t key = key_of(subject);
    const std::size_t depth = path_.size();
    // Meeting a node again on its own way down means that rules undo each other.
    const auto met = static_cast<std::size_t>(std::ranges::find(path_, key) - path_.begin());
    if (met < depth || depth == most_depth || failures_left_ <= 0) {
      shallowest_cut_ = std::min(shallowest_cut_, met < depth ? met : 0);
      return std::nullopt;
    }
    if (depth > 0 && why == nullptr && failed_.contains(key)) return std::nullopt;
    const std::size_t outer_cut = std::exchange(shallowest_cut_, depth);
    const on_path here(*this, key);
    std::optional<plan> best = first_own(subject, unbounded, why);
    for (const candidate& chosen : best ? std::span<const candidate>() : stock_[record_of(subject)]) {
      std::optional<plan> found = try_rule(chosen, subject, why);
      if (found && (!best || found->growth < best->growth)) best = std::move(found);
    }
    // A failure that came of a cut further up says nothing about this node elsewhere.
    if (!best && depth > 0 && shallowest_cut_ >= depth) failed_.insert(key);
    shallowest_cut_ = std::min(shallowest_cut_, outer_cut);
    return best;
  }

  std::optional<plan> first_own(node subject, std::ptrdiff_t most_growth, dead_end* why) {
    for (const candidate& chosen : own_[record_of(subject)]) {
      std::optional<plan> found = try_rule(chosen, subject, why);
      if (found && found->growth <= most_growth) return found;
    }
    return std::nullopt;
  }

  static std::ptrdiff_t growth_of(const change& made) {
    return std::ranges::count_if(made.added, is_operation) -
           std::ranges::count_if(made.removed, [](const change::removal& removed) {
             return removed.op.domain != builtin_ops::constant::id.domain;
           });
  }

  std::optional<plan> try_rule(const candidate& chosen, node subject, dead_end* why) {
    std::optional<plan> found;
    std::string refusal;
    std::set<std::string> needs;
    editor_->in_sandbox([&] {
      if (!editor_->apply(chosen, subject, why != nullptr ? &refusal : nullptr)) return;
      const change made = editor_->take_change();
      found = plan{.first = chosen, .growth = growth_of(made)};
      if (lower_rest(*found, left_by(made, subject), why != nullptr ? &needs : nullptr, refusal)) return;
      found.reset();
      --failures_left_;
    });
    if (found || why == nullptr || refusal.empty()) return found;
    why->tried.push_back({chosen.slot->pass->info.name, std::move(refusal)});
    const bool is_circular = needs.contains(to_string(subject.op()));
    if (!is_circular && !needs.empty() && (why->needs.empty() || needs.size() < why->needs.size()))
      why->needs = std::move(needs);
    return std::nullopt;
  }

  /// Folds what can be, producers first, and lowers the rest, readers first. With `needs`, it goes on past a
  /// failure to collect what is missing.
  bool lower_rest(plan& whole, const std::vector<node>& left, std::set<std::string>* needs,
                  std::string& refusal) {
    const auto take = [&](plan next, std::size_t index) {
      next.subject = index;
      whole.growth += next.growth;
      return follow(whole.then.emplace_back(std::move(next)), left[index]);
    };
    for (std::size_t index = 0; index < left.size(); ++index) {
      std::optional<plan> removal = left[index] ? vanishing(left[index]) : std::nullopt;
      if (removal && !take(std::move(*removal), index)) return false;
    }
    bool complete = true;
    for (std::size_t index = left.size(); index-- > 0 && (complete || needs != nullptr);) {
      std::string objection;
      if (!left[index] || legal_->is_legal(left[index], needs != nullptr ? &objection : nullptr)) continue;
      const std::string name = needs != nullptr ? to_string(left[index].op()) : "";
      std::optional<plan> next = search(left[index], nullptr);
      if (next && take(std::move(*next), index)) continue;
      if (std::exchange(complete, false) && needs != nullptr)
        refusal = message("it leaves ", name, objection.empty() ? "" : ", and ", objection);
      if (needs != nullptr) needs->insert(name);
    }
    return complete;
  }

  /// A simplification after which the node is gone and no operation is new, as when it is folded.
  std::optional<plan> vanishing(node subject) {
    std::optional<plan> found;
    for (const candidate& chosen : simplifying_[record_of(subject)]) {
      editor_->in_sandbox([&] {
        if (!editor_->apply(chosen, subject) || subject) return;
        const change made = editor_->take_change();
        if (left_by(made, subject).empty()) found = plan{.first = chosen, .growth = growth_of(made)};
      });
      if (found) break;
    }
    return found;
  }

  editor<>* editor_;
  legality<>* legal_;
  rule_index<> own_;
  rule_index<> stock_;
  rule_index<> simplifying_;
  /// The keys of the nodes that are being lowered, outermost first.
  std::vector<std::size_t> path_;
  /// The least place on the path that a search below has run into.
  std::size_t shallowest_cut_ = 0;
  int failures_left_ = 0;
  std::unordered_set<std::size_t> failed_;
};

}  // namespace regraft::detail
