// Quantization, for OpenVINO IR. It is spelled out as arithmetic, which keeps ONNX's rounding.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// A scale or a zero point in the type `element`, shaped to broadcast over input 0.
inline out_port quantization_parameter(const lowering& op, const out_port& given, element_type element) {
  if (given.shape().element_count() == 1) return converted(op, as_scalar(op, given), element);
  const std::int64_t axis = from_front(op[from::dequantize_linear::axis], op.in());
  const std::int64_t block = op[from::dequantize_linear::block_size];
  if (block == 0) return converted(op, along_axis(op, given, axis, rank_of(op.in())), element);
  const out_port blocks = op.rw().make<from::div>(positions(op, op.in(), axis), make_scalar(block));
  return gathered(op, converted(op, given, element), blocks, axis);
}

/// For a stored matrix in whole blocks, the sizes in which each block has an axis of its own. In that form
/// the runtime keeps the weights quantized.
inline std::optional<ints> extents_in_blocks(const lowering& op) {
  const std::int64_t block = op[from::dequantize_linear::block_size];
  const auto is_stored = [](const out_port& given) { return !given || given.value(); };
  if (block <= 0 || rank_of(op.in()) != 2 || !std::ranges::all_of(op.subject().operands(), is_stored))
    return std::nullopt;
  ints extents = op.in().value().extents();
  const auto place = extents.begin() + from_front(op[from::dequantize_linear::axis], op.in());
  if (*place % block != 0) return std::nullopt;
  *place /= block;
  if (op.in(1).value().extents() != extents || (op.in(2) && op.in(2).value().extents() != extents))
    return std::nullopt;
  extents.insert(place + 1, block);
  return extents;
}

inline outcome dequantize(const lowering& op) {
  const element_type element = op.out().element();
  const bool is_wide = bit_width(op.in().element()) > 8 || op.in(1).element() != element;
  const element_type working = is_wide ? element_type::f32 : element;
  const auto blocks = extents_in_blocks(op);
  const auto parameter = [&](const out_port& given) {
    if (!blocks) return quantization_parameter(op, given, working);
    ints extents = *blocks;
    extents[static_cast<std::size_t>(from_front(op[from::dequantize_linear::axis], op.in())) + 1] = 1;
    return converted(op, op.value(given.value().reshaped(extents)), working);
  };
  out_port steps = converted(op, blocks ? op.value(op.in().value().reshaped(*blocks)) : op.in(), working);
  if (op.in(2)) steps = op.apply<to::subtract>(steps, parameter(op.in(2)));
  const out_port product = op.apply<to::multiply>(steps, parameter(op.in(1)));
  return op.become(converted(op, blocks ? reshaped_like(op, product, op.in()) : product, element));
}

/// `zero` may be null.
inline out_port quantized(const lowering& op, const out_port& x, const out_port& scale, const out_port& zero,
                          element_type element) {
  const auto count = static_cast<float>(std::int64_t{1} << bit_width(element));
  const float least = is_signed_integer(element) ? -count / 2 : 0;
  out_port steps = converted(op, rounded(op, op.apply<to::divide>(x, scale)), element_type::f32);
  if (zero) steps = op.apply<to::add>(steps, zero);
  return converted(op, clamped(op, steps, least, least + count - 1), element);
}

inline outcome quantize(const lowering& op) {
  if (op[from::quantize_linear::precision] != 0 || !is_floating(op.in(1).element()))
    return refuse("it divides in a precision of its own");
  const element_type working = op.in(1).element();
  const out_port zero = op.in(2) ? quantization_parameter(op, op.in(2), element_type::f32) : out_port();
  return op.become(quantized(op, converted(op, op.in(), working),
                             quantization_parameter(op, op.in(1), working), zero, op.out().element()));
}

inline outcome quantize_dynamically(const lowering& op) {
  const out_port x = op.in();
  const ints axes = range_of_axes(0, rank_of(x));
  const out_port least = op.apply<to::minimum>(as_scalar(op, reduced<to::reduce_min>(op, x, axes)), 0);
  const out_port most = op.apply<to::maximum>(as_scalar(op, reduced<to::reduce_max>(op, x, axes)), 0);
  const out_port scale = op.select(op.apply<to::equal>(least, most), op.scalar(1, x.element()),
                                   op.apply<to::divide>(op.apply<to::subtract>(most, least), 255));
  const out_port zero = quantized(op, op.apply<to::negative>(least), scale, {}, element_type::u8);
  return op.become(std::array{
      quantized(op, x, scale, converted(op, zero, element_type::f32), element_type::u8), scale, zero});
}

/// An operand of an integer product less its zero point, of which a vector lies along `axis`.
inline out_port centred(const lowering& op, std::size_t index, std::int64_t axis, element_type element) {
  const out_port wide = converted(op, op.in(index), element);
  out_port zero = op.in(index + 2);
  if (!zero) return wide;
  if (zero.shape().element_count() == 1) zero = as_scalar(op, zero);
  if (rank_of(zero) == 1) zero = along_axis(op, zero, from_front(axis, wide), rank_of(wide));
  return op.apply<to::subtract>(wide, converted(op, zero, element));
}

inline outcome integer_matmul(const lowering& op) {
  return op.become(op.rw().make<from::matmul>(centred(op, 0, -2, element_type::i32),
                                              centred(op, 1, -1, element_type::i32)));
}

/// The runtime convolves floats alone, which hold the sums exactly up to 2^24.
inline outcome integer_conv(const lowering& op) {
  const out_port sums =
      op.make<from::conv>(tensor_type(element_type::f32, op.out().shape()),
                          {centred(op, 0, 1, element_type::f32), centred(op, 1, 0, element_type::f32)});
  for (const attribute& setting : op.subject().attributes()) sums.producer().set(setting);
  return op.become(converted(op, rounded(op, sums), element_type::i32));
}

inline constexpr std::array quantization_rules{
    rule<from::conv_integer>(integer_conv),
    rule<from::dequantize_linear>(dequantize),
    rule<from::dynamic_quantize_linear>(quantize_dynamically),
    rule<from::matmul_integer>(integer_matmul),
    rule<from::quantize_linear>(quantize),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_quantization;
}

template <>
struct pass<passes::lower_quantization>
    : detail::to_openvino::table_pass<detail::to_openvino::quantization_rules> {};

}  // namespace regraft
