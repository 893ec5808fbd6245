// Where the runtime computes on the integers that a model dequantizes.
#pragma once

#include <algorithm>

#include "regraft/passes/back/openvino/helpers/fences.hpp"

namespace regraft::to_openvino {

inline bool is_byte(element_type element) { return is_integer(element) && bit_width(element) == 8; }

inline bool may_get_integer_kernels(body scope) {
  return std::ranges::any_of(scope.nodes(), [](node member) { return member.is<to::fake_quantize>(); });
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

}  // namespace regraft::to_openvino
