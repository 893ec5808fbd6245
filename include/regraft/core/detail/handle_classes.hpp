// The classes of the handles through which a graph is read and edited. Include core/handles.hpp.
//
// A handle is as cheap as a pointer, and like one it may be null and does not pass on constness. It
// converts to false once what it names is erased; any other use is then an error. It must not outlive
// its graph.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/detail/graph_state.hpp"

namespace regraft {
namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_on_handle(const char* kind, bool null) {
  fail("the ", kind, null ? " is null" : " was erased");
}

/// The engine's one way to what lies behind a handle or a graph.
struct access {
  template <class Handle>
  [[gnu::always_inline]] static auto& record(const Handle& handle) {
    return handle.record();
  }
};

template <class Handle>
[[gnu::always_inline]] inline auto& record_of(const Handle& handle) {
  return access::record(handle);
}

}  // namespace detail

class body;
class connection;
class in_port;
class out_port;

class node {
 public:
  node() = default;
  explicit node(detail::node_record* record)
      : record_(record), serial_(record != nullptr ? record->serial : 0) {}

  [[gnu::always_inline]] explicit operator bool() const {
    return record_ != nullptr && record_->alive && record_->serial == serial_;
  }
  friend bool operator==(const node&, const node&) = default;
  /// Unique in the graph's life, and greater for later nodes.
  [[nodiscard]] std::uint32_t id() const { return serial_; }

  // What it is.

  [[nodiscard]] op_id op() const { return {record().kind->domain, record().kind->name}; }
  /// The version of the op's domain that applies here, or 0 if none was set.
  [[nodiscard]] int opset() const { return record().kind->version; }
  /// States what this node means, whatever the opset of its body. It converts nothing.
  void set_opset(int version) const;
  /// What the dialect knows of the op. All is empty for an op that it lacks, and for a node that no tag fits.
  /// Nodes of one op and version share it.
  [[nodiscard]] const op_description& description() const { return record().kind->description; }
  /// False for a null handle, and for a node whose meaning the tags cannot vouch for: one of an
  /// unsupported opset, or whose attributes are left to a function's caller.
  template <op_type... Ops>
  [[nodiscard]] bool is() const {
    return static_cast<bool>(*this) && (has_op<Ops>() || ...);
  }
  [[nodiscard]] bool has(trait wanted) const { return includes(record().kind->description.traits, wanted); }
  /// The axis of a concat-like or split-like node, which may count from the back; nothing if unknown.
  [[nodiscard]] std::optional<std::int64_t> working_axis() const;
  [[nodiscard]] body scope() const;

  /// A wish only: writers make names unique. It may be empty.
  [[nodiscard]] std::string_view name() const { return record().name; }
  void set_name(std::string_view name) const;
  [[nodiscard]] const annotations& notes() const { return record().notes; }
  void set_notes(annotations notes) const;

  // Ports.

  [[nodiscard]] std::size_t input_count() const { return record().inputs.size(); }
  [[nodiscard, gnu::always_inline]] std::size_t output_count() const { return record().outputs.size(); }
  [[nodiscard]] in_port in(std::size_t index) const;
  [[nodiscard]] out_port out(std::size_t index = 0) const;
  /// The value that feeds an input: null if that input is absent or does not exist.
  [[nodiscard]] out_port operand(std::size_t index) const;
  [[nodiscard]] std::vector<out_port> operands() const;
  [[nodiscard]] std::vector<out_port> outputs() const;
  /// Whether anything reads any output.
  [[nodiscard]] bool is_used() const;

  /// Feeds input `index`, adding it and any absent inputs before it. A null `source` leaves it absent.
  void set_operand(std::size_t index, out_port source) const;
  in_port add_input() const;
  /// Later inputs move down by one.
  void remove_input(std::size_t index) const;
  out_port add_output() const;

  // Attributes.

  /// The attribute, or else the key's fallback. A missing number or string without one is an error.
  template <class Op, class T>
  typename attribute_key<Op, T>::result operator[](const attribute_key<Op, T>& key) const;
  /// Null if the node lacks the attribute. One of another type is an error.
  template <class Op, class T>
  [[nodiscard]] const T* find(const attribute_key<Op, T>& key) const;
  [[nodiscard]] const attribute* find(std::string_view name) const;
  [[nodiscard]] std::span<const attribute> attributes() const { return record().attributes; }
  void set(attribute setting) const;
  template <class Op>
  void set(attribute_of<Op> setting) const {
    set(std::move(setting.setting));
  }
  void unset(std::string_view name) const;

  // Nested bodies.

  [[nodiscard]] bool has_bodies() const { return record().has_bodies; }
  [[nodiscard]] std::vector<body> bodies() const;
  /// The first body of that name, or null.
  [[nodiscard]] body find_body(std::string_view name) const;
  body add_body(std::string_view name) const;
  /// The values from outside that the nested bodies read, once for each use.
  [[nodiscard]] std::vector<out_port> captures() const;
  /// The graph's function that this node calls, or null.
  [[nodiscard]] body callee() const;

