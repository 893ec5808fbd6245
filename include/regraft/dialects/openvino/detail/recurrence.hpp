// What OpenVINO's LSTM, GRU and RNN sequences compute.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "regraft/dialects/openvino/detail/calculation.hpp"

namespace regraft::detail::openvino_meanings {

/// The gates of `weights`, which lie along axis 1, in the given order. -1 stands for zeros.
inline facts with_gates(calculation& op, const facts& weights, const ints& order) {
  const std::int64_t hidden = op[ov::lstm_sequence::hidden_size];
  ints places;
  for (const std::int64_t gate : order) {
    for (std::int64_t unit = 0; unit < hidden; ++unit)
      places.push_back(gate < 0 ? -1 : (gate * hidden) + unit);
  }
  const facts padded =
      op.apply<onnx::pad>({weights, make_tensor(ints{0, 1}), std::nullopt, make_tensor(ints{1})});
  return op.apply<onnx::gather>({padded, make_tensor(places)}, {onnx::gather::axis = 1});
}

/// As ONNX lists them: with capitals, and for each direction.
inline strings onnx_activations(const calculation& op) {
  strings names;
  for (int turn = op[ov::lstm_sequence::direction] == "bidirectional" ? 2 : 1; turn > 0; --turn) {
    for (std::string name : op[ov::lstm_sequence::activations]) {
      if (!name.empty()) name[0] = static_cast<char>(name[0] - 'a' + 'A');
      names.push_back(name);
    }
  }
  return names;
}

inline results sequence(calculation& op) {
  const bool has_cells = op.subject().is<ov::lstm_sequence>();
  const std::size_t states = has_cells ? 2 : 1;
  const facts& x = op.input(0);
  const dim directions = op[ov::lstm_sequence::direction] == "bidirectional" ? 2 : 1;
  const dim hidden = op[ov::lstm_sequence::hidden_size];
  results found(1 + states, tensor_type(x.element, {x.shape[0], directions, hidden}));
  found[0] = tensor_type(x.element, {x.shape[0], directions, x.shape[1], hidden});
  if (!op.evaluates()) return found;

  op_id twin = has_cells ? onnx::lstm::id : onnx::rnn::id;
  ints gates = has_cells ? ints{1, 3, 0, 2} : ints{0};
  if (op.subject().is<ov::gru_sequence>()) {
    twin = onnx::gru::id;
    gates = {0, 1, 2};
  }
  const std::int64_t resets_later = op[ov::gru_sequence::linear_before_reset];
  ints biases = gates;
  biases.resize(2 * gates.size(), -1);
  if (resets_later != 0) biases.back() = 3;
  found = op.apply(
      twin, 1 + states,
      {x, with_gates(op, op.input(states + 2), gates), with_gates(op, op.input(states + 3), gates),
       with_gates(op, op.input(states + 4), biases), op.cast(op.input(states + 1), element_type::i32),
       op.in(1), has_cells ? op.in(2) : std::nullopt},
      {(onnx::gru::layout = 1).setting, (onnx::gru::linear_before_reset = resets_later).setting,
       (onnx::gru::direction = std::string(op[ov::lstm_sequence::direction])).setting,
       (onnx::gru::hidden_size = hidden.value()).setting,
       (onnx::gru::activations = onnx_activations(op)).setting});
  found[0] = op.transpose(found[0], {0, 2, 1, 3});
  return found;
}

inline void define_recurrence(dialect& ops) {
  define<sequence, ov::gru_sequence, ov::lstm_sequence, ov::rnn_sequence>(ops);
}

}  // namespace regraft::detail::openvino_meanings
