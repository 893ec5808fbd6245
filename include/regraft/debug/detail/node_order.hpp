// A topological order that follows a graph as it changes, at a cost that goes with each change.
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "regraft/core/change.hpp"
#include "regraft/core/graph.hpp"

namespace regraft::detail {

class node_order {
 public:
  node_order() = default;
  explicit node_order(const graph& whole) {
    // The room between neighbours lets new nodes in without moving the old ones.
    constexpr std::uint64_t room = 1U << 20U;
    std::uint64_t next = 0;
    for_each_node(whole, [&](node member) { place_of(member) = next += room; });
  }

  /// Greater than that of each node whose value the node, or one in its bodies, reads.
  [[nodiscard]] std::uint64_t operator[](node subject) const {
    return subject.id() < places_.size() ? places_[subject.id()] : 0;
  }

  void follow(const change& made) {
    for (const node member : made.added) put_behind_operands(member);
    for (const change::rewiring& moved : made.rewired) {
      if (moved.reader) put_behind(moved.reader.source(), moved.reader.consumer());
    }
    for (const node member : made.edited) put_behind_operands(member);
    while (!moved_.empty()) {
      const auto [place, subject] = moved_.top();
      moved_.pop();
      if (place != (*this)[subject]) continue;
      for (const out_port& output : subject.outputs()) {
        for (const in_port& reader : output.destinations()) put_behind(output, reader.consumer());
      }
    }
  }

  /// Gives the earliest node first.
  using entry = std::pair<std::uint64_t, node>;
  struct is_later {
    bool operator()(const entry& a, const entry& b) const {
      return std::pair(a.first, a.second.id()) > std::pair(b.first, b.second.id());
    }
  };
  using queue = std::priority_queue<entry, std::vector<entry>, is_later>;

 private:
  std::uint64_t& place_of(node subject) {
    if (subject.id() >= places_.size()) places_.resize(subject.id() + 1);
    return places_[subject.id()];
  }

  void put_behind_operands(node subject) {
    for (const out_port& operand : subject.operands()) put_behind(operand, subject);
  }

  void put_behind(const out_port& value, node reader) {
    if (!value) return;
    const std::uint64_t least = (*this)[value.producer()] + 1;
    for (; reader; reader = reader.scope() != value.producer().scope() ? reader.scope().parent() : node()) {
      if ((*this)[reader] < least) moved_.emplace(place_of(reader) = least, reader);
    }
  }

  /// By the nodes' `id`.
  std::vector<std::uint64_t> places_;
  queue moved_;
};

}  // namespace regraft::detail
