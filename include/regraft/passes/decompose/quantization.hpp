// Quantization ops  ->  arithmetic that rounds as they do, or float ops between DequantizeLinear and
// QuantizeLinear
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// A scale or a zero point of a QuantizeLinear or DequantizeLinear, shaped to broadcast with operand 0.
inline term spread_parameter(const site& op, const term& given, element_type element) {
  using tag = o::dequantize_linear;
  const term values = cast(given, element);
  if (values.shape().element_count() == 1) return as_scalar(values);
  const std::int64_t axis = from_front(op[tag::axis], op.in());
  if (op[tag::block_size] == 0) return along_axis(values, axis, rank_of(op.in()));
  return gather(values, folded(positions(op.in(), axis) / op[tag::block_size]), axis);
}

/// Rounds the floats `steps`, adds `zero` unless that is null, and saturates.
inline term to_integers(const term& steps, const term& zero, element_type element) {
  const auto count = static_cast<double>(std::int64_t{1} << bit_width(element));
  const double least = is_signed_integer(element) ? -count / 2 : 0;
  return cast(clip(plus(round(steps), zero), least, least + count - 1), element);
}

inline outcome dequantize(const site& op) {
  constexpr element_type wide = element_type::f32;
  if (!is_floating(op.out().element())) return refuse("the type of its output is unknown");
  const term x = cast(op.in(), wide);
  const term steps = op.in(2) ? x - spread_parameter(op, op.in(2), wide) : x;
  return op.become(cast(steps * spread_parameter(op, op.in(1), wide), op.out().element()));
}

inline outcome quantize(const site& op) {
  using tag = o::quantize_linear;
  const element_type element = op.out().element();
  if (element == element_type::unknown) return refuse("the type of its output is unknown");
  element_type precision =
      op[tag::precision] != 0 ? static_cast<element_type>(op[tag::precision]) : op.in(1).element();
  if (!is_floating(precision) || !is_computable(precision)) precision = element_type::f32;
  const term steps = widened(cast(op.in(), precision) / spread_parameter(op, op.in(1), precision));
  const term zero = op.in(2) ? spread_parameter(op, op.in(2), steps.element()) : op.in(2);
  if (is_integer(element)) return op.become(to_integers(steps, zero, element));
  return op.become<o::cast>(plus(steps, zero), o::cast::to = static_cast<std::int64_t>(element),
                            o::cast::saturate = op[tag::saturate]);
}

inline outcome quantize_dynamically(const site& op) {
  const term x = op.in();
  const ints axes = axis_range(0, rank_of(x));
  const term least = min(reduce<o::reduce_min>(x, axes, false), 0);
  const term range = max(reduce<o::reduce_max>(x, axes, false), 0) - least;
  const term scale = select(range > 0, range / 255, 1);
  const term zero = to_integers(-least / scale, op.rw()[{}], element_type::u8);
  return op.become({make<o::quantize_linear>(x, scale, zero), scale, zero});
}

/// A scale or a zero point, of which a vector lies along `axis` of `x`.
inline term along_or_scalar(const term& given, std::int64_t axis, const term& x) {
  if (given.shape().element_count() == 1) return as_scalar(given);
  return rank_of(given) == 1 && rank_of(x) > 1 ? along_axis(given, from_front(axis, x), rank_of(x)) : given;
}

/// An operand of MatMulInteger or ConvInteger, less its zero point.
inline term centred(const site& op, std::size_t index, std::int64_t axis, element_type element) {
  const term x = cast(op.in(index), element);
  return op.in(index + 2) ? x - along_or_scalar(cast(op.in(index + 2), element), axis, x) : x;
}

inline outcome integer_matmul(const site& op) {
  return op.become(matmul(centred(op, 0, -2, element_type::i32), centred(op, 1, -1, element_type::i32)));
}

inline std::vector<attribute> settings_of(const site& op) {
  return {op.root().attributes().begin(), op.root().attributes().end()};
}

/// Float32 holds whole numbers up to 2^24. Where a sum could be greater, the input is taken a few bits at a
/// time, and the parts are added as integers.
inline outcome integer_product_in_floats(const site& op) {
  const bool is_conv = is<o::conv_integer>(op.root());
  const dim terms = is_conv ? product(std::span(op.in(1).shape().sizes()).subspan(1)) : op.in().shape()[-1];
  constexpr std::int64_t most_terms = (std::int64_t{1} << 24) / 255;
  std::int64_t base = 256;
  while (base > 1 && !provably_at_most(terms, most_terms / base)) base /= 2;
  if (base < 2) return refuse("its sums may be too long for float32 to hold");
  const term weights = centred(op, 1, is_conv ? 0 : -1, element_type::f32);
  const auto sums = [&](const term& x) {
    // A runtime may convolve by a transform, which is not exact.
    return cast(is_conv ? round(make<o::conv>(x, weights, settings_of(op))) : matmul(x, weights),
                element_type::i32);
  };
  term rest = centred(op, 0, is_conv ? 1 : -2, element_type::f32);
  term total = op.rw()[{}];
  for (std::int64_t unit = 1;; unit *= base) {
    const bool is_last = unit * base >= 256;
    const term higher = is_last ? rest : floor(rest * (1 / static_cast<double>(base)));
    total = plus(scaled(sums(is_last ? rest : rest - higher * base), static_cast<double>(unit)), total);
    if (is_last) return op.become(total);
    rest = higher;
  }
}

