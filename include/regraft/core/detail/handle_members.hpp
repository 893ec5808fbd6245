// The members of the handles, whose contracts are in handle_classes.hpp.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "regraft/core/detail/handle_classes.hpp"

namespace regraft {
namespace detail {

inline out_port source_of(const use_link& use) { return {node(use.producer), use.output}; }

/// The record of a port's producer, once the port is known to exist.
inline node_record& producer_of(const out_port& port) {
  static_cast<void>(record_of(port));
  return record_of(port.producer());
}

}  // namespace detail

inline std::string_view name_of(node subject) {
  return subject.name().empty() && subject.output_count() > 0 ? detail::record_of(subject).outputs[0].name
                                                              : subject.name();
}

inline std::string to_string(const node& subject) {
  if (!subject) return "no node";
  const std::string_view name = name_of(subject);
  return name.empty() ? message(subject.op().name, " #", subject.id())
                      : message(subject.op().name, " '", name, "'");
}

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_on_port(node subject, const char* side,
                                                                std::size_t index) {
  fail(subject, " has no ", side, " ", index);
}

}  // namespace detail

// node

inline std::optional<std::int64_t> node::working_axis() const {
  const auto read = record().kind->description.working_axis;
  return read != nullptr ? read(*this) : std::nullopt;
}

inline void node::refresh() const {
  if (record_->keeps_current && serial_ >= record_->owner->innermost_first_id &&
      record_->owner->open_transactions > 0)
    record_->owner->refresh(*record_);
}

inline void node::set_opset(int version) const {
  record().owner->set_opset(*record_, version);
  refresh();
}

inline body node::scope() const { return body(record().scope); }

inline void node::set_name(std::string_view name) const {
  record().owner->set_name(*record_, detail::graph_state::whole_node, name);
}

inline void node::set_notes(annotations notes) const {
  record().owner->set_notes(*record_, detail::graph_state::whole_node, std::move(notes));
}

inline in_port node::in(std::size_t index) const {
  if (index >= input_count()) detail::fail_on_port(*this, "input", index);
  return {*this, index};
}

[[gnu::always_inline]] inline out_port node::out(std::size_t index) const {
  if (index >= output_count()) detail::fail_on_port(*this, "output", index);
  return {*this, index};
}

inline out_port node::operand(std::size_t index) const {
  return index < input_count() ? detail::source_of(*record_->inputs[index]) : out_port();
}

inline std::vector<out_port> node::operands() const {
  std::vector<out_port> sources(input_count());
  for (std::size_t index = 0; index < sources.size(); ++index)
    sources[index] = detail::source_of(*record_->inputs[index]);
  return sources;
}

inline std::vector<out_port> node::outputs() const {
  std::vector<out_port> ports(output_count());
  for (std::size_t index = 0; index < ports.size(); ++index) ports[index] = {*this, index};
  return ports;
}

inline bool node::is_used() const {
  for (const detail::output_record& output : record().outputs) {
    if (output.use_count > 0) return true;
  }
  return false;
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
  record().owner->add_output(*record_);
  return out(output_count() - 1);
}

inline const attribute* node::find(std::string_view name) const {
  for (const attribute& setting : record().attributes) {
    if (setting.name == name) return &setting;
  }
  return nullptr;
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
  record().owner->set_attribute(*record_, std::move(setting));
  refresh();
}

inline void node::unset(std::string_view name) const {
  if (const attribute* found = find(name))
    record_->owner->unset_attribute(*record_, static_cast<std::size_t>(found - record_->attributes.data()));
  refresh();
}

inline std::vector<body> node::bodies() const {
  if (!has_bodies()) return {};
  return std::vector<body>(record_->bodies.begin(), record_->bodies.end());
}

inline body node::find_body(std::string_view name) const {
  for (detail::body_record* nested : record().bodies) {
    if (nested->name == name) return body(nested);
  }
  return {};
}

inline body node::add_body(std::string_view name) const {
  return body(&record().owner->add_body(*record_, name));
}

inline std::vector<out_port> node::captures() const {
  std::vector<out_port> captured;
  detail::for_each_capture(record(),
                           [&](const detail::use_link& use) { captured.push_back(detail::source_of(use)); });
  return captured;
}

inline body node::callee() const { return body(record().owner->function_called(*record_)); }

inline void node::erase() const {
  if (is_used()) fail("cannot erase ", *this, ": its outputs are still read");
  record_->owner->erase_node(*record_);
}

// out_port

inline void out_port::vouch(facts known) const {
  detail::node_record& source = detail::producer_of(*this);
  source.owner->vouch(source, index_, std::move(known));
}

