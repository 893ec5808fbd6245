// Quantized weights, for OpenVINO IR, in the steps from which the runtime sees that it may keep them so.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {
namespace to_openvino {

/// For a stored matrix in whole blocks, the sizes in which each block has an axis of its own. In that form
/// the runtime keeps the weights quantized.
inline std::optional<ints> extents_in_blocks(const site& op) {
  const std::int64_t block = op[from::dequantize_linear::block_size];
  if (block <= 0 || rank_of(op.in()) != 2) return std::nullopt;
  ints extents = op.in().value().extents();
  const auto place = extents.begin() + from_front(op[from::dequantize_linear::axis], op.in());
  if (*place % block != 0) return std::nullopt;
  *place /= block;
  if (op.in(1).value().extents() != extents || (op.in(2) && op.in(2).value().extents() != extents))
    return std::nullopt;
  extents.insert(place + 1, block);
  return extents;
}

inline outcome dequantize(const site& op) {
  const auto is_stored = [](const out_port& given) { return !given || given.value(); };
  if (!std::ranges::all_of(op.root().operands(), is_stored)) return refuse("it does not work on weights");
  const auto blocks = extents_in_blocks(op);
  if (!blocks && op[from::dequantize_linear::block_size] != 0)
    return refuse("it is no matrix of whole blocks");
  const element_type element = op.out().element();
  const bool is_wide = bit_width(op.in().element()) > 8 || op.in(1).element() != element;
  const element_type working = is_wide ? element_type::f32 : element;
  const auto stored_as = [&](const term& given, const ints& extents) {
    const bool stays = extents == given.value().extents();
    return converted(stays ? given : in_place_of(given, given.value().reshaped(extents)), working);
  };
  const auto parameter = [&](const term& given) {
    if (given.value().size() == 1) return stored_as(given, {});
    const auto axis = static_cast<std::size_t>(from_front(op[from::dequantize_linear::axis], op.in()));
    ints extents = blocks.value_or(ints(op.in().shape().rank(), 1));
    extents.at(blocks ? axis + 1 : axis) = blocks ? 1 : given.value().size();
    return stored_as(given, extents);
  };
  term steps = stored_as(op.in(), blocks.value_or(op.in().value().extents()));
  if (op.in(2)) steps = steps - parameter(op.in(2));
  const term product = steps * parameter(op.in(1));
  return op.become(converted(blocks ? reshape_like(product, op.in()) : product, element));
}

inline constexpr std::array quantization_rules{
    rule<from::dequantize_linear>(checked<dequantize, to::has_spelling>),
};

}  // namespace to_openvino

namespace passes {
struct lower_quantization;
}

template <>
struct pass<passes::lower_quantization> {
  static constexpr const auto& rules = to_openvino::quantization_rules;
};

}  // namespace regraft