  /// Removes the node and its bodies. Nothing may read it.
  void erase() const;

 private:
  friend struct detail::access;
  friend class in_port;

  [[nodiscard, gnu::always_inline]] detail::node_record& record() const {
    if (!*this) detail::fail_on_handle("node", record_ == nullptr);
    return *record_;
  }

  /// After an edit: a node that the current rewrite made keeps its facts up to date.
  void refresh() const;

  template <op_type Op>
  [[nodiscard]] bool has_op() const {
    constexpr std::uint64_t hash = Op::id.hash();
    return record_->kind->hash == hash;
  }

  detail::node_record* record_ = nullptr;
  std::uint32_t serial_ = 0;
};

/// One output of a node, and so the value that it produces.
class out_port {
 public:
  out_port() = default;
  out_port(node producer, std::size_t index)
      : producer_(producer), index_(static_cast<std::uint32_t>(index)) {}

  explicit operator bool() const { return producer_ && index_ < producer_.output_count(); }
  friend bool operator==(const out_port&, const out_port&) = default;

  /// Null for a null port.
  [[nodiscard]] node producer() const { return producer_; }
  [[nodiscard]] std::size_t index() const { return index_; }

  [[nodiscard, gnu::always_inline]] const facts& known() const { return record().known; }
  [[nodiscard]] element_type element() const { return known().element; }
  [[nodiscard, gnu::always_inline]] const regraft::shape& shape() const { return known().shape; }
  /// Null unless the value is the same on every run, and has been computed.
  [[nodiscard]] const tensor& value() const { return known().value; }
  /// Vouches for facts about the output of an op that has no shape rule.
  void vouch(facts known) const;

  /// Binding for a parameter of the main body; elsewhere a wish, as for nodes.
  [[nodiscard]] std::string_view name() const { return record().name; }
  void set_name(std::string_view name) const;
  [[nodiscard]] const annotations& notes() const { return record().notes; }
  void set_notes(annotations notes) const;
  /// An optional output that the source model did not ask for. Reading it asks for it.
  [[nodiscard]] bool is_omitted() const { return record().omitted && use_count() == 0; }
  void omit() const;

  /// Results, and readers in nested bodies, count.
  [[nodiscard]] std::size_t use_count() const { return record().use_count; }
  /// A snapshot, in the order of connection.
  [[nodiscard]] std::vector<in_port> destinations() const;
  /// The only reader, or null if there are none or several.
  [[nodiscard]] in_port destination() const;
  /// Whether `test` holds for some reader, without a snapshot. It must not edit the graph.
  template <std::predicate<in_port> Test>
  [[nodiscard]] bool any_destination(const Test& test) const;
  /// Whether a body returns this value.
  [[nodiscard]] bool is_result() const;
  void connect(in_port consumer) const;
  /// Frees every reader.
  void disconnect() const;
  /// This source with all its readers.
  [[nodiscard]] connection get_connection() const;

 private:
  friend struct detail::access;

  [[nodiscard, gnu::always_inline]] detail::output_record& record() const {
    detail::node_record& owner = detail::record_of(producer_);
    if (index_ >= owner.outputs.size()) detail::fail_on_handle("output port", false);
    return owner.outputs[index_];
  }

  node producer_;
  std::uint32_t index_ = 0;
};

/// One input of a node. It has at most one source.
class in_port {
 public:
  in_port() = default;
  in_port(node consumer, std::size_t index)
      : consumer_(consumer), index_(static_cast<std::uint32_t>(index)) {}

  explicit operator bool() const { return consumer_ && index_ < consumer_.input_count(); }
  friend bool operator==(const in_port&, const in_port&) = default;

  /// Null for a null port.
  [[nodiscard]] node consumer() const { return consumer_; }
  [[nodiscard]] std::size_t index() const { return index_; }

  /// Null if the input is absent.
  [[nodiscard]] out_port source() const { return consumer_.operand(index_); }
  /// Replaces any earlier source. `source` must lie in this body or one around it.
  void connect(out_port source) const;
  void disconnect() const { connect({}); }
  /// This input's source with this reader alone.
  [[nodiscard]] connection get_connection() const;

 private:
  node consumer_;
  std::uint32_t index_ = 0;
};

/// A snapshot of a source and some of its readers, to be moved together.
class connection {
 public:
  connection(out_port source, std::vector<in_port> readers) : source_(source), readers_(std::move(readers)) {}

  [[nodiscard]] out_port source() const { return source_; }
  [[nodiscard]] const std::vector<in_port>& destinations() const { return readers_; }

  /// Moves the readers to `source`.
  void set_source(out_port source);
  /// Frees the reader, of which there may be at most one, and feeds `reader` instead.
  void set_destination(in_port reader);
  /// Puts `middle`, which must have one output, between the source and the readers, through its input 0.
  void insert(node middle);

