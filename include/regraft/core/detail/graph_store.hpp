// The primitive edits of a graph, each with its entry in the journal and the way to undo it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory_resource>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "regraft/core/detail/topology.hpp"
#include "regraft/core/dialect.hpp"

namespace regraft::detail {

class graph_store : public graph_state {
 public:
  explicit graph_store(const dialect& known_ops) {
    ops = &known_ops;
    main = &new_body(nullptr, 0);
  }

  [[nodiscard]] bool supports(std::string_view domain, int version) const final {
    return ops->supports(domain, version);
  }

  [[nodiscard]] body_record* function_called(const node_record& call) const final {
    // A function that was written for a defined op held for one node as it was then.
    if (functions.empty() || call.kind->description.definition.spell_out != nullptr) return nullptr;
    const auto overload = std::ranges::find(call.attributes, overload_attribute, &attribute::name);
    const std::string* text =
        overload != call.attributes.end() ? std::get_if<std::string>(&overload->value) : nullptr;
    const auto found = functions_by_id_.find(
        {call.kind->domain, call.kind->name, text != nullptr ? std::string_view(*text) : ""});
    return found != functions_by_id_.end() ? found->second : nullptr;
  }

  [[nodiscard]] const op_kind& kind_of(const op_id& op, int version) final {
    return *find_kind(op, version, false);
  }

  void append_sorted(const body_record& scope, std::vector<node>& order) final {
    if (scope.in_order) return nodes_.append_sorted(scope, order);
    if (sorted_scope_ != &scope) {
      sorted_scope_ = nullptr;
      sorted_.clear();
      nodes_.append_sorted(scope, sorted_);
      sorted_scope_ = &scope;
    }
    order.insert(order.end(), sorted_.begin(), sorted_.end());
  }

  // Outside the journal, so not during a transaction.

  body_record& add_function(const op_id& id, std::string_view overload, std::vector<attribute> defaults) {
    if (functions_by_id_.contains({id.domain, id.name, overload}))
      fail("the function ", id, " is defined twice");
    body_record& made = new_body(nullptr, 1);
    made.domain = id.domain;
    made.name = id.name;
    made.overload = overload;
    made.defaults = std::move(defaults);
    functions_by_id_[{made.domain, made.name, made.overload}] = functions.emplace_back(&made);
    for (const op_kind* kind : kinds) kind->names_function |= op_id{kind->domain, kind->name} == id;
    facts_current = false;
    return made;
  }

  void erase_function(body_record& function) {
    erase_contents(function);
    functions_by_id_.erase({function.domain, function.name, function.overload});
    std::erase(functions, &function);
    function.alive = false;
  }

  void compact() { nodes_.compact(); }

  // Journalled.

  node_record& add_node(body_record& scope, const op_id& op, std::span<const out_port> operands,
                        std::size_t output_count) final {
    node_record& made = nodes_.add_vertex();
    made.owner = this;
    made.kind = find_kind(op, opset_of(scope, op.domain), false);
    made.scope = &scope;
    made.serial = next_serial++;
    made.outputs.resize(output_count);
    topology::enlist(made, nullptr);
    if (auto* listed = interface_of(made)) listed->push_back(&made);
    record({.kind = edit_kind::added, .subject = &made});
    if (!operands.empty()) nodes_.resize_inputs(made, operands.size());
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (operands[index] != out_port()) in_port(node(&made), index).connect(operands[index]);
    }
    return made;
  }

  out_port add_constant(body_record& scope, const tensor& value) final {
    shape sizes = recent_shapes.share(value.extents());
    node_record& made = add_node(scope, builtin_ops::constant::id, {}, 1);
    attribute& held = made.attributes.emplace_back();
    held.name = builtin_ops::constant::value.name;
    held.value = value;
    facts& known = made.outputs[0].known;
    static_cast<value_type&>(known) = tensor_type(value.element(), std::move(sizes));
    known.value = value;
    note_weights(made, &value);
    return {node(&made), 0};
  }

