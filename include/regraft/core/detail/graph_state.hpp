// The primitive edits of a graph. Each one writes the journal, and none bypasses it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory_resource>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "regraft/core/detail/records.hpp"

namespace regraft::detail {

inline constexpr std::uint64_t parameter_hash = builtin_ops::parameter::id.hash();
inline constexpr std::uint64_t constant_hash = builtin_ops::constant::id.hash();
inline constexpr std::uint64_t result_hash = builtin_ops::result::id.hash();

enum class edit_kind : std::uint8_t { added, erased, rewired, changed, relabelled };

struct journal_entry {
  edit_kind kind;
  node_record* subject;
  std::uint32_t input = 0;
  /// What a rewired input read before.
  node_record* producer = nullptr;
  std::uint32_t output = 0;
  /// What came next: the use of that value, or the node after an erased one. Undoing restores the order.
  node_record* follower = nullptr;
  std::uint32_t follower_input = 0;
};

struct graph_state {
  /// Absent inputs point at this vertex, so that edges and inputs are numbered alike.
  static constexpr std::size_t nowhere = 0;

  const dialect* ops;
  topology edges{1};
  std::deque<node_record> nodes;
  std::vector<node_record*> spare_nodes;
  std::deque<body_record> bodies;
  std::map<std::tuple<std::string, std::string, std::string>, body_record*, std::less<>> functions;
  std::deque<op_kind> kinds;
  std::unordered_multimap<std::uint64_t, const op_kind*> kinds_by_hash;
  std::pmr::monotonic_buffer_resource names;
  annotations notes;
  std::uint32_t next_serial = 1;
  std::uint32_t visit_epoch = 0;
  std::size_t live_nodes = 0;

  std::vector<journal_entry> journal;
  /// One for each `changed` or `relabelled` entry.
  std::vector<std::function<void()>> undo_steps;
  int open_transactions = 0;
  /// Where the innermost open transaction began in the journal.
  std::size_t innermost_start = 0;

  bool facts_current = false;
  /// The leading symbol that all inputs share, which is taken to be at least 1; empty if there is none.
  std::string batch_symbol;
  /// Input symbols that every successful run makes equal to an expression over other input symbols.
  std::map<std::string, dim, std::less<>> learned;

  explicit graph_state(const dialect& known_ops) : ops(&known_ops) { add_body(nullptr, 0); }

  body_record& add_body(node_record* parent, int depth) {
    body_record& made = bodies.emplace_back(body_record{.owner = this, .parent = parent, .depth = depth});
    made.root = parent != nullptr ? parent->scope->root : &made;
    return made;
  }

  std::string_view keep(std::string_view text) {
    if (text.empty()) return {};
    auto* copy = static_cast<char*>(names.allocate(text.size(), 1));
    std::ranges::copy(text, copy);
    return {copy, text.size()};
  }

  const op_kind* kind_of(const op_id& op, const body_record& scope, bool opaque) {
    const auto declared = scope.root->opsets.find(op.domain);
    const int version = declared != scope.root->opsets.end() ? declared->second : 0;
    const op_description* known = ops->find(op);
    opaque = opaque || !ops->supports(op.domain, version) ||
             (known != nullptr && version > 0 && version < known->since);
    const std::uint64_t hash = op.hash();
    for (auto [entry, end] = kinds_by_hash.equal_range(hash); entry != end; ++entry) {
      const op_kind& kind = *entry->second;
      if (kind.version == version && (kind.hash == 0) == opaque && op_id{kind.domain, kind.name} == op)
        return &kind;
    }
    op_kind& made =
        kinds.emplace_back(op_kind{std::string(op.domain), std::string(op.name), version, kinds.size()});
    if (!opaque) made.hash = hash;
    if (!opaque && known != nullptr) made.description = *known;
    if (made.hash == constant_hash) made.description.traits = builtin_ops::constant::traits;
    kinds_by_hash.emplace(hash, &made);
    return &made;
  }

  auto& inputs(const node_record& consumer) { return edges.out_edge_list(consumer.vertex); }
  use_link& input(const node_record& consumer, std::size_t index) {
    return inputs(consumer)[index].get_property();
  }

