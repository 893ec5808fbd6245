// Casts, for OpenVINO IR.
#pragma once

#include <array>

#include "regraft/passes/back/openvino/helpers/narrow_integers.hpp"

namespace regraft {
namespace to_openvino {

/// To a float of 8 bits or fewer. Convert rounds as ONNX does, but does not saturate.
inline outcome to_small_float(const site& op) {
  const element_type element = op.out().element();
  if (element == element_type::f8e8m0) return refuse("OpenVINO rounds to a power of two otherwise");
  term x = converted(op.in(), element_type::f32);
  if (element != element_type::f4e2m1 && op[from::cast::saturate] != 0) {
    const double most = element == element_type::f8e4m3fn ? 448 : 57344;
    const term lowered = select(x > most, most, x);
    x = select(x < -most, -most, lowered);
  }
  return op.become(converted(x, element));
}

inline outcome convert(const site& op) {
  const term x = op.in();
  const element_type source = x.element();
  const element_type element = op.out().element();
  if (element == source) return pass_through(op);
  if (!is_computable(source) && !(is_computable(element) && is_floating(element))) {
    const term wide = converted(x, is_integer(source) ? element_type::i32 : element_type::f32);
    return op.become(op.rw().make_like(op.root(), wide));
  }
  if (is_floating(element) && !is_computable(element)) return to_small_float(op);
  if (element == element_type::boolean) return op.become(broadcasting<to::not_equal>(x, 0));
  const bool fits =
      bit_width(source) < bit_width(element) && (is_signed_integer(element) || !is_signed_integer(source));
  // The runtime holds 4 bits in 8, whatever they come from.
  const bool wraps = is_narrow_integer(element) && (bit_width(element) < 8 || (is_integer(source) && !fits));
  return op.become(wraps ? wrapped(x, element) : converted(x, element));
}

/// Weights that are stored in 16 bits stay so, although their value may be known.
inline outcome convert_or_decompress(const site& op) {
  const bool is_compressed = is<builtin_ops::constant>(op.in()) && op.in().value().size() > 1 &&
                             to::decompresses(op.in().element(), op.out().element());
  return is_compressed ? op.become(decompressed(op.in(), op.out().element()))
                       : checked<convert, to::has_spelling>(op);
}

inline constexpr std::array casts_rules{
    rule<from::cast>(convert_or_decompress),
};

}  // namespace to_openvino

namespace passes {
struct lower_casts;
}

template <>
struct pass<passes::lower_casts> {
  static constexpr const auto& rules = to_openvino::casts_rules;
};

}  // namespace regraft
