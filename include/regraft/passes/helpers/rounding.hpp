// Where a change in the last digit, or in the sign of a zero, would not stay there.
#pragma once

#include <algorithm>
#include <cstddef>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::helpers {

/// Whether `test(reader, input)` holds for a reader of the value, or for one that it reaches within `steps`
/// ops that work by element or only move elements.
inline bool soon_reaches(const out_port& value, bool (*test)(node, std::size_t), int steps = 4) {
  return value.any_destination([&](const in_port& use) {
    const node reader = use.consumer();
    if (test(reader, use.index())) return true;
    const bool passes_on =
        reader.has(trait::elementwise) || reader.has(trait::reshape_like) || reader.has(trait::concat_like) ||
        reader.has(trait::identity_like) ||
        reader.is<onnx_ops::transpose, onnx_ops::slice, onnx_ops::gather, onnx_ops::expand>();
    return passes_on && steps > 0 && reader.output_count() > 0 && soon_reaches(reader.out(), test, steps - 1);
  });
}

/// Models compute indices and sizes by cutting to a whole number, and these often land exactly on a boundary.
inline bool truncates(node reader, std::size_t input) {
  if (reader.is<onnx_ops::resize, onnx_ops::upsample>()) return input > 0;
  if (reader.is<onnx_ops::cast, onnx_ops::cast_like>())
    return reader.output_count() > 0 && !is_floating(reader.out().element());
  return reader.is<onnx_ops::floor, onnx_ops::ceil, onnx_ops::round, onnx_ops::mod, onnx_ops::equal,
                   onnx_ops::range>();
}

inline bool shows_sign_of_zero(node reader, std::size_t input) {
  if (reader.is<onnx_ops::pow>()) {
    const out_port exponent = reader.operand(1);
    const auto is_harmless = [](double power) { return power >= 0; };
    return input == 0 && !(exponent && all_elements(exponent.value(), is_harmless));
  }
  return reader.is<onnx_ops::reciprocal, onnx_ops::bit_cast>() || (reader.is<onnx_ops::div>() && input == 1);
}

inline constexpr auto tolerates_rounding =
    where("a value that is not cut to a whole number",
          [](const out_port& value) { return !soon_reaches(value, truncates); });

}  // namespace regraft::helpers
