// Convolutions  ->  plainer ones: in 2-D, without padding or a bias, and not transposed
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/decompose/window_settings.hpp"

namespace regraft {
namespace decompositions {

inline outcome without_bias(const site& op) {
  if (!op.in(2)) return refuse("it has no bias");
  const term y = op.rw()[op.rw().make_like(op.root(), op.in(), op.in(1))];
  if (!op.rw().is_legal(y.producer())) return unwanted();
  return op.become(y + along_axis(op.in(2), 1, rank_of(op.in())));
}

inline outcome conv_with_pad(const site& op) {
  const auto window = window_of(op);
  if (!window || std::ranges::max(window->pads()) == 0) return refuse("it has no static padding");
  const out_port y =
      op.rw().make_like(op.root(), pad(op.in(), window->tensor_pads()), op.in(1), op.in(2),
                        o::conv::auto_pad = "NOTSET", o::conv::pads = ints(window->pads().size(), 0));
  return op.rw().is_legal(y.producer()) ? op.become(y) : unwanted();
}

/// With `stride - 1` zeros after each element along `axis`.
inline term spread_out(const term& x, std::int64_t axis, std::int64_t stride) {
  if (stride == 1) return x;
  ints amounts(2 * (x.shape().rank() + 1), 0);
  amounts[static_cast<std::size_t>(rank_of(x) + axis + 2)] = stride - 1;
  return merge_axes(pad(unsqueeze(x, {axis + 1}), amounts), axis, axis + 2);
}

/// A Conv of the spread-out input with the mirrored kernel.
inline outcome conv_transpose_as_conv(const site& op) {
  const auto window = window_of(op);
  if (!window) return refuse("its padding is not static");
  term x = op.in();
  window_settings outer = *window;
  for (std::size_t index = 0; index < outer.kernel.size(); ++index) {
    const auto axis = static_cast<std::int64_t>(index) + 2;
    const std::int64_t reach = (outer.kernel[index] - 1) * outer.dilations[index];
    const std::int64_t before = reach - window->before[index];
    const auto after =
        (op.out().shape()[axis] + reach - before - (op.in().shape()[axis] * outer.strides[index])).constant();
    if (!after) return refuse("the size of its output is unknown");
    x = spread_out(x, axis, outer.strides[index]);
    if (before < 0 || *after < 0)
      x = slice(x, axis, std::max<std::int64_t>(-before, 0), *after < 0 ? *after : open_end);
    outer.before[index] = std::max<std::int64_t>(before, 0);
    outer.after[index] = std::max<std::int64_t>(*after, 0);
  }
  const std::int64_t groups = op[o::conv_transpose::group];
  const term mirror = reversed(op.in(1), axis_range(2, rank_of(x)));
  const term weights = groups == 1 ? move_axis(mirror, 0, 1)
                                   : merge_axes(move_axis(split_axis(mirror, 0, {groups, -1}), 1, 2), 0, 2);
  return op.become<o::conv>(x, weights, op.in(2), o::conv::group = groups,
                            o::conv::dilations = outer.dilations, o::conv::pads = outer.pads());
}

inline outcome causal_conv(const site& op) {
  using tag = o::causal_conv_with_state;
  const term x = op.in();
  const auto extents = op.in(1).shape().extents();
  if (!extents || extents->size() != 3) return refuse("the shape of its weights is not static");
  const std::int64_t history = (extents->back() - 1) * op[tag::dilation];
  const term whole = op.in(3) ? concat({op.in(3), x}, 2) : pad(x, {0, 0, history, 0, 0, 0});
  // Conv takes no input shorter than its kernel.
  const std::int64_t spare = provably_positive(x.shape()[2]) ? 0 : 1;
  term y = make<o::conv>(widened(whole), widened(op.in(1)), op.in(2) ? widened(op.in(2)) : op.in(2),
                         o::conv::group = extents->front(), o::conv::dilations = ints{op[tag::dilation]},
                         o::conv::pads = ints{spare, 0});
  if (spare > 0) y = slice(y, 2, spare, open_end);
  if (op[tag::activation] != "none") y = y * sigmoid(y);
  return op.become({cast(y, x.element()), slice(whole, 2, -history, history == 0 ? 0 : open_end)});
}

inline constexpr std::array convolution_rules{
    rule<o::causal_conv_with_state>(ranked<causal_conv>),
    rule<o::conv, o::conv_integer, o::conv_transpose>(ranked<as_one_row<1>>),
    rule<o::conv, o::conv_integer, o::qlinear_conv>(ranked<with_stated_pads>),
    rule<o::conv, o::conv_transpose>(ranked<without_bias>),
    rule<o::conv>(ranked<conv_with_pad>),
    rule<o::conv_transpose>(ranked<conv_transpose_as_conv>),
    rule<o::qlinear_conv>(ranked<as_one_row<3>>),
};

}  // namespace decompositions

namespace passes {
struct decompose_convolutions;
}

template <>
struct pass<passes::decompose_convolutions> : decomposition {
  static constexpr const auto& rules = decompositions::convolution_rules;
};

}  // namespace regraft
