// The members of `body`, whose contracts are in handles.hpp.
#pragma once

#include <utility>
#include <vector>

#include "regraft/core/detail/node_members.hpp"

namespace regraft {
namespace detail {

/// Calls `visit` on each node of `scope` and of the bodies inside it, in no useful order.
template <class Visit>
void for_each_record(const body_record& scope, const Visit& visit) {
  for (node_record* member = scope.first; member != nullptr; member = member->next) {
    visit(*member);
    for (const body_record* nested : member->bodies) for_each_record(*nested, visit);
  }
}

/// A depth-first search with its own stack, since a chain may be millions of nodes long.
inline std::vector<node> sorted_nodes(const body_record& scope) {
  graph_state& state = *scope.owner;
  const std::uint32_t entered = ++state.visit_epoch;
  const std::uint32_t done = ++state.visit_epoch;
  std::vector<node> order;
  order.reserve(scope.size);
  std::vector<node_record*> pending;
  const auto require = [&](const use_link& use) {
    if (use.producer == nullptr || use.producer->scope != &scope || use.producer->visit_mark == done) return;
    if (use.producer->visit_mark == entered) fail("the graph has a cycle through ", node(use.producer));
    pending.push_back(use.producer);
  };
  for (node_record* start = scope.first; start != nullptr; start = start->next) {
    for (pending.push_back(start); !pending.empty();) {
      node_record& top = *pending.back();
      if (top.visit_mark != entered && top.visit_mark != done) {
        top.visit_mark = entered;
        const auto first_needed = static_cast<std::ptrdiff_t>(pending.size());
        for (auto& edge : state.inputs(top)) require(edge.get_property());
        for_each_capture(top, scope.depth, require);
        std::reverse(pending.begin() + first_needed, pending.end());
        continue;
      }
      if (top.visit_mark == entered) order.emplace_back(&top);
      top.visit_mark = done;
      pending.pop_back();
    }
  }
  return order;
}

}  // namespace detail

inline bool body::encloses(body inner) const {
  const detail::body_record* around = &inner.record();
  while (around != record_ && around->parent != nullptr) around = around->parent->scope;
  return around == record_;
}

inline void body::set_notes(annotations notes) const {
  detail::body_record& self = record();
  self.owner->assign(
      detail::edit_kind::relabelled, nullptr, [&self]() -> auto& { return self.notes; }, std::move(notes));
}

inline int body::opset(std::string_view domain) const {
  const auto found = opsets().find(domain);
  return found != opsets().end() ? found->second : 0;
}

inline void body::set_opset(std::string_view domain, int version) const {
  detail::body_record& root = *record().root;
  opset_table changed = root.opsets;
  changed.insert_or_assign(std::string(domain), version);
  root.owner->assign(
      detail::edit_kind::relabelled, nullptr, [&root]() -> auto& { return root.opsets; }, std::move(changed));
  detail::for_each_record(root, [&](detail::node_record& member) {
    if (member.kind->domain == domain) detail::resolve_kind(member);
  });
}

inline std::vector<node> body::nodes() const { return detail::sorted_nodes(record()); }

inline std::vector<node> body::parameters() const {
  return std::vector<node>(record().parameters.begin(), record_->parameters.end());
}

inline std::vector<node> body::results() const {
  return std::vector<node>(record().results.begin(), record_->results.end());
}

inline node body::add_node(const op_id& op, std::span<const out_port> operands,
                           std::size_t output_count) const {
  detail::graph_state& state = *record().owner;
  const node made(&state.add_node(*record_, state.kind_of(op, *record_, false), output_count));
  if (!operands.empty()) state.resize_inputs(made.record(), operands.size());
  for (std::size_t index = 0; index < operands.size(); ++index) made.in(index).connect(operands[index]);
  return made;
}

inline out_port body::add_parameter(std::string_view name, value_type type) const {
  const out_port made = add<builtin_ops::parameter>({}, builtin_ops::parameter::type = type).out();
  made.set_name(name);
  made.record().known = std::move(type);
  return made;
}

inline out_port body::add_constant(tensor value) const {
  const out_port made = add<builtin_ops::constant>({}, builtin_ops::constant::value = value).out();
  made.record().known = std::move(value);
  return made;
}

inline node body::add_result(std::string_view name, out_port source, value_type declared) const {
  const node made = add_node(builtin_ops::result::id, {&source, 1}, 0);
  made.set_name(name);
  if (declared.kind != value_kind::unknown) made.set(builtin_ops::result::type = std::move(declared));
  return made;
}

}  // namespace regraft
