// Where nodes and edges are stored: a Boost adjacency list, with the rings and lists that thread through it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <boost/graph/adjacency_list.hpp>

#include "regraft/core/detail/prefetch.hpp"
#include "regraft/core/handles.hpp"

namespace regraft::detail {

/// It keeps no journal.
class topology {
 public:
  /// A blank record with a vertex that has no edges.
  node_record& add_vertex() {
    node_record* made = nullptr;
    if (!spare_.empty()) {
      made = spare_.back();
      spare_.pop_back();
    } else {
      constexpr std::size_t largest_block = 4096;
      if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) {
        const std::size_t size = blocks_.empty() ? 16 : std::min(2 * blocks_.back().size(), largest_block);
        blocks_.emplace_back().reserve(size);
      }
      made = &blocks_.back().emplace_back();
    }
    if (made->vertex == nowhere) made->vertex = static_cast<std::uint32_t>(boost::add_vertex(made, edges_));
    return *made;
  }

  /// Frees what a dead node holds.
  [[gnu::noinline]] void release(node_record& victim) {
    for (body_record* nested : victim.bodies) nested->alive = false;
    edges_.out_edge_list(victim.vertex).clear();
    victim.inputs.clear();
    victim.outputs.clear();
    victim.attributes = {};
    victim.bodies = {};
    victim.has_bodies = false;
    victim.has_weights = false;
    victim.notes = {};
  }

  /// Lets a dead node's record serve a new one.
  void recycle(node_record& victim) {
    release(victim);
    victim.name = {};
    victim.level = 0;
    victim.awaits_rewriting = false;
    victim.keeps_current = false;
    victim.feeds_quantizer = false;
    spare_.push_back(&victim);
  }

  /// Drops the vertices of dead nodes, which are otherwise kept since removing one renumbers the rest.
  void compact() {
    adjacency packed(1);
    std::erase_if(spare_, [](const node_record* record) { return record->vertex != nowhere; });
    for (std::size_t vertex = 1; vertex < boost::num_vertices(edges_); ++vertex) {
      node_record& record = *edges_[vertex];
      if (record.alive) {
        record.vertex = static_cast<std::uint32_t>(boost::add_vertex(&record, packed));
        packed.out_edge_list(record.vertex).swap(edges_.out_edge_list(vertex));
      } else {
        recycle(record);
        record.vertex = nowhere;
      }
    }
    // adjacency_list::swap would copy the graph, and with it the edge bundles that the rings point at.
    edges_.m_vertices.swap(packed.m_vertices);
    for (std::size_t vertex = 1; vertex < boost::num_vertices(edges_); ++vertex) {
      for (use_link* use : edges_[vertex]->inputs) *use->target = vertex_of(use->producer);
    }
  }

  /// Inputs that are dropped must be absent.
  void resize_inputs(node_record& consumer, std::size_t count) {
    auto& edges = edges_.out_edge_list(consumer.vertex);
    const bool moves = count > edges.capacity();
    if (moves) edges.reserve(std::max(count, 2 * edges.size()));
    while (edges.size() > count) edges.pop_back();
    const std::size_t kept = edges.size();
    for (auto index = static_cast<std::uint32_t>(kept); index < count; ++index)
      boost::add_edge(consumer.vertex, nowhere, use_link{.consumer = &consumer, .input = index}, edges_);
    consumer.inputs.resize(count);
    for (std::size_t index = moves ? 0 : kept; index < count; ++index) {
      consumer.inputs[index] = &edges[index].get_property();
      consumer.inputs[index]->target = &edges[index].get_target();
    }
  }

  /// Moves `use` into the ring of its new source, ahead of `follower` or else last.
  [[gnu::always_inline]] static void relink(use_link& use, node_record* producer, std::uint32_t output,
                                            use_link* follower) {
    if (use.producer != nullptr) leave_ring(use);
    use.producer = producer;
    use.output = output;
    *use.target = vertex_of(producer);
    if (producer == nullptr) return;
    if (producer->scope != use.consumer->scope || producer->serial >= use.consumer->serial)
      producer->scope->in_order = false;
    join_ring(use, follower);
  }

