// Conv((Gather(x, channels) - mean) / scale, w, b)  ->  Conv(x, w', b'), where x is an input of the model
//
// Any chain of such steps folds, through Transposes, if convolutions alone read it. A convolution pads with
// 0, which stands for the mean, so before one that pads the mean stays as the only step.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/core/axis_map.hpp"
#include "regraft/dialects/onnx/semantics/window.hpp"
#include "regraft/passes/helpers/weights.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {
namespace preprocess {

namespace o = onnx_ops;

/// What a convolution reads in channel c is `factor[c] * start[source[c]] + offset[c]`.
class chain {
 public:
  chain(const out_port& end, std::int64_t channels)
      : start(end),
        order(axis_range(0, end.shape().rank())),
        source(axis_range(0, channels)),
        factor(source.size(), 1),
        offset(source.size(), 0) {}

  /// Takes in the producer of `start`, if that is such a step.
  bool extend(bool may_shuffle) {
    const node step = start.producer();
    if (step.is<o::transpose>()) {
      const auto moved = onnx_semantics::permutation(step);
      if (moved) order = permuted(as_ints(*moved), order);
      return moved && go_to(step.operand(0));
    }
    const bool taken = step.is<o::gather>() ? may_shuffle && shuffle(step) : compute(step);
    steps += taken ? 1 : 0;
    return taken;
  }

  out_port start;
  /// The `perm` that takes `start` to the convolution's layout.
  ints order;
  ints source;
  std::vector<double> factor;
  std::vector<double> offset;
  /// Transposes do not count.
  int steps = 0;

 private:
  bool go_to(const out_port& value) {
    start = value;
    return true;
  }

  bool shuffle(node step) {
    const auto indices = step.operand(1).known().integers();
    if (!indices || step.operand(0).shape() != start.shape() || !step.operand(1).shape().has_rank(1) ||
        normalize_axis(step[o::gather::axis], order.size()) != static_cast<std::size_t>(order[1]) ||
        !std::ranges::is_permutation(*indices, source))
      return false;
    source = permuted(*indices, source);
    return go_to(step.operand(0));
  }

