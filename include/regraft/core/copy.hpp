// Copying nodes from one body to another, in the same graph or a different one.
#pragma once

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {

/// Remembers which value stands for which, so that copies read copies. Other values are read as they are.
class copier {
 public:
  copier() = default;
  /// For the nodes of `function`: attribute references take their values from `call`.
  copier(node call, body function) : call_(call), function_(function) {}

  void map(out_port original, out_port copy) { values_.insert_or_assign(original, copy); }

  [[nodiscard]] out_port operator[](out_port original) const {
    const auto found = values_.find(original);
    return found != values_.end() ? found->second : original;
  }

  /// Copies a node with its attributes, names, annotations and bodies.
  node copy(node original, body into) {
    std::vector<out_port> operands = original.operands();
    for (out_port& operand : operands) operand = (*this)[operand];
    const node made = into.add_node(original.op(), operands, original.output_count());
    if (original.opset() != original.scope().opset(original.op().domain)) made.set_opset(original.opset());
    made.set_name(original.name());
    made.set_notes(original.notes());
    for (const attribute& setting : original.attributes()) copy_attribute(setting, made);
    for (const out_port& output : original.outputs()) {
      const out_port twin = made.out(output.index());
      twin.set_name(output.name());
      twin.set_notes(output.notes());
      if (output.is_omitted()) twin.omit();
      // Shapes may name sizes that hold only where the original stands.
      detail::record_of(twin).known =
          output.value() ? facts(output.value()) : facts({output.known().kind, output.element()});
      map(output, twin);
    }
    for (const body nested : original.bodies()) {
      const body twin = made.add_body(nested.name());
      twin.set_notes(nested.notes());
      for (const node member : nested.parameters()) copy(member, twin);
      copy_operations(nested, twin);
      for (const node member : nested.results()) copy(member, twin);
    }
    return made;
  }

  /// Copies what `from` computes into `into`, with `arguments` for its parameters; a missing argument is
  /// an absent input. Returns what stands for its results.
  std::vector<out_port> splice(body from, body into, std::span<const out_port> arguments = {}) {
    const std::vector<node> parameters = from.parameters();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      map(parameters[index].out(), index < arguments.size() ? arguments[index] : out_port());
    }
    copy_operations(from, into);
    std::vector<out_port> returned;
    for (const node result : from.results()) returned.push_back((*this)[result.operand(0)]);
    return returned;
  }

 private:
  void copy_operations(body from, body into) {
    for (const node member : from.nodes()) {
      if (!member.is<builtin_ops::parameter, builtin_ops::result>()) copy(member, into);
    }
  }

  void copy_attribute(const attribute& setting, node made) const {
    const auto* reference = std::get_if<attribute_reference>(&setting.value);
    if (reference == nullptr || !call_) return made.set(setting);
    const std::span<const attribute> defaults = function_.attribute_defaults();
    const auto fallback = std::ranges::find(defaults, reference->name, &attribute::name);
    const attribute* given = call_.find(reference->name);
    if (given == nullptr && fallback != defaults.end()) given = &*fallback;
    if (given != nullptr) made.set({setting.name, given->value, given->notes});
  }

  node call_;
  body function_;
  std::unordered_map<out_port, out_port> values_;
};

}  // namespace regraft
