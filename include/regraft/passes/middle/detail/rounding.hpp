// Where a change in the last digit would not stay there.
#pragma once

#include <algorithm>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::detail {

/// Whether the value is cut to a whole number within `steps` elementwise or reshaping ops. Models compute
/// indices and sizes that way, and these often land exactly on a boundary.
inline bool is_soon_truncated(const out_port& value, int steps) {
  return any_use(value.record(), [&](const use_link& use) {
    const node reader(use.consumer);
    if (reader.is<onnx_ops::floor, onnx_ops::ceil, onnx_ops::round, onnx_ops::mod, onnx_ops::equal,
                  onnx_ops::range>())
      return true;
    if (reader.is<onnx_ops::resize, onnx_ops::upsample>()) return use.input > 0;
    if (reader.is<onnx_ops::cast, onnx_ops::cast_like>() && !is_floating(reader.out().element())) return true;
    const bool passes_on =
        reader.has(trait::elementwise) || reader.has(trait::reshape_like) || reader.has(trait::concat_like);
    return passes_on && steps > 0 && is_soon_truncated(reader.out(), steps - 1);
  });
}

inline constexpr auto tolerates_rounding =
    where("a value that is not cut to a whole number",
          [](const out_port& value) { return !is_soon_truncated(value, 4); });

}  // namespace regraft::detail
