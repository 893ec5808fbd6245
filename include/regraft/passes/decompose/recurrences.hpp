// RNN, GRU and LSTM  ->  MatMul and activations, in a Loop or unrolled
//
// The input is multiplied by its weights for all steps at once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/decompose/steps.hpp"

namespace regraft {
namespace decompositions {

/// One of a recurrent op's activations.
struct activation {
  std::string name;
  float alpha = 0;
  float beta = 0;

  term operator()(const term& x) const {
    if (name == "Sigmoid") return sigmoid(x);
    if (name == "Tanh") return tanh(x);
    if (name == "Relu") return relu(x);
    if (name == "Affine") return x * alpha + beta;
    if (name == "ScaledTanh") return tanh(x * beta) * alpha;
    if (name == "HardSigmoid") return clip(x * alpha + beta, 0, 1);
    if (name == "LeakyRelu") return make<o::leaky_relu>(x, o::leaky_relu::alpha = alpha);
    if (name == "ThresholdedRelu") return select(x > alpha, x, 0);
    if (name == "Elu") return make<o::elu>(x, o::elu::alpha = alpha);
    return name == "Softsign" ? make<o::softsign>(x) : make<o::softplus>(x);
  }
};

/// Those of each direction in turn. Empty if one is unknown, or lacks a parameter.
inline std::vector<activation> activations_of(const site& op, std::size_t directions) {
  using tag = o::lstm;
  strings usual{"Sigmoid", "Tanh", "Tanh"};
  if (!is<tag>(op.root())) usual = is<o::gru>(op.root()) ? strings{"Sigmoid", "Tanh"} : strings{"Tanh"};
  const strings& given = op[tag::activations];
  std::span<const float> alphas = op[tag::activation_alpha];
  std::span<const float> betas = op[tag::activation_beta];
  const auto take = [](std::span<const float>& from, float& into) {
    if (from.empty()) return false;
    into = from.front();
    from = from.subspan(1);
    return true;
  };
  std::vector<activation> all;
  for (std::size_t index = 0; index < usual.size() * directions; ++index) {
    if (!given.empty() && index >= given.size()) return {};
    activation& next =
        all.emplace_back(activation{given.empty() ? usual[index % usual.size()] : given[index]});
    const auto is_among = [&](const strings& names) { return std::ranges::count(names, next.name) > 0; };
    if (is_among({"Sigmoid", "Tanh", "Relu", "Softsign", "Softplus"})) continue;
    if (!take(alphas, next.alpha)) return {};
    if (is_among({"LeakyRelu", "ThresholdedRelu", "Elu"})) continue;
    if (!is_among({"Affine", "ScaledTanh", "HardSigmoid"}) || !take(betas, next.beta)) return {};
  }
  return all;
}

/// One direction of a recurrent op. Its states are [batch, hidden].
class recurrent_cell {
 public:
  recurrent_cell(const site& op, std::int64_t direction, std::span<const activation> activations)
      : op_(op), direction_(direction), size_(op.in(2).shape()[2].value()), activations_(activations) {
    const std::int64_t width = op.in(2).shape()[1].value();
    const term weights = transpose(own(2), {1, 0});
    const bool is_gru = is<o::gru>(op.root());
    // A GRU's last gate sees the state only after the reset.
    const std::int64_t shared = is_gru ? 2 * size_ : width;
    weights_ = {is_gru ? slice(weights, 1, 0, shared) : weights};
    if (is_gru) weights_.push_back(slice(weights, 1, shared, width));
    if (op.in(7)) peepholes_ = {part(own(7), 0), part(own(7), 1), part(own(7), 2)};
    if (!op.in(3)) return;
    const term both = own(3);
    biases_ = {slice(both, 0, 0, width), slice(both, 0, width, 2 * width)};
    if (op[o::gru::linear_before_reset] == 0) return;
    inner_bias_ = part(biases_[1], 2);
    biases_[1] = pad(slice(biases_[1], 0, 0, shared), {0, size_});
  }

  /// What the input and the biases add to the gates, for all steps.
  [[nodiscard]] term driven(const term& x) const {
    const term product = matmul(x, transpose(own(1), {1, 0}));
    return biases_.empty() ? product : product + (biases_[0] + biases_[1]);
  }

  [[nodiscard]] std::vector<term> step(const term& drive, const std::vector<term>& states) const {
    const term recalled = matmul(states[0], weights_[0]);
    if (is<o::lstm>(op_.root())) return lstm(drive + recalled, states[1]);
    if (is<o::rnn>(op_.root())) return {activated(0, drive + recalled)};
    const term gates = activated(0, slice(drive, 1, 0, 2 * size_) + recalled);
    const term update = part(gates, 0);
    const term reset = part(gates, 1);
    const term remembered = op_[o::gru::linear_before_reset] != 0
                                ? reset * plus(matmul(states[0], weights_[1]), inner_bias_)
                                : matmul(reset * states[0], weights_[1]);
    return {(1 - update) * activated(1, part(drive, 2) + remembered) + update * states[0]};
  }

 private:
  [[nodiscard]] term own(std::size_t index) const {
    return squeeze(slice(op_.in(index), 0, direction_, direction_ + 1), {0});
  }

  [[nodiscard]] term part(const term& gates, std::int64_t index) const {
    return slice(gates, -1, index * size_, (index + 1) * size_);
  }

