// A model's nodes, with every nested body and function. One thread may use a graph at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/detail/body_members.hpp"
#include "regraft/core/detail/node_members.hpp"
#include "regraft/core/detail/port_members.hpp"
#include "regraft/core/handles.hpp"

namespace regraft {

/// Moving a graph keeps its handles valid.
class graph {
 public:
  explicit graph(const dialect& ops) : state_(std::make_unique<detail::graph_state>(ops)) {}
  explicit graph(const dialect&&) = delete;

  [[nodiscard]] const dialect& ops() const { return *state_->ops; }
  [[nodiscard]] body main() const { return body(&state_->bodies.front()); }

  /// Nodes with the op `id` call the new body, which has opsets of its own and captures nothing.
  body add_function(const op_id& id, std::string_view overload = "", std::vector<attribute> defaults = {}) {
    require_no_transaction("add a function");
    std::tuple key(std::string(id.domain), std::string(id.name), std::string(overload));
    if (state_->functions.contains(key)) fail("the function ", id, " is defined twice");
    detail::body_record& made = state_->add_body(nullptr, 1);
    std::tie(made.domain, made.name, made.overload) = key;
    made.defaults = std::move(defaults);
    state_->functions.emplace(std::move(key), &made);
    state_->facts_current = false;
    return body(&made);
  }

  /// In the order of addition.
  [[nodiscard]] std::vector<body> functions() const {
    std::vector<body> found;
    for (detail::body_record& record : state_->bodies) {
      if (record.alive && record.parent == nullptr && body(&record) != main()) found.emplace_back(&record);
    }
    return found;
  }

  /// Any calls that remain become unknown ops.
  void erase_function(body function) {
    require_no_transaction("erase a function");
    detail::body_record& record = function.record();
    if (function.is_main() || function.parent()) fail("the body is not a function");
    state_->erase_contents(record);
    state_->functions.erase(std::tuple(record.domain, record.name, record.overload));
    record.alive = false;
  }

  /// Frees the tombstones of erased nodes. Handles stay valid.
  void compact() {
    require_no_transaction("compact a graph");
    state_->compact();
  }

  /// For the engine.
  [[nodiscard]] detail::graph_state& state() const { return *state_; }

 private:
  void require_no_transaction(std::string_view action) const {
    if (state_->open_transactions > 0) fail("cannot ", action, " during a rewrite");
  }

  std::unique_ptr<detail::graph_state> state_;
};

/// Visits a snapshot of `scope`, producers first, and each node's bodies just after it. The visitor may
/// edit the graph; nodes erased meanwhile are skipped.
template <std::invocable<node> Visit>
void for_each_node(body scope, const Visit& visit) {
  for (const node member : scope.nodes()) {
    if (member) visit(member);
    if (!member) continue;
    for (const body nested : member.bodies()) for_each_node(nested, visit);
  }
}

/// The same for the main body, then for each function.
template <std::invocable<node> Visit>
void for_each_node(const graph& whole, const Visit& visit) {
  for_each_node(whole.main(), visit);
  for (const body function : whole.functions()) for_each_node(function, visit);
}

/// Whether the node computes something, unlike a parameter, a constant or a result.
inline bool is_operation(node subject) {
  return !subject.is<builtin_ops::parameter, builtin_ops::constant, builtin_ops::result>();
}

/// The `working_axis` of a node whose operands have `rank` axes, counted from the front.
inline std::optional<std::size_t> axis_from_front(node subject, std::size_t rank) {
  const auto axis = subject.working_axis();
  return axis ? normalize_axis(*axis, rank) : std::nullopt;
}

/// Whether the op is `trait::pure`, and everything in its bodies too.
inline bool is_pure(node subject) {
  bool pure = subject.has(trait::pure);
  for (const detail::body_record* nested : subject.record().bodies) {
    detail::for_each_record(*nested, [&](detail::node_record& record) {
      pure = pure && (!is_operation(node(&record)) || node(&record).has(trait::pure));
    });
  }
  return pure;
}

/// Whether the op, or anything in its bodies, is `trait::has_effects`.
inline bool has_effects(node subject) {
  bool found = subject.has(trait::has_effects);
  for (const detail::body_record* nested : subject.record().bodies) {
    detail::for_each_record(*nested, [&](detail::node_record& record) {
      found = found || node(&record).has(trait::has_effects);
    });
  }
  return found;
}

}  // namespace regraft
