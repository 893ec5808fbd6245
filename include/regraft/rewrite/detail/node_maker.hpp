// The half of the rewriter that makes nodes and moves readers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/signature.hpp"
#include "regraft/rewrite/detail/naming.hpp"
#include "regraft/rewrite/rewriter.hpp"

namespace regraft::detail {

template <class Lazy>
class node_maker : public rewriter {
 public:
  [[nodiscard]] body scope() const final { return frame_.scope; }

  outcome replace(const out_port& old, const out_port& replacement) final {
    if (old == replacement) return {};
    output_record& before = record_of(old);
    const facts& after = replacement.known();
    node_record& source = record_of(replacement.producer());
    const auto output = static_cast<std::uint32_t>(replacement.index());
    const bool are_old = std::max(source.serial, old.producer().id()) < frame_.first_new_id;
    if (!are_old || !identical(before.known, after)) return replace_by_other(old, replacement);
    if (source.owner->move_readers(before, source, output, frame_.first_new_id, true))
      connect_across_bodies(old, replacement, frame_.first_new_id);
    return {};
  }

  outcome replace(node old, std::span<const out_port> replacements) final {
    for (std::size_t index = 0; index < old.output_count(); ++index) {
      if (index < replacements.size() && replacements[index]) {
        if (outcome done = replace(out_port(old, index), replacements[index]); !done) return done;
      } else if (old.out(index).use_count() > 0) {
        return refuse("another output of the node is read");
      }
    }
    return {};
  }

 protected:
  /// The rewrite that is under way.
  struct frame {
    body scope{};
    node root{};
    /// Nodes with at least this `id` are its own.
    std::uint32_t first_new_id = 0;
    /// Why something that it made cannot stand.
    std::optional<std::string>* flaw = nullptr;
  };

  node_maker() = default;
  ~node_maker() = default;

  frame frame_;
  /// How many trials are open. In one, a contradiction is a flaw, not an error.
  int trials_ = 0;
  /// Whether a node that its body's opset lacks is made at a later one, for further rules to lower.
  bool borrows_versions_ = false;

 private:
  struct plain_number {
    std::size_t input;
    tensor value;
  };

  void begin_node() final {
    operands_.clear();
    numbers_.clear();
    settings_.clear();
    output_count_ = 1;
    version_.reset();
  }
  void add(const out_port& operand) final { operands_.push_back(operand); }
  void add(const std::vector<out_port>& operands) final {
    for (const out_port& operand : operands) add(operand);
  }
  void add(const tensor& value) final { add(constant(value)); }
  void add(const ints& values) final { add(make_tensor(values)); }
  void add_number(tensor value) final {
    numbers_.push_back({operands_.size(), std::move(value)});
    operands_.emplace_back();
  }
  void add(const attribute& setting) final { settings_.push_back(setting); }
  void add(const std::vector<attribute>& settings) final {
    for (const attribute& setting : settings) add(setting);
  }
  void add(outputs wanted) final { output_count_ = wanted.count; }
  void add(at_opset wanted) final { version_ = wanted.version; }

  out_port end_node(const op_id& op, int since) final {
    const body_record& place = record_of(frame_.scope);
    if (version_ ? *version_ < since : !allows(place, op.domain, since)) {
      if (borrows_versions_ && opset_of(place, op.domain) < since) {
        version_ = since;
      } else {
        note_flaw(message("the model's opset has no ", op));
      }
    }
    const node made = build(op);
    require_some_form(made);
    return {infer(made), 0};
  }

  out_port end_node_like(node model) final {
    if (!version_) version_ = model.opset();
    for (std::size_t index = 0; index < operands_.size(); ++index) {
      const out_port& weight = operands_[index];
      if (is<builtin_ops::constant>(weight) && is<builtin_ops::constant>(model.operand(index)) &&
          weight.producer().id() >= frame_.first_new_id && weight.name().empty())
        weight.set_name(model.operand(index).name());
    }
    const node made = build(model.op());
    made.set_name(model.name());
    made.set_notes(model.notes());
    for (const out_port& output : model.outputs()) {
      if (output.is_omitted() && output.index() < made.output_count()) made.out(output.index()).omit();
    }
    return {infer(made), 0};
  }

  node build(const op_id& op) {
    for (const plain_number& given : numbers_) operands_[given.input] = constant(typed(op, given));
    while (!operands_.empty() && operands_.back() == out_port()) operands_.pop_back();
    const node made = frame_.scope.add_node(op, operands_, output_count_);
    if (version_ && *version_ != made.opset()) made.set_opset(*version_);
    for (attribute& setting : settings_) made.set(std::move(setting));
    if (borrows_versions_) borrow_version(made);
    return made;
  }

  node infer(node made) {
    node_record& record = record_of(made);
    if (std::optional<std::string> cause = record.owner->infer_node(record)) {
      if (trials_ == 0) fail(*cause);
      note_flaw(std::move(*cause));
    }
    record.keeps_current = true;
    return made;
  }