/// Runtimes that take no zero point for each channel still take one for all.
inline term shared_if_equal(const term& zeros) {
  const auto values = zeros.known().integers();
  if (!values || values->empty() || std::ranges::min(*values) != std::ranges::max(*values)) return zeros;
  return scalar_like(zeros, static_cast<double>(values->front()));
}

inline outcome qlinear_by_integers(const site& op) {
  const bool is_conv = is<o::qlinear_conv>(op.root());
  const element_type element = op.in(7).element();
  if (!is_integer(op.in(0).element()) || !is_integer(op.in(3).element()) || !is_integer(element))
    return refuse("it works on floats of 8 bits");
  term sums = is_conv ? make<o::conv_integer>(op.in(0), op.in(3), op.in(2), shared_if_equal(op.in(5)),
                                              settings_of(op))
                      : make<o::matmul_integer>(op.in(0), op.in(3), op.in(2), op.in(5));
  if (op.in(8)) sums = sums + along_axis(op.in(8), 1, rank_of(sums));
  const auto parameter = [&](std::size_t index, std::int64_t axis) {
    return along_or_scalar(cast(op.in(index), element_type::f32), is_conv ? 1 : axis, sums);
  };
  const term factor = parameter(1, -2) * parameter(4, -1) / parameter(6, -2);
  return op.become(to_integers(cast(sums, element_type::f32) * factor, parameter(7, -2), element));
}

/// The form that runtimes fuse into integer kernels of their own. A result may be one step off.
inline outcome qlinear_between_quantizers(const site& op) {
  const bool is_conv = is<o::qlinear_conv>(op.root());
  const bool has_quantizers = op.rw().takes<o::dequantize_linear>() && op.rw().takes<o::quantize_linear>();
  if (is_integer(op.in(0).element()) && is_integer(op.in(3).element()) && is_integer(op.in(7).element()) &&
      (!has_quantizers || op.rw().options().exact))
    return refuse("integers keep its rounding");
  for (const std::size_t index : {1U, 4U, 6U}) {
    if (op.in(index).shape().element_count() != 1 && !(is_conv && index == 4))
      return refuse("it has a scale for each row or column");
  }
  const auto scale = [&](std::size_t index) { return cast(op.in(index), element_type::f32); };
  const auto real = [&](const term& x, const term& factor, const term& zero) {
    if (factor.shape().element_count() != 1)
      return make<o::dequantize_linear>(x, factor, zero, o::dequantize_linear::axis = 0);
    return make<o::dequantize_linear>(x, as_scalar(factor), zero ? as_scalar(zero) : zero);
  };
  if (op.in(4).shape().element_count() != op.in(5).shape().element_count())
    return refuse("its weights have other numbers of scales and zero points");
  const term x = real(op.in(0), scale(1), op.in(2));
  const term weights = real(op.in(3), scale(4), op.in(5));
  const term bias = op.in(8) ? real(op.in(8), scale(1) * scale(4), op.rw()[{}]) : op.in(8);
  const term y = is_conv ? make<o::conv>(x, weights, bias, settings_of(op)) : matmul(x, weights);
  return op.become<o::quantize_linear>(y, as_scalar(scale(6)), as_scalar(op.in(7)));
}

inline constexpr std::array quantization_rules{
    rule<o::conv_integer, o::matmul_integer>(ranked<integer_product_in_floats>),
    rule<o::dequantize_linear>(ranked<dequantize>),
    rule<o::dynamic_quantize_linear>(ranked<quantize_dynamically>),
    rule<o::matmul_integer>(ranked<integer_matmul>),
    rule<o::qlinear_conv, o::qlinear_matmul>(ranked<qlinear_by_integers>),
    rule<o::qlinear_conv, o::qlinear_matmul>(ranked<qlinear_between_quantizers>),
    rule<o::quantize_linear>(ranked<quantize>),
};

}  // namespace decompositions

namespace passes {
struct decompose_quantization;
}

template <>
struct pass<passes::decompose_quantization> : decomposition {
  static constexpr const auto& rules = decompositions::quantization_rules;
};

}  // namespace regraft
