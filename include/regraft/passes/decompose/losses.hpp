// SoftmaxCrossEntropyLoss  ->  LogSoftmax and NegativeLogLikelihoodLoss  ->  GatherElements and arithmetic
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

inline outcome likelihood_loss(const site& op) {
  using tag = o::negative_log_likelihood_loss;
  const term x = widened(op.in());
  const std::int64_t* ignored = op.root().find(tag::ignore_index);
  const term given = cast(op.in(1), element_type::i64);
  const auto unless_ignored = [&](const term& value) {
    return ignored != nullptr ? select(equal(given, *ignored), 0, value) : value;
  };
  const term labels = unless_ignored(given);
  const term picked =
      squeeze(make<o::gather_elements>(x, unsqueeze(labels, {1}), o::gather_elements::axis = 1), {1});
  const term weights = op.in(2) ? gather(widened(op.in(2)), labels) : scalar_like(x, 1);
  const term losses = unless_ignored(op.in(2) ? -picked * weights : -picked);
  const ints axes = axis_range(0, rank_of(losses));
  const auto total = [&](const term& value) { return reduce<o::reduce_sum>(value, axes, false); };
  term loss = op[tag::reduction] == "none" ? losses : total(losses);
  if (op[tag::reduction] == "mean") {
    const bool is_even = !op.in(2) && ignored == nullptr;
    loss = loss /
           (is_even ? cast(as_scalar(count_of(losses, axes)), x.element()) : total(unless_ignored(weights)));
  }
  return op.become(cast(loss, op.in().element()));
}

inline outcome cross_entropy_loss(const site& op) {
  const term x = widened(op.in());
  const term logs = make<o::log_softmax>(move_axis(x, 1, -1), o::log_softmax::axis = rank_of(x) - 1);
  const term by_class = op.rw().scope().opset() < 13 ? move_axis(logs, -1, 1)
                                                     : make<o::log_softmax>(x, o::log_softmax::axis = 1);
  const auto settings = op.root().attributes();
  const term loss =
      make<o::negative_log_likelihood_loss>(by_class, op.in(1), op.in(2) ? widened(op.in(2)) : op.in(2),
                                            std::vector(settings.begin(), settings.end()));
  return op.become({cast(loss, op.in().element()), cast(by_class, op.in().element())});
}

inline constexpr std::array loss_rules{
    rule<o::negative_log_likelihood_loss>(ranked<likelihood_loss>),
    rule<o::softmax_cross_entropy_loss>(ranked<cross_entropy_loss>),
};

}  // namespace decompositions

namespace passes {
struct decompose_losses;
}

template <>
struct pass<passes::decompose_losses> : decomposition {
  static constexpr const auto& rules = decompositions::loss_rules;
};

}  // namespace regraft