  [[gnu::flatten]] void erase_node(node_record& victim) final {
    for (use_link* use : victim.inputs) move_use(*use, nullptr, 0);
    if (victim.has_bodies) {
      for (body_record* nested : victim.bodies) erase_contents(*nested);
    }
    record(
        {.kind = edit_kind::erased, .input = withdraw(victim), .subject = &victim, .follower = victim.next});
    topology::delist(victim);
    if (open_transactions == 0) nodes_.release(victim);
    has_heavy_victim_ = has_heavy_victim_ || is_heavy(victim);
  }

  [[gnu::flatten]] void rewire(use_link& use, node_record* producer, std::uint32_t output) final {
    move_use(use, producer, output);
  }

  [[gnu::flatten]] bool move_readers(output_record& from, node_record& to, std::uint32_t output,
                                     std::uint32_t first_new_id, bool keeps_facts) final {
    const auto may_move = [&](const use_link& use) {
      return use.consumer->serial < first_new_id && use.consumer->scope == to.scope;
    };
    if (from.use_count == 0) return false;
    if (any_use(from, std::not_fn(may_move))) return move_some_readers(from, to, output, first_new_id);
    sorted_scope_ = nullptr;
    any_use(from, [&](const use_link& use) {
      const use_link* follower = use.next != from.first_use ? use.next : nullptr;
      append(rewiring_of(use, follower, keeps_facts));
      return false;
    });
    topology::hand_over(from, to, output);
    return false;
  }

  void resize_inputs(node_record& consumer, std::size_t count) final {
    const std::size_t before = consumer.inputs.size();
    for (std::size_t index = count; index < before; ++index) rewire(*consumer.inputs[index], nullptr, 0);
    nodes_.resize_inputs(consumer, count);
    record(edit_kind::changed, &consumer,
           [this, &consumer, before] { nodes_.resize_inputs(consumer, before); });
  }

  void add_output(node_record& producer) final {
    producer.outputs.emplace_back();
    record(edit_kind::changed, &producer, [&producer] { producer.outputs.pop_back(); });
  }

  body_record& add_body(node_record& holder, std::string_view name) final {
    body_record& made = new_body(&holder, holder.scope->depth + 1);
    made.name = name;
    holder.bodies.push_back(&made);
    holder.has_bodies = may_have_bodies = true;
    record(edit_kind::changed, &holder, [&holder] {
      holder.bodies.back()->alive = false;
      holder.bodies.pop_back();
      holder.has_bodies = !holder.bodies.empty();
    });
    return made;
  }

  void set_attribute(node_record& subject, attribute&& setting) final {
    const bool open = std::holds_alternative<attribute_reference>(setting.value);
    note_weights(subject, std::get_if<tensor>(&setting.value));
    remember_attributes(subject);
    const auto place = std::ranges::find(subject.attributes, setting.name, &attribute::name);
    if (place == subject.attributes.end()) {
      subject.attributes.push_back(std::move(setting));
    } else {
      *place = std::move(setting);
    }
    if (open || subject.kind->hash == 0) resolve_kind(subject, subject.kind->version);
  }

  void unset_attribute(node_record& subject, std::size_t index) final {
    remember_attributes(subject);
    subject.attributes.erase(subject.attributes.begin() + static_cast<std::ptrdiff_t>(index));
    if (subject.kind->hash == 0) resolve_kind(subject, subject.kind->version);
  }

  void set_name(node_record& subject, std::size_t output, std::string_view name) final {
    auto* const kept = static_cast<char*>(name.empty() ? nullptr : names_.allocate(name.size(), 1));
    name.copy(kept, name.size());
    assign(edit_kind::relabelled, &subject, std::string_view(kept, name.size()),
           [&subject, output]() -> auto& {
             return output == whole_node ? subject.name : subject.outputs[output].name;
           });
  }

