// TFLite's recurrent operators, in ONNX's ops: step by step, or as ONNX's LSTM where that is the same.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "regraft/passes/decompose/steps.hpp"
#include "regraft/passes/definitions/tflite/call.hpp"

namespace regraft::tflite_definitions {

using decompositions::repetition;
using decompositions::stepped;

/// What the two ops share. Time is the first axis here.
class sequence_layer {
 public:
  explicit sequence_layer(const call& op) : op_(&op), x_(by_time(op.in())) {}

  [[nodiscard]] const term& input() const { return x_; }

  [[nodiscard]] term by_time(const term& x) const {
    return (*op_)[t::unidirectional_sequence_lstm::time_major] != 0 ? x : transpose(x, {1, 0, 2});
  }

  /// A file states a state for one size of the batch.
  [[nodiscard]] term state(std::size_t index, std::size_t weights, std::int64_t axis) const {
    const term width = count_of(op_->in(weights), {axis});
    const term rows = make<o::reshape>(op_->in(index), size_list({numbers(x_, {-1}), width}));
    const term sizes = size_list({count_of(x_, {1}), width});
    return rows.shape()[0] == x_.shape()[1] ? rows : make<o::expand>(slice(rows, 0, 0, 1), sizes);
  }

  /// `x` times the weights of an operand.
  [[nodiscard]] term weighed(const term& x, std::size_t index) const {
    return matmul(x, transpose(op_->in(index), {1, 0}));
  }

  [[nodiscard]] term activate(const term& x) const {
    const std::int64_t activation = (*op_)[t::add::fused_activation_function];
    return activation == t::activations::tanh ? tanh(x) : activated(x, activation);
  }

  outcome give_steps(repetition way, const std::vector<term>& states,
                     const decompositions::step_function& step) const {
    if (outcome fits = decompositions::check_count(*op_, way, x_.shape()[0]); !fits) return fits;
    const stepped done = repeat(way, size_of(x_, 0), states, step);
    return done.outputs.empty() ? refuse("its step cannot be made") : give(done.outputs.front());
  }

  outcome give(const term& outputs) const { return op_->become(op_->rounded(by_time(outputs))); }

