// If and Loop, for OpenVINO IR, whose bodies may read nothing from outside.
//
// It runs after the other lowerings and works from the inside out, since a body that has been moved into an
// OpenVINO op is no longer told the shapes of its inputs.
#pragma once

#include <algorithm>
#include <array>
#include <span>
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
    for (const out_port& output : member.outputs()) copies[output].vouch(type_of(output));
  }
  return returned;
}

/// A node in `scope` with the subject's outputs.
inline node add_holder(const lowering& op, body scope, const op_id& holder,
                       const std::vector<out_port>& operands) {
  const node made = scope.add_node(holder, operands, op.subject().output_count());
  for (const out_port& output : op.subject().outputs()) made.out(output.index()).vouch(type_of(output));
  return made;
}

inline outcome branch(const lowering& op) {
  std::vector<out_port> operands = captured_variables(op.subject());
  operands.insert(operands.begin(), op.in().shape().sizes().size() > 1 ? as_scalar(op, op.in()) : op.in());
  const node made = add_holder(op, op.rw().scope(), to::if_::id, operands);
  for (const auto& [old, name] : {std::pair(from::if_::then_branch, to::if_::then_body),
                                  std::pair(from::if_::else_branch, to::if_::else_body)}) {
    const body into = made.add_body(name);
    for (const out_port& value : enclose(op.subject().find_body(old), into)) into.add_result("", value);
  }
  return op.become(made.outputs());
}

/// The runtime hands the carried values on one by one, in place. So one that is a mere view of another's
/// parameter would be overwritten before it is read.
inline bool may_view_another(out_port value, const out_port& own, std::span<const out_port> carried) {
  while (value.producer().input_count() > 0) value = value.producer().operand(0);
  return value != own && std::ranges::find(carried, value) != carried.end();
}

/// A Loop that runs at least one pass. `operands` are the limit, the carried values and the captured ones.
inline node add_loop(const lowering& op, body scope, std::vector<out_port> operands) {
  const body old = op.subject().find_body(from::loop::body);
  const std::vector<node> parameters = old.parameters();
  const std::size_t carried = parameters.size() - 2;
  operands.insert(operands.begin() + 1, scope.add_constant(make_scalar(true)));
  const node made = add_holder(op, scope, to::loop::id, operands);
  made.set(to::loop::carried = static_cast<std::int64_t>(carried));

  const body into = made.add_body(to::loop::body);
  std::vector<out_port> arguments;
  for (const node parameter : parameters) {
    const value_type type = type_of(parameter.out());
    // A pass runs only if the condition holds.
    arguments.push_back(parameter == parameters[1]
                            ? into.add_constant(make_scalar(true).reshaped(ints(type.shape.rank(), 1)))
                            : into.add_parameter(parameter.out().name(), type));
  }
  const std::vector<out_port> returned = enclose(old, into, arguments);
  for (std::size_t index = 0; index < returned.size(); ++index) {
    out_port value = returned[index];
    const value_type type = type_of(value);
    if (index > carried) {
      dims sizes = type.shape.sizes();
      sizes.insert(sizes.begin(), 1);
      value = into.add<to::unsqueeze>({value, into.add_constant(make_tensor(ints{0}))}).out();
      value.vouch(tensor_type(type.element, sizes));
    } else if (index > 0 && may_view_another(value, arguments[index + 1], std::span(arguments).subspan(2))) {
      value = into.add<to::identity>({value}).out();
      value.vouch(type);
    }
    into.add_result("", value);
  }
  return made;
}

/// Whether the Loop runs its first pass. Null if it surely does.
inline out_port first_condition(const lowering& op) {
  const auto limit = op.in(0) ? op.in(0).known().integers() : ints{1};
  const bool has_room = limit && limit->size() == 1 && limit->front() > 0;
  const bool holds = !op.in(1) || op.in(1).known().integers() == ints{1};
  if (has_room) return holds ? out_port() : op.in(1);
  const out_port room = op.apply<to::greater>(op.in(0), 0);
  return holds ? room : op.apply<to::logical_and>(room, op.in(1));
}

/// The scan output of no passes. A size that is not a number is 0.
inline tensor no_pieces(const out_port& piece) {
  ints extents{0};
  for (const dim& size : piece.shape().sizes()) extents.push_back(size.constant().value_or(0));
  return tensor::owning(piece.element(), extents, {});
}

/// The runtime leaves the outputs of a Loop without passes undefined, so an If answers for that case.
inline outcome loop(const lowering& op) {
  const std::vector<node> parameters = op.subject().find_body(from::loop::body).parameters();
  const std::size_t carried = parameters.size() - 2;
  if (!std::ranges::all_of(parameters, [](node given) { return given.out().shape().has_rank(); }))
    return refuse("the rank of a value that it carries is unknown");
  std::vector<out_port> operands{op.in(0) ? op.in(0) : op.scalar(-1, element_type::i64)};
  for (std::size_t index = 0; index < carried; ++index) {
    if (!op.in(index + 2)) return refuse("a value that it carries is absent");
    operands.push_back(op.in(index + 2));
  }
  for (const out_port& value : captured_variables(op.subject())) operands.push_back(value);
  const out_port starts = first_condition(op);
  if (!starts) return op.become(add_loop(op, op.rw().scope(), operands).outputs());

  operands.insert(operands.begin(), starts);
  const node made = add_holder(op, op.rw().scope(), to::if_::id, operands);
  const auto parameters_in = [&](body scope) {
    std::vector<out_port> given;
    for (const out_port& value : std::span(operands).subspan(1))
      given.push_back(scope.add_parameter("", type_of(value)));
    return given;
  };
  const body running = made.add_body(to::if_::then_body);
  for (const out_port& value : add_loop(op, running, parameters_in(running)).outputs())
    running.add_result("", value);
  const body idle = made.add_body(to::if_::else_body);
  const std::vector<out_port> first = parameters_in(idle);
  const std::vector<node> results = op.subject().find_body(from::loop::body).results();
  for (std::size_t index = 0; index < made.output_count(); ++index) {
    idle.add_result("", index < carried ? first[index + 1]
                                        : idle.add_constant(no_pieces(results.at(index + 1).operand(0))));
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
