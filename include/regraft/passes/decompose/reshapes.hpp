// Flatten, Squeeze, Unsqueeze, DepthToSpace and SpaceToDepth  ->  Reshape and Transpose
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// A Reshape, whichever other ops could do it.
inline outcome become_reshape(const site& op, const term& target) {
  const auto sizes = target.known().elements();
  if (const auto fixed = sizes ? helpers::constant_target(op.in().shape(), *sizes) : std::nullopt)
    return op.become<o::reshape>(op.in(), *fixed);
  return op.become<o::reshape>(op.in(), target, o::reshape::allowzero = 1);
}

inline outcome flatten(const site& op) {
  const term x = op.in();
  const std::int64_t axis = from_front(op[o::flatten::axis], x);
  if (axis < 0 || axis > rank_of(x)) return refuse("its axis is out of range");
  return become_reshape(
      op, size_list({count_of(x, axis_range(0, axis)), count_of(x, axis_range(axis, rank_of(x)))}));
}

inline outcome squeeze_as_reshape(const site& op) {
  const auto axes = onnx_semantics::squeezed_axes(op.root());
  if (!axes) return refuse("its axes are unknown");
  ints kept = axis_range(0, rank_of(op.in()));
  for (const std::int64_t axis : as_ints(*axes)) std::erase(kept, axis);
  return become_reshape(op, folded(gather(shape_of(op.in()), kept)));
}

inline outcome unsqueeze_as_reshape(const site& op) {
  const auto axes = onnx_semantics::unsqueezed_axes(op.root());
  if (!axes) return refuse("its axes are unknown");
  const term x = op.in();
  ints sources = axis_range(0, rank_of(x));
  for (const std::int64_t axis : as_ints(*axes)) sources.insert(sources.begin() + axis, rank_of(x));
  return become_reshape(op, folded(gather(size_list({shape_of(x), numbers(x, {1})}), sources)));
}

/// Without `allowzero`, a 0 in the target copies a size of the input. An Expand, which changes nothing unless
/// the tensor is empty, makes that size 0.
inline outcome reshape_without_allowzero(const site& op) {
  const term x = op.in();
  const term target = op.in(1);
  const auto sizes = target.known().elements();
  if (op[o::reshape::allowzero] == 0 || !sizes)
    return refuse("it has no allowzero, or a target of unknown length");
  if (copies_only_zeros(x.shape(), *sizes)) return op.become<o::reshape>(x, target);
  ints flat(sizes->size(), 1);
  flat.back() = -1;
  const term occupied = cast(cast(target, element_type::boolean), element_type::i64);
  const term row = make<o::reshape>(x, flat);
  const bool tiles = !op.rw().takes<o::expand>() && op.rw().takes<o::tile>();
  return op.become<o::reshape>(tiles ? make<o::tile>(row, occupied) : make<o::expand>(row, occupied), target);
}

inline outcome depth_to_space(const site& op) {
  const term x = op.in();
  const std::int64_t block = op[o::depth_to_space::blocksize];
  if (rank_of(x) != 4 || block < 1) return refuse("it has no image, or no block");
  const term blocks = op[o::depth_to_space::mode] == "DCR"
                          ? transpose(split_axis(x, 1, {block, block, -1}), {0, 3, 4, 1, 5, 2})
                          : transpose(split_axis(x, 1, {-1, block, block}), {0, 1, 4, 2, 5, 3});
  return op.become(replace_axes(blocks, 2, 6, folded(sizes_of(x, 2, 4) * block)));
}

inline outcome space_to_depth(const site& op) {
  const term x = op.in();
  const std::int64_t block = op[o::space_to_depth::blocksize];
  if (rank_of(x) != 4 || block < 1) return refuse("it has no image, or no block");
  const term side = numbers(x, {block});
  const term blocks = replace_axes(
      x, 2, 4, size_list({folded(count_of(x, {2}) / block), side, folded(count_of(x, {3}) / block), side}));
  const ints order = op[o::space_to_depth::mode] == "DCR" ? ints{0, 3, 5, 1, 2, 4} : ints{0, 1, 3, 5, 2, 4};
  return op.become(merge_axes(transpose(blocks, order), 1, 4));
}

inline constexpr std::array reshape_rules{
    rule<o::depth_to_space>(ranked<depth_to_space>), rule<o::flatten>(ranked<flatten>),
    rule<o::reshape>(reshape_without_allowzero),     rule<o::space_to_depth>(ranked<space_to_depth>),
    rule<o::squeeze>(ranked<squeeze_as_reshape>),    rule<o::unsqueeze>(ranked<unsqueeze_as_reshape>),
};

}  // namespace decompositions

namespace passes {
struct decompose_reshapes;
}

template <>
struct pass<passes::decompose_reshapes> : decomposition {
  static constexpr const auto& rules = decompositions::reshape_rules;
};

}  // namespace regraft
