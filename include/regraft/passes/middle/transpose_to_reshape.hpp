// Transpose(x)  ->  x, or a Reshape of it, where only axes of size 1 change places
#pragma once

#include <algorithm>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct transpose_to_reshape;
}

template <>
struct pass<passes::transpose_to_reshape> : simplification {
  static constexpr auto pattern = op<onnx_ops::transpose>("x"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port x = m["x"_c];
    auto order = onnx_semantics::permutation(m.root());
    if (!order) return refuse("the rank is unknown");
    if (std::ranges::is_sorted(*order)) return rw.replace(m.root(), x);
    if (const int bits = bit_width(x.element()); bits > 0 && bits < 8)
      return refuse("ONNX Runtime reshapes no type of less than a byte");
    std::erase_if(*order, [&](std::size_t axis) { return x.shape()[axis] == 1; });
    return std::ranges::is_sorted(*order) ? helpers::replace_with_reshaped(rw, m.root(), x)
                                          : refuse("it reorders elements");
  }
};

}  // namespace regraft
