// The runtime searches for a maximum from the lowest finite float on, and so never finds minus infinity.
// Among halved elements only that leaves the search where it began, and doubling then overflows to it.
// The same holds for a minimum.
#pragma once

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft::to_openvino {

inline term halved_for_search(const term& x) { return x * 0.5; }
inline term doubled_after_search(const term& found) { return found * 2; }

inline bool is_never_minus_infinity(const out_port& value) {
  return !is_floating(value.element()) || value.producer()
                                              .is<from::relu, from::sigmoid, from::tanh, from::hard_swish,
                                                  to::relu, to::sigmoid, to::tanh, to::hswish, to::clamp>();
}

}  // namespace regraft::to_openvino
