// Where the runtime would fuse arithmetic with the layer before or after it, and go wrong.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/passes/back/openvino/fusions/layers.hpp"
#include "regraft/passes/back/openvino/helpers/infinities.hpp"

namespace regraft::to_openvino {

inline bool works_with_constant(node reader, std::size_t input) {
  return is_arithmetic(reader) && !is_stored(reader.operand(input)) && is_stored(reader.operand(1 - input));
}

/// The axes that a constant adds to its partner. They are lost wherever the runtime goes by its value alone.
inline std::int64_t axes_added_by_constant(node reader, std::size_t input) {
  if (!works_with_constant(reader, input)) return 0;
  return std::max<std::int64_t>(rank_of(reader.operand(1 - input)) - rank_of(reader.operand(input)), 0);
}

/// Norms, activations and biases are matched by their constants' values, whatever axes those stretch.
inline bool is_widened_by_constant(node reader, std::size_t input) {
  if (!works_with_constant(reader, input) || !is_floating(reader.out().element())) return false;
  const out_port x = reader.operand(input);
  const out_port other = reader.operand(1 - input);
  for (std::int64_t axis = -1; axis >= -std::ssize(other.shape().sizes()); --axis) {
    if (other.shape()[axis] != 1 && !provably_different(x.shape()[axis], 1)) return true;
  }
  return false;
}

/// An Abs is moved into a Concat of vectors, for its other readers too.
inline bool sinks_into_concat(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  return reader.is<to::abs>() && rank_of(x) == 1 && behind_fusible_layers(x).is<to::concat>();
}

/// A Convert before a NonZero is dropped, although it may make zeros.
inline bool may_lose_conversion(node reader, std::size_t input) {
  return reader.is<to::non_zero>() && is_integer(reader.operand(input).element());
}

/// A factor is moved into a MatMul's weights as though they were a matrix.
inline bool scales_unusual_product(node reader, std::size_t input) {
  const node product = reader.operand(input).producer();
  return product.is<to::matmul>() && product.operand(1).shape().rank() == 1 && !reader.is<to::shape_of>();
}

/// A reduction that drops its axis broadcasts along another, but is still taken for a norm's or a softmax's.
inline bool has_dropped_axis(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  return (is_arithmetic(reader) || reader.is<to::sqrt>()) && is_floating(x.element()) &&
         x.shape().rank() > 0 &&
         x.producer().is<to::reduce_mean, to::reduce_sum, to::reduce_max, to::reduce_l2>() &&
         x.shape().rank() < x.producer().operand(0).shape().rank();
}

/// Arithmetic is fused into a reduction or a product of integers, whose kernel then takes them for floats.
inline bool follows_integer_reduction(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  if (!is_integer(x.element()) || !(is_reduction(x.producer()) || is<to::einsum, to::matmul>(x)))
    return false;
  // A layer between the two may be dropped.
  return reader.find("auto_broadcast") != nullptr || rearranges(reader) ||
         (reader.output_count() == 1 && reader.out().shape() == x.shape());
}

/// A factor is merged with the doubling behind a search, which then does not overflow to infinity.
inline bool rescales_search(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  return reader.is<to::multiply, to::divide>() && is_stored(reader.operand(1 - input)) &&
         is<to::multiply>(x) && searches_halved(x.producer().operand(0).producer());
}

/// A quotient by a constant of float64 comes out as 0 if it is fused into the layer before it.
inline bool divides_by_double(node reader, std::size_t input) {
  return input == 0 && reader.is<to::divide>() && reader.out().element() == element_type::f64 &&
         is_stored(reader.operand(1));
}

/// A sum is fused into the convolution behind one of its terms, which at dynamic sizes does not broadcast.
inline bool may_broadcast_into_convolution(node reader, std::size_t input) {
  const bool is_norm = reader.is<to::batch_norm_inference>() && input == 0;
  if (!is_norm && !reader.is<to::add, to::subtract>()) return false;
  const out_port x = reader.operand(input);
  const auto broadcasts = [&](const out_port& other) {
    return !is_stored(other) && other.shape() != x.shape() &&
           !(x.shape().is_static() && other.shape().is_static());
  };
  return std::ranges::any_of(reader.operands(), broadcasts) &&
         behind_fusible_layers(x).is<to::convolution, to::group_convolution>();
}

/// A factor before a convolution is moved into its weights if the shapes fit, be it one for each place, or
/// one that makes channels.
inline bool is_scaled_by_place(node reader, std::size_t input) {
  const node product = reader.operand(input).producer();
  if (input != 0 || !is_product(reader) || reader.is<to::matmul>() || !product.is<to::multiply, to::divide>())
    return false;
  if (std::ranges::none_of(product.operands(), is_stored)) return false;
  return std::ranges::any_of(product.operands(), [&](const out_port& factor) {
    if (!is_stored(factor)) return factor.shape() != product.out().shape();
    return !varies_only_along(factor.shape(), 1 - rank_of(reader.out()));
  });
}

/// At dynamic sizes, constants for each channel are moved into a FakeQuantize wrongly, unless a product takes
/// them in first. A reduction that takes the FakeQuantize in gathers its result in bytes.
inline bool merges_into_quantizer(node reader, std::size_t input) {
  if (input != 0 || !reader.is<to::fake_quantize>()) return false;
  const out_port x = reader.operand(0);
  const node maker = behind_fusible_layers(x);
  if (is_reduction(maker)) return true;
  if (x.shape().is_static() || !(is_arithmetic(x.producer()) || is<to::batch_norm_inference>(x)))
    return false;
  return std::ranges::any_of(x.producer().operands(), [&](const out_port& given) {
    if (!is_stored(given) || given.shape().element_count() == 1) return false;
    const auto is_positive = [](double number) { return number >= 0; };
    return !is_product(maker) || (!is<to::add>(x) && !all_elements(given.value(), is_positive));
  });
}

/// The runtime crashes on two quantizers in a row behind a Concat.
inline bool requantizes_concat(node reader, std::size_t input) {
  if (input != 0 || !reader.is<to::fake_quantize>() || !may_be_bytes(reader.operand(0))) return false;
  return behind_fusible_layers(reader.operand(0)).is<to::concat>() && !is<to::concat>(reader.operand(0));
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

/// The mask that is added to the scores may have such a number too.
inline bool ends_attention_with_choice(node reader, std::size_t input) {
  const node product = reader.operand(input).producer();
  return reader.is<to::select>() && product.is<to::matmul>() && is<to::softmax>(product.operand(0));
}

}  // namespace regraft::to_openvino