inline void out_port::set_name(std::string_view name) const {
  detail::node_record& source = detail::producer_of(*this);
  source.owner->set_name(source, index_, name);
}

inline void out_port::set_notes(annotations notes) const {
  detail::node_record& source = detail::producer_of(*this);
  source.owner->set_notes(source, index_, std::move(notes));
}

inline void out_port::omit() const {
  detail::node_record& source = detail::producer_of(*this);
  source.owner->omit(source, index_);
}

inline std::vector<in_port> out_port::destinations() const {
  std::vector<in_port> readers(use_count());
  const detail::use_link* use = record().first_use;
  for (in_port& reader : readers) {
    reader = {node(use->consumer), use->input};
    use = use->next;
  }
  return readers;
}

inline in_port out_port::destination() const {
  return use_count() == 1 ? in_port(node(record().first_use->consumer), record().first_use->input)
                          : in_port();
}

template <std::predicate<in_port> Test>
bool out_port::any_destination(const Test& test) const {
  return detail::any_use(
      record(), [&](const detail::use_link& use) { return test(in_port(node(use.consumer), use.input)); });
}

inline bool out_port::is_result() const {
  return detail::any_use(
      record(), [](const detail::use_link& use) { return use.consumer->kind->hash == detail::result_hash; });
}

inline void out_port::connect(in_port consumer) const {
  static_cast<void>(record());
  consumer.connect(*this);
}

inline void out_port::disconnect() const { get_connection().set_source({}); }

inline connection out_port::get_connection() const { return {*this, destinations()}; }

// in_port and connection

inline void in_port::connect(out_port source) const {
  detail::node_record& reader = detail::record_of(consumer_.in(index_).consumer());
  detail::node_record* producer = source != out_port() ? &detail::producer_of(source) : nullptr;
  if (producer != nullptr && producer->scope != reader.scope &&
      !body(producer->scope).encloses(body(reader.scope))) {
    fail(consumer_, " cannot read ", source.producer(), ", which lies in another body");
  }
  reader.owner->rewire(*reader.inputs[index_], producer, static_cast<std::uint32_t>(source.index()));
  consumer_.refresh();
}

inline connection in_port::get_connection() const { return {source(), {*this}}; }

inline void connection::set_source(out_port source) {
  for (const in_port& reader : readers_) reader.connect(source);
  source_ = source;
}

inline void connection::set_destination(in_port reader) {
  if (readers_.size() > 1) fail("set_destination needs at most one reader, but there are ", readers_.size());
  if (!readers_.empty()) readers_.front().disconnect();
  reader.connect(source_);
  readers_ = {reader};
}

inline void connection::insert(node middle) {
  if (middle.output_count() != 1)
    fail("cannot insert ", middle, ", which has ", middle.output_count(), " outputs");
  std::erase_if(readers_, [&](const in_port& reader) { return reader.consumer() == middle; });
  middle.set_operand(0, source_);
  set_source(middle.out());
}

// body

inline bool body::encloses(body inner) const {
  const detail::body_record* around = &detail::record_of(inner);
  while (around != record_ && around->parent != nullptr) around = around->parent->scope;
  return around == record_;
}

inline void body::set_notes(annotations notes) const {
  record().owner->set_notes(*record_, std::move(notes));
}

inline int body::opset(std::string_view domain) const { return detail::opset_of(record(), domain); }

inline void body::set_opset(std::string_view domain, int version) const {
  record().owner->set_opset(*record_->root, domain, version);
}

inline std::vector<node> body::nodes() const {
  std::vector<node> order;
  record().owner->append_sorted(*record_, order);
  return order;
}

inline std::vector<node> body::parameters() const {
  return std::vector<node>(record().parameters.begin(), record_->parameters.end());
}

inline std::vector<node> body::results() const {
  return std::vector<node>(record().results.begin(), record_->results.end());
}

inline node body::add_node(const op_id& op, std::span<const out_port> operands,
                           std::size_t output_count) const {
  return node(&record().owner->add_node(*record_, op, operands, output_count));
}

inline out_port body::add_parameter(std::string_view name, value_type type) const {
  const out_port made = add<builtin_ops::parameter>({}, builtin_ops::parameter::type = type).out();
  made.set_name(name);
  detail::record_of(made).known = std::move(type);
  return made;
}

inline out_port body::add_constant(const tensor& value) const {
  return record().owner->add_constant(*record_, value);
}

inline node body::add_result(std::string_view name, out_port source, value_type declared) const {
  const node made = add_node(builtin_ops::result::id, {&source, 1}, 0);
  made.set_name(name);
  if (declared.kind != value_kind::unknown) made.set(builtin_ops::result::type = std::move(declared));
  return made;
}

}  // namespace regraft