  void set_notes(node_record& subject, std::size_t output, annotations&& notes) final {
    assign(edit_kind::relabelled, &subject, std::move(notes), [&subject, output]() -> auto& {
      return output == whole_node ? subject.notes : subject.outputs[output].notes;
    });
  }

  void set_notes(body_record& scope, annotations&& notes) final {
    assign(edit_kind::relabelled, nullptr, std::move(notes), [&scope]() -> auto& { return scope.notes; });
  }

  void vouch(node_record& producer, std::size_t output, facts&& known) final {
    assign(edit_kind::changed, &producer, std::move(known),
           [&producer, output]() -> auto& { return producer.outputs[output].known; });
  }

  void omit(node_record& producer, std::size_t output) final {
    assign(edit_kind::changed, &producer, true,
           [&producer, output]() -> auto& { return producer.outputs[output].omitted; });
  }

  void set_opset(body_record& root, std::string_view domain, int version) final {
    opset_table changed = root.opsets;
    changed[std::string(domain)] = version;
    assign(edit_kind::relabelled, nullptr, std::move(changed), [&root]() -> auto& { return root.opsets; });
    for_each_record(root, [&](node_record& member) {
      if (member.kind->domain == domain) resolve_kind(member, version);
    });
  }

  void set_opset(node_record& subject, int version) final { resolve_kind(subject, version); }

  void remember_facts(node_record& producer, std::size_t output) final {
    record(edit_kind::relabelled, &producer, [&producer, output, before = producer.outputs[output].known] {
      producer.outputs[output].known = before;
    });
  }

  void undo_to(std::size_t start) final {
    sorted_scope_ = nullptr;
    for (; journal.size() > start; journal.pop_back()) {
      const journal_entry& entry = journal.back();
      if (entry.kind == edit_kind::added) {
        if (auto* listed = interface_of(*entry.subject)) listed->pop_back();
        topology::delist(*entry.subject);
        nodes_.recycle(*entry.subject);
      } else if (entry.kind == edit_kind::erased) {
        if (auto* listed = interface_of(*entry.subject))
          listed->insert(listed->begin() + entry.input, entry.subject);
        topology::enlist(*entry.subject, entry.follower);
      } else if (entry.kind == edit_kind::retired) {
        topology::enlist(*entry.subject, entry.follower);
        for (std::size_t index = entry.subject->inputs.size(); index-- > 0;) {
          use_link& use = *entry.subject->inputs[index];
          if (use.producer != nullptr) topology::join_ring(use, use.next);
        }
      } else if (entry.kind == edit_kind::rewired) {
        use_link* follower =
            entry.follower != nullptr ? entry.follower->inputs[entry.follower_input] : nullptr;
        topology::relink(*entry.subject->inputs[entry.input], entry.producer, entry.output, follower);
      } else {
        undo_steps_.back()();
        undo_steps_.pop_back();
      }
    }
  }

  void forget_journal() final {
    if (std::exchange(has_heavy_victim_, false)) {
      for (const journal_entry& entry : journal) {
        if (is_erasure(entry) && is_heavy(*entry.subject)) nodes_.release(*entry.subject);
      }
    }
    journal.clear();
    undo_steps_.clear();
  }

 protected:
  /// A cheaper erasure, for a node without bodies that is no parameter or result. Undoing it relies on the
  /// addresses of edges, so no node's inputs may be resized while it is in the journal.
  [[gnu::always_inline]] void retire(node_record& victim) {
    for (use_link* use : victim.inputs) {
      if (use->producer != nullptr) topology::leave_ring(*use);
    }
    sorted_scope_ = nullptr;
    append({.kind = edit_kind::retired, .subject = &victim, .follower = victim.next});
    topology::delist(victim);
    if (is_heavy(victim)) has_heavy_victim_ = true;
  }

  template <class Undo>
  void on_undo(Undo undo) {
    record(edit_kind::relabelled, nullptr, std::move(undo));
  }

