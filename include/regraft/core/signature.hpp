// Checks a node's ports, attributes and element types against what its op takes at its version.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "regraft/core/detail/signature_text.hpp"
#include "regraft/core/handles.hpp"

namespace regraft {
namespace detail {

/// Oldest first. Empty if the dialect gives none.
inline std::span<const signature> signatures_of(const op_kind& kind) {
  if (kind.description.signatures.empty()) return {};
  if (!kind.signatures) {
    kind.signatures = std::make_shared<const std::vector<signature>>(
        signature_parser(kind.description.signatures).versions());
  }
  return *kind.signatures;
}

/// Null if the op did not exist yet. Where no opset is stated, the newest.
inline const signature* signature_at(const op_kind& kind, int opset) {
  const signature* found = nullptr;
  for (const signature& version : signatures_of(kind)) {
    if (version.since <= opset || opset == 0) found = &version;
  }
  return found;
}

/// Null past the last port.
inline const port_form* port_at(std::span<const port_form> ports, std::size_t index) {
  if (index < ports.size()) return &ports[index];
  return !ports.empty() && ports.back().repeats ? &ports.back() : nullptr;
}

using departure = std::optional<std::string>;

inline departure excess_in_ports(node subject, const signature& form) {
  for (std::size_t index = form.inputs.size(); index < subject.input_count(); ++index) {
    if (subject.operand(index) && port_at(form.inputs, index) == nullptr)
      return message("has no input ", index);
  }
  const std::size_t count = subject.output_count();
  if (count > 0 && port_at(form.outputs, count - 1) == nullptr) return message("has no output ", count - 1);
  return std::nullopt;
}

inline departure excess_in_attributes(node subject, const signature& form) {
  for (const attribute& setting : subject.attributes()) {
    // ONNX leaves names with two underscores to implementations.
    if (setting.name.starts_with("__") || setting.name == overload_attribute) continue;
    const auto known = std::ranges::find(form.attributes, setting.name, &attribute_form::name);
    if (known == form.attributes.end()) return message("has no attribute '", setting.name, "'");
    if (known->kind != attribute_kinds[setting.value.index()])
      return message("needs '", setting.name, "' to be of the kind ", known->kind);
  }
  return std::nullopt;
}

inline departure lack_in(node subject, const signature& form) {
  for (std::size_t index = 0; index < form.inputs.size(); ++index) {
    if (form.inputs[index].required && !subject.operand(index)) return message("needs input ", index);
  }
  const std::size_t count = subject.output_count();
  if (count < form.outputs.size() && form.outputs[count].required) return message("needs output ", count);
  for (const attribute_form& wanted : form.attributes) {
    if (wanted.required && subject.find(wanted.name) == nullptr && !subject.find_body(wanted.name))
      return message("needs the attribute '", wanted.name, "'");
  }
  return std::nullopt;
}

/// What is unknown, or newer than the library, passes.
inline bool admits(const type_set& allowed, const value_type& type) {
  if (type.kind == value_kind::unknown || type.kind == value_kind::other) return true;
  const bool kind_fits = type.kind == value_kind::tensor     ? allowed.tensors
                         : type.kind == value_kind::sequence ? allowed.sequences
                                                             : allowed.optionals;
  const auto element = static_cast<std::size_t>(type.element);
  return kind_fits && (element == 0 || element >= element_descriptions.size() || allowed.elements[element]);
}

inline departure misfit_in_types(node subject, const signature& form) {
  boost::container::small_vector<element_type, 4> bound(form.types.size());
  const auto check = [&](const out_port& value, const port_form* port, const char* side,
                         std::size_t index) -> departure {
    if (!value || port == nullptr) return std::nullopt;
    const value_type& type = value.known();
    if (!admits(form.types[port->variable], type)) return message("cannot have ", type, side, index);
    element_type& shared = bound[port->variable];
    if (port->varies || type.element == element_type::unknown) return std::nullopt;
    if (shared != element_type::unknown && shared != type.element)
      return message("needs ", shared, ", not ", type.element, ",", side, index);
    shared = type.element;
    return std::nullopt;
  };
  departure found;
  for (std::size_t index = 0; !found && index < subject.input_count(); ++index)
    found = check(subject.operand(index), port_at(form.inputs, index), " as input ", index);
  for (std::size_t index = 0; !found && index < subject.output_count(); ++index) {
    if (!subject.out(index).is_omitted())
      found = check(subject.out(index), port_at(form.outputs, index), " as output ", index);
  }
  return found;
}

inline departure misfit_in(node subject, const signature& form) {
  if (form.withdrawn) return "is no longer defined";
  for (const auto check : {excess_in_ports, excess_in_attributes, lack_in, misfit_in_types}) {
    if (departure found = check(subject, form)) return found;
  }
  return std::nullopt;
}

}  // namespace detail

/// Whether the node's op is defined at `opset` just as at the node's own. An op without signatures is so at
/// no other.
inline bool means_the_same_at(node subject, int opset) {
  if (opset == subject.opset()) return true;
  // The node's own kind is opaque while a caller supplies its attributes.
  const detail::op_kind& kind = detail::record_of(subject).owner->kind_of(subject.op(), subject.opset());
  const detail::signature* form = detail::signature_at(kind, subject.opset());
  return form != nullptr && form == detail::signature_at(kind, opset);
}

/// Indices, in rising order.
struct retyped_ports {
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
};

/// The inputs that hold `from` and that the node's signature lets hold `to`, and the outputs that would
/// follow them. Nothing if there is no such input, or no signature.
inline std::optional<retyped_ports> ports_retyped(node subject, element_type from, element_type to) {
  const detail::signature* form = detail::signature_at(*detail::record_of(subject).kind, subject.opset());
  if (form == nullptr) return std::nullopt;
  retyped_ports found;
  std::vector<bool> changes(form->types.size());
  for (std::size_t index = 0; index < subject.input_count(); ++index) {
    const detail::port_form* port = detail::port_at(form->inputs, index);
    if (port == nullptr || port->varies || !subject.operand(index) ||
        subject.operand(index).element() != from ||
        !detail::admits(form->types[port->variable], tensor_type(to)))
      continue;
    found.inputs.push_back(index);
    changes[port->variable] = true;
  }
  for (std::size_t index = 0; index < subject.output_count(); ++index) {
    const detail::port_form* port = detail::port_at(form->outputs, index);
    if (port != nullptr && changes[port->variable]) found.outputs.push_back(index);
  }
  return found.inputs.empty() ? std::nullopt : std::optional(found);
}

/// How the node departs from its op's signature, as in `ReduceMean at opset 18 has no attribute 'axes'`.
/// Nothing if it does not, or if the dialect gives no signature.
inline std::optional<std::string> nonconformity(node subject) {
  const detail::node_record& record = detail::record_of(subject);
  const detail::signature* form = detail::signature_at(*record.kind, subject.opset());
  if (form == nullptr) return std::nullopt;
  detail::departure found = detail::misfit_in(subject, *form);
  // Runtimes inline a function at the model's opset.
  const int model = detail::opset_of(*record.owner->main, record.kind->domain);
  const bool in_function = record.scope->root != record.owner->main;
  if (!found && in_function && model != 0 && !means_the_same_at(subject, model))
    found = message("is not the same op at the model's opset ", model);
  if (!found) return std::nullopt;
  return message(subject.op(), subject.opset() > 0 ? message(" at opset ", subject.opset()) : "", " ",
                 *found);
}

}  // namespace regraft
