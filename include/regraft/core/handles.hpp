// `node`, `in_port`, `out_port`, `connection` and `body`: all that ops, patterns and passes need of a graph.
// The classes are laid out in detail/handle_classes.hpp.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>

#include "regraft/core/detail/handle_members.hpp"

namespace regraft {

class graph;

/// Visits a snapshot of `scope`, producers first, and each node's bodies just after it. The visitor may
/// edit the graph; nodes erased meanwhile are skipped.
template <std::invocable<node> Visit>
void for_each_node(body scope, const Visit& visit) {
  for (const node member : scope.nodes()) {
    if (member) visit(member);
    if (!member || !member.has_bodies()) continue;
    for (const body nested : member.bodies()) for_each_node(nested, visit);
  }
}

/// Whether a node, or the producer of a value, is of one of `Ops`. Unlike the member, it needs no `template`
/// keyword in a generic rewrite.
template <op_type... Ops>
bool is(node subject) {
  return subject.is<Ops...>();
}

template <op_type... Ops>
bool is(const out_port& value) {
  return value.producer().is<Ops...>();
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

namespace detail {

template <class Test>
bool any_nested(node holder, const Test& test) {
  bool found = false;
  if (!holder.has_bodies()) return found;
  for (const body_record* nested : record_of(holder).bodies)
    for_each_record(*nested, [&](node_record& record) { found = found || test(node(&record)); });
  return found;
}

}  // namespace detail

/// Whether the op is `trait::pure`, and everything in its bodies too.
inline bool is_pure(node subject) {
  return subject.has(trait::pure) && !detail::any_nested(subject, [](node inner) {
           return is_operation(inner) && !inner.has(trait::pure);
         });
}

/// Whether the op, or anything in its bodies, is `trait::has_effects`.
inline bool has_effects(node subject) {
  return subject.has(trait::has_effects) ||
         (subject.has_bodies() &&
          detail::any_nested(subject, [](node inner) { return inner.has(trait::has_effects); }));
}

/// Whether the node can go without a trace. An op that the dialect does not describe might have effects.
inline bool is_dead(node subject) {
  const bool understood = !subject.description().id.name.empty() || subject.is<builtin_ops::constant>();
  return understood && !subject.is_used() && !has_effects(subject);
}

}  // namespace regraft