 private:
  /// An erased node stays as it is until a compaction, unless it holds enough memory to be worth the visit.
  static bool is_heavy(const node_record& victim) { return victim.has_bodies || victim.has_weights; }

  static void note_weights(node_record& holder, const tensor* held) {
    if (held != nullptr && *held && held->size() > most_tracked_elements) holder.has_weights = true;
  }

  [[gnu::always_inline]] static journal_entry rewiring_of(const use_link& use, const use_link* follower,
                                                          bool keeps_facts) {
    return {.kind = edit_kind::rewired,
            .keeps_facts = keeps_facts,
            .input = use.input,
            .subject = use.consumer,
            .producer = use.producer,
            .follower = follower != nullptr ? follower->consumer : nullptr,
            .output = use.output,
            .follower_input = follower != nullptr ? follower->input : 0};
  }

  [[gnu::always_inline]] void move_use(use_link& use, node_record* producer, std::uint32_t output) {
    if (use.producer == producer && use.output == output) return;
    const bool was_last = use.producer == nullptr || use.next == use.producer->outputs[use.output].first_use;
    record(rewiring_of(use, was_last ? nullptr : use.next, false));
    topology::relink(use, producer, output, nullptr);
  }

  [[gnu::noinline]] bool move_some_readers(const output_record& from, node_record& to, std::uint32_t output,
                                           std::uint32_t first_new_id) {
    bool has_others = false;
    use_link* next = from.first_use;
    for (std::size_t left = from.use_count; left > 0; --left) {
      use_link& use = *std::exchange(next, next->next);
      if (use.consumer->serial >= first_new_id) continue;
      has_others = has_others || use.consumer->scope != to.scope;
      if (use.consumer->scope == to.scope) move_use(use, &to, output);
    }
    return has_others;
  }

  /// Takes a parameter or a result off its body's list, and gives its place there.
  static std::uint32_t withdraw(const node_record& member) {
    auto* listed = interface_of(member);
    if (listed == nullptr) return 0;
    const auto place = listed->erase(std::ranges::find(*listed, &member));
    return static_cast<std::uint32_t>(place - listed->begin());
  }

  body_record& new_body(node_record* parent, int depth) {
    body_record& made = bodies_.emplace_back(body_record{.owner = this, .parent = parent, .depth = depth});
    made.root = parent != nullptr ? parent->scope->root : &made;
    return made;
  }

  const op_kind* find_kind(const op_id& op, int version, bool open) {
    if (open || op.name.empty()) return look_up_kind(op, version, open);
    const auto letter = [&](std::size_t index) -> std::size_t {
      return static_cast<unsigned char>(op.name[index]);
    };
    const std::size_t size = op.name.size();
    const op_kind*& recent =
        recent_kinds_[((size * 31) + (letter(0) * 7) + letter(size - 1)) % recent_kinds_.size()];
    if (recent == nullptr || recent->version != version || op_id{recent->domain, recent->name} != op)
      recent = look_up_kind(op, version, false);
    return recent;
  }

  const op_kind* look_up_kind(const op_id& op, int version, bool open) {
    const std::uint64_t hash = op.hash();
    const std::uint64_t key = hash + (static_cast<std::uint64_t>(version) << 1U) + (open ? 1U : 0U);
    for (auto [entry, end] = kinds_by_key_.equal_range(key); entry != end; ++entry) {
      if (op_id{entry->second.domain, entry->second.name} == op) return &entry->second;
    }
    const op_description* known = ops->find(op);
    const bool opaque =
        open || !supports(op.domain, version) || (known != nullptr && version > 0 && version < known->since);
    op_kind made{std::string(op.domain), std::string(op.name), version, kinds.size(), opaque ? 0 : hash};
    if (!opaque && known != nullptr) made.description = *known;
    const auto function = functions_by_id_.lower_bound({op.domain, op.name, ""});
    made.names_function =
        function != functions_by_id_.end() && op_id{function->second->domain, function->second->name} == op;
    if (made.hash == constant_hash) made.description.traits = builtin_ops::constant::traits;
    made.stays_unread = made.hash == parameter_hash || made.hash == result_hash ||
                        made.hash == mention_hash || includes(made.description.traits, trait::has_effects);
    return kinds.emplace_back(&kinds_by_key_.emplace(key, std::move(made))->second);
  }

