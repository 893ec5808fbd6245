// The runtime searches for a maximum from the lowest finite float on, and so never finds minus infinity.
// Among halved elements only that leaves the search where it began, and doubling then overflows to it.
// The same holds for a minimum.
#pragma once

#include <cmath>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft::to_openvino {

inline term halved_for_search(const term& x) { return x * 0.5; }
inline term doubled_after_search(const term& found) { return found * 2; }

inline bool searches_halved(node reader) {
  if (!reader.is<to::reduce_max, to::reduce_min, to::max_pool, to::max_pool_8>()) return false;
  const node product = reader.operand(0).producer();
  return product.is<to::multiply>() &&
         all_elements(product.operand(1).value(), [](double factor) { return factor == 0.5; });
}

/// Bytes in float32, perhaps less a zero point, times a stored scale that cannot make them overflow.
inline bool is_scaled_byte(const out_port& value) {
  const auto is_modest = [](const out_port& given) {
    return all_elements(given.value(), [](double number) { return std::abs(number) < 1e15; });
  };
  node step = value.producer();
  if (!step.is<to::multiply>() || !is_modest(step.operand(1))) return false;
  step = step.operand(0).producer();
  if (step.is<to::subtract>() && is_modest(step.operand(1))) step = step.operand(0).producer();
  return value.element() == element_type::f32 && step.is<to::convert>() &&
         is_integer(step.operand(0).element()) && bit_width(step.operand(0).element()) <= 8;
}

inline bool is_never_minus_infinity(const out_port& value) {
  return !is_floating(value.element()) || is_scaled_byte(value) ||
         value.producer()
             .is<from::relu, from::sigmoid, from::tanh, from::hard_swish, to::relu, to::sigmoid, to::tanh,
                 to::hswish, to::clamp>();
}

}  // namespace regraft::to_openvino
