// Where the runtime would fuse arithmetic with the layer before or after it, and go wrong.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/passes/back/openvino/fusions/layers.hpp"

namespace regraft::to_openvino {

/// Norms, activations and biases are matched by their constants' values, whatever axes those add.
inline bool is_widened_by_constant(node reader, std::size_t input) {
  if (!is_arithmetic(reader)) return false;
  const out_port x = reader.operand(input);
  const out_port other = reader.operand(1 - input);
  if (!is_floating(x.element()) || is_stored(x) || !is_stored(other)) return false;
  if (other.shape().rank() > x.shape().rank()) return true;
  for (std::int64_t axis = -1; axis >= -std::ssize(other.shape().sizes()); --axis) {
    if (other.shape()[axis] != 1 && !provably_different(x.shape()[axis], 1)) return true;
  }
  return false;
}

/// The axes that such a constant adds are lost if its reader starts a pattern.
inline bool follows_widening(node reader, std::size_t input) {
  const node maker = reader.operand(input).producer();
  return is_arithmetic(maker) && std::ranges::any_of(std::array{0U, 1U}, [&](std::size_t side) {
           return is_stored(maker.operand(side)) && !is_stored(maker.operand(1 - side)) &&
                  maker.operand(side).shape().rank() > maker.operand(1 - side).shape().rank();
         });
}

/// A factor is moved into a MatMul's weights as though they were a matrix of floats.
inline bool scales_unusual_product(node reader, std::size_t input) {
  const node product = reader.operand(input).producer();
  if (!product.is<to::matmul>()) return false;
  if (product.operand(1).shape().rank() == 1) return !reader.is<to::shape_of>();
  return reader.is<to::multiply, to::divide>() && is_integer(product.out().element());
}

/// A reduction that drops its axis broadcasts along another, but is still taken for a norm's or a softmax's.
inline bool has_dropped_axis(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  return (is_arithmetic(reader) || reader.is<to::sqrt>()) && is_floating(x.element()) &&
         x.shape().rank() > 0 &&
         x.producer().is<to::reduce_mean, to::reduce_sum, to::reduce_max, to::reduce_l2>() &&
         x.shape().rank() < x.producer().operand(0).shape().rank();
}

/// Arithmetic is fused into a reduction of integers, whose kernel then takes them for floats.
inline bool follows_integer_reduction(node reader, std::size_t input) {
  const node reduction = reader.operand(input).producer();
  // A reshape between the two may be dropped.
  if (reader.find("auto_broadcast") == nullptr && !rearranges(reader)) return false;
  return is_integer(reader.operand(input).element()) &&
         (reduction.is<to::einsum>() || (is_reduction(reduction) && rank_of(reduction.operand(0)) > 1));
}

/// A sum is fused into the convolution behind one of its terms, which at dynamic sizes does not broadcast.
inline bool may_broadcast_into_convolution(node reader, std::size_t input) {
  if (!reader.is<to::add, to::subtract>() || is_stored(reader.operand(1 - input))) return false;
  const shape& own = reader.operand(input).shape();
  const shape& other = reader.operand(1 - input).shape();
  if (own == other || (own.extents() && other.extents())) return false;
  return behind_fusible_layers(reader.operand(input)).is<to::convolution, to::group_convolution>();
}

/// A factor before a convolution is moved into its weights if the shapes fit, be it one for each place.
inline bool is_scaled_by_place(node reader, std::size_t input) {
  const node product = reader.operand(input).producer();
  if (input != 0 || !is_product(reader) || reader.is<to::matmul>() || !product.is<to::multiply, to::divide>())
    return false;
  return std::ranges::any_of(product.operands(), [&](const out_port& factor) {
    return is_stored(factor) && !varies_only_along(factor.shape(), 1 - rank_of(reader.out()));
  });
}

/// A constant along axis 1 is fused into the layer before it as one for each channel. Several kernels then
/// apply it along another axis, or read past its end.
inline bool misplaces_channels(node reader, std::size_t input) {
  const bool is_norm = reader.is<to::batch_norm_inference>() && input == 0;
  if (!is_norm && !is_arithmetic(reader) && !reader.is<to::prelu>()) return false;
  const out_port x = reader.operand(input);
  const out_port other = reader.operand(1 - input);
  if (!is_stored(other) || other.shape().element_count() == 1) return false;
  const node maker = behind_fusible_layers(x);
  const std::int64_t rank = rank_of(x);
  const bool is_image = rank == 4 || rank == 5;
  if (is_reduction(maker)) return !is_image || rank_of(maker.operand(0)) != rank;
  if (maker.is<to::interpolate>()) return !is_image || maker.operand(0).shape()[1] != x.shape()[1];
  return maker.is<to::matmul>() && rank > 3 &&
         (is_norm || (rank_of(other) + 1 >= rank && other.shape()[1 - rank] != 1));
}

inline bool selects_same_number(node first, node second) {
  const auto chooses = [&](const tensor& number) {
    return number && number.size() == 1 &&
           (first.operand(1).value() == number || first.operand(2).value() == number);
  };
  return first.is<to::select>() && (chooses(second.operand(1).value()) || chooses(second.operand(2).value()));
}

/// The layers around an attention's Softmax become one kernel, which does not compile if Selects in two of
/// its loops share a number.
inline bool shares_number_across_attention(node reader, std::size_t input) {
  if (input == 0 || !reader.is<to::select>()) return false;
  constexpr int longest_fusion = 32;
  bool is_apart = false;
  bool has_softmax = false;
  bool shares = false;
  node step = reader.operand(input).producer();
  for (int count = 0; count < longest_fusion && step.input_count() > 0 && !is_fence(step); ++count) {
    is_apart = is_apart || step.is<to::softmax, to::matmul>();
    has_softmax = has_softmax || step.is<to::softmax>();
    shares = shares || (is_apart && selects_same_number(step, reader));
    if (shares && has_softmax) return true;
    // The scores have all the axes that a mask has.
    const std::vector<out_port> operands = step.operands();
    const auto scores = std::ranges::find_if(operands, [&](const out_port& given) {
      return given && is_floating(given.element()) && !is_stored(given) &&
             (step.find("auto_broadcast") == nullptr || given.shape() == step.out().shape());
    });
    if (scores == operands.end()) return false;
    step = scores->producer();
  }
  return false;
}

}  // namespace regraft::to_openvino
