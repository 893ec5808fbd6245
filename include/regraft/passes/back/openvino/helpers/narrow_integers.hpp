// Integers of 8 and 16 bits wrap around in ONNX. The runtime saturates the first and rounds their quotients,
// and holds the second in 32 bits.
#pragma once

#include <vector>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft::to_openvino {

inline bool is_narrow_integer(element_type element) { return is_integer(element) && bit_width(element) < 32; }

/// The low bits of the integers `x`, as the narrow type `element`.
inline term wrapped(const term& x, element_type element) {
  const int count = 1 << bit_width(element);
  const auto low_bits = [&](const term& wide) { return broadcasting<to::bitwise_and>(wide, count - 1); };
  const term wide = converted(x, element_type::i32);
  return converted(is_signed_integer(element) ? low_bits(wide + (count / 2)) - (count / 2) : low_bits(wide),
                   element);
}

/// `Lower`, but narrow integers are first computed in 32 bits, by an op that is lowered in its turn.
template <lowering Lower>
outcome wrapping(const site& op) {
  const element_type element = op.out().element();
  if (!is_narrow_integer(element)) return Lower(op);
  std::vector<out_port> operands = op.root().operands();
  for (out_port& given : operands) {
    if (given.element() == element) given = converted(op.rw()[given], element_type::i32);
  }
  return op.become(wrapped(op.rw()[op.rw().make_like(op.root(), operands)], element));
}

}  // namespace regraft::to_openvino