 private:
  out_port source_;
  std::vector<in_port> readers_;
};

/// A list of nodes with its own inputs and outputs: the main graph, a branch, a loop or a function.
class body {
 public:
  body() = default;
  explicit body(detail::body_record* record) : record_(record) {}

  explicit operator bool() const {
    return record_ != nullptr && record_->alive && (record_->parent == nullptr || record_->parent->alive);
  }
  friend bool operator==(const body&, const body&) = default;

  /// The attribute that holds a nested body, or a function's name. Empty for the main body.
  [[nodiscard]] std::string_view name() const { return record().name; }
  /// The node that holds a nested body, or null.
  [[nodiscard]] node parent() const { return node(record().parent); }
  [[nodiscard]] bool is_main() const { return record_ == record().owner->main; }
  /// The main body or the function that this is, or lies in.
  [[nodiscard]] body root() const { return body(record().root); }
  /// Whether `inner` is this body or lies inside it, and so may read its values.
  [[nodiscard]] bool encloses(body inner) const;
  [[nodiscard]] const annotations& notes() const { return record().notes; }
  void set_notes(annotations notes) const;

  /// Those of the main body or function that this is, or lies in.
  [[nodiscard]] const opset_table& opsets() const { return record().root->opsets; }
  /// 0 if the domain is not listed.
  [[nodiscard]] int opset(std::string_view domain = "") const;
  /// States what the domain's nodes mean. It converts nothing.
  void set_opset(std::string_view domain, int version) const;
  /// Whether a new `Op` would be valid at this body's opsets.
  template <op_type Op>
  [[nodiscard]] bool allows() const {
    return detail::allows(record(), Op::id.domain, Op::since);
  }

  /// Parameters, constants and results count; nodes in nested bodies do not.
  [[nodiscard]] std::size_t size() const { return record().size; }
  /// No node of the graph has a greater `id`, and every later one will.
  [[nodiscard]] std::uint32_t latest_id() const { return record().owner->next_serial - 1; }
  /// A snapshot in which producers come first, and which otherwise keeps the order of addition.
  /// A cycle is an error.
  [[nodiscard]] std::vector<node> nodes() const;
  [[nodiscard]] std::vector<node> parameters() const;
  [[nodiscard]] std::vector<node> results() const;

  node add_node(const op_id& op, std::span<const out_port> operands = {}, std::size_t output_count = 1) const;
  /// Adds an `Op` with one output.
  template <op_type Op, std::same_as<attribute_of<Op>>... Settings>
  node add(std::initializer_list<out_port> operands, Settings... settings) const {
    const node made = add_node(Op::id, operands);
    (made.set(std::move(settings)), ...);
    return made;
  }
  out_port add_parameter(std::string_view name, value_type type = {}) const;
  out_port add_constant(const tensor& value) const;
  node add_result(std::string_view name, out_port source, value_type declared = {}) const;

  // Functions alone have these.

  [[nodiscard]] op_id function_id() const { return {record().domain, record().name}; }
  /// A call selects it with a string attribute named `overload_attribute`.
  [[nodiscard]] std::string_view overload() const { return record().overload; }
  /// What an `attribute_reference` means when the call lacks the attribute.
  [[nodiscard]] std::span<const attribute> attribute_defaults() const { return record().defaults; }

 private:
  friend struct detail::access;

  [[nodiscard]] detail::body_record& record() const {
    if (!*this) detail::fail_on_handle("body", record_ == nullptr);
    return *record_;
  }

  detail::body_record* record_ = nullptr;
};

inline constexpr std::string_view overload_attribute = "regraft.overload";

/// The node's name, or else its first output's. It may be empty.
inline std::string_view name_of(node subject);

/// Such as `Conv 'stem'`, or `Conv #12` with the `id` of a node without a name.
inline std::string to_string(const node& subject);

/// Adds `payload` to the annotations of a node, a value or a body.
template <class Handle, std::movable T>
  requires requires(const Handle& handle) { handle.set_notes(handle.notes()); }
void annotate(const Handle& handle, T payload) {
  annotations notes = handle.notes();
  notes.set(std::move(payload));
  handle.set_notes(std::move(notes));
}

}  // namespace regraft

template <>
struct std::hash<regraft::node> {
  std::size_t operator()(const regraft::node& key) const noexcept { return key.id(); }
};

template <>
struct std::hash<regraft::body> {
  std::size_t operator()(const regraft::body& key) const noexcept {
    return key ? std::hash<const void*>()(&regraft::detail::record_of(key)) : 0;
  }
};

template <>
struct std::hash<regraft::out_port> {
  std::size_t operator()(const regraft::out_port& key) const noexcept {
    return key.producer().id() + (key.index() * 0x9e3779b9U);
  }
};
