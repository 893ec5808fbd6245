// The members of `node`, whose contracts are in handles.hpp.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {
namespace detail {

inline out_port source_of(const use_link& use) { return {node(use.producer), use.output}; }

/// Calls `visit` with each use, inside the bodies of `holder`, of a value made at `depth` or further out.
template <class Visit>
void for_each_capture(const node_record& holder, int depth, const Visit& visit) {
  for (const body_record* nested : holder.bodies) {
    for (const node_record* member = nested->first; member != nullptr; member = member->next) {
      for (auto& edge : holder.owner->inputs(*member)) {
        const use_link& use = edge.get_property();
        if (use.producer != nullptr && use.producer->scope->depth <= depth) visit(use);
      }
      for_each_capture(*member, depth, visit);
    }
  }
}

/// Looks the op up again, after a change to the opsets or the attributes.
inline void resolve_kind(node_record& subject) {
  const bool open = std::ranges::any_of(subject.attributes, [](const attribute& setting) {
    return std::holds_alternative<attribute_reference>(setting.value);
  });
  const op_kind* kind =
      subject.owner->kind_of({subject.kind->domain, subject.kind->name}, *subject.scope, open);
  subject.owner->assign(edit_kind::changed, &subject, [&subject]() -> auto& { return subject.kind; }, kind);
}

template <class Edit>
void edit_attributes(node_record& subject, Edit edit) {
  graph_state& state = *subject.owner;
  if (state.open_transactions == 0) {
    state.facts_current = false;
  } else if (!state.is_newest(subject)) {
    state.record(edit_kind::changed, &subject,
                 [&subject, before = subject.attributes] { subject.attributes = before; });
  }
  edit(subject.attributes);
  if (subject.kind->hash == 0) resolve_kind(subject);
}

inline body function_called(const graph_state& state, const node& call) {
  if (state.functions.empty()) return {};
  const attribute* overload = call.find(overload_attribute);
  const std::string* text = overload != nullptr ? std::get_if<std::string>(&overload->value) : nullptr;
  const auto found = state.functions.find(
      std::tuple(std::string(call.op().domain), std::string(call.op().name), text != nullptr ? *text : ""));
  return found != state.functions.end() ? body(found->second) : body();
}

}  // namespace detail

inline std::string to_string(const node& subject) {
  if (!subject) return "no node";
  std::string_view name = subject.name();
  if (name.empty() && subject.output_count() > 0) name = subject.out().name();
  return name.empty() ? message(subject.op().name, " #", subject.id())
                      : message(subject.op().name, " '", name, "'");
}

inline std::optional<std::int64_t> node::working_axis() const {
  const auto read = record().kind->description.working_axis;
  return read != nullptr ? read(*this) : std::nullopt;
}

inline body node::scope() const { return body(record().scope); }

inline void node::set_name(std::string_view name) const {
  detail::node_record& self = record();
  self.owner->assign(
      detail::edit_kind::relabelled, &self, [&self]() -> auto& { return self.name; }, self.owner->keep(name));
}

inline void node::set_notes(annotations notes) const {
  detail::node_record& self = record();
  self.owner->assign(
      detail::edit_kind::relabelled, &self, [&self]() -> auto& { return self.notes; }, std::move(notes));
}

inline in_port node::in(std::size_t index) const {
  if (index >= input_count()) fail(*this, " has no input ", index);
  return {*this, index};
}

inline out_port node::out(std::size_t index) const {
  if (index >= output_count()) fail(*this, " has no output ", index);
  return {*this, index};
}

inline out_port node::operand(std::size_t index) const {
  return index < input_count() ? detail::source_of(record_->owner->input(*record_, index)) : out_port();
}

inline std::vector<out_port> node::operands() const {
  std::vector<out_port> sources(input_count());
  for (std::size_t index = 0; index < sources.size(); ++index) sources[index] = operand(index);
  return sources;
}

