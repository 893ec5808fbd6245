// Quantization, for OpenVINO IR, in the steps from which the runtime sees that it may keep integers.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "regraft/dialects/microsoft/ops.hpp"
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

inline bool is_known_or_absent(const out_port& given) { return !given || given.value(); }

inline outcome dequantize(const site& op) {
  if (!std::ranges::all_of(op.root().operands(), is_known_or_absent))
    return refuse("it does not work on weights");
  const auto blocks = extents_in_blocks(op);
  if (!blocks && op[from::dequantize_linear::block_size] != 0)
    return refuse("it is no matrix of whole blocks");
  const element_type element = op.out().element();
  const bool is_wide = bit_width(op.in().element()) > 8 || op.in(1).element() != element;
  const element_type working = is_wide ? element_type::f32 : element;
  const auto stored_as = [&](const term& given, const ints& extents) {
    const bool stays = extents == given.value().extents();
    const term stored = stays ? given : in_place_of(given, given.value().reshaped(extents));
    return bit_width(given.element()) <= 8 ? decompressed(stored, working) : converted(stored, working);
  };
  const auto parameter = [&](const term& given) {
    if (given.value().size() == 1) return stored_as(given, {});
    const auto axis = static_cast<std::size_t>(from_front(op[from::dequantize_linear::axis], op.in()));
    ints extents = blocks.value_or(ints(op.in().shape().rank(), 1));
    extents.at(blocks ? axis + 1 : axis) = blocks ? 1 : given.value().size();
    return stored_as(given, extents);
  };
  term steps = stored_as(op.in(), blocks.value_or(op.in().value().extents()));
  const auto is_zero = [](double point) { return point == 0; };
  if (op.in(2) && !all_elements(op.in(2).value(), is_zero)) steps = steps - parameter(op.in(2));
  const term product = steps * parameter(op.in(1));
  return op.become(converted(blocks ? reshape_like(product, op.in()) : product, element));
}

inline constexpr int byte_steps = 255;

/// The floats that the least and the greatest byte stand for, where the least is `first` steps from 0. They
/// are so rounded that their distance gives the scale back.
inline std::pair<float, float> input_range(float scale, double first) {
  const double span = static_cast<double>(scale) * byte_steps;
  const auto least = static_cast<float>(first * scale);
  const auto most = static_cast<float>((first * scale) + span);
  if (static_cast<float>((static_cast<double>(most) - least) / byte_steps) == scale) return {least, most};
  return most > -least ? std::pair(static_cast<float>(most - span), most)
                       : std::pair(least, static_cast<float>(least + span));
}

/// The runtime makes integer kernels of the layers between a FakeQuantize and the next.
inline outcome quantize(const site& op) {
  using tag = from::quantize_linear;
  if (op.rw().options().exact) return refuse("a FakeQuantize may be one step off");
  if (std::ranges::all_of(op.root().operands(), is_known_or_absent)) {
    const term weights = computed(op.rw()[op.out()]);
    return weights.value() && weights != op.out() ? op.become(weights) : refuse("its value is undefined");
  }
  const element_type element = op.out().element();
  if (!is_integer(element) || bit_width(element) != 8 || op.in().element() != element_type::f32 ||
      op.in(1).element() != element_type::f32 || op[tag::precision] != 0)
    return refuse("it does not make bytes of float32");
  const auto is_ordinary = [](double scale) { return scale > 1e-30 && scale < 1e30; };
  if (!all_elements(op.in(1).value(), is_ordinary) || !is_known_or_absent(op.in(2)))
    return refuse("its scale or zero point is computed, or extreme");
  if (op.in(1).value().size() != 1 || (op.in(2) && op.in(2).value().size() != 1))
    return refuse("it has more than one scale");

  const double lowest = is_signed_integer(element) ? -128 : 0;
  const double zero = op.in(2) ? to_scalar<double>(op.in(2).value()) : 0;
  const auto [least, most] = input_range(to_scalar<float>(op.in(1).value()), lowest - zero);
  const term levels = broadcasting<to::fake_quantize>(op.in(), least, most, lowest, lowest + byte_steps,
                                                      to::fake_quantize::levels = byte_steps + 1);
  return op.become(converted(levels, element));
}

/// The codes of `packed`, which are laid out as those of a tensor of 4 bits.
inline tensor as_nibbles(const out_port& packed, const ints& extents) {
  return {element_type::u4, extents, packed.value().storage()};
}

/// Zero points of 4 bits, whose rows are filled up to whole bytes.
inline tensor packed_zero_points(const out_port& packed, std::int64_t rows, std::int64_t blocks) {
  if (blocks % 2 == 0) return as_nibbles(packed, {rows, blocks, 1});
  const auto bytes = to_vector<std::uint8_t>(packed.value());
  std::vector<std::uint8_t> zeros;
  for (std::int64_t place = 0; place < rows * (blocks + 1); ++place) {
    const std::uint8_t byte = bytes[static_cast<std::size_t>(place / 2)];
    if (place % (blocks + 1) < blocks) zeros.push_back(place % 2 == 0 ? byte % 16 : byte / 16);
  }
  return make_tensor(zeros).reshaped({rows, blocks, 1});
}

inline outcome product_with_nibbles(const site& op) {
  using tag = microsoft_ops::matmul_n_bits;
  const std::int64_t rows = op[tag::n];
  const std::int64_t block = op[tag::block_size];
  if (op[tag::bits] != 4 || rows <= 0 || block <= 0 || block % 2 != 0 || op[tag::k] % block != 0 || op.in(4))
    return refuse("its weights are not whole blocks of 4 bits, in order");
  const std::int64_t blocks = op[tag::k] / block;
  const auto has_bytes = [&](const term& given, std::int64_t each_row) {
    return given.value() && given.element() == element_type::u8 &&
           given.value().size() == dim(rows) * each_row;
  };
  if (blocks <= 0 || !has_bytes(op.in(1), op[tag::k] / 2) || !op.in(2).value() ||
      op.in(2).value().size() != rows * blocks || (op.in(3) && !has_bytes(op.in(3), (blocks + 1) / 2)))
    return refuse("its weights, scales and zero points are not stored, packed and of the stated sizes");
  const element_type element = op.in().element();
  const term codes =
      decompressed(in_place_of(op.in(1), as_nibbles(op.in(1), {rows, blocks, block})), element);
  const tensor zeros = op.in(3) ? packed_zero_points(op.in(3), rows, blocks) : make_scalar(std::uint8_t{8});
  const term scales = in_place_of(op.in(2), op.in(2).value().reshaped({rows, blocks, 1}));
  const term weights =
      reshape((codes - decompressed(op.constant(zeros), element)) * scales, {rows, op[tag::k]});
  const term sums =
      make<to::matmul>(op.in(), weights, to::matmul::transpose_a = 0, to::matmul::transpose_b = 1);
  return op.become(plus(sums, op.in(5)));
}

inline constexpr std::array quantization_rules{
    rule<microsoft_ops::matmul_n_bits>(checked<product_with_nibbles>),
    rule<from::quantize_linear>(checked<quantize, to::has_spelling>),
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
