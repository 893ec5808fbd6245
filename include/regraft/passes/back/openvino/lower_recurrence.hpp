// LSTM, GRU and RNN, for OpenVINO IR, where the batch axis always comes first.
#pragma once

#include <algorithm>
#include <array>
#include <string>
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

inline outcome recurrent(const lowering& op, const op_id& sequence) {
  using tag = from::lstm;
  const strings activations = recurrent_activations(op);
  if (activations.empty()) return refuse("its activations are not the usual ones");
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
  const out_port batch = span_of(op, x, 0, 1);
  const value_type state = tensor_type(x.element(), {x.shape()[0], directions, hidden});
  std::vector<value_type> types{tensor_type(x.element(), {x.shape()[0], directions, x.shape()[1], hidden})};
  std::vector<operand> operands{x};
  for (std::size_t index = 5; index < (op.subject().is<tag>() ? 7 : 6); ++index) {
    const out_port sizes = joined(op, {batch, op.value(ints{directions, hidden})});
    operands.emplace_back(op.in(index) ? swapped(op.in(index))
                                       : filled(op, op.scalar(0, x.element()), sizes, state.shape));
    types.push_back(state);
  }
  operands.emplace_back(op.in(4) ? op.in(4) : filled(op, span_of(op, x, 1, 2), batch, {x.shape()[0]}));
  operands.emplace_back(with_gates_ordered(op, op.in(1), hidden));
  operands.emplace_back(with_gates_ordered(op, op.in(2), hidden));
  operands.emplace_back(recurrent_bias(op, directions, (*extents)[1], hidden));
  const node made = op.add_node(sequence, types, operands);
  made.set(to::lstm_sequence::hidden_size = hidden);
  made.set(to::lstm_sequence::direction = std::string(op[tag::direction]));
  made.set(to::lstm_sequence::activations = activations);
  if (op[from::gru::linear_before_reset] != 0) made.set(to::gru_sequence::linear_before_reset = 1);

  std::vector<out_port> outputs = made.outputs();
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
