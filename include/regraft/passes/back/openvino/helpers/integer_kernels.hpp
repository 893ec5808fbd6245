// Where the runtime computes on the integers that a model dequantizes.
#pragma once

#include <algorithm>

#include "regraft/passes/back/openvino/helpers/fences.hpp"

namespace regraft::to_openvino {

inline bool is_byte(element_type element) { return is_integer(element) && bit_width(element) == 8; }

inline bool may_get_integer_kernels(body scope) {
  return std::ranges::any_of(scope.nodes(), [](node member) { return member.is<to::fake_quantize>(); });
}

/// `channels` counts from the back.
inline bool varies_only_along(const shape& sizes, std::int64_t channels) {
  for (std::int64_t axis = -1; axis >= -std::ssize(sizes.sizes()); --axis) {
    if (axis != channels && sizes[axis] != 1) return false;
  }
  return true;
}

inline bool is_product(node subject) {
  return subject.is<to::convolution, to::group_convolution, to::convolution_backprop_data,
                    to::group_convolution_backprop_data, to::matmul>();
}

/// The layers that only pick or move elements, and that the runtime rightly runs on bytes.
inline bool moves_bytes(node subject) {
  return subject
      .is<to::concat, to::max_pool, to::reshape, to::slice, to::squeeze, to::transpose, to::unsqueeze>();
}

/// Whether the runtime may carry `value` as bytes, with the scale and the zero point moved past its reader.
inline bool may_be_bytes(out_port value) {
  constexpr int farthest = 64;
  for (int count = 0; count < farthest; ++count) {
    const node step = value.producer();
    if (is_integer(value.element())) return bit_width(value.element()) <= 8;
    if (step.is<to::add, to::subtract, to::multiply, to::divide>()) {
      if (!is_stored(step.operand(0)) && !is_stored(step.operand(1))) return false;
      value = step.operand(is_stored(step.operand(1)) ? 0 : 1);
    } else if (step.is<to::convert, to::decompress, to::relu>() || moves_bytes(step)) {
      value = step.operand(0);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace regraft::to_openvino
