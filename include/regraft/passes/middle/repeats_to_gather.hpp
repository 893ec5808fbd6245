// Reshape(Expand(Unsqueeze(x)))  ->  Gather(x, [0, 0, 1, 1, ...]), as where keys are repeated for their heads
//
// One axis of fixed size must be repeated a fixed number of times, and the Gather must copy long runs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "regraft/passes/helpers/gathering.hpp"
#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct repeats_to_gather;
struct fuse_scale_into_weights;
}  // namespace passes

template <>
struct pass<passes::repeats_to_gather> : simplification {
  using run_after = list<passes::fuse_scale_into_weights>;
  static constexpr auto pattern = like<trait::reshape_like>(
      op<onnx_ops::expand>(like<trait::reshape_like>("x"_c && has_known_rank, etc), anything) && used_once,
      etc);

  static outcome rewrite(const auto& m, rewriter& rw) { return convert(m.root(), m["x"_c], rw); }

  static outcome convert(node root, const out_port& x, rewriter& rw) {
    const node expand = root.operand(0).producer();
    for (std::size_t axis = 0; axis < x.shape().rank(); ++axis) {
      const dim& size = x.shape()[axis];
      const dim times = expand.out().shape()[axis + 1];
      const dim total = size * times;
      const auto with = [&](std::initializer_list<dim> middle) {
        dims sizes = x.shape().sizes();
        sizes.insert(sizes.erase(sizes.begin() + static_cast<std::ptrdiff_t>(axis)), middle);
        return shape(sizes);
      };
      if (expand.operand(0).shape() != with({size, 1}) || expand.out().shape() != with({size, times}) ||
          root.out().shape() != with({total}) || !provably_positive(total) ||
          !helpers::is_short_and_fixed(total) || !times.is_constant())
        continue;
      if (outcome suits = helpers::may_gather(x, axis); !suits) return suits;
      ints indices;
      for (std::int64_t index = 0; index < total.value(); ++index) indices.push_back(index / times.value());
      return rw.replace(root, rw.make<onnx_ops::gather>(
                                  x, indices, onnx_ops::gather::axis = static_cast<std::int64_t>(axis)));
    }
    return refuse("it does not repeat one axis of fixed size");
  }
};

}  // namespace regraft