  /// Does what relinking each use of `from` in turn would. There must be one, and all must lie in the body of
  /// `to`.
  [[gnu::always_inline]] static void hand_over(output_record& from, node_record& to, std::uint32_t output) {
    use_link* const first = std::exchange(from.first_use, nullptr);
    use_link* const last = first->previous;
    use_link* use = first;
    do {
      use->producer = &to;
      use->output = output;
      *use->target = to.vertex;
      if (to.serial >= use->consumer->serial) to.scope->in_order = false;
      use = use->next;
    } while (use != first);
    output_record& heir = to.outputs[output];
    heir.use_count += std::exchange(from.use_count, 0);
    if (heir.first_use == nullptr) {
      heir.first_use = first;
      return;
    }
    first->previous = std::exchange(heir.first_use->previous, last);
    first->previous->next = first;
    last->next = heir.first_use;
  }

  /// `use` still names its source afterwards, and its `next` is the use that came after it, or null.
  [[gnu::always_inline]] static void leave_ring(use_link& use) {
    output_record& source = use.producer->outputs[use.output];
    use_link* const next = use.next;
    use_link* const follower = next != source.first_use ? next : nullptr;
    use.previous->next = next;
    next->previous = use.previous;
    if (source.first_use == &use) source.first_use = follower;
    --source.use_count;
    use.next = follower;
  }

  [[gnu::always_inline]] static void join_ring(use_link& use, use_link* follower) {
    output_record& source = use.producer->outputs[use.output];
    use_link* const next = follower != nullptr ? follower : source.first_use;
    if (next == nullptr) {
      use.next = use.previous = &use;
    } else {
      use.next = next;
      use.previous = std::exchange(next->previous, &use);
      use.previous->next = &use;
    }
    if (source.first_use == follower) source.first_use = &use;
    ++source.use_count;
  }

  /// Puts a node in its body's list, ahead of `follower` or else last.
  static void enlist(node_record& member, node_record* follower) {
    body_record& scope = *member.scope;
    member.next = follower;
    member.previous = follower != nullptr ? follower->previous : scope.last;
    (member.previous != nullptr ? member.previous->next : scope.first) = &member;
    (follower != nullptr ? follower->previous : scope.last) = &member;
    member.alive = true;
    ++scope.size;
    ++member.kind->live_nodes;
    ++member.owner->live_nodes;
  }

  static void delist(node_record& member) {
    body_record& scope = *member.scope;
    (member.previous != nullptr ? member.previous->next : scope.first) = member.next;
    (member.next != nullptr ? member.next->previous : scope.last) = member.previous;
    member.alive = false;
    --scope.size;
    --member.kind->live_nodes;
    --member.owner->live_nodes;
  }

  /// A depth-first search with its own stack, since a chain may be millions of nodes long.
  void append_sorted(const body_record& scope, std::vector<node>& order) {
    order.reserve(order.size() + scope.size);
    if (scope.in_order) {
      for (node_record* member = scope.first; member != nullptr; member = member->next) {
        prefetch_further_on(member);
        order.emplace_back(member);
      }
      return;
    }
    const std::uint32_t entered = ++visit_epoch_;
    const std::uint32_t done = ++visit_epoch_;
    std::vector<node_record*> pending;
    const auto require = [&](const use_link& use) {
      if (use.producer == nullptr || use.producer->visit_mark == done || use.producer->scope != &scope)
        return;
      if (use.producer->visit_mark == entered) fail("the graph has a cycle through ", node(use.producer));
      pending.push_back(use.producer);
    };
    for (node_record* start = scope.first; start != nullptr; start = start->next) {
      if (start->visit_mark == done) continue;
      for (pending.push_back(start); !pending.empty();) {
        node_record& top = *pending.back();
        if (top.visit_mark != entered && top.visit_mark != done) {
          top.visit_mark = entered;
          const auto first_needed = std::ssize(pending);
          for (const use_link* use : top.inputs) require(*use);
          for_each_capture(top, require);
          std::reverse(pending.begin() + first_needed, pending.end());
          continue;
        }
        if (top.visit_mark == entered) order.emplace_back(&top);
        top.visit_mark = done;
        pending.pop_back();
      }
    }
  }

 private:
  using adjacency = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, node_record*, use_link>;

  /// Absent inputs point at this vertex, so that edges and inputs are numbered alike.
  static constexpr std::uint32_t nowhere = 0;

  static std::size_t vertex_of(const node_record* producer) {
    return producer != nullptr ? producer->vertex : nowhere;
  }

  adjacency edges_{1};
  /// No block outgrows its capacity, so records never move.
  std::vector<std::vector<node_record>> blocks_;
  std::vector<node_record*> spare_;
  std::uint32_t visit_epoch_ = 0;
};

}  // namespace regraft::detail