  bool compute(node step) {
    if (!step.is<o::add, o::sub, o::mul, o::div>()) return false;
    const std::size_t side = step.has(trait::commutative) && step.operand(0).value() ? 0 : 1;
    const out_port other = step.operand(1 - side);
    const tensor given = step.operand(side).value();
    if (!given || !helpers::is_finite(given) || !helpers::fits_inside(given, other.shape()) ||
        !other.shape().has_rank() ||
        !helpers::varies_only_along(helpers::with_rank(given, order.size()),
                                    static_cast<std::size_t>(order[1])))
      return false;
    const std::vector<double> numbers = permuted(
        to_vector<double>(broadcast_to(given.reshaped({given.size()}), {std::ssize(source)})), source);
    if (step.is<o::mul, o::div>() && std::ranges::count(numbers, 0) > 0) return false;
    for (std::size_t channel = 0; channel < numbers.size(); ++channel) {
      if (step.is<o::add, o::sub>()) {
        offset[channel] += factor[channel] * (step.is<o::add>() ? numbers[channel] : -numbers[channel]);
      } else {
        factor[channel] *= step.is<o::mul>() ? numbers[channel] : 1 / numbers[channel];
      }
    }
    return go_to(other);
  }
};

inline bool pads_with_zeros(node conv) {
  const auto window = onnx_semantics::window_axes(conv);
  return !window || std::ranges::any_of(*window, [](const onnx_semantics::window_axis& axis) {
    return axis.pads.before != 0 || axis.pads.after != 0;
  });
}

/// Whether a Cast, a Gather or nothing lies between the value and an input of the model.
inline bool is_near_input(out_port value) {
  while (is<o::cast, o::gather, o::transpose>(value)) value = value.producer().operand(0);
  return is<builtin_ops::parameter>(value) && value.producer().scope().is_main();
}

/// `start`, less the mean if that stays, in the convolution's layout.
inline out_port new_input(const chain& steps, bool keeps_mean, rewriter& rw) {
  out_port value = steps.start;
  if (keeps_mean) {
    std::vector<double> mean(steps.source.size());
    for (std::size_t channel = 0; channel < mean.size(); ++channel)
      mean[static_cast<std::size_t>(steps.source[channel])] = -steps.offset[channel] / steps.factor[channel];
    ints extents(steps.order.size() - static_cast<std::size_t>(steps.order[1]), 1);
    extents.front() = std::ssize(mean);
    const tensor stored = make_tensor(value.element(), extents, mean);
    if (!helpers::is_finite(stored)) return {};
    value = rw.make<o::sub>(value, stored);
  }
  return std::ranges::is_sorted(steps.order) ? value
                                             : rw.make<o::transpose>(value, o::transpose::perm = steps.order);
}

/// A small first layer is the rule, so its weights are computed at once, in doubles.
inline outcome absorb(node conv, const chain& steps, bool keeps_mean, rewriter& rw) {
  const tensor old = conv.operand(1).value();
  const auto filters = static_cast<std::size_t>(old.extents()[0]);
  const auto depth = static_cast<std::size_t>(old.extents()[1]);
  const std::size_t taps = static_cast<std::size_t>(old.size()) / filters / depth;
  const std::size_t filters_in_group = filters / static_cast<std::size_t>(conv[o::conv::group]);
  const std::vector<double> weights = to_vector<double>(old);
  std::vector<double> changed(weights.size());
  std::vector<double> bias =
      conv.operand(2) ? to_vector<double>(conv.operand(2).value()) : std::vector<double>(filters);
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const std::size_t filter = index / taps / depth;
    const std::size_t channel = (filter / filters_in_group * depth) + (index / taps % depth);
    const std::size_t place = static_cast<std::size_t>(steps.source[channel]) % depth;
    changed[(((filter * depth) + place) * taps) + (index % taps)] = weights[index] * steps.factor[channel];
    bias.at(filter) += weights[index] * steps.offset[channel];
  }
  const tensor new_weights = make_tensor(old.element(), old.extents(), changed);
  const tensor new_bias = make_tensor(old.element(), {old.extents()[0]}, bias);
  const out_port input = new_input(steps, keeps_mean, rw);
  if (!input || !helpers::is_finite(new_bias) || !helpers::is_finite(new_weights) ||
      helpers::underflows(make_tensor(element_type::f64, old.extents(), changed), make_scalar(1.0),
                          new_weights))
    return refuse("the new weights do not fit their type");
  for (const in_port& use : conv.operand(0).destinations()) {
    if (use.consumer().is<o::shape>()) use.connect(input);
  }
  const bool shifts =
      !keeps_mean && std::ranges::any_of(steps.offset, [](double offset) { return offset != 0; });
  return rw.replace(conv,
                    rw.make_like(conv, input, new_weights, shifts ? rw.constant(new_bias) : conv.operand(2)));
}

}  // namespace preprocess

namespace passes {
struct fold_preprocessing;
}

template <>
struct pass<passes::fold_preprocessing> : rounding_simplification {
  static constexpr auto pattern = op<onnx_ops::conv>;

  static outcome rewrite(const auto& m, rewriter& rw) { return fold(m.root(), rw); }

  static bool may_absorb(const in_port& use) {
    const node conv = use.consumer();
    if (conv.is<onnx_ops::shape>()) return true;
    if (!conv.is<onnx_ops::conv>() || use.index() != 0 || !conv.operand(1)) return false;
    const tensor& weights = conv.operand(1).value();
    const std::int64_t groups = conv[onnx_ops::conv::group];
    return weights && weights.size() > 0 && weights.rank() > 2 &&
           use.source().shape().has_rank(weights.rank()) && groups > 0 &&
           weights.extents()[0] % groups == 0 && use.source().shape()[1] == weights.extents()[1] * groups &&
           (!conv.operand(2) || conv.operand(2).value());
  }

  static outcome fold(node conv, rewriter& rw) {
    const out_port end = conv.operand(0);
    if (!end || !std::ranges::all_of(end.destinations(), may_absorb))
      return refuse("a reader has no weights");
    preprocess::chain steps(end, end.shape()[1].value());
    while (steps.start.producer().scope() == rw.scope() && steps.extend(conv[onnx_ops::conv::group] == 1)) {
    }
    const bool shifts = std::ranges::any_of(steps.offset, [](double offset) { return offset != 0; });
    // In float16 the mean's share of a sum would drown the rest.
    const bool keeps_mean = shifts && (preprocess::pads_with_zeros(conv) || bit_width(end.element()) < 32);
    if (steps.steps <= (keeps_mean ? 1 : 0) || !preprocess::is_near_input(steps.start))
      return refuse("no preprocessing that would fold comes before");
    return preprocess::absorb(conv, steps, keeps_mean, rw);
  }
};

}  // namespace regraft
