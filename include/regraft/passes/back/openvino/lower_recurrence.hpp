// LSTM, GRU and RNN, for OpenVINO IR, where the batch axis always comes first.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// The activations of one direction as the IR spells them. Empty unless the runtime can apply them.
inline strings recurrent_activations(const lowering& op) {
  const node subject = op.subject();
  strings usual{"Sigmoid", "Tanh"};
  if (subject.is<from::lstm>()) usual.emplace_back("Tanh");
  if (subject.is<from::rnn>())
    usual = {op[from::rnn::activations].empty() ? "Tanh" : op[from::rnn::activations][0]};
  const strings& given = op[from::lstm::activations];
  for (std::size_t index = 0; index < given.size(); ++index) {
    if (given[index] != usual[index % usual.size()]) return {};
  }
  for (std::string& name : usual) {
    if (name != "Sigmoid" && name != "Tanh" && name != "Relu") return {};
    name[0] = static_cast<char>(name[0] - 'A' + 'a');
  }
  return usual;
}

/// Puts an LSTM's gates, which lie along axis 1 in the order i, o, f, c, in the order f, i, c, o.
inline out_port with_gates_ordered(const lowering& op, const out_port& weights, std::int64_t hidden) {
  if (!op.subject().is<from::lstm>()) return weights;
  std::vector<out_port> gates;
  for (const std::int64_t gate : {2, 0, 3, 1})
    gates.push_back(sliced(op, weights, 1, gate * hidden, (gate + 1) * hidden));
  return joined(op, gates, 1);
}

/// The sum of the two halves of B. A GRU that resets after the product needs its last two parts apart.
inline out_port recurrent_bias(const lowering& op, std::int64_t directions, std::int64_t width,
                               std::int64_t hidden) {
  const bool apart = op[from::gru::linear_before_reset] != 0;
  const out_port both = op.in(3);
  if (!both) {
    const ints extents{directions, apart ? width + hidden : width};
    return filled(op, op.scalar(0, op.in().element()), op.value(extents), extents);
  }
  const std::int64_t summed = apart ? width - hidden : width;
  const out_port sum = folded(op, op.rw().make<from::add>(sliced(op, both, 1, 0, summed),
                                                          sliced(op, both, 1, width, width + summed)));
  if (!apart) return with_gates_ordered(op, sum, hidden);
  return joined(op, {sum, sliced(op, both, 1, summed, width), sliced(op, both, 1, width + summed, 2 * width)},
                1);
}

/// The operands of a sequence op, but for the lengths. An LSTM has two states.
struct recurrence {
  op_id sequence;
  std::string direction;
  out_port x, w, r, bias;
  std::vector<out_port> states;
};

/// All steps' outputs [batch, directions, time, hidden], and the last states.
inline std::vector<out_port> run_to_end(const lowering& op, const recurrence& given) {
  const out_port x = given.x;
  const dim directions = given.r.shape()[0];
  const dim hidden = given.r.shape()[2];
  std::vector<value_type> types{tensor_type(x.element(), {x.shape()[0], directions, x.shape()[1], hidden})};
  std::vector<operand> operands{x};
  for (const out_port& state : given.states) {
    operands.emplace_back(state);
    types.push_back(tensor_type(x.element(), {x.shape()[0], directions, hidden}));
  }
  const out_port lengths = filled(op, span_of(op, x, 1, 2), span_of(op, x, 0, 1), {x.shape()[0]});
  operands.insert(operands.end(), {lengths, given.w, given.r, given.bias});
  const node made = op.add_node(given.sequence, types, operands);
  made.set(to::lstm_sequence::hidden_size = hidden.value());
  made.set(to::lstm_sequence::direction = given.direction);
  made.set(to::lstm_sequence::activations = recurrent_activations(op));
  if (op[from::gru::linear_before_reset] != 0) made.set(to::gru_sequence::linear_before_reset = 1);
  return made.outputs();
}

/// Keeps an LSTM's cell state over the steps that are not `within` a length, by one more feature. That is 1
/// there, where it opens the forget gate and shuts the input gate.
inline void hold_cells(const lowering& op, recurrence& given, const out_port& within) {
  const element_type element = given.x.element();
  const std::int64_t hidden = given.r.shape()[2].value();
  const float saturating = element == element_type::f16 ? 6e4F : 1e30F;
  floats column(static_cast<std::size_t>(4 * hidden));
  std::fill_n(std::fill_n(column.begin(), hidden, saturating), hidden, -saturating);
  const out_port beyond = converted(op, op.apply<to::logical_not>(within), element);
  given.x = joined(op, {op.select(within, given.x, op.scalar(0, element)), beyond}, 2);
  given.w = joined(op, {given.w, op.value(make_tensor(element, {1, 4 * hidden, 1}, column))}, 2);
}