inline std::vector<out_port> node::outputs() const {
  std::vector<out_port> ports(output_count());
  for (std::size_t index = 0; index < ports.size(); ++index) ports[index] = {*this, index};
  return ports;
}

inline bool node::is_used() const {
  return std::ranges::any_of(record().outputs,
                             [](const detail::output_record& output) { return output.use_count > 0; });
}

inline void node::set_operand(std::size_t index, out_port source) const {
  if (index >= input_count()) record_->owner->resize_inputs(*record_, index + 1);
  in(index).connect(source);
}

inline in_port node::add_input() const {
  set_operand(input_count(), {});
  return in(input_count() - 1);
}

inline void node::remove_input(std::size_t index) const {
  for (std::size_t port = in(index).index(); port + 1 < input_count(); ++port)
    in(port).connect(operand(port + 1));
  record_->owner->resize_inputs(*record_, input_count() - 1);
}

inline out_port node::add_output() const {
  detail::node_record& self = record();
  self.outputs.emplace_back();
  self.owner->record(detail::edit_kind::changed, &self, [&self] { self.outputs.pop_back(); });
  return out(output_count() - 1);
}

inline const attribute* node::find(std::string_view name) const {
  const auto found = std::ranges::find(record().attributes, name, &attribute::name);
  return found != record_->attributes.end() ? &*found : nullptr;
}

template <class Op, class T>
const T* node::find(const attribute_key<Op, T>& key) const {
  const attribute* found = find(key.name);
  if (found == nullptr) return nullptr;
  const T* held = std::get_if<T>(&found->value);
  if (held == nullptr) fail("the attribute '", key.name, "' of ", *this, " has the wrong type");
  return held;
}

template <class Op, class T>
typename attribute_key<Op, T>::result node::operator[](const attribute_key<Op, T>& key) const {
  if (const T* held = find(key)) return *held;
  if constexpr (attribute_key<Op, T>::is_scalar) {
    if (!key.fallback) fail(*this, " lacks the attribute '", key.name, "'");
    return *key.fallback;
  } else {
    static const T none{};
    return none;
  }
}

inline void node::set(attribute setting) const {
  const bool open = std::holds_alternative<attribute_reference>(setting.value);
  detail::edit_attributes(record(), [&](std::vector<attribute>& all) {
    const auto place = std::ranges::find(all, setting.name, &attribute::name);
    if (place == all.end()) {
      all.push_back(std::move(setting));
    } else {
      *place = std::move(setting);
    }
  });
  if (open) detail::resolve_kind(record());
}

inline void node::unset(std::string_view name) const {
  const attribute* found = find(name);
  if (found == nullptr) return;
  detail::edit_attributes(
      record(), [&](std::vector<attribute>& all) { all.erase(all.begin() + (found - all.data())); });
}

inline std::vector<body> node::bodies() const {
  return std::vector<body>(record().bodies.begin(), record_->bodies.end());
}

inline body node::find_body(std::string_view name) const {
  const auto found = std::ranges::find(record().bodies, name, &detail::body_record::name);
  return found != record_->bodies.end() ? body(*found) : body();
}

inline body node::add_body(std::string_view name) const {
  detail::node_record& self = record();
  detail::body_record& made = self.owner->add_body(&self, self.scope->depth + 1);
  made.name = name;
  self.bodies.push_back(&made);
  self.owner->record(detail::edit_kind::changed, &self, [&self] {
    self.bodies.back()->alive = false;
    self.bodies.pop_back();
  });
  return body(&made);
}

inline std::vector<out_port> node::captures() const {
  std::vector<out_port> captured;
  detail::for_each_capture(record(), record().scope->depth,
                           [&](const detail::use_link& use) { captured.push_back(detail::source_of(use)); });
  return captured;
}

inline body node::callee() const { return detail::function_called(*record().owner, *this); }

inline void node::erase() const {
  if (is_used()) fail("cannot erase ", *this, ": its outputs are still read");
  record_->owner->erase_node(*record_);
}

}  // namespace regraft
