// The kinds of layers by which the runtime fuses.
#pragma once

#include <vector>

#include "regraft/passes/back/openvino/helpers/integer_kernels.hpp"

namespace regraft::to_openvino {

inline bool is_arithmetic(node subject) {
  return subject.is<to::add, to::subtract, to::multiply, to::divide, to::power, to::maximum, to::minimum>();
}

inline bool is_reduction(node subject) {
  return subject
      .is<to::reduce_l2, to::reduce_max, to::reduce_mean, to::reduce_min, to::reduce_prod, to::reduce_sum>();
}

inline bool is_deconvolution(node subject) {
  return subject.is<to::convolution_backprop_data, to::group_convolution_backprop_data>();
}

inline bool rearranges(node layer) {
  return layer.is<to::reshape, to::squeeze, to::transpose, to::unsqueeze>();
}

/// The nearest layer behind `x` that takes arithmetic in, or does more than work on one value in its shape.
inline node behind_fusible_layers(out_port x) {
  constexpr int longest_fusion = 32;
  for (int step = 0; step < longest_fusion; ++step) {
    const node maker = x.producer();
    if (is_product(maker) || is_reduction(maker) || maker.is<to::interpolate, to::transpose>()) break;
    std::vector<out_port> variables = maker.operands();
    std::erase_if(variables, [](const out_port& given) { return !given || is_stored(given); });
    if (variables.size() != 1 || variables.front().shape() != x.shape()) break;
    x = variables.front();
  }
  return x.producer();
}

}  // namespace regraft::to_openvino