 private:
  const call* op_;
  term x_;
};

/// `matrices` are the operands that it cannot do without.
inline outcome check_sequence(const call& op, std::initializer_list<std::size_t> matrices) {
  if (rank_of(op.in()) != 3) return refuse("its input must have rank 3");
  if (op[t::add::fused_activation_function] > t::activations::tanh)
    return refuse("its activation is unknown");
  const auto is_matrix = [&](std::size_t index) { return op.in(index) && rank_of(op.in(index)) == 2; };
  return std::ranges::all_of(matrices, is_matrix) ? outcome() : refuse("a weight is absent, or no matrix");
}

template <repetition Way>
outcome rnn(const call& op) {
  if (outcome usable = check_sequence(op, {1, 2}); !usable) return usable;
  const sequence_layer layer(op);
  const term driven = layer.weighed(layer.input(), 1) + op.in(3);
  return layer.give_steps(Way, {layer.state(4, 1, 0)},
                          [&](const term& time, const std::vector<term>& states) {
                            const term own = gather(driven, time);
                            const term hidden = layer.activate(own + layer.weighed(states[0], 2));
                            return stepped{{hidden}, {hidden}};
                          });
}

/// The operands of an LSTM. Each kind but the peepholes has one for each gate, in the order of `lstm_gates`.
namespace lstm_operands {
inline constexpr std::size_t weights = 1, recurrences = 5, peepholes = 9, biases = 12, projection = 16,
                             projection_bias = 17, output_state = 18, cell_state = 19, norms = 20;
}
namespace lstm_gates {
enum : std::uint8_t { input, forget, cell, output };
}

/// ONNX's LSTM cannot clip its cell, which gains at most 1 in a step.
inline bool is_plain_lstm(const call& op, const sequence_layer& layer) {
  using tag = t::unidirectional_sequence_lstm;
  namespace at = lstm_operands;
  const auto steps = layer.input().shape()[0].constant();
  const bool never_clips =
      op[tag::cell_clip] <= 0 ||
      (steps && static_cast<float>(*steps) <= op[tag::cell_clip] &&
       all_elements(op.in(at::cell_state).value(), [](double item) { return item == 0; }));
  return never_clips && op[tag::fused_activation_function] == t::activations::tanh && op.in(at::weights) &&
         !op.in(at::peepholes + 1) && !op.in(at::projection) && !op.in(at::norms + 1) &&
         op.in(at::weights).shape()[0].is_constant();
}

inline outcome give_plain_lstm(const call& op, const sequence_layer& layer, const std::vector<term>& states) {
  namespace at = lstm_operands;
  const auto joined = [&](std::size_t first) {
    using namespace lstm_gates;
    return unsqueeze(
        concat({op.in(first + input), op.in(first + output), op.in(first + forget), op.in(first + cell)}),
        {0});
  };
  const std::int64_t width = op.in(at::weights).shape()[0].value();
  const std::vector<out_port> operands{layer.input(),
                                       joined(at::weights),
                                       joined(at::recurrences),
                                       pad(joined(at::biases), {0, 0, 0, 4 * width}),
                                       out_port(),
                                       unsqueeze(states[0], {0}),
                                       unsqueeze(states[1], {0})};
  return layer.give(squeeze(op.make<o::lstm>(operands, o::lstm::hidden_size = width), {1}));
}

template <repetition Way>
outcome lstm(const call& op) {
  using tag = t::unidirectional_sequence_lstm;
  using namespace lstm_gates;
  namespace at = lstm_operands;
  if (outcome usable = check_sequence(op, {2, 3, 4, 6, 7, 8}); !usable) return usable;
  if (op[tag::diagonal_recurrent_tensors] != 0) return refuse("its recurrent weights are diagonal");
  const sequence_layer layer(op);
  const std::vector<term> first{layer.state(at::output_state, at::recurrences + output, 1),
                                layer.state(at::cell_state, at::weights + output, 0)};
  if (is_plain_lstm(op, layer)) return give_plain_lstm(op, layer, first);
  std::vector<term> driven;
  for (const std::size_t gate : {input, forget, cell, output})
    driven.push_back(op.in(at::weights + gate) ? layer.weighed(layer.input(), at::weights + gate)
                                               : op.in(at::weights + gate));
  const auto clipped = [](const term& x, float bound) { return bound > 0 ? clip(x, -bound, bound) : x; };
  return layer.give_steps(Way, first, [&](const term& time, const std::vector<term>& states) {
    const auto sum = [&](std::size_t gate, const term& seen) {
      const term own = gather(driven[gate], time);
      term total = own + layer.weighed(states[0], at::recurrences + gate);
      if (const term peephole = op.in(at::peepholes + std::min<std::size_t>(gate, 2));
          peephole && gate != cell)
        total = total + (peephole * seen);
      if (const term gain = op.in(at::norms + gate))
        total = make<o::layer_normalization>(total, gain, o::layer_normalization::epsilon = 1e-8F);
      return plus(total, op.in(at::biases + gate));
    };
    const term kept = sigmoid(sum(forget, states[1]));
    const term admitted = driven[input] ? sigmoid(sum(input, states[1])) : 1 - kept;
    const term added = admitted * layer.activate(sum(cell, states[1]));
    const term memory = clipped((kept * states[1]) + added, op[tag::cell_clip]);
    const term shown = sigmoid(sum(output, memory));
    term hidden = shown * layer.activate(memory);
    if (op.in(at::projection))
      hidden = clipped(plus(layer.weighed(hidden, at::projection), op.in(at::projection_bias)),
                       op[tag::proj_clip]);
    return stepped{{hidden, memory}, {hidden}};
  });
}

/// A definition has no Loop, so these are unrolled. The front passes make a Loop.
inline void define_recurrence(dialect& ops) {
  define_builtin<t::unidirectional_sequence_lstm>(ops, with<1, lstm<repetition::unrolled>>);
  define_builtin<t::unidirectional_sequence_rnn>(ops, with<5, rnn<repetition::unrolled>>);
}

}  // namespace regraft::tflite_definitions
