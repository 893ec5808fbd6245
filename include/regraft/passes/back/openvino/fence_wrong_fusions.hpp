// Reader(x)  ->  Reader(Maximum(x, x)), where the runtime would fuse the reader with what makes x, wrongly
//
// OpenVINO's runtime rewrites a model as it loads it, and some of its patterns check too little.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "regraft/passes/back/openvino/helpers/packed_weights.hpp"

namespace regraft {
namespace to_openvino {

inline bool is_arithmetic(node subject) {
  return subject.is<to::add, to::subtract, to::multiply, to::divide, to::power, to::maximum, to::minimum>();
}

inline bool is_reduction(node subject) {
  return subject
      .is<to::reduce_l2, to::reduce_max, to::reduce_mean, to::reduce_min, to::reduce_prod, to::reduce_sum>();
}

/// The nearest layer behind `x` that takes arithmetic in, or does more than work on one value in its shape.
inline node behind_fusible_layers(out_port x) {
  constexpr int longest_fusion = 32;
  for (int step = 0; step < longest_fusion; ++step) {
    if (is_product(x.producer()) || is_reduction(x.producer()) || x.producer().is<to::interpolate>()) break;
    std::vector<out_port> variables = x.producer().operands();
    std::erase_if(variables, [](const out_port& given) { return !given || is_stored(given); });
    if (variables.size() != 1 || variables.front().shape() != x.shape()) break;
    x = variables.front();
  }
  return x.producer();
}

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
  if (reader.find("auto_broadcast") == nullptr || !is_integer(reader.operand(input).element())) return false;
  return reduction.is<to::einsum>() ||
         (reduction.is<to::reduce_sum, to::reduce_prod, to::reduce_max, to::reduce_min>() &&
          reduction.operand(0).shape().sizes().size() > 1);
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

/// A layer may work in the place of its operand, although a Loop hands the same to each pass.
inline bool may_overwrite_invariant(node reader, std::size_t input) {
  const node source = reader.operand(input).producer();
  const node loop = source.scope().parent();
  if (!source.is<builtin_ops::parameter>() || !loop || !loop.is<to::loop>()) return false;
  if (is_arithmetic(reader) || is_product(reader) || reader.is<to::gather, to::shape_of>()) return false;
  const std::vector<node> given = source.scope().parameters();
  return std::find(given.begin() + 1 + loop[to::loop::carried], given.end(), source) != given.end() &&
         is_computable(source.out().element());
}

/// A reduction is moved ahead of the axes that were added for it, which then come out in other places.
inline bool reduces_added_axes(node reader, std::size_t input) {
  const node maker = reader.operand(input).producer();
  return input == 0 && is_reduction(reader) && reader[to::reduce_sum::keep_dims] != 0 &&
         maker.is<to::reshape, to::unsqueeze>() && rank_of(maker.out()) > rank_of(maker.operand(0));
}

/// A Transpose between two reshapes is tried for a shuffle of channels, as if only its batch were dynamic.
inline bool passes_for_shuffle(node reader, std::size_t input) {
  const node middle = reader.operand(input).producer();
  if (input != 0 || !reader.is<to::reshape>() || !middle.is<to::transpose>()) return false;
  const auto order = middle.operand(1).known().integers();
  return order && order->size() > 3 && order->front() != 0 && !middle.out().shape().extents() &&
         rearranges(middle.operand(0).producer());
}

/// A Broadcast is moved past its reader, with sizes that are right only if none is 0.
inline bool may_broadcast_to_nothing(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  return x.producer().is<to::broadcast>() && reader.find("auto_broadcast") != nullptr &&
         !(provably_positive(x.shape().element_count()) &&
           provably_positive(reader.out().shape().element_count()));
}

/// A Pad is merged into the window that reads it, which then does not run on empty data.
inline bool may_pad_nothing(node reader, std::size_t input) {
  const node pad = reader.operand(input).producer();
  if (input != 0 || !pad.is<to::pad>() || reader.find("pads_begin") == nullptr || !is_stored(pad.operand(2)))
    return false;
  const dims& sizes = pad.operand(0).shape().sizes();
  return sizes.size() > 2 && !std::all_of(sizes.begin() + 2, sizes.end(), provably_positive);
}

inline bool is_deconvolution(node subject) {
  return subject.is<to::convolution_backprop_data, to::group_convolution_backprop_data>();
}

/// It is merged into a deconvolution too, whose pads mean something else.
inline bool pads_deconvolution(node reader, std::size_t input) {
  return input == 0 && is_deconvolution(reader) && reader.operand(0).producer().is<to::pad>() &&
         is_stored(reader.operand(0).producer().operand(2));
}

/// A deconvolution's single channel is laid out in a block of many, which at some sizes passes for plain.
inline bool cuts_single_channel(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  return input == 0 && reader.is<to::pad, to::slice>() && !x.shape().extents() &&
         is_deconvolution(behind_fusible_layers(x)) && x.shape()[1] == 1;
}

/// A Pad is merged also if the pads then exceed the window, where a convolution's kernel reads past the data.
inline bool pads_beyond_window(node reader, std::size_t input) {
  const node pad = reader.operand(input).producer();
  if (input != 0 || !pad.is<to::pad>() || !reader.is<to::convolution, to::group_convolution>()) return false;
  const ints& dilations = reader[to::convolution::dilations];
  const auto exceeds = [&](const ints& own, const out_port& added) {
    const auto amounts = added.known().integers();
    for (std::size_t index = 0; amounts && index < own.size(); ++index) {
      const dim kernel = reader.operand(1).shape()[static_cast<std::int64_t>(index) - std::ssize(own)];
      if (!provably_at_most(own[index] + amounts->at(index + 2), ((kernel - 1) * dilations[index]) + 1))
        return true;
    }
    return false;
  };
  return exceeds(reader[to::convolution::pads_begin], pad.operand(1)) ||
         exceeds(reader[to::convolution::pads_end], pad.operand(2));
}

/// One size of a computed target becomes -1. Beside a size of 0 that is right only if the others fit anyway.
inline bool may_reshape_nothing(node reader, std::size_t input) {
  if (input != 1 || !reader.is<to::reshape>() || is_stored(reader.operand(1))) return false;
  const dim count = reader.out().shape().element_count();
  return !provably_positive(count) && count != reader.operand(0).shape().element_count();
}

/// A computed size that is the input's own becomes a 0 that copies. Any other that comes to 0 then copies
/// too.
inline bool may_copy_for_zero(node reader, std::size_t input) {
  if (input != 1 || !reader.is<to::reshape>() || reader[to::reshape::special_zero] != 0) return false;
  bool has_copy = false;
  bool has_zero = false;
  for (std::size_t axis = 0; const dim& size : reader.out().shape()) {
    const bool is_own = size == reader.operand(0).shape()[axis++];
    has_copy = has_copy || (is_own && !size.is_constant());
    has_zero = has_zero || (!is_own && !provably_positive(size));
  }
  return has_copy && has_zero;
}

/// A Transpose before a sequence becomes a Reshape for all its readers, and for those of any that is equal.
inline bool may_share_transpose(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  if (input != 0 || !reader.is<to::lstm_sequence, to::gru_sequence, to::rnn_sequence>() ||
      !x.producer().is<to::transpose>())
    return false;
  const auto is_other = [&](const in_port& use) {
    return use.consumer() != reader && use.consumer() != x.producer() && !use.consumer().is<to::shape_of>();
  };
  return x.any_destination(is_other) || x.producer().operand(0).any_destination(is_other);
}

/// Two Slices are merged whatever the signs of their bounds. One before a GatherElements is dropped.
inline bool is_sliced_again(node reader, std::size_t input) {
  return input == 0 && reader.is<to::slice, to::gather_elements>() &&
         reader.operand(0).producer().is<to::slice>();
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

inline constexpr std::array wrong_fusions{is_widened_by_constant,
                                          has_dropped_axis,
                                          follows_integer_reduction,
                                          may_broadcast_to_nothing,
                                          may_pad_nothing,
                                          may_reshape_nothing,
                                          may_copy_for_zero,
                                          may_share_transpose,
                                          is_sliced_again,
                                          misplaces_channels,
                                          is_unpacked_wrongly,
                                          passes_for_product,
                                          pads_deconvolution,
                                          cuts_single_channel,
                                          reduces_added_axes,
                                          passes_for_shuffle,
                                          is_scaled_by_place,
                                          may_overwrite_invariant,
                                          may_broadcast_into_convolution,
                                          follows_widening,
                                          scales_unusual_product,
                                          pads_beyond_window,
                                          shares_number_across_attention};

inline bool needs_fence(node reader, std::size_t input) {
  const auto has_rank = [](const out_port& value) { return value && value.shape().has_rank(); };
  if (reader.op().domain != to::domain || !std::ranges::all_of(reader.operands(), has_rank)) return false;
  return !is_fence(reader) && !is_fence(reader.operand(input).producer()) &&
         std::ranges::any_of(wrong_fusions, [&](const auto is_wrong) { return is_wrong(reader, input); });
}

}  // namespace to_openvino

namespace passes {
struct fence_wrong_fusions;
struct avoid_saturation;
}  // namespace passes

template <>
struct pass<passes::fence_wrong_fusions> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::avoid_saturation>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    constexpr std::size_t most_fused_inputs = 3;
    for (const node reader : scope.nodes()) {
      for (std::size_t input = 0; input < std::min(reader.input_count(), most_fused_inputs); ++input) {
        if (!needs_fence(reader, input)) continue;
        rw.attempt(reader, [&] { return fence(reader, input, rw); });
      }
    }
  }
};

}  // namespace regraft
