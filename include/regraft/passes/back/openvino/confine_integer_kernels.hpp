// Reader(dequantized x)  ->  Reader(Maximum(x, x)), unless the reader is known to work rightly on integers
//
// In a model with a FakeQuantize, the runtime moves each scale and zero point past as many layers as it can.
// Many then go wrong: a Clamp's bounds are rounded to whole steps, a pool's pads stand for another number,
// and a factor for each row is applied to the columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "regraft/passes/back/openvino/helpers/infinities.hpp"
#include "regraft/passes/back/openvino/helpers/integer_kernels.hpp"

namespace regraft {
namespace to_openvino {

/// A float value that the runtime may hold as integers and a scale.
struct scaled_value {
  /// Otherwise it is a sum.
  bool is_bytes = false;
  /// The one axis, from the back, along which a sum's scale may vary. 0 stands for none.
  std::int64_t channels = 0;
};

/// The operand that is not stored, if `layer` has one of each kind.
inline out_port variable_of(node layer) {
  if (is_stored(layer.operand(0)) == is_stored(layer.operand(1))) return {};
  return layer.operand(is_stored(layer.operand(0)) ? 1 : 0);
}

inline bool is_scaled(const out_port& x) {
  const node maker = x.producer();
  return maker.is<to::negative>() ||
         (maker.is<to::multiply, to::divide, to::subtract>() && variable_of(maker));
}

/// The runtime takes any floats times a constant for dequantized ones, and a constant term behind that for
/// a zero point. That does harm if a constant is no scalar, or if another was subtracted first. Weights go to
/// their product as they are.
inline bool looks_dequantized(node layer) {
  if (layer.is<to::batch_norm_inference>()) return true;
  if (!layer.is<to::add, to::subtract, to::multiply, to::divide>() || !is_floating(layer.out().element()))
    return false;
  const out_port x = variable_of(layer);
  if (!x) return false;
  const bool varies = layer.operand(x == layer.operand(0) ? 1 : 0).shape().element_count() != 1;
  if (layer.is<to::add, to::subtract>())
    return varies && (is_scaled(x) || (layer.is<to::subtract>() && x == layer.operand(1)));
  if (x.producer().is<to::subtract>() && is_stored(x.producer().operand(1)))
    return !is_stored(x.producer().operand(0));
  return varies;
}

/// Whether `reader` goes wrong if the runtime takes plain floats at `input` for dequantized ones. A norm's
/// epsilon would weigh otherwise, any difference would pass for a zero point, and an input would keep its
/// float64.
inline bool minds_any_factor(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  if (!x || is_fence(reader) || is_fence(x.producer())) return false;
  if (x.element() == element_type::f64 && is<builtin_ops::parameter>(x)) return !reader.is<to::shape_of>();
  return input == 0 && (searches_halved(reader) || reader.is<to::mvn>() ||
                        (is_product(reader) && x.producer().is<to::subtract>()));
}

/// Whether the runtime leaves the scale ahead of `reader`, or takes it in, and gives plain floats.
inline bool ends_scaling(node reader, const scaled_value& x) {
  return reader.is<builtin_ops::result, to::shape_of, to::fake_quantize, to::elu, to::gelu, to::hswish,
                   to::mish, to::sigmoid, to::softmax, to::swish, to::tanh>() ||
         is_fence(reader) || (!x.is_bytes && is_product(reader));
}

/// What `reader` makes of `x` at `input`, if the runtime may move the scale past it.
inline std::optional<scaled_value> scaling_after(node reader, std::size_t input, const scaled_value& x) {
  if (reader.is<to::relu>() || (x.is_bytes ? moves_bytes(reader) : reader.is<to::clamp>())) return x;
  if (is_product(reader) && input == 0 && rank_of(reader.operand(0)) > 1 && rank_of(reader.operand(1)) > 1)
    return scaled_value{.channels = reader.is<to::matmul>() ? -1 : 1 - rank_of(reader.out())};
  if (!reader.is<to::add, to::subtract, to::multiply>()) return std::nullopt;
  const out_port other = reader.operand(1 - input);
  if (reader.operand(input).shape() != reader.out().shape()) return std::nullopt;
  // A term behind the scale would be rounded to a whole zero point.
  if (is_stored(other) && x.is_bytes && !reader.is<to::multiply>() &&
      !reader.operand(input).producer().is<to::convert>())
    return std::nullopt;
  if (is_stored(other)) return varies_only_along(other.shape(), x.channels) ? std::optional(x) : std::nullopt;
  return reader.is<to::add>() ? std::optional(scaled_value{}) : std::nullopt;
}

}  // namespace to_openvino

namespace passes {
struct confine_integer_kernels;
struct hold_body_outputs;
struct keep_nan;
}  // namespace passes

template <>
struct pass<passes::confine_integer_kernels> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::keep_nan, passes::hold_body_outputs>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    if (!may_get_integer_kernels(scope)) return;
    std::unordered_map<out_port, scaled_value> scaled;
    for (const node reader : scope.nodes()) {
      if (reader.is<to::convert>() && is_byte(reader.operand(0).element()) && !is_stored(reader.operand(0)) &&
          is_floating(reader.out().element()))
        scaled[reader.out()] = {.is_bytes = true};
      for (std::size_t input = 0; input < reader.input_count(); ++input) {
        const auto found = scaled.find(reader.operand(input));
        if (found == scaled.end() && minds_any_factor(reader, input))
          rw.attempt(reader, [&] { return fence(reader, input, rw); });
        if (found == scaled.end() || ends_scaling(reader, found->second)) continue;
        if (const auto after = scaling_after(reader, input, found->second)) {
          scaled[reader.out()] = *after;
        } else {
          rw.attempt(reader, [&] { return fence(reader, input, rw); });
        }
      }
      if (looks_dequantized(reader)) scaled.try_emplace(reader.out());
    }
  }
};

}  // namespace regraft
