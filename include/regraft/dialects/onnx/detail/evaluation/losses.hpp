// Classification losses.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/reductions.hpp"

namespace regraft::detail::evaluators {

/// `scores` are log-probabilities in the shape of input 0.
inline tensor likelihood_loss(const evaluation& op, const tensor& scores) {
  using onnx_ops::negative_log_likelihood_loss;
  const tensor rows = to_rows(scores, {1});
  const auto labels = integers(op.input(1));
  if (!rows || !labels || rows.extents()[0] != std::ssize(*labels)) return {};
  const std::int64_t classes = rows.extents()[1];
  const tensor weights =
      op.has_input(2) ? real(reshaped(op.input(2), {classes})) : stretched(make_scalar(1.0), {classes});
  if (!weights) return {};
  const std::int64_t* ignored = op.subject().find(negative_log_likelihood_loss::ignore_index);
  // An ignored label picks a zero from behind the others.
  ints score_positions;
  ints weight_positions;
  for (const std::int64_t label : *labels) {
    const bool counts = ignored == nullptr || label != *ignored;
    if (counts && (label < 0 || label >= classes)) return {};
    score_positions.push_back(counts ? (std::ssize(score_positions) * classes) + label : rows.size());
    weight_positions.push_back(counts ? label : classes);
  }
  const auto picked = [](const tensor& x, const ints& positions) {
    return taken(padded(flat(x), 0, 0, 1, make_scalar(0.0)), 0, positions);
  };
  const tensor shares = picked(weights, weight_positions);
  tensor losses = times(picked(scaled(rows, -1), score_positions), shares);
  const std::string_view reduction = op[negative_log_likelihood_loss::reduction];
  if (reduction == "none") return losses;
  if (reduction == "sum") return sum_over(losses, {0});
  // The mean of nothing is NaN to the specification, and 0 to ONNX Runtime.
  if (reduction != "mean" || labels->empty()) return {};
  return over(sum_over(losses, {0}), sum_over(shares, {0}));
}

inline void add_losses(dialect& ops) {
  define<onnx_ops::negative_log_likelihood_loss, 2>(
      ops, [](evaluation& op) { return likelihood_loss(op, real(op.input(0))); });
  define<onnx_ops::softmax_cross_entropy_loss, 2>(ops, [](evaluation& op) {
    const tensor scores = log_softmax_over(real(op.input(0)), {1});
    deliver(op, 1, scores);
    return likelihood_loss(op, scores);
  });
}

}  // namespace regraft::detail::evaluators
