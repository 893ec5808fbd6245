// The graph in full: its store, with the commit and the inference that work on it.
#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/core/detail/graph_store.hpp"
#include "regraft/core/detail/reinference.hpp"
#include "regraft/core/detail/whole_inference.hpp"
#include "regraft/core/transaction.hpp"

namespace regraft::detail {

class graph_engine final : public graph_store {
 public:
  using graph_store::graph_store;

  [[nodiscard]] std::unique_ptr<graph_state> make_scratch() const override {
    return std::make_unique<graph_engine>(*ops);
  }

  void commit(std::vector<node>& affected, change* summary) override {
    const std::size_t edit_count = journal.size();
    erase_unread(affected);
    const bool current = std::exchange(facts_current, false);
    report_and_infer({journal.data(), edit_count}, affected, current);
    facts_current = current;
    if (summary != nullptr) summarize(*summary);
    forget_journal();
  }

  void infer_node(node_record& subject) override {
    if (const auto cause = inference_engine(*this, assumed_).infer(node(&subject))) fail(*cause);
  }

  void infer_all() override { infer_whole(*this, assumed_); }

  bool always_fails(body_record& scratch) override {
    const std::vector<node> order = body(&scratch).nodes();
    const std::unordered_set<node> needed = certain_to_run(order);
    inference_engine engine(*this, assumed_);
    return std::ranges::any_of(order,
                               [&](node member) { return engine.infer(member) && needed.contains(member); });
  }

 private:
  /// Erasing appends to the journal, so this one loop also reaches what fed the erased nodes.
  [[gnu::flatten]] void erase_unread(std::vector<node>& affected) {
    const auto lost_reader = [&](node_record* producer, std::uint32_t output) {
      if (producer == nullptr || !producer->alive) return;
      if (producer->outputs[output].use_count > 0 || !erase_if_unread(*producer))
        affected.emplace_back(producer);
    };
    for (std::size_t index = 0; index < journal.size(); ++index) {
      const journal_entry& entry = journal[index];
      if (entry.kind == edit_kind::rewired) {
        lost_reader(entry.producer, entry.output);
      } else if (entry.kind == edit_kind::retired) {
        for (const use_link* use : entry.subject->inputs) lost_reader(use->producer, use->output);
      } else if (entry.kind == edit_kind::added && entry.subject->alive) {
        erase_if_unread(*entry.subject);
      }
    }
  }

  bool erase_if_unread(node_record& candidate) {
    const op_kind& kind = *candidate.kind;
    if (kind.hash == parameter_hash || kind.hash == result_hash || kind.hash == mention_hash ||
        includes(kind.description.traits, trait::has_effects))
      return false;
    for (const output_record& output : candidate.outputs) {
      if (output.use_count > 0) return false;
    }
    if (candidate.has_bodies) return erase_if_without_effects(candidate);
    retire(candidate);
    return true;
  }

  [[gnu::noinline]] bool erase_if_without_effects(node_record& holder) {
    if (has_effects(node(&holder))) return false;
    erase_node(holder);
    return true;
  }

  /// Whether a rewired input now reads the same facts as before, so that its node needs no inference.
  static bool reads_same_facts(const journal_entry& entry) {
    if (entry.producer == nullptr || entry.input >= entry.subject->inputs.size()) return false;
    const use_link& use = *entry.subject->inputs[entry.input];
    return use.producer != nullptr &&
           identical(use.producer->outputs[use.output].known, entry.producer->outputs[entry.output].known);
  }

  void report_and_infer(std::span<const journal_entry> edits, std::vector<node>& affected, bool infer) {
    reinference pending;
    for (const journal_entry& entry : edits) {
      if (entry.kind == edit_kind::relabelled || !entry.subject->alive) continue;
      if (!infer || (entry.kind == edit_kind::rewired && reads_same_facts(entry))) {
        affected.emplace_back(entry.subject);
        continue;
      }
      pending.schedule(*entry.subject);
      // Facts that were declared, or inferred early, look unchanged to inference.
      if (entry.kind != edit_kind::changed) continue;
      for (const output_record& output : entry.subject->outputs) pending.schedule_readers(output);
    }
    if (!pending.empty() && !pending.run(*this, assumed_, affected)) infer_all();
  }

  void summarize(change& summary) const {
    std::set<std::pair<const node_record*, std::size_t>> seen;
    const auto is_first = [&](const node_record* subject, std::size_t input) {
      return seen.emplace(subject, input).second;
    };
    std::unordered_set<const node_record*> added;
    for (const journal_entry& entry : journal) {
      const node subject(entry.subject);
      if (entry.kind == edit_kind::added && added.insert(entry.subject).second && subject)
        summary.added.push_back(subject);
      if (added.contains(entry.subject)) continue;
      if (is_erasure(entry)) {
        const node_record& victim = *entry.subject;
        for (const use_link* use : victim.inputs) {
          if (use->producer != nullptr && is_first(&victim, use->input))
            summary.rewired.push_back({{subject, use->input}, source_of(*use)});
        }
        const bool named = !victim.name.empty() || victim.outputs.empty();
        summary.removed.push_back({subject,
                                   {victim.kind->domain, victim.kind->name},
                                   named ? victim.name : victim.outputs[0].name});
      } else if (entry.kind == edit_kind::rewired && is_first(entry.subject, entry.input)) {
        summary.rewired.push_back({{subject, entry.input}, {node(entry.producer), entry.output}});
      } else if (entry.kind == edit_kind::changed && subject && is_first(entry.subject, whole_node)) {
        summary.edited.push_back(subject);
      }
    }
  }

  assumptions assumed_;
};

}  // namespace regraft::detail
