// If and Loop, for OpenVINO IR, whose bodies may read nothing from outside.
//
// It runs after the other lowerings and works from the inside out, since a body that has been moved into an
// OpenVINO op is no longer told the shapes of its inputs.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/passes/back/openvino/detail/lowering.hpp"

namespace regraft {
namespace detail::to_openvino {

inline bool is_constant(const out_port& value) { return value.producer().is<builtin_ops::constant>(); }

/// What the subject's bodies read from outside, once each and without the constants.
inline std::vector<out_port> captured_variables(node subject) {
  std::vector<out_port> variables;
  for (const out_port& value : subject.captures()) {
    if (!is_constant(value) && std::ranges::find(variables, value) == variables.end())
      variables.push_back(value);
  }
  return variables;
}

/// Copies `old` into `into`, which gets a parameter for each captured variable and its own constants.
/// Returns what stands for the results.
inline std::vector<out_port> enclose(body old, body into, std::span<const out_port> arguments = {}) {
  copier copies;
  for (const out_port& value : captured_variables(old.parent()))
    copies.map(value, into.add_parameter("", type_of(value)));
  for (const out_port& value : old.parent().captures()) {
    if (copies[value] == value) copies.map(value, into.add_constant(value.value()));
  }
  std::vector<out_port> returned = copies.splice(old, into, arguments);
  for (const node member : old.nodes()) {
    if (!is_operation(member)) continue;
    for (const out_port& output : member.outputs()) copies[output].declare(type_of(output));
  }
  return returned;
}

inline node make_holder(const lowering& op, const op_id& holder, std::vector<operand> operands) {
  for (const out_port& value : captured_variables(op.subject())) operands.emplace_back(value);
  std::vector<value_type> types;
  for (const out_port& output : op.subject().outputs()) types.push_back(type_of(output));
  return op.add_node(holder, types, operands);
}

inline outcome branch(const lowering& op) {
  const node made = make_holder(op, to::if_::id, {op.in()});
  for (const auto& [old, name] : {std::pair(from::if_::then_branch, to::if_::then_body),
                                  std::pair(from::if_::else_branch, to::if_::else_body)}) {
    const body into = made.add_body(name);
    for (const out_port& value : enclose(op.subject().find_body(old), into)) into.add_result("", value);
  }
  return op.become(made.outputs());
}

inline outcome loop(const lowering& op) {
  const body old = op.subject().find_body(from::loop::body);
  const std::vector<node> parameters = old.parameters();
  const std::size_t carried = parameters.size() - 2;
  // A negative limit means no pass to ONNX, and no limit to OpenVINO.
  std::vector<operand> operands{
      op.in(0) ? op.apply<to::maximum>(op.in(0), 0) : op.scalar(-1, element_type::i64),
      op.in(1) ? op.in(1) : op.scalar(1, element_type::boolean)};
  for (std::size_t index = 0; index < carried; ++index) operands.emplace_back(op.in(index + 2));
  const node made = make_holder(op, to::loop::id, operands);
  made.set(to::loop::carried = static_cast<std::int64_t>(carried));

  const body into = made.add_body(to::loop::body);
  std::vector<out_port> arguments;
  for (const node parameter : parameters) {
    const value_type type = type_of(parameter.out());
    if (!type.shape.has_rank()) return refuse("the rank of a value that it carries is unknown");
    // A pass runs only if the condition holds.
    arguments.push_back(parameter == parameters[1]
                            ? into.add_constant(make_scalar(true).reshaped(ints(type.shape.rank(), 1)))
                            : into.add_parameter(parameter.out().name(), type));
  }
  std::vector<out_port> returned = enclose(old, into, arguments);
  for (std::size_t index = 0; index < returned.size(); ++index) {
    out_port value = returned[index];
    if (index > carried) {
      dims sizes = value.shape().sizes();
      sizes.insert(sizes.begin(), 1);
      const value_type piece = tensor_type(value.element(), sizes);
      value = into.add<to::unsqueeze>({value, into.add_constant(make_tensor(ints{0}))}).out();
      value.declare(piece);
    }
    into.add_result("", value);
  }
  return op.become(made.outputs());
}

inline constexpr std::array control_flow_rules{rule<from::if_>(branch), rule<from::loop>(loop)};

}  // namespace detail::to_openvino

namespace passes {
struct lower_control_flow;
}

template <>
struct pass<passes::lower_control_flow> : detail::to_openvino::openvino_pass {
  static constexpr bool enters_bodies = false;

  static void run(body scope, rewriter& rw) {
    for (const node member : scope.nodes()) {
      if (!member) continue;
      for (const body nested : member.bodies()) run(nested, rw);
      detail::to_openvino::lower_node(member, rw, detail::to_openvino::control_flow_rules);
    }
  }
};

}  // namespace regraft
