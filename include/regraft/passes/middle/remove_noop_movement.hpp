// Pad, Slice, Expand, Tile, Gather, or a one-way Concat, Split, Sum, Min or Max, of x  ->  x
//
// The output must provably have the shape of x, and each element must stay where it was.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/dialects/onnx/semantics/slice.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_noop_movement;
}

template <>
struct pass<passes::remove_noop_movement> : simplification {
  static constexpr auto pattern =
      op<onnx_ops::pad, onnx_ops::slice, onnx_ops::expand, onnx_ops::tile, onnx_ops::gather, onnx_ops::sum,
         onnx_ops::mean, onnx_ops::min, onnx_ops::max>("x"_c, etc) ||
      like<trait::concat_like>("x"_c) || like<trait::split_like>("x"_c, etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    return moves_nothing(m.root()) ? rw.replace(m.root(), m["x"_c]) : refuse("it may move or add elements");
  }

  static bool moves_nothing(node root) {
    if (root.has(trait::split_like)) return root.output_count() == 1;
    if (root.has(trait::concat_like) || root.has(trait::elementwise)) return root.input_count() == 1;
    if (root.is<onnx_ops::pad>()) {
      const auto pads = onnx_semantics::constant_pads(root);
      return pads && std::ranges::all_of(*pads, [](std::int64_t amount) { return amount == 0; });
    }
    if (root.out().shape() != root.operand(0).shape()) return false;
    if (root.is<onnx_ops::slice>()) {
      const auto bounds = onnx_semantics::listed_bounds(root);
      return bounds &&
             std::ranges::all_of(*bounds, [](const auto& entry) { return provably_positive(entry.step); });
    }
    if (!root.is<onnx_ops::gather>()) return true;
    const auto indices = root.operand(1).known().integers();
    ints rising(indices ? indices->size() : 0);
    std::iota(rising.begin(), rising.end(), 0);
    return indices == rising;
  }
};

}  // namespace regraft