  node_record& add_node(body_record& scope, const op_kind* kind, std::size_t output_count) {
    node_record& made = spare_nodes.empty() ? nodes.emplace_back() : *spare_nodes.back();
    if (!spare_nodes.empty()) spare_nodes.pop_back();
    made.owner = this;
    made.kind = kind;
    made.scope = &scope;
    made.serial = next_serial++;
    made.vertex = boost::add_vertex(&made, edges);
    made.outputs.resize(output_count);
    enlist(made, nullptr);
    if (auto* listed = interface_of(made)) listed->push_back(&made);
    record({edit_kind::added, &made});
    return made;
  }

  /// The node must have no readers.
  void erase_node(node_record& victim) {
    for (std::size_t index = 0; index < inputs(victim).size(); ++index)
      rewire(input(victim, index), nullptr, 0);
    for (body_record* nested : victim.bodies) erase_contents(*nested);
    journal_entry entry{.kind = edit_kind::erased, .subject = &victim, .follower = victim.next};
    if (auto* listed = interface_of(victim)) {
      const auto place = std::ranges::find(*listed, &victim);
      entry.input = static_cast<std::uint32_t>(place - listed->begin());
      listed->erase(place);
    }
    delist(victim);
    record(entry);
    if (open_transactions == 0) release(victim);
  }

  void erase_contents(body_record& scope) {
    disconnect_contents(scope);
    while (scope.last != nullptr) erase_node(*scope.last);
  }

  void rewire(use_link& use, node_record* producer, std::uint32_t output) {
    if (use.producer == producer && use.output == output) return;
    journal_entry entry{edit_kind::rewired, use.consumer, use.input, use.producer, use.output};
    if (use.producer != nullptr && use.next != use.producer->outputs[use.output].first_use) {
      entry.follower = use.next->consumer;
      entry.follower_input = use.next->input;
    }
    relink(use, producer, output, nullptr);
    record(entry);
  }

  /// Adds absent inputs, or drops the last ones.
  void resize_inputs(node_record& consumer, std::size_t count) {
    const std::size_t before = inputs(consumer).size();
    for (std::size_t index = count; index < before; ++index) rewire(input(consumer, index), nullptr, 0);
    resize_edges(consumer, count);
    if (!is_newest(consumer)) {
      record(edit_kind::changed, &consumer, [this, &consumer, before] { resize_edges(consumer, before); });
    }
  }

  /// Whether the journal's last entries made `subject`, so that undoing them discards its other edits too.
  [[nodiscard]] bool is_newest(const node_record& subject) const {
    return open_transactions > 0 && journal.size() > innermost_start && journal.back().subject == &subject &&
           journal.back().kind == edit_kind::added;
  }

  template <class Undo>
  void record(edit_kind kind, node_record* subject, Undo undo) {
    if (open_transactions > 0) undo_steps.emplace_back(std::move(undo));
    record({kind, subject});
  }

  /// Sets a field that `locate` finds again when the edit is undone.
  template <class Locate, class T>
  void assign(edit_kind kind, node_record* subject, Locate locate, T value) {
    T before = std::exchange(locate(), std::move(value));
    if (subject != nullptr && is_newest(*subject)) return;
    record(kind, subject, [locate, before = std::move(before)] { locate() = before; });
  }

  void undo_to(std::size_t start) {
    for (; journal.size() > start; journal.pop_back()) {
      const journal_entry& entry = journal.back();
      if (entry.kind == edit_kind::added) {
        if (auto* listed = interface_of(*entry.subject)) listed->pop_back();
        delist(*entry.subject);
        release(*entry.subject);
      } else if (entry.kind == edit_kind::erased) {
        if (auto* listed = interface_of(*entry.subject))
          listed->insert(listed->begin() + entry.input, entry.subject);
        enlist(*entry.subject, entry.follower);
      } else if (entry.kind == edit_kind::rewired) {
        use_link* follower =
            entry.follower != nullptr ? &input(*entry.follower, entry.follower_input) : nullptr;
        relink(input(*entry.subject, entry.input), entry.producer, entry.output, follower);
      } else {
        undo_steps.back()();
        undo_steps.pop_back();
      }
    }
  }