  /// A node that fits another version of its op is merely refused, once the rewrite ends. One that fits none
  /// is its author's mistake. Inputs and attributes that are missing may still be added.
  static void require_some_form(node made) {
    const std::span<const signature> versions = signatures_of(*record_of(made).kind);
    const auto has_room = [&](const signature& form) {
      return !excess_in_ports(made, form) && !excess_in_attributes(made, form);
    };
    if (!versions.empty() && std::ranges::none_of(versions, has_room))
      fail(nonconformity(made).value_or(to_string(made)));
  }

  static void borrow_version(node made) {
    const op_kind& kind = *record_of(made).kind;
    const signature* stated = signature_at(kind, made.opset());
    if (stated == nullptr || !misfit_in(made, *stated)) return;
    for (const signature& later : signatures_of(kind)) {
      if (later.since > made.opset() && !misfit_in(made, later)) return made.set_opset(later.since);
    }
  }

  /// A number takes the type of an operand that its signature ties it to, or else one that its port allows.
  /// Without a signature it follows the first operand that holds no truth values.
  [[nodiscard]] element_type type_for(const op_id& op, const plain_number& given) const {
    const body_record& place = record_of(frame_.scope);
    const op_kind& kind = place.owner->kind_of(op, version_.value_or(opset_of(place, op.domain)));
    const port_form* port = nullptr;
    const signature* form = nullptr;
    for (const signature& version : signatures_of(kind)) {
      if (port != nullptr && version.since > kind.version) break;
      form = &version;
      port = port_at(version.inputs, given.input);
    }
    for (std::size_t index = 0; index < operands_.size(); ++index) {
      if (!operands_[index]) continue;
      const element_type element = operands_[index].element();
      const port_form* other = port != nullptr ? port_at(form->inputs, index) : nullptr;
      if (port == nullptr ? element != element_type::boolean
                          : other != nullptr && other->variable == port->variable)
        return element;
    }
    const element_type own = given.value.element();
    if (port == nullptr) return own;
    const element_type first = operands_[0] ? operands_[0].element() : own;
    for (const element_type choice : {is_floating(first) ? first : own, own, element_type::f32,
                                      element_type::i64, element_type::i32, element_type::boolean}) {
      if (form->types[port->variable].elements[static_cast<std::size_t>(choice)]) return choice;
    }
    return own;
  }

  tensor typed(const op_id& op, const plain_number& given) {
    const element_type element = type_for(op, given);
    if (element == given.value.element()) return given.value;
    const auto wanted = to_scalar<double>(given.value);
    constexpr double largest_integer = 0x1p62;
    if (is_floating(element) ? is_computable(element)
                             : is_computable(element) && std::abs(wanted) < largest_integer) {
      tensor made = is_floating(element) ? make_scalar(element, wanted)
                                         : make_scalar(element, to_scalar<std::int64_t>(given.value));
      const auto kept = to_scalar<double>(made);
      if (is_floating(element) ? std::isfinite(kept) == std::isfinite(wanted) : kept == wanted) return made;
    }
    note_flaw(message("elements of type ", element, " cannot hold ", wanted));
    return is_computable(element) ? make_scalar(element, 1) : given.value;
  }

  void note_flaw(std::string cause) const {
    if (!*frame_.flaw) *frame_.flaw = std::move(cause);
  }

  [[gnu::noinline]] outcome replace_by_other(const out_port& old, const out_port& replacement) const {
    if (!may_be_equal(old.known(), replacement.known()))
      return refuse("the replacement is ", replacement.known().type(), ", but the value is ",
                    old.known().type());
    node_record& source = record_of(replacement.producer());
    if (source.serial >= frame_.first_new_id) inherit(old, replacement);
    const bool all_move = old.producer().id() >= frame_.first_new_id;
    const std::uint32_t first_kept = all_move ? source.owner->next_serial : frame_.first_new_id;
    const auto output = static_cast<std::uint32_t>(replacement.index());
    if (source.owner->move_readers(record_of(old), source, output, first_kept, false))
      connect_across_bodies(old, replacement, first_kept);
    return {};
  }

  [[gnu::noinline]] static void connect_across_bodies(const out_port& old, const out_port& source,
                                                      std::uint32_t first_kept) {
    for (const in_port& reader : old.destinations()) {
      if (reader.consumer().id() < first_kept) reader.connect(source);
    }
  }

  static bool may_be_equal(const facts& a, const facts& b) {
    if (a.element != b.element && a.element != element_type::unknown && b.element != element_type::unknown)
      return false;
    return identical(a.shape, b.shape) || may_be_equal(a.shape, b.shape);
  }

  [[gnu::noinline]] static bool may_be_equal(const shape& a, const shape& b) {
    return !a.has_rank() || !b.has_rank() || std::ranges::equal(a, b, [](const dim& x, const dim& y) {
      return x == y || !provably_different(x, y);
    });
  }

  static void inherit(const out_port& old, const out_port& heir) {
    inherit_labels(old, heir);
    // An op without a shape rule computes what the old one did, so the old facts hold.
    if (heir.known().kind == value_kind::unknown && old.known().kind != value_kind::unknown)
      heir.vouch(old.known());
  }

  std::vector<out_port> operands_;
  std::vector<plain_number> numbers_;
  std::vector<attribute> settings_;
  std::size_t output_count_ = 1;
  std::optional<int> version_;
};

}  // namespace regraft::detail
