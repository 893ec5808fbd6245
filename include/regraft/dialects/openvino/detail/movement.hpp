// What OpenVINO's ops that make tensors or move their elements compute.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/dialects/openvino/detail/calculation.hpp"

namespace regraft::detail::openvino_meanings {

/// With the rest of `size` in place of -1.
inline dims variadic_lengths(const calculation& op, const dim& size) {
  dims lengths = op.list(2).value_or(dims(op.subject().output_count()));
  dim rest = size;
  for (dim& length : lengths) {
    if (!length.is_constant() && !provably_nonnegative(length)) length = {};
    if (length != -1) rest = rest - length;
  }
  std::ranges::replace(lengths, dim(-1), rest);
  return lengths;
}

inline results split(calculation& op) {
  const auto axis = op.number(1);
  if (!axis) return of_unknown_shape(op);
  operands given{op.in()};
  if (op.subject().is<ov::variadic_split>())
    given.emplace_back(listed(variadic_lengths(op, op.input(0).shape[*axis])));
  return op.apply_for<onnx::split>(op.subject().output_count(), given, {onnx::split::axis = *axis});
}

inline results broadcast(calculation& op) {
  return op.has_input(2) ? of_unknown_shape(op) : same_as<onnx::expand>(op);
}

inline results concat(calculation& op) {
  return {op.apply<onnx::concat>(op.all(), {onnx::concat::axis = op[ov::concat::axis]})};
}

template <op_type Twin>
results move_blocks(calculation& op) {
  if (!op.input(0).shape.has_rank(4)) return of_unknown_shape(op);
  return {op.apply<Twin>(op.all(),
                         {Twin::blocksize = op[ov::depth_to_space::block_size],
                          Twin::mode = op[ov::depth_to_space::mode] == "blocks_first" ? "DCR" : "CRD"})};
}

inline results gather(calculation& op) {
  const auto axis = op.number(2);
  if (!axis || op[ov::gather::batch_dims] != 0) return of_unknown_shape(op);
  return {op.apply<onnx::gather>({op.in(0), op.in(1)}, {onnx::gather::axis = *axis})};
}

inline results gather_elements(calculation& op) {
  return {op.apply<onnx::gather_elements>(op.all(),
                                          {onnx::gather_elements::axis = op[ov::gather_elements::axis]})};
}

inline results gather_nd(calculation& op) {
  return {op.apply<onnx::gather_nd>(op.all(), {onnx::gather_nd::batch_dims = op[ov::gather_nd::batch_dims]})};
}

inline results non_zero(calculation& op) {
  return {op.cast(op.apply<onnx::non_zero>(op.all()), ov::element_named(op[ov::non_zero::output_type]))};
}

/// A negative index sets nothing, where in ONNX it counts from the back.
inline results one_hot(calculation& op) {
  const facts depth = op.cast(op.input(1), element_type::i64);
  const facts given = op.cast(op.input(0), element_type::i64);
  const facts indices =
      op.apply<onnx::where>({op.apply<onnx::less>({given, make_scalar(std::int64_t{0})}), depth, given});
  const facts levels = op.apply<onnx::concat>({op.as_vector(op.input(3)), op.as_vector(op.input(2))},
                                              {onnx::concat::axis = 0});
  return {op.apply<onnx::one_hot>({indices, depth, levels}, {onnx::one_hot::axis = op[ov::one_hot::axis]})};
}

inline results pad(calculation& op) {
  const facts pads = op.apply<onnx::concat>({op.in(1), op.in(2)}, {onnx::concat::axis = 0});
  return {
      op.apply<onnx::pad>({op.in(), pads, op.in(3)}, {onnx::pad::mode = std::string(op[ov::pad::pad_mode])})};
}

inline results range(calculation& op) {
  const element_type element = ov::element_named(op[ov::range::output_type]);
  return {op.apply<onnx::range>(
      {op.cast(op.input(0), element), op.cast(op.input(1), element), op.cast(op.input(2), element)})};
}

inline results rank(calculation& op) { return {op.apply<onnx::size>({op.apply<onnx::shape>(op.all())})}; }

inline results reshape(calculation& op) {
  return {op.apply<onnx::reshape>(op.all(), {onnx::reshape::allowzero = 1 - op[ov::reshape::special_zero]})};
}

/// ONNX reverses along one of the first two axes alone.
inline results reverse_sequence(calculation& op) {
  if (!op.evaluates()) return {op.input(0).type()};
  const std::size_t rank = op.input(0).shape.rank();
  const auto leading = onnx_semantics::normalize_axes(
      {op[ov::reverse_sequence::seq_axis], op[ov::reverse_sequence::batch_axis]}, rank);
  if (!leading) return {};
  ints order = as_ints(*leading);
  ints inverse;
  for (const std::int64_t axis : axis_range(0, static_cast<std::int64_t>(rank))) {
    if (std::ranges::count(order, axis) == 0) order.push_back(axis);
    inverse.push_back(std::ranges::find(order, axis) - order.begin());
  }
  const facts lengths = op.cast(op.input(1), element_type::i64);
  return {
      op.transpose(op.apply<onnx::reverse_sequence>({op.transpose(op.input(0), order), lengths}), inverse)};
}

inline std::string onnx_reduction(const calculation& op) {
  const std::string_view given = op[ov::scatter_nd_update::reduction];
  if (given == "sum") return "add";
  return std::string(given == "prod" ? "mul" : given);
}

inline results scatter_elements(calculation& op) {
  using twin = onnx::scatter_elements;
  const auto axis = op.number(3);
  if (!axis || op[ov::scatter_elements_update::use_init_val] == 0) return {op.input(0).type()};
  return {op.apply<twin>({op.in(0), op.in(1), op.in(2)},
                         {twin::axis = *axis, twin::reduction = onnx_reduction(op)})};
}

inline results scatter_nd(calculation& op) {
  return {op.apply<onnx::scatter_nd>(op.all(), {onnx::scatter_nd::reduction = onnx_reduction(op)})};
}

inline results shape_of(calculation& op) {
  return {op.cast(op.apply<onnx::shape>(op.all()), ov::element_named(op[ov::shape_of::output_type]))};
}

inline results shuffle_channels(calculation& op) {
  const std::int64_t axis = op[ov::shuffle_channels::axis];
  const std::int64_t groups = op[ov::shuffle_channels::group];
  const std::int64_t size = op.input(0).shape[axis].constant().value_or(0);
  if (!op.evaluates() || groups < 1 || size % groups != 0) return {op.input(0).type()};
  const facts places =
      op.transpose(make_tensor(axis_range(0, size)).reshaped({groups, size / groups}), {1, 0});
  return {op.apply<onnx::gather>({op.in(), op.apply<onnx::reshape>({places, make_tensor(ints{size})})},
                                 {onnx::gather::axis = axis})};
}

inline results slice(calculation& op) {
  return {op.apply<onnx::slice>({op.in(0), op.in(1), op.in(2), op.in(4), op.in(3)})};
}

inline results transpose(calculation& op) {
  const auto order = op.input(1).integers();
  return order ? results{op.transpose(op.input(0), *order)} : of_unknown_shape(op);
}

inline void define_movement(dialect& ops) {
  define<split, ov::split, ov::variadic_split>(ops);
  define<move_blocks<onnx::depth_to_space>, ov::depth_to_space>(ops);
  define<move_blocks<onnx::space_to_depth>, ov::space_to_depth>(ops);
  define<scatter_elements, ov::scatter_elements_update>(ops);
  define<scatter_nd, ov::scatter_nd_update>(ops);
  define<broadcast, ov::broadcast>(ops);
  define<concat, ov::concat>(ops);
  define<gather, ov::gather>(ops);
  define<gather_elements, ov::gather_elements>(ops);
  define<gather_nd, ov::gather_nd>(ops);
  define<non_zero, ov::non_zero>(ops);
  define<one_hot, ov::one_hot>(ops);
  define<pad, ov::pad>(ops);
  define<range, ov::range>(ops);
  define<rank, ov::rank>(ops);
  define<reshape, ov::reshape>(ops);
  define<reverse_sequence, ov::reverse_sequence>(ops);
  define<shape_of, ov::shape_of>(ops);
  define<shuffle_channels, ov::shuffle_channels>(ops);
  define<slice, ov::slice>(ops);
  define<transpose, ov::transpose>(ops);
  define<same_as<onnx::identity>, ov::identity>(ops);
  define<same_as<onnx::squeeze>, ov::squeeze>(ops);
  define<same_as<onnx::tile>, ov::tile>(ops);
  define<same_as<onnx::unsqueeze>, ov::unsqueeze>(ops);
}

}  // namespace regraft::detail::openvino_meanings