  [[nodiscard]] term activated(std::size_t index, const term& x) const {
    const float* bound = op_.root().find(o::lstm::clip);
    return activations_[index](bound != nullptr ? clip(x, -*bound, *bound) : x);
  }

  /// The gates lie in the order input, output, forget, cell. Runtimes do not clip the cell.
  [[nodiscard]] std::vector<term> lstm(const term& gates, const term& before) const {
    const auto opened = [&](std::size_t index, const term& cell) {
      const term gate = part(gates, static_cast<std::int64_t>(index));
      return activated(0, peepholes_.empty() ? gate : gate + peepholes_[index] * cell);
    };
    const term input = opened(0, before);
    const term forget = op_[o::lstm::input_forget] != 0 ? 1 - input : opened(2, before);
    const term cell = forget * before + input * activated(1, part(gates, 3));
    return {opened(1, cell) * activations_[2](cell), cell};
  }

  site op_;
  std::int64_t direction_;
  std::int64_t size_;
  std::span<const activation> activations_;
  std::vector<term> weights_;
  std::vector<term> biases_;
  std::vector<term> peepholes_;
  term inner_bias_ = op_.rw()[{}];
};

/// Runs over `x`, which is [time, batch, input]. From its length on, a sample rests and gives zeros.
inline stepped run_cell(const site& op, repetition way, const recurrent_cell& cell, const term& x,
                        bool backward, const std::vector<term>& initial) {
  const term drive = cell.driven(x);
  const term count = size_of(x, 0);
  const term lengths = op.in(4) ? unsqueeze(cast(op.in(4), element_type::i64), {1}) : op.in(4);
  stepped done = repeat(way, count, initial, [&](const term& index, const std::vector<term>& states) {
    const term time = backward ? folded(folded(count - 1) - index) : index;
    stepped next{cell.step(gather(drive, time), states)};
    if (op.is_read(0)) next.outputs = {next.states[0]};
    if (!lengths) return next;
    const term active = lengths > time;
    for (term& output : next.outputs) output = select(active, output, 0);
    for (std::size_t place = 0; place < states.size(); ++place)
      next.states[place] = select(active, next.states[place], states[place]);
    return next;
  });
  // Runtimes give zeros for a sample without any step, whatever its initial state.
  for (term& state : done.states) state = lengths ? select(lengths > 0, state, 0) : state;
  for (term& output : done.outputs) output = backward ? reversed(output, {0}) : output;
  return done;
}

template <repetition Way>
outcome recurrent_layer(const site& op) {
  using tag = o::lstm;
  const auto extents = op.in(2).shape().extents();
  if (!extents || extents->size() != 3 || rank_of(op.in()) != 3)
    return refuse("the shape of its weights is not static");
  const std::int64_t directions = op[tag::direction] == "bidirectional" ? 2 : 1;
  const std::vector<activation> all = activations_of(op, static_cast<std::size_t>(directions));
  if (all.empty()) return refuse("an activation is unknown, or lacks a parameter");
  const bool batch_first = op[tag::layout] != 0;
  const auto swapped = [&](const term& x) { return batch_first ? transpose(x, {1, 0, 2}) : x; };
  const term x = swapped(op.in());
  if (outcome fits = check_count(op, Way, x.shape()[0]); !fits) return fits;

  const term hidden = numbers(x, {extents->back()});
  const term state_sizes = size_list({sizes_of(x, 1, 2), hidden});
  const term output_sizes = size_list({sizes_of(x, 0, 1), state_sizes});
  std::vector<std::vector<term>> parts(is<tag>(op.root()) ? 3 : 2);
  for (std::int64_t direction = 0; direction < directions; ++direction) {
    std::vector<term> initial;
    for (std::size_t index = 5; index < 4 + parts.size(); ++index) {
      initial.push_back(op.in(index) ? gather(op.in(index), direction, batch_first ? 1 : 0)
                                     : filled(state_sizes, make_scalar(x.element(), 0)));
    }
    const recurrent_cell cell(op, direction, std::span(all).subspan(direction == 0 ? 0 : all.size() / 2));
    const stepped done =
        run_cell(op, Way, cell, x, direction == 1 || op[tag::direction] == "reverse", initial);
    if (done.states.empty()) return refuse("its step cannot be made");
    // After no step at all, a Loop knows no size of its output.
    for (const term& output : done.outputs) {
      const bool is_sized = provably_positive(x.shape()[0]);
      parts[0].push_back(unsqueeze(is_sized ? output : make<o::reshape>(output, output_sizes), {1}));
    }
    for (std::size_t place = 1; place < parts.size(); ++place)
      parts[place].push_back(unsqueeze(done.states[place - 1], {0}));
  }
  std::vector<out_port> results(1);
  if (op.is_read(0))
    results[0] = batch_first ? transpose(concat(parts[0], 1), {2, 0, 1, 3}) : concat(parts[0], 1);
  for (std::size_t place = 1; place < parts.size(); ++place) results.push_back(swapped(concat(parts[place])));
  return op.become(results);
}

inline constexpr std::array recurrence_rules{
    rule<o::gru, o::lstm, o::rnn>(ranked<recurrent_layer<repetition::loop>>),
    rule<o::gru, o::lstm, o::rnn>(ranked<recurrent_layer<repetition::unrolled>>),
};

}  // namespace decompositions

namespace passes {
struct decompose_recurrences;
}

template <>
struct pass<passes::decompose_recurrences> : decomposition {
  static constexpr const auto& rules = decompositions::recurrence_rules;
};

}  // namespace regraft
