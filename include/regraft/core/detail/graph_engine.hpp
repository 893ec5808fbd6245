// The graph in full: its store, with the settling and the inference that work on it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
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

  std::optional<std::string> settle(std::size_t start, std::vector<node>& affected,
                                    bool last_edits) override {
    const std::size_t end = journal.size();
    erase_unread(start, affected, last_edits);
    const bool current = std::exchange(facts_current, false);
    std::optional<std::string> cause = report_and_infer(start, end, affected, current);
    facts_current = current;
    return cause;
  }

  [[gnu::flatten]] void settle_moves(std::size_t start, std::vector<node>& affected) override {
    const std::size_t end = journal.size();
    erase_unread(start, affected, true);
    for (const journal_entry& entry : std::span(journal).subspan(start, end - start)) {
      if (entry.subject->alive) note(*entry.subject, affected);
    }
  }

  std::optional<std::string> infer_node(node_record& subject) override {
    return inference_engine(*this, assumed_).infer(node(&subject));
  }

  void refresh(node_record& subject) override {
    reinference pending;
    std::vector<node> affected;
    pending.schedule(subject);
    pending.run(*this, assumed_, affected);
  }

  void infer_all() override {
    if (const auto cause = infer_whole(*this, assumed_)) fail(*cause);
  }

  bool review_assumptions() override {
    if (!may_be_outdated(*this, assumed_)) return false;
    infer_all();
    return true;
  }

  bool always_fails(body_record& scratch) override {
    const std::vector<node> order = body(&scratch).nodes();
    const certain_to_run needed(order);
    inference_engine engine(*this, assumed_);
    return std::ranges::any_of(order,
                               [&](node member) { return engine.infer(member) && needed.contains(member); });
  }

 private:
  static void note(node_record& member, std::vector<node>& affected) {
    if (affected.empty() || affected.back().id() != member.serial) affected.emplace_back(&member);
  }

  /// Erasing appends to the journal, so this one loop also reaches what fed the erased nodes.
  [[gnu::flatten]] void erase_unread(std::size_t start, std::vector<node>& affected, bool retires) {
    const auto lost_reader = [&](node_record* producer, std::uint32_t output) {
      if (producer == nullptr || !producer->alive) return;
      if (producer->outputs[output].use_count > 0 || !erase_if_unread(*producer, retires))
        note(*producer, affected);
    };
    for (std::size_t index = start; journal.data() + index != journal.data() + journal.size(); ++index) {
      const journal_entry& entry = journal[index];
      if (entry.kind == edit_kind::rewired) {
        lost_reader(entry.producer, entry.output);
      } else if (entry.kind == edit_kind::retired) {
        for (const use_link* use : entry.subject->inputs) lost_reader(use->producer, use->output);
      } else if (entry.kind == edit_kind::added && entry.subject->alive) {
        erase_if_unread(*entry.subject, retires);
      }
    }
  }

  bool erase_if_unread(node_record& candidate, bool retires) {
    if (candidate.kind->stays_unread) return false;
    for (const output_record& output : candidate.outputs) {
      if (output.use_count > 0) return false;
    }
    if (candidate.has_bodies || !retires) return erase_if_without_effects(candidate);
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

  std::optional<std::string> report_and_infer(std::size_t start, std::size_t end, std::vector<node>& affected,
                                              bool infer) {
    reinference pending;
    for (const journal_entry& entry : std::span(journal).subspan(start, end - start)) {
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
    if (pending.empty()) return std::nullopt;
    if (pending.run(*this, assumed_, affected)) return pending.contradiction();
    on_undo([this, before = assumed_] { assumed_ = before; });
    return infer_whole(*this, assumed_);
  }

  assumptions assumed_;
};

}  // namespace regraft::detail
