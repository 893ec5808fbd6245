// RNN, GRU and LSTM, with the activations Sigmoid, Tanh and Relu, and without clipping or coupled gates.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "regraft/dialects/onnx/detail/evaluation/activations.hpp"
#include "regraft/dialects/onnx/detail/evaluation/products.hpp"

namespace regraft::detail::evaluators {

/// Each is [batch, hidden]. Only an LSTM uses its cell.
struct recurrent_state {
  tensor hidden;
  tensor cell;
};

/// One direction of a recurrent layer.
class recurrent_cell {
 public:
  recurrent_cell(const evaluation& op, std::int64_t direction)
      : op_(&op),
        direction_(direction),
        size_(op.input(2).extents().back()),
        width_(op.input(2).extents()[1]),
        input_weights_(flipped(own(1, {width_, op.input(1).extents().back()}))),
        state_weights_(flipped(own(2, {width_, size_}))),
        biases_(own(3, {2, width_})),
        peepholes_(own(7, {3, size_})) {}

  /// From `x`, which is [batch, input].
  [[nodiscard]] recurrent_state step(const tensor& x, const recurrent_state& state) const {
    const tensor from_input = plus(matrix_product(x, input_weights_), part_of(biases_, 0, 0, 1));
    const tensor from_state = recurrence(state.hidden);
    if (op_->subject().is<onnx_ops::gru>()) return {gru(from_input, from_state, state.hidden), state.cell};
    const tensor gates = plus(from_input, from_state);
    if (op_->subject().is<onnx_ops::lstm>()) return lstm(gates, state.cell);
    return {activated(0, "Tanh", gates), state.cell};
  }

 private:
  /// This direction's part of an input, or zeros if it is absent.
  [[nodiscard]] tensor own(std::size_t index, const ints& extents) const {
    if (!op_->has_input(index)) return zeros(element_type::f64, extents);
    return reshaped(real(part_of(op_->input(index), 0, direction_, 1)), extents);
  }

  [[nodiscard]] tensor recurrence(const tensor& hidden) const {
    return plus(matrix_product(hidden, state_weights_), part_of(biases_, 0, 1, 1));
  }

  [[nodiscard]] tensor gate(const tensor& gates, std::int64_t index) const {
    return part_of(gates, 1, index * size_, size_);
  }

  [[nodiscard]] tensor activated(std::size_t index, std::string_view name, const tensor& x) const {
    const strings& listed = (*op_)[onnx_ops::rnn::activations];
    const std::size_t directions = as_size(op_->input(1).extents()[0]);
    index += as_size(direction_) * (listed.size() / directions);
    if (!listed.empty()) name = index < listed.size() ? std::string_view(listed[index]) : "";
    if (name == "Sigmoid") return mapped(x, [](double value) { return logistic(value); });
    if (name == "Tanh") return mapped(x, [](double value) { return std::tanh(value); });
    return name == "Relu" ? combined(x, make_scalar(0.0), greatest) : tensor();
  }

  [[nodiscard]] tensor gru(const tensor& from_input, const tensor& from_state, const tensor& hidden) const {
    const tensor gates = activated(0, "Sigmoid", plus(from_input, from_state));
    const tensor reset = gate(gates, 1);
    const tensor remembered = (*op_)[onnx_ops::gru::linear_before_reset] != 0
                                  ? times(reset, gate(from_state, 2))
                                  : gate(recurrence(times(reset, hidden)), 2);
    const tensor candidate = activated(1, "Tanh", plus(gate(from_input, 2), remembered));
    return plus(candidate, times(gate(gates, 0), minus(hidden, candidate)));
  }

  [[nodiscard]] recurrent_state lstm(const tensor& gates, const tensor& before) const {
    const auto opened = [&](std::int64_t index, const tensor& cell) {
      return activated(0, "Sigmoid", plus(gate(gates, index), times(part_of(peepholes_, 0, index, 1), cell)));
    };
    const tensor cell = plus(times(opened(2, before), before),
                             times(opened(0, before), activated(1, "Tanh", gate(gates, 3))));
    return {times(opened(1, cell), activated(2, "Tanh", cell)), cell};
  }

