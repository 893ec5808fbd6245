// Where the runtime would merge, drop or share a layer or a buffer that only moves elements, and go wrong.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "regraft/passes/back/openvino/fusions/layers.hpp"

namespace regraft::to_openvino {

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

/// A reduction is moved ahead of the axes that were added for it, which then come out in other places. Many a
/// static Reshape passes for adding axes.
inline bool reduces_added_axes(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  if (input != 0 || !is_reduction(reader) || !is<to::reshape, to::unsqueeze>(x)) return false;
  const bool may_pass =
      is<to::reshape>(x) && x.shape().is_static() && std::ranges::count(x.shape(), dim(1)) > 0;
  return (may_pass || reader[to::reduce_sum::keep_dims] != 0) &&
         rank_of(x) > rank_of(x.producer().operand(0));
}

/// A Gather from a Concat of vectors is replaced by the layer behind it, even by one of several outputs.
inline bool picks_from_split(node reader, std::size_t input) {
  const out_port x = reader.operand(input);
  return input == 0 && reader.is<to::gather>() && is<to::concat>(x) && rank_of(x) == 1 &&
         std::ranges::any_of(x.producer().operands(),
                             [](const out_port& part) { return part.producer().output_count() > 1; });
}

/// Convolutions between a Split and a Concat become one of groups, whatever the Concat's axis and order.
inline bool passes_for_group(node reader, std::size_t input) {
  return input == 0 && reader.is<to::convolution>() && is<to::split, to::variadic_split>(reader.operand(0)) &&
         reader.out().any_destination([](const in_port& use) { return use.consumer().is<to::concat>(); });
}

/// Channels that are split and joined in another order are moved into weights, as if that were its own
/// inverse.
inline bool passes_for_reversal(node reader, std::size_t input) {
  if (input != 0 || !reader.is<to::concat>() || rank_of(reader.out()) != 4) return false;
  const node cut = reader.operand(0).producer();
  return cut.is<to::split, to::variadic_split>() &&
         std::ranges::all_of(reader.operands(), [&](const out_port& part) { return part.producer() == cut; });
}

/// A Transpose between two reshapes is tried for a shuffle of channels, as if only its batch were dynamic.
inline bool passes_for_shuffle(node reader, std::size_t input) {
  const node middle = reader.operand(input).producer();
  if (input != 0 || !reader.is<to::reshape>() || !middle.is<to::transpose>()) return false;
  const auto order = middle.operand(1).known().integers();
  return order && order->size() > 3 && order->front() != 0 && !middle.out().shape().extents() &&
         rearranges(middle.operand(0).producer());
}

/// Transposes are merged across layers. If the two move only axes of 1 they become a Reshape, whose target
/// copies a size where it has a 0.
inline bool may_merge_transposes(node reader, std::size_t input) {
  const shape& sizes = reader.operand(input).shape();
  if (input != 0 || !reader.is<to::transpose>() || provably_positive(sizes.element_count())) return false;
  const auto is_open = [](const dim& size) { return !size.is_constant(); };
  if (std::ranges::count(sizes, dim(1)) == 0 || std::ranges::count_if(sizes, is_open) < 2) return false;
  node maker = behind_fusible_layers(reader.operand(0));
  if (is_reduction(maker)) maker = behind_fusible_layers(maker.operand(0));
  return maker.is<to::transpose>();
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

/// It is merged into a deconvolution too, whose pads mean something else.
inline bool pads_deconvolution(node reader, std::size_t input) {
  return input == 0 && is_deconvolution(reader) && reader.operand(0).producer().is<to::pad>() &&
         is_stored(reader.operand(0).producer().operand(2));
}

/// Weights that a convolution reads too are taken from a cache, in the order of that one.
inline bool shares_deconvolution_weights(node reader, std::size_t input) {
  if (input != 1 || !is_deconvolution(reader) || !is_stored(reader.operand(1))) return false;
  return reader.operand(1).use_count() > 1;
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

}  // namespace regraft::to_openvino
