// LSTM, GRU and RNN, for OpenVINO IR, where the batch axis always comes first.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {
namespace to_openvino {

/// The activations of one direction as the IR spells them. Empty unless the runtime can apply them.
inline strings recurrent_activations(const site& op) {
  strings usual{"Sigmoid", "Tanh"};
  if (op.root().is<from::lstm>()) usual.emplace_back("Tanh");
  const strings& given = op[from::lstm::activations];
  if (op.root().is<from::rnn>()) usual = {given.empty() ? "Tanh" : given[0]};
  for (std::size_t index = 0; index < given.size(); ++index) {
    if (given[index] != usual[index % usual.size()]) return {};
  }
  for (std::string& name : usual) {
    if (name != "Sigmoid" && name != "Tanh" && name != "Relu") return {};
    name[0] = static_cast<char>(name[0] - 'A' + 'a');
  }
  return usual;
}

inline term columns(const term& x, std::int64_t start, std::int64_t end) {
  return computed(slice(x, 1, start, end));
}

/// Puts an LSTM's gates, which lie along axis 1 in the order i, o, f, c, in the order f, i, c, o.
inline term with_gates_ordered(const site& op, const term& weights, std::int64_t hidden) {
  if (!op.root().is<from::lstm>()) return weights;
  std::vector<term> gates;
  for (const std::int64_t gate : {2, 0, 3, 1})
    gates.push_back(columns(weights, gate * hidden, (gate + 1) * hidden));
  return computed(concat(gates, 1));
}

/// The sum of the two halves of B. A GRU that resets after the product needs its last two parts apart.
inline term recurrent_bias(const site& op, std::int64_t directions, std::int64_t width, std::int64_t hidden) {
  const bool apart = op[from::gru::linear_before_reset] != 0;
  const term both = op.in(3);
  if (!both)
    return broadcast_to(scalar_like(op.in(), 0),
                        numbers(op.in(), {directions, apart ? width + hidden : width}));
  const std::int64_t summed = apart ? width - hidden : width;
  const term first_half = columns(both, 0, summed);
  const term sum = computed(first_half + columns(both, width, width + summed));
  if (!apart) return with_gates_ordered(op, sum, hidden);
  return computed(concat({sum, columns(both, summed, width), columns(both, width + summed, 2 * width)}, 1));
}

/// The operands of a sequence op, but for the lengths. An LSTM has two states.
struct recurrence {
  std::string direction;
  term x, w, r, bias;
  std::vector<term> states;
};

/// All steps' outputs [batch, directions, time, hidden], and the last states.
inline std::vector<term> run_to_end(const site& op, const recurrence& given) {
  using tag = to::gru_sequence;
  const term steps = count_of(given.x, {1});
  std::vector<out_port> operands{given.x};
  operands.insert(operands.end(), given.states.begin(), given.states.end());
  operands.insert(operands.end(),
                  {broadcast_to(steps, count_of(given.x, {0})), given.w, given.r, given.bias});
  std::vector<attribute> settings{(tag::hidden_size = given.r.shape()[2].value()).setting,
                                  (tag::direction = given.direction).setting,
                                  (tag::activations = recurrent_activations(op)).setting};
  if (op[from::gru::linear_before_reset] != 0) settings.push_back((tag::linear_before_reset = 1).setting);
  const auto layer = [&] {
    if (op.root().is<from::lstm>()) return op.make<to::lstm_sequence>(operands, settings, outputs{3});
    return op.root().is<from::gru>() ? op.make<to::gru_sequence>(operands, settings, outputs{2})
                                     : op.make<to::rnn_sequence>(operands, settings, outputs{2});
  };
  std::vector<term> found;
  for (const out_port& output : layer().producer().outputs()) found.push_back(op.rw()[output]);
  return found;
}

/// Keeps an LSTM's cell state over the steps that are not `within` a length, by one more feature. That is 1
/// there, where it opens the forget gate and shuts the input gate.
inline void hold_cells(const site& op, recurrence& given, const term& within) {
  const element_type element = given.x.element();
  const std::int64_t hidden = given.r.shape()[2].value();
  const float saturating = element == element_type::f16 ? 6e4F : 1e30F;
  floats column(static_cast<std::size_t>(4 * hidden));
  std::fill_n(std::fill_n(column.begin(), hidden, saturating), hidden, -saturating);
  given.x = concat({select(within, given.x, 0), converted(logical_not(within), element)}, 2);
  given.w = computed(concat({given.w, op.constant(make_tensor(element, {1, 4 * hidden, 1}, column))}, 2));
}

/// One direction, as `run_to_end` gives it. The runtime heeds lengths only at static sizes, so each sequence
/// runs forward to the end, and its outputs are picked from there. One of no steps gives zeros.
inline std::vector<term> run_to_lengths(const site& op, recurrence given, const term& lengths) {
  const bool backwards = std::exchange(given.direction, "forward") == "reverse";
  const auto in_order = [&](const term& x, std::int64_t time) {
    using tag = to::reverse_sequence;
    return backwards ? make<tag>(x, max(lengths, 1), tag::batch_axis = 0, tag::seq_axis = time) : x;
  };
  const term ends = unsqueeze(lengths, {1, 2});
  const term steps_left = ends - unsqueeze(positions(given.x, 1), {1});
  const term within = steps_left > 0;
  given.x = in_order(given.x, 1);
  if (op.is_read(2)) hold_cells(op, given, within);

  std::vector<term> found = run_to_end(op, given);
  found[1] = reduce<from::reduce_sum>(select(unsqueeze(equal(steps_left, 1), {1}), found[0], 0), {2}, false);
  found[0] = in_order(select(unsqueeze(within, {1}), found[0], 0), 2);
  if (op.is_read(2)) found[2] = select(ends > 0, found[2], 0);
  return found;
}

inline std::vector<term> run_each_direction(const site& op, const recurrence& both, const term& lengths) {
  if (both.direction != "bidirectional") return run_to_lengths(op, both, lengths);
  const auto run = [&](std::int64_t index, const char* direction) {
    recurrence one = both;
    one.direction = direction;
    for (term* weights : {&one.w, &one.r, &one.bias})
      *weights = computed(slice(*weights, 0, index, index + 1));
    for (term& state : one.states) state = columns(state, index, index + 1);
    return run_to_lengths(op, one, lengths);
  };
  std::vector<term> found = run(0, "forward");
  const std::vector<term> backwards = run(1, "reverse");
  for (std::size_t index = 0; index < found.size(); ++index)
    found[index] = concat({found[index], backwards[index]}, 1);
  return found;
}

inline bool may_end_early(const out_port& lengths, const dim& steps) {
  if (!lengths) return false;
  const auto known = lengths.known().elements();
  return !known || std::ranges::any_of(*known, [&](const dim& length) { return length != steps; });
}

inline outcome recurrent(const site& op) {
  using tag = from::lstm;
  if (recurrent_activations(op).empty()) return refuse("its activations are not the usual ones");
  if (op.root().find(tag::clip) != nullptr || op[tag::input_forget] != 0 || op.in(7))
    return refuse("it has a clip, peepholes or coupled gates");
  const auto extents = op.in(2).shape().extents();
  if (!extents || extents->size() != 3) return refuse("the shape of its weights is not static");
  const std::int64_t directions = (*extents)[0];
  const std::int64_t hidden = (*extents)[2];
  const bool time_first = op[tag::layout] == 0;
  const auto swapped = [&](const term& value) { return time_first ? transpose(value, {1, 0, 2}) : value; };

  const term x = swapped(op.in());
  recurrence given{.direction = std::string(op[tag::direction]),
                   .x = x,
                   .w = with_gates_ordered(op, op.in(1), hidden),
                   .r = with_gates_ordered(op, op.in(2), hidden),
                   .bias = recurrent_bias(op, directions, (*extents)[1], hidden),
                   .states = {}};
  const term sizes = size_list({count_of(x, {0}), numbers(x, {directions, hidden})});
  const term zeros = broadcast_to(scalar_like(x, 0), sizes);
  for (std::size_t index = 5; index < (op.root().is<tag>() ? 7 : 6); ++index)
    given.states.push_back(op.in(index) ? swapped(op.in(index)) : zeros);
  const std::vector<term> found = may_end_early(op.in(4), x.shape()[1])
                                      ? run_each_direction(op, given, converted(op.in(4), element_type::i64))
                                      : run_to_end(op, given);
  std::vector<out_port> made{transpose(found[0], time_first ? ints{2, 1, 0, 3} : ints{0, 2, 1, 3})};
  for (std::size_t index = 1; index < found.size(); ++index) made.push_back(swapped(found[index]));
  return op.become(made);
}

inline constexpr std::array recurrence_rules{
    rule<from::gru, from::lstm, from::rnn>(checked<recurrent>),
};

}  // namespace to_openvino

namespace passes {
struct lower_recurrence;
}

template <>
struct pass<passes::lower_recurrence> {
  static constexpr const auto& rules = to_openvino::recurrence_rules;
};

}  // namespace regraft
