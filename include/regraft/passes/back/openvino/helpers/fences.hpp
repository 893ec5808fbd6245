// The runtime drops an Identity before it looks for its patterns, but sees through no Maximum(x, x).
#pragma once

#include <cstddef>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft::to_openvino {

/// A constant, possibly converted.
inline bool is_stored(out_port value) {
  while (value.producer().is<to::convert, to::decompress>()) value = value.producer().operand(0);
  return value.producer().is<builtin_ops::constant>();
}

inline bool is_fence(node subject) {
  return subject.is<to::maximum, to::logical_and>() && subject.operand(0) == subject.operand(1);
}

inline outcome fence(node reader, std::size_t input, rewriter& rw) {
  const term x = rw[reader.operand(input)];
  reader.set_operand(input, x.element() == element_type::boolean ? broadcasting<to::logical_and>(x, x)
                                                                 : broadcasting<to::maximum>(x, x));
  return {};
}

}  // namespace regraft::to_openvino
