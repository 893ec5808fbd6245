// If and Loop, for OpenVINO IR. Their bodies may read from outside until `enclose_bodies` runs.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {
namespace to_openvino {

inline outcome branch(const site& op) {
  const term condition = rank_of(op.in()) > 1 ? as_scalar(op.in()) : op.in();
  const node made =
      op.rw().scope().add_node(to::if_::id, std::array<out_port, 1>{condition}, op.root().output_count());
  for (const auto& [old, name] : {std::pair(from::if_::then_branch, to::if_::then_body),
                                  std::pair(from::if_::else_branch, to::if_::else_body)}) {
    const body into = made.add_body(name);
    for (const out_port& value : copier().splice(op.root().find_body(old), into)) into.add_result("", value);
  }
  return op.become(made.outputs());
}

/// The runtime hands the carried values on one by one, in place. So one that is a mere view of another's
/// parameter would be overwritten before it is read.
inline bool may_view_another(out_port value, const out_port& own, std::span<const out_port> carried) {
  const body scope = own.producer().scope();
  while (value.producer().scope() == scope && value.producer().input_count() > 0)
    value = value.producer().operand(0);
  return value != own && std::ranges::find(carried, value) != carried.end();
}

/// A Loop that runs at least one pass. `operands` are the limit and the carried values.
inline node add_loop(const site& op, body scope, std::vector<out_port> operands) {
  const body old = op.root().find_body(from::loop::body);
  const std::vector<node> parameters = old.parameters();
  const std::size_t carried = parameters.size() - 2;
  operands.insert(operands.begin() + 1, scope.add_constant(make_scalar(true)));
  const node made = scope.add_node(to::loop::id, operands, op.root().output_count());
  made.set(to::loop::carried = static_cast<std::int64_t>(carried));

  const body into = made.add_body(to::loop::body);
  std::vector<out_port> arguments;
  for (const node parameter : parameters) {
    const value_type type = parameter.out().known().type();
    // A pass runs only if the condition holds.
    arguments.push_back(parameter == parameters[1]
                            ? into.add_constant(make_scalar(true).reshaped(ints(type.shape.rank(), 1)))
                            : into.add_parameter(parameter.out().name(), type));
  }
  const std::vector<out_port> returned = copier().splice(old, into, arguments);
  for (std::size_t index = 0; index < returned.size(); ++index) {
    out_port value = returned[index];
    if (index > carried) {
      // The runtime forgets that a carried value is empty, and then does not compile its pieces.
      const auto extents = old.results().at(index).operand(0).shape().extents();
      if (extents && checked_product(*extents) == 0)
        value = into.add_constant(tensor::owning(value.element(), *extents, {}));
      value = into.add<to::unsqueeze>({value, into.add_constant(make_tensor(ints{0}))}).out();
    } else if (index > 0 && may_view_another(value, arguments[index + 1], std::span(arguments).subspan(2))) {
      value = into.add<to::identity>({value}).out();
    }
    into.add_result("", value);
  }
  return made;
}

/// Whether the Loop runs its first pass. Null if it surely does.
inline out_port first_condition(const site& op) {
  const auto limit = op.in(0) ? op.in(0).known().integers() : ints{1};
  const bool has_room = limit && limit->size() == 1 && limit->front() > 0;
  const bool holds = !op.in(1) || op.in(1).known().integers() == ints{1};
  if (has_room) return holds ? out_port() : out_port(op.in(1));
  const term room = op.in(0) > 0;
  return holds ? room : logical_and(room, op.in(1));
}

/// The scan output of no passes. A size that is not a number is 0.
inline tensor no_pieces(const out_port& piece) {
  ints extents{0};
  for (const dim& size : piece.shape().sizes()) extents.push_back(size.constant().value_or(0));
  return tensor::owning(piece.element(), extents, {});
}

/// `y`, which has `rank` axes, once the scalar `zero` has been computed.
inline term depending_on(const term& y, std::int64_t rank, const term& zero) {
  if (rank == 0) return gather(unsqueeze(y, {0}), zero);
  const term sizes = make<from::shape>(y);
  std::vector<term> parts{gather(sizes, ints{0}) + zero};
  if (rank > 1) parts.push_back(gather(sizes, axis_range(1, rank)));
  return make<to::reshape>(y, concat(parts), to::reshape::special_zero = 0);
}

/// The runtime drops the outputs that nothing reads, and then takes their carried values to keep their first
/// shapes. So an output that is read is made to depend on each that may change shape.
inline outcome become_loop(const site& op, node made) {
  const std::vector<node> parameters = op.root().find_body(from::loop::body).parameters();
  std::vector<out_port> results = made.outputs();
  const auto read =
      std::ranges::find_if(results, [&](const out_port& value) { return op.is_read(value.index()); });
  for (std::size_t index = 0; index + 2 < parameters.size() && read != results.end(); ++index) {
    const out_port carried = parameters[index + 2].out();
    if (op.is_read(index) || carried.shape() == op.in(index + 2).shape()) continue;
    const term last = cast(op.rw()[made.out(index)], element_type::f32);
    const term sign = formulas::reduce<from::reduce_sum>(last, axis_range(0, rank_of(carried)), false) > 0;
    const term zero = gather(numbers(last, {0, 0}), cast(sign, element_type::i64));
    *read =
        depending_on(op.rw()[*read], rank_of(op.out(static_cast<std::size_t>(read - results.begin()))), zero);
  }
  return op.become(results);
}

/// The runtime leaves the outputs of a Loop without passes undefined, so an If answers for that case.
inline outcome loop(const site& op) {
  const std::vector<node> parameters = op.root().find_body(from::loop::body).parameters();
  const std::size_t carried = parameters.size() - 2;
  if (!std::ranges::all_of(parameters, [](node given) { return given.out().shape().has_rank(); }))
    return refuse("the rank of a value that it carries is unknown");
  std::vector<out_port> operands{op.in(0) ? op.in(0) : op.constant(make_scalar(std::int64_t{-1}))};
  for (std::size_t index = 0; index < carried; ++index) {
    if (!op.in(index + 2)) return refuse("a value that it carries is absent");
    operands.push_back(op.in(index + 2));
  }
  const out_port starts = first_condition(op);
  if (!starts) return become_loop(op, add_loop(op, op.rw().scope(), operands));

  const node made = op.rw().scope().add_node(to::if_::id, std::array{starts}, op.root().output_count());
  const body running = made.add_body(to::if_::then_body);
  for (const out_port& value : add_loop(op, running, operands).outputs()) running.add_result("", value);
  const body idle = made.add_body(to::if_::else_body);
  const std::vector<node> results = op.root().find_body(from::loop::body).results();
  for (std::size_t index = 0; index < made.output_count(); ++index) {
    idle.add_result("", index < carried ? operands[index + 1]
                                        : idle.add_constant(no_pieces(results.at(index + 1).operand(0))));
  }
  return become_loop(op, made);
}

inline constexpr std::array control_flow_rules{
    rule<from::if_>(checked<branch>),
    rule<from::loop>(checked<loop>),
};

}  // namespace to_openvino

namespace passes {
struct lower_control_flow;
}

template <>
struct pass<passes::lower_control_flow> {
  static constexpr const auto& rules = to_openvino::control_flow_rules;
};

}  // namespace regraft
