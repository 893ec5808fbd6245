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

/// All of `x`, in a tensor whose dynamic sizes the runtime cannot relate to those of `x`.
inline term whole_slice(const term& x) {
  const std::size_t rank = x.shape().rank();
  const term sizes = make<to::shape_of>(x, to::shape_of::output_type = "i64");
  return make<to::slice>(x, ints(rank, 0), sizes, ints(rank, 1), axis_range(0, rank));
}

inline outcome fence(node reader, std::size_t input, rewriter& rw) {
  const term x = rw[reader.operand(input)];
  reader.set_operand(input, x.element() == element_type::boolean ? broadcasting<to::logical_and>(x, x)
                                                                 : broadcasting<to::maximum>(x, x));
  return {};
}

}  // namespace regraft::to_openvino