/// One direction, as `run_to_end` gives it. The runtime heeds lengths only at static sizes, so each sequence
/// runs forward to the end, and its outputs are picked from there. One of no steps gives zeros.
inline std::vector<out_port> run_to_lengths(const lowering& op, recurrence given, const out_port& lengths) {
  const auto unsqueezed = [&](const out_port& data, const ints& axes) {
    return make_with_axes<from::unsqueeze>(op.rw(), data, axes);
  };
  const bool backwards = std::exchange(given.direction, "forward") == "reverse";
  const auto in_order = [&](const out_port& data, std::int64_t time) {
    if (!backwards) return data;
    return op.make<to::reverse_sequence>(
        type_of(data), {data, op.apply<to::maximum>(lengths, 1)},
        {to::reverse_sequence::batch_axis = 0, to::reverse_sequence::seq_axis = time});
  };
  const out_port zero = op.scalar(0, given.x.element());
  const out_port ends = unsqueezed(lengths, {1, 2});
  const out_port steps_left = op.apply<to::subtract>(ends, unsqueezed(positions(op, given.x, 1), {1}));
  const out_port within = op.apply<to::greater>(steps_left, 0);
  given.x = in_order(given.x, 1);
  if (op.is_read(2)) hold_cells(op, given, within);

  std::vector<out_port> found = run_to_end(op, given);
  const out_port last = op.select(unsqueezed(op.apply<to::equal>(steps_left, 1), {1}), found[0], zero);
  found[0] = in_order(op.select(unsqueezed(within, {1}), found[0], zero), 2);
  found[1] = op.make<to::reduce_sum>(type_of(found[1]), {last, ints{2}}, {to::reduce_sum::keep_dims = 0});
  if (op.is_read(2)) found[2] = op.select(op.apply<to::greater>(ends, 0), found[2], zero);
  return found;
}

inline std::vector<out_port> run_each_direction(const lowering& op, const recurrence& both,
                                                const out_port& lengths) {
  if (both.direction != "bidirectional") return run_to_lengths(op, both, lengths);
  const auto run = [&](std::int64_t index, const char* direction) {
    recurrence one = both;
    one.direction = direction;
    for (out_port* weights : {&one.w, &one.r, &one.bias})
      *weights = sliced(op, *weights, 0, index, index + 1);
    for (out_port& state : one.states) state = sliced(op, state, 1, index, index + 1);
    return run_to_lengths(op, one, lengths);
  };
  std::vector<out_port> found = run(0, "forward");
  const std::vector<out_port> backwards = run(1, "reverse");
  for (std::size_t index = 0; index < found.size(); ++index)
    found[index] = joined(op, {found[index], backwards[index]}, 1);
  return found;
}

inline bool may_end_early(const out_port& lengths, const dim& steps) {
  if (!lengths) return false;
  const auto known = lengths.known().elements();
  return !known || std::ranges::any_of(*known, [&](const dim& length) { return length != steps; });
}

inline outcome recurrent(const lowering& op, const op_id& sequence) {
  using tag = from::lstm;
  if (recurrent_activations(op).empty()) return refuse("its activations are not the usual ones");
  if (op.subject().find(tag::clip) != nullptr || op[tag::input_forget] != 0 || op.in(7))
    return refuse("it has a clip, peepholes or coupled gates");
  const auto extents = op.in(2).shape().extents();
  if (!extents || extents->size() != 3) return refuse("the shape of its weights is not static");
  const std::int64_t directions = (*extents)[0];
  const std::int64_t hidden = (*extents)[2];
  const bool time_first = op[tag::layout] == 0;
  const auto swapped = [&](const out_port& value) {
    return time_first ? permuted(op, value, {1, 0, 2}) : value;
  };

  const out_port x = swapped(op.in());
  recurrence given{.sequence = sequence,
                   .direction = std::string(op[tag::direction]),
                   .x = x,
                   .w = with_gates_ordered(op, op.in(1), hidden),
                   .r = with_gates_ordered(op, op.in(2), hidden),
                   .bias = recurrent_bias(op, directions, (*extents)[1], hidden),
                   .states = {}};
  for (std::size_t index = 5; index < (op.subject().is<tag>() ? 7 : 6); ++index) {
    const out_port sizes = joined(op, {span_of(op, x, 0, 1), op.value(ints{directions, hidden})});
    given.states.push_back(
        op.in(index) ? swapped(op.in(index))
                     : filled(op, op.scalar(0, x.element()), sizes, {x.shape()[0], directions, hidden}));
  }
  std::vector<out_port> outputs =
      may_end_early(op.in(4), x.shape()[1])
          ? run_each_direction(op, given, converted(op, op.in(4), element_type::i64))
          : run_to_end(op, given);
  outputs[0] = permuted(op, outputs[0], time_first ? ints{2, 1, 0, 3} : ints{0, 2, 1, 3});
  std::transform(outputs.begin() + 1, outputs.end(), outputs.begin() + 1, swapped);
  return op.become(outputs);
}

inline constexpr std::array recurrence_rules{
    rule<from::gru>([](const lowering& op) { return recurrent(op, to::gru_sequence::id); }),
    rule<from::lstm>([](const lowering& op) { return recurrent(op, to::lstm_sequence::id); }),
    rule<from::rnn>([](const lowering& op) { return recurrent(op, to::rnn_sequence::id); }),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_recurrence;
}

template <>
struct pass<passes::lower_recurrence>
    : detail::to_openvino::table_pass<detail::to_openvino::recurrence_rules> {};

}  // namespace regraft