  /// Looks the op up again, after a change to the opsets or the attributes.
  void resolve_kind(node_record& subject, int version) {
    const bool open = std::ranges::any_of(subject.attributes, [](const attribute& setting) {
      return std::holds_alternative<attribute_reference>(setting.value);
    });
    const auto become = [&subject](const op_kind* kind) {
      --subject.kind->live_nodes;
      ++kind->live_nodes;
      return std::exchange(subject.kind, kind);
    };
    const op_kind* before = become(find_kind({subject.kind->domain, subject.kind->name}, version, open));
    if (!is_new(subject)) record(edit_kind::changed, &subject, [become, before] { become(before); });
  }

  static std::vector<node_record*>* interface_of(const node_record& member) {
    if (member.kind->hash == parameter_hash) return &member.scope->parameters;
    return member.kind->hash == result_hash ? &member.scope->results : nullptr;
  }

  [[gnu::noinline]] void erase_contents(body_record& scope) {
    for_each_record(scope, [&](node_record& member) {
      for (use_link* use : member.inputs) rewire(*use, nullptr, 0);
    });
    while (scope.last != nullptr) erase_node(*scope.last);
  }

  /// Whether the innermost transaction made `subject`, so that undoing it discards the node's other edits
  /// too.
  [[nodiscard]] bool is_new(const node_record& subject) const {
    return open_transactions > 0 && subject.serial >= innermost_first_id;
  }

  [[gnu::always_inline]] void append(const journal_entry& entry) { journal.push_back(entry); }

  [[gnu::always_inline]] void record(const journal_entry& entry) {
    if (entry.kind != edit_kind::relabelled) sorted_scope_ = nullptr;
    if (open_transactions > 0) {
      append(entry);
    } else if (entry.kind != edit_kind::relabelled) {
      facts_current = false;
    }
  }

  template <class Undo>
  void record(edit_kind kind, node_record* subject, Undo undo) {
    if (open_transactions > 0) undo_steps_.emplace_back(std::move(undo));
    record({.kind = kind, .subject = subject});
  }

  /// Sets a field that `locate` finds again when the edit is undone.
  template <class T, class Locate>
  void assign(edit_kind kind, node_record* subject, T value, Locate locate) {
    T before = std::exchange(locate(), std::move(value));
    if (subject != nullptr && is_new(*subject)) return;
    record(kind, subject, [locate, before = std::move(before)] { locate() = before; });
  }

  void remember_attributes(node_record& subject) {
    if (open_transactions == 0) {
      facts_current = false;
    } else if (!is_new(subject)) {
      record(edit_kind::changed, &subject,
             [&subject, before = subject.attributes]() mutable { subject.attributes.swap(before); });
    }
  }

  topology nodes_;
  /// The body that was last sorted, and its order, unless the graph has been edited since.
  const body_record* sorted_scope_ = nullptr;
  std::vector<node> sorted_;
  bool has_heavy_victim_ = false;
  std::deque<body_record> bodies_;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, body_record*> functions_by_id_;
  /// By op, version, and whether a caller supplies attributes.
  std::unordered_multimap<std::uint64_t, op_kind> kinds_by_key_;
  std::array<const op_kind*, 61> recent_kinds_{};
  std::pmr::monotonic_buffer_resource names_;
  /// One for each `changed` or `relabelled` entry.
  std::vector<std::function<void()>> undo_steps_;
};

}  // namespace regraft::detail