  /// Frees what an erased node holds. Its vertex stays as a tombstone.
  void release(node_record& victim) {
    for (body_record* nested : victim.bodies) nested->alive = false;
    inputs(victim).clear();
    victim.outputs.clear();
    victim.attributes = {};
    victim.bodies = {};
    victim.notes = {};
  }

  void compact() {
    topology packed(1);
    for (std::size_t vertex = 1; vertex < boost::num_vertices(edges); ++vertex) {
      node_record& record = *edges[vertex];
      if (record.alive) {
        record.vertex = boost::add_vertex(&record, packed);
        packed.out_edge_list(record.vertex).swap(edges.out_edge_list(vertex));
      } else {
        record = {};
        spare_nodes.push_back(&record);
      }
    }
    // adjacency_list::swap would copy the graph, and with it the edge bundles that the rings point at.
    edges.m_vertices.swap(packed.m_vertices);
    for (std::size_t vertex = 1; vertex < boost::num_vertices(edges); ++vertex) {
      for (auto& edge : edges.out_edge_list(vertex))
        edge.get_target() = vertex_of(edge.get_property().producer);
    }
  }

 private:
  static std::size_t vertex_of(const node_record* producer) {
    return producer != nullptr ? producer->vertex : nowhere;
  }

  static std::vector<node_record*>* interface_of(const node_record& member) {
    if (member.kind->hash == parameter_hash) return &member.scope->parameters;
    return member.kind->hash == result_hash ? &member.scope->results : nullptr;
  }

  void record(const journal_entry& entry) {
    if (open_transactions > 0) {
      journal.push_back(entry);
    } else if (entry.kind != edit_kind::relabelled) {
      facts_current = false;
    }
  }

  void disconnect_contents(body_record& scope) {
    for (node_record* member = scope.first; member != nullptr; member = member->next) {
      for (std::size_t index = 0; index < inputs(*member).size(); ++index)
        rewire(input(*member, index), nullptr, 0);
      for (body_record* nested : member->bodies) disconnect_contents(*nested);
    }
  }

  void resize_edges(node_record& consumer, std::size_t count) {
    inputs(consumer).reserve(
        std::max(count, inputs(consumer).size() < count ? 2 * inputs(consumer).size() : 0));
    while (inputs(consumer).size() > count) inputs(consumer).pop_back();
    for (auto index = static_cast<std::uint32_t>(inputs(consumer).size()); index < count; ++index) {
      boost::add_edge(consumer.vertex, nowhere, use_link{.consumer = &consumer, .input = index}, edges);
    }
  }

  /// Moves `use` into the ring of its new source, ahead of `follower` or else last.
  void relink(use_link& use, node_record* producer, std::uint32_t output, use_link* follower) {
    if (use.producer != nullptr) {
      output_record& old = use.producer->outputs[use.output];
      use.previous->next = use.next;
      use.next->previous = use.previous;
      if (old.first_use == &use) old.first_use = use.next != &use ? use.next : nullptr;
      --old.use_count;
    }
    use.producer = producer;
    use.output = output;
    inputs(*use.consumer)[use.input].get_target() = vertex_of(producer);
    if (producer == nullptr) return;
    output_record& source = producer->outputs[output];
    use.next = follower != nullptr ? follower : source.first_use;
    if (use.next == nullptr) {
      use.next = use.previous = &use;
    } else {
      use.previous = use.next->previous;
      use.previous->next = &use;
      use.next->previous = &use;
    }
    if (source.first_use == follower) source.first_use = &use;
    ++source.use_count;
  }

  void enlist(node_record& member, node_record* follower) {
    body_record& scope = *member.scope;
    member.next = follower;
    member.previous = follower != nullptr ? follower->previous : scope.last;
    (member.previous != nullptr ? member.previous->next : scope.first) = &member;
    (follower != nullptr ? follower->previous : scope.last) = &member;
    member.alive = true;
    ++scope.size;
    ++live_nodes;
  }

  void delist(node_record& member) {
    body_record& scope = *member.scope;
    (member.previous != nullptr ? member.previous->next : scope.first) = member.next;
    (member.next != nullptr ? member.next->previous : scope.last) = member.previous;
    member.alive = false;
    --scope.size;
    --live_nodes;
  }
};

}  // namespace regraft::detail
