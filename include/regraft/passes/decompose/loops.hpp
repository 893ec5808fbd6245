// Scan and SequenceMap  ->  Loop; Scan, and a Loop with a static count  ->  copies of the body
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/decompose/steps.hpp"

namespace regraft {
namespace decompositions {

inline stepped parted(std::span<const term> all, std::size_t states) {
  const auto middle = all.begin() + static_cast<std::ptrdiff_t>(states);
  return {{all.begin(), middle}, {middle, all.end()}};
}

inline std::vector<term> joined(stepped done) {
  done.states.insert(done.states.end(), done.outputs.begin(), done.outputs.end());
  return done.states;
}

inline outcome become_all(const site& op, const std::vector<term>& results) {
  return op.become(std::vector<out_port>(results.begin(), results.end()));
}

inline std::int64_t entry_or_zero(const ints& listed, std::size_t index) {
  return index < listed.size() ? listed[index] : 0;
}

/// The root's body over the scanned `inputs`. The outputs are stacked along their first axis.
inline stepped scanned(const site& op, repetition way, const stepped& inputs) {
  using tag = o::scan;
  const ints& axes = op[tag::scan_input_axes];
  const ints& directions = op.opset() < 9 ? op[tag::directions] : op[tag::scan_input_directions];
  const term count = size_of(inputs.outputs[0], entry_or_zero(axes, 0));
  return repeat(way, count, inputs.states, [&](const term& index, std::vector<term> arguments) {
    for (std::size_t place = 0; place < inputs.outputs.size(); ++place) {
      const term time = entry_or_zero(directions, place) != 0 ? folded(folded(count - 1) - index) : index;
      arguments.push_back(gather(inputs.outputs[place], time, entry_or_zero(axes, place)));
    }
    return parted(spliced(op, op.root().find_body(tag::body), arguments), inputs.states.size());
  });
}

/// At opset 8, every operand has a batch axis in front.
inline outcome batched_scan(const site& op, repetition way, const std::vector<term>& operands,
                            std::size_t states) {
  if (op.in(0)) return refuse("its sequences have lengths of their own");
  for (const std::int64_t axis : {0, 1}) {
    if (outcome fits = check_count(op, way, operands.back().shape()[axis]); !fits) return fits;
  }
  const auto sample = [&](const term& index, const std::vector<term>& /*states*/) {
    std::vector<term> own;
    for (const term& operand : operands) own.push_back(gather(operand, index));
    return stepped{{}, joined(scanned(op, way, parted(own, states)))};
  };
  return become_all(op, repeat(way, size_of(operands.back(), 0), {}, sample).outputs);
}

template <repetition Way>
outcome scan(const site& op) {
  using tag = o::scan;
  std::vector<term> operands;
  for (std::size_t index = op.opset() < 9 ? 1 : 0; index < op.root().input_count(); ++index)
    operands.push_back(op.in(index));
  const std::size_t states = operands.size() - static_cast<std::size_t>(op[tag::num_scan_inputs]);
  if (op.opset() < 9) return batched_scan(op, Way, operands, states);
  const dim count = operands[states].shape()[entry_or_zero(op[tag::scan_input_axes], 0)];
  if (outcome fits = check_count(op, Way, count); !fits) return fits;
  stepped done = scanned(op, Way, parted(operands, states));
  for (std::size_t place = 0; place < done.outputs.size(); ++place) {
    term& output = done.outputs[place];
    if (entry_or_zero(op[tag::scan_output_directions], place) != 0) output = reversed(output, {0});
    const std::int64_t axis = entry_or_zero(op[tag::scan_output_axes], place);
    const out_port old = op.out(states + place);
    if (axis == 0) continue;
    if (!old.shape().has_rank()) return refuse("the rank of an output is unknown");
    ints order = axis_range(1, rank_of(old));
    order.insert(order.begin() + from_front(axis, old), 0);
    output = transpose(output, order);
  }
  return become_all(op, joined(done));
}

inline outcome unroll_loop(const site& op) {
  const body inside = op.root().find_body(o::loop::body);
  const auto is_true = [](const out_port& value) { return value.known().elements() == dims{1}; };
  const auto limit = op.in(0) ? op.in(0).known().elements() : std::nullopt;
  if (!limit || limit->size() != 1 || (op.in(1) && !is_true(op.in(1))) ||
      !is_true(inside.results().at(0).operand(0)))
    return refuse("it may stop early");
  if (outcome fits = check_count(op, repetition::unrolled, limit->front()); !fits) return fits;
  std::vector<term> initial;
  for (std::size_t index = 2; index < op.root().input_count(); ++index) initial.push_back(op.in(index));
  const std::vector<node> parameters = inside.parameters();
  const auto as_declared = [&](const tensor& value, std::size_t index) {
    return op.constant(parameters.at(index).out().shape().has_rank(1) ? value.reshaped({1}) : value);
  };
  const auto step = [&](const term& index, std::vector<term> arguments) {
    arguments.insert(arguments.begin(), {as_declared(index.value(), 0), as_declared(make_scalar(true), 1)});
    const std::vector<term> results = spliced(op, inside, arguments);
    return parted(std::span(results).subspan(1), initial.size());
  };
  return become_all(op,
                    joined(repeat_unrolled(op.constant(make_scalar(limit->front().value())), initial, step)));
}

inline outcome sequence_map(const site& op) {
  std::vector<term> empty;
  for (const out_port& output : op.root().outputs()) {
    if (output.element() == element_type::unknown) return refuse("the type of an output is unknown");
    empty.push_back(
        op.make<o::sequence_empty>(o::sequence_empty::dtype = static_cast<std::int64_t>(output.element())));
  }
  for (const out_port& operand : op.root().operands()) {
    if (operand.known().kind == value_kind::unknown) return refuse("the type of an operand is unknown");
  }
  const auto step = [&](const term& index, std::vector<term> lists) {
    std::vector<term> items;
    for (const out_port& operand : op.root().operands()) {
      const bool is_list = operand.known().kind == value_kind::sequence;
      items.push_back(is_list ? make<o::sequence_at>(op.rw()[operand], index) : op.rw()[operand]);
    }
    items = spliced(op, op.root().find_body(o::sequence_map::body), items);
    for (std::size_t place = 0; place < lists.size(); ++place)
      lists[place] = make<o::sequence_insert>(lists[place], items[place]);
    return stepped{lists};
  };
  return become_all(op, repeat_in_loop(make<o::sequence_length>(op.in()), empty, step).states);
}

inline constexpr std::array loop_rules{
    rule<o::loop>(unroll_loop),
    rule<o::scan>(ranked<scan<repetition::loop>>),
    rule<o::scan>(ranked<scan<repetition::unrolled>>),
    rule<o::sequence_map>(sequence_map),
};

}  // namespace decompositions

namespace passes {
struct decompose_loops;
}

template <>
struct pass<passes::decompose_loops> : decomposition {
  static constexpr const auto& rules = decompositions::loop_rules;
};

}  // namespace regraft