  const evaluation* op_;
  std::int64_t direction_;
  std::int64_t size_;
  /// Of all the gates together.
  std::int64_t width_;
  tensor input_weights_;
  tensor state_weights_;
  tensor biases_;
  tensor peepholes_;
};

/// Runs over `x`, which is [time, batch, input], and gives [time, 1, batch, hidden]. A sample rests, and
/// gives zeros, from its entry of `lengths` on.
inline tensor unrolled(const recurrent_cell& cell, const tensor& x, const tensor& lengths, bool backward,
                       recurrent_state& state) {
  const ints& extents = x.extents();
  tensors outputs(as_size(extents[0]));
  for (std::int64_t count = 0; count < extents[0]; ++count) {
    const std::int64_t time = backward ? extents[0] - 1 - count : count;
    const tensor active = combined(make_scalar(time), lengths, std::less<>(), element_type::boolean);
    const recurrent_state next = cell.step(reshaped(part_of(x, 0, time, 1), {extents[1], extents[2]}), state);
    state = {chosen(active, next.hidden, state.hidden), chosen(active, next.cell, state.cell)};
    if (!state.hidden) return {};
    outputs[as_size(time)] = reshaped(chosen(active, next.hidden, make_scalar(0.0)),
                                      {1, 1, extents[1], state.hidden.extents().back()});
  }
  return joined(outputs, 0);
}

inline tensor recurrent_layer(evaluation& op) {
  using onnx_ops::lstm;
  const bool batch_first = op[lstm::layout] != 0;
  const auto swapped = [&](const tensor& x) { return batch_first ? permuted(x, {1, 0, 2}) : x; };
  const tensor x = swapped(real(op.input(0)));
  if (!x || x.rank() != 3 || x.size() == 0 || op.input(1).rank() != 3 || op.input(2).rank() != 3) return {};
  const std::int64_t batch = x.extents()[1];
  const auto lengths = op.has_input(4) ? integers(op.input(4)) : ints(as_size(batch), x.extents()[0]);
  const auto unusable = [&](std::int64_t length) { return length < 1 || length > x.extents()[0]; };
  if (!lengths || std::ranges::any_of(*lengths, unusable)) return {};
  if (op.subject().find(lstm::clip) != nullptr || op[lstm::input_forget] != 0) return {};
  const std::int64_t size = op.input(2).extents().back();
  tensors outputs;
  tensors hidden;
  tensors cells;
  for (std::int64_t direction = 0; direction < (op[lstm::direction] == "bidirectional" ? 2 : 1);
       ++direction) {
    const auto initial = [&](std::size_t index) {
      if (!op.has_input(index)) return zeros(element_type::f64, {batch, size});
      return reshaped(part_of(swapped(real(op.input(index))), 0, direction, 1), {batch, size});
    };
    recurrent_state state{initial(5), initial(6)};
    const bool backward = direction == 1 || op[lstm::direction] == "reverse";
    if (direction >= op.input(1).extents()[0]) return {};
    outputs.push_back(
        unrolled(recurrent_cell(op, direction), x, extended(make_tensor(*lengths), 2), backward, state));
    hidden.push_back(reshaped(state.hidden, {1, batch, size}));
    cells.push_back(reshaped(state.cell, {1, batch, size}));
  }
  deliver(op, 1, swapped(joined(hidden, 0)));
  deliver(op, 2, swapped(joined(cells, 0)));
  return batch_first ? permuted(joined(outputs, 1), {2, 0, 1, 3}) : joined(outputs, 1);
}

inline void add_recurrent(dialect& ops) {
  define<onnx_ops::gru, recurrent_layer, 3>(ops);
  define<onnx_ops::lstm, recurrent_layer, 3>(ops);
  define<onnx_ops::rnn, recurrent_layer, 3>(ops);
}

}  // namespace regraft::detail::evaluators
