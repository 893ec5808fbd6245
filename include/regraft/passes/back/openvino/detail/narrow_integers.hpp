// Integers of 8 and 16 bits wrap around in ONNX. The runtime saturates the first and rounds their quotients,
// and holds the second in 32 bits.
#pragma once

#include <vector>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft::detail::to_openvino {

inline bool is_narrow_integer(element_type element) { return is_integer(element) && bit_width(element) < 32; }

/// The low bits of the integers `data`, as the narrow type `element`.
inline out_port wrapped(const lowering& op, const out_port& data, element_type element) {
  const double count = 1 << bit_width(element);
  const auto low_bits = [&](const out_port& wide) { return op.apply<to::bitwise_and>(wide, count - 1); };
  const out_port wide = converted(op, data, element_type::i32);
  if (!is_signed_integer(element)) return converted(op, low_bits(wide), element);
  const out_port shifted = low_bits(op.apply<to::add>(wide, count / 2));
  return converted(op, op.apply<to::subtract>(shifted, count / 2), element);
}

/// `Lower`, but narrow integers are first computed in 32 bits, by an op that is lowered in its turn.
template <lowering_function Lower>
outcome wrapping(const lowering& op) {
  const element_type element = op.out().element();
  if (!is_narrow_integer(element)) return Lower(op);
  std::vector<out_port> operands = op.subject().operands();
  for (out_port& given : operands) {
    if (given.element() == element) given = converted(op, given, element_type::i32);
  }
  return op.become(wrapped(op, op.rw().make_like(op.subject(), operands), element));
}

}  // namespace regraft::detail::to_openvino
