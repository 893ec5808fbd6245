// Conv(Pad(x, pads))  ->  Conv(x) with larger pads, and the same for the pools
//
// The Pad must add constant amounts, to the spatial axes alone, of what the op itself pads with: 0 for Conv
// and for an AveragePool that counts its padding, and -infinity for MaxPool. A pool's image must not be
// empty. A runtime may go through a window that it pads itself in another order, which decides how a sum
// rounds, and which of 0 and -0 is the maximum.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "regraft/dialects/onnx/semantics/window.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_pad;
}

template <>
struct pass<passes::fuse_pad> : rounding_simplification {
  static constexpr auto padded =
      op<onnx_ops::pad>("x"_c, etc) && attribute_is(onnx_ops::pad::mode, "constant") && used_once;
  static constexpr auto pattern =
      op<onnx_ops::conv, onnx_ops::average_pool, onnx_ops::max_pool>("padded"_c = padded, etc);

  static outcome rewrite(const auto& m, rewriter& /*rw*/) { return fuse(m.root(), m["padded"_c].producer()); }

  static outcome fuse(node root, node pad) {
    const auto amounts = onnx_semantics::constant_pads(pad);
    const auto window = onnx_semantics::window_axes(root);
    if (!amounts || !window || amounts->size() != 2 * (window->size() + 2))
      return refuse("the pads are not constant");
    const std::size_t rank = window->size() + 2;
    if (std::ranges::min(*amounts) < 0) return refuse("the Pad crops");
    if (std::max({(*amounts)[0], (*amounts)[1], (*amounts)[rank], (*amounts)[rank + 1]}) > 0)
      return refuse("the Pad adds to the batch or the channels");
    if (outcome alike = pads_alike(root, pad); !alike) return alike;

    ints pads(2 * window->size());
    for (std::size_t index = 0; index < pads.size(); ++index) {
      const bool after = index >= window->size();
      const onnx_semantics::window_axis& axis = (*window)[index % window->size()];
      const auto total =
          ((after ? axis.pads.after : axis.pads.before) + (*amounts)[index + (after ? 4 : 2)]).constant();
      if (!total) return refuse("the op's own pads depend on the input");
      if (!root.is<onnx_ops::conv>() && *total >= axis.kernel)
        return refuse("a pool's pads must be smaller than its kernel");
      pads[index] = *total;
    }
    root.in(0).connect(pad.operand(0));
    root.unset(onnx_ops::conv::auto_pad.name);
    root.set(onnx_ops::conv::pads = pads);
    if (root.is<onnx_ops::average_pool>()) root.set(onnx_ops::average_pool::count_include_pad = 1);
    return {};
  }

  static outcome pads_alike(node root, node pad) {
    const tensor fill = onnx_semantics::pad_fill(pad);
    const double wanted = root.is<onnx_ops::max_pool>() ? -std::numeric_limits<double>::infinity() : 0;
    if (!fill || !is_computable(fill.element()) || to_scalar<double>(fill) != wanted)
      return refuse("the op pads with another value");
    if (root.is<onnx_ops::conv>()) return {};
    const dims& sizes = pad.operand(0).shape().sizes();
    if (sizes.size() < 3 || !std::all_of(sizes.begin() + 2, sizes.end(), provably_positive))
      return refuse("a pool may not accept an empty image");
    if (root[onnx_ops::max_pool::ceil_mode] != 0)
      return refuse("the last window depends on where the padding starts");
    if (root.output_count() > 1 ||
        std::ranges::any_of(root[onnx_ops::max_pool::dilations], [](std::int64_t gap) { return gap > 1; })) {
      return refuse("the pool gives indices, or is dilated");
    }
    const bool pads_itself =
        root[onnx_ops::conv::auto_pad].starts_with("SAME") ||
        std::ranges::any_of(root[onnx_ops::conv::pads], [](std::int64_t amount) { return amount > 0; });
    const bool ignores_own =
        root.is<onnx_ops::average_pool>() && root[onnx_ops::average_pool::count_include_pad] == 0;
    return pads_itself && ignores_own ? refuse("the pool leaves its own padding out of the mean") : outcome();
  }
};

}  // namespace regraft
