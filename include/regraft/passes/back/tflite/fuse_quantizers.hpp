// QUANTIZE(op(DEQUANTIZE(a), DEQUANTIZE(b)))  ->  op(a, b), on integers
//
// To get there, a DEQUANTIZE sinks and a QUANTIZE rises past the ops that only pick or move elements. What
// has no integer kernel for its scales stays in floats.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/passes/back/tflite/fuse_ops.hpp"

namespace regraft {
namespace to_tflite {

/// The signed integers that `x` is dequantized from.
inline std::optional<quantized> integers_behind(const term& x) {
  if (!is<to::dequantize>(x) || x.producer().operand(0).element() != element_type::i8) return std::nullopt;
  return quantized{x.rw()[x.producer().operand(0)], to::operand_quantization(x.producer(), 0)};
}

/// `layer` on `operands`, of which those with steps are quantized.
inline term on_integers(node layer, const std::vector<quantized>& operands, const quantization& result,
                        element_type element = element_type::i8) {
  rewriter& rw = operands.front().value.rw();
  std::vector<out_port> values;
  std::vector<attribute> settings = result.of_result(element);
  for (const quantized& operand : operands) {
    for (attribute& setting : operand.steps.of_operand(values.size())) settings.push_back(std::move(setting));
    values.push_back(operand.value);
  }
  return rw[rw.make_like(layer, values, settings)];
}

inline std::vector<quantized> plain_operands(rewriter& rw, node layer) {
  std::vector<quantized> operands;
  for (const out_port& operand : layer.operands()) operands.push_back({rw[operand], {}});
  return operands;
}

/// Move(DEQUANTIZE(x))  ->  DEQUANTIZE(Move(x)), and likewise for a shift.
inline outcome sink(const site& op) {
  const auto moved = to::moved_operand(op.root());
  const term x = op.in(moved.value_or(0));
  const node source = x.producer();
  if (!(moved ? source.is<to::dequantize>() || is_shift(source) : integers_behind(x).has_value()))
    return refuse("");
  const quantized given{op.rw()[source.operand(0)], to::operand_quantization(source, 0)};
  // Of a table, only the rows that are picked need unpacking. Delegates take no other op on a constant.
  if (given.steps.scales.size() > 1 || (given.value.value() && !op.root().is<to::gather>()) || !given.steps)
    return refuse("");
  if (op[to::max_pool_2d::fused_activation_function] != to::activations::none) return refuse("");
  std::vector<quantized> operands = plain_operands(op.rw(), op.root());
  operands.front() = given;
  const term made =
      moved ? with_operand(op.root(), *moved, given.value) : on_integers(op.root(), operands, given.steps);
  std::vector<out_port> results = made.producer().outputs();
  for (out_port& result : results) result = with_operand(source, 0, op.rw()[result]);
  return op.become(results);
}

/// Two conversions in a row are one, or none.
inline outcome merge_conversions(const site& op) {
  const node source = op.in().producer();
  if (is_shift(op.root()) && is_shift(source)) return op.become(source.operand(0));
  const auto given = integers_behind(op.in());
  if (!given || !given->steps.is_per_tensor() || op.out().element() != element_type::i8) return refuse("");
  return op.become(given->as(to::result_quantization(op.root()), element_type::i8).value);
}

/// The op that makes the floats which the root alone reads, and rounds to int8. It may be null.
inline node rounded_layer(const site& op) {
  const node layer = op.in().producer();
  const bool is_rounded = op.in().element() == element_type::f32 && op.out().element() == element_type::i8 &&
                          op.in().use_count() == 1 && layer.scope() == op.root().scope();
  return is_rounded ? layer : node();
}

/// QUANTIZE(Move(x))  ->  Move(QUANTIZE(x))
inline outcome hoist(const site& op) {
  const node layer = rounded_layer(op);
  const quantization steps = to::result_quantization(op.root());
  const auto rounded = [&](const out_port& x) {
    return quantized{computed(with_operand(op.root(), 0, op.rw()[x])), steps};
  };
  if (only_reshapes(layer) ||
      layer.is<to::depth_to_space, to::slice, to::space_to_depth, to::strided_slice, to::transpose>())
    return op.become(with_operand(layer, 0, rounded(layer.operand(0)).value));
  if (!layer.is<to::concatenation, to::max_pool_2d, to::pad, to::padv2, to::resize_nearest_neighbor>())
    return refuse("");
  std::vector<quantized> operands = plain_operands(op.rw(), layer);
  for (quantized& operand : operands) {
    if (operand.value.element() == element_type::f32) operand = rounded(operand.value);
  }
  return op.become(on_integers(layer, operands, steps));
}

/// Whether the kernels' multipliers, and a bias in 32 bits, can hold what these scales ask.
inline bool suits_kernel(const quantization& sums, const quantization& result, const term& bias) {
  constexpr float most_gain = 128;
  if (std::ranges::max(sums.scales) >= most_gain * result.scales.front() ||
      !std::isnormal(std::ranges::min(sums.scales)))
    return false;
  const std::vector<double> values = bias ? to_vector<double>(bias.value()) : std::vector<double>();
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!(std::abs(values[index] / sums.scales.at(sums.is_per_tensor() ? 0 : index)) < 0x1p30)) return false;
  }
  return true;
}

/// Weights with a zero point have only the older, unsigned kernels.
inline outcome fuse_weighted(const site& op) {
  const node layer = rounded_layer(op);
  const auto form = to::weighted_form_of(layer);
  if (!form) return refuse("");
  std::vector<quantized> operands = plain_operands(op.rw(), layer);
  const auto data = integers_behind(operands[form->data].value);
  const auto weights = integers_behind(operands[form->weights].value);
  if (!data || !weights || !data->steps.is_per_tensor() || !weights->value.value())
    return refuse("its data or weights are not quantized");
  const bool is_symmetric =
      std::ranges::count(weights->steps.zero_points, 0) == std::ssize(weights->steps.scales);
  if (!weights->steps.is_per_tensor() && (!is_symmetric || weights->steps.axis != form->channel_axis))
    return refuse("its weights have a zero point for each channel, or scales along another axis");
  const term stored = op.rw()[layer.operand(form->bias)];
  const term bias = stored ? computed(stored) : stored;
  quantization result = to::result_quantization(op.root());
  if ((bias && !bias.value()) ||
      !suits_kernel(to::bias_quantization(data->steps, weights->steps), result, bias))
    return refuse("its bias is computed, or its scales are too far apart");
  if (bias) operands[form->bias].value = bias;
  operands[form->data] = is_symmetric ? *data : data->shifted();
  operands[form->weights] = is_symmetric ? *weights : weights->shifted();
  if (is_symmetric) return op.become(on_integers(layer, operands, result));
  result.zero_points.front() += 128;
  return op.become(quantized{on_integers(layer, operands, result, element_type::u8), result}.shifted().value);
}

/// Whether there is an integer kernel that gives `result`. Some fix it, or keep their input's.
inline bool has_integer_kernel(node layer, const quantization& input, const quantization& result) {
  if (layer.is<to::logistic, to::softmax>()) return result == quantization{{0x1p-8F}, {-128}};
  if (layer.is<to::tanh>()) return result == quantization{{0x1p-7F}, {0}};
  if (layer.is<to::average_pool_2d, to::resize_bilinear>()) return result == input;
  constexpr float most_ratio = 64;
  const float ratio = input.scales.front() / result.scales.front();
  return ratio < most_ratio && ratio > 1 / most_ratio / most_ratio &&
         layer.is<to::add, to::mean, to::mul, to::relu, to::relu6, to::sub>();
}

inline outcome fuse_plain(const site& op) {
  const node layer = rounded_layer(op);
  if (!layer || !is_operation(layer) || layer.out().shape().sizes().size() > 4) return refuse("");
  const quantization result = to::result_quantization(op.root());
  std::vector<quantized> operands = plain_operands(op.rw(), layer);
  for (quantized& operand : operands) {
    if (!operand.value || operand.value.element() != element_type::f32) continue;
    const auto given = integers_behind(operand.value);
    if (!given || !given->steps.is_per_tensor() || !has_integer_kernel(layer, given->steps, result))
      return refuse("");
    operand = *given;
  }
  return !operands.empty() && operands.front().steps ? op.become(on_integers(layer, operands, result))
                                                     : refuse("");
}

inline constexpr std::array quantizer_rules{
    rule<to::depth_to_space, to::expand_dims, to::gather, to::max_pool_2d, to::pad, to::reshape,
         to::resize_nearest_neighbor, to::slice, to::space_to_depth, to::split, to::split_v, to::squeeze,
         to::strided_slice, to::transpose>(sink),
    rule<to::quantize>(merge_conversions),
    rule<to::quantize>(hoist),
    rule<to::quantize>(fuse_weighted),
    rule<to::quantize>(fuse_plain),
};

}  // namespace to_tflite

namespace passes {
struct fuse_tflite_quantizers;
}

/// It follows `fuse_tflite_ops`, so that a layer has its bias and activation before it is rounded.
template <>
struct pass<passes::fuse_tflite_quantizers> : tflite_fusion {
  using run_after = list<passes::fuse_tflite_ops>;
  static constexpr const auto& rules = to_tflite::quantizer_rules;
};

}  // namespace regraft
