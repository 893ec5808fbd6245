// Squeeze(Slice(x, i, i + 1))         ->  Gather(x, i)
// Squeeze of each part of Split(x)    ->  Gather(x, 0), Gather(x, 1), ...
//
// Each part must have length 1 and lose just that axis, and the Gathers must copy long runs.
// Off by default, since ONNX Runtime runs the result a little slower.
#pragma once

#include <cstdint>
#include <optional>

#include "regraft/dialects/onnx/semantics/slice.hpp"
#include "regraft/passes/helpers/gathering.hpp"
#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct unit_slices_to_gather;
struct fuse_scale_into_weights;
}  // namespace passes

template <>
struct pass<passes::unit_slices_to_gather> : simplification {
  static constexpr bool enabled = false;
  using run_after = list<passes::fuse_scale_into_weights>;
  static constexpr auto pattern = op<onnx_ops::split, onnx_ops::slice>(has_known_rank, etc);

  static outcome rewrite(const auto& m, rewriter& rw) { return convert(m.root(), rw); }

  static outcome convert(node root, rewriter& rw) {
    const out_port x = root.operand(0);
    const auto cut = root.is<onnx_ops::slice>() ? onnx_semantics::only_cut(root) : std::nullopt;
    const auto axis = cut ? cut->axis : axis_from_front(root, x.shape().rank());
    if (!axis) return refuse("it does not cut one axis of fixed size");
    if (outcome suits = helpers::may_gather(x, *axis); !suits) return suits;
    dims squeezed = x.shape().sizes();
    squeezed.erase(squeezed.begin() + static_cast<std::ptrdiff_t>(*axis));
    for (const out_port& part : root.outputs()) {
      if (part.shape()[*axis] != 1) return refuse("a part is longer than 1");
      if (part.use_count() == 0) continue;
      const node reader = part.destination().consumer();
      if (!reader || !reader.has(trait::reshape_like) || reader.operand(0) != part ||
          reader.out().shape() != shape(squeezed)) {
        return refuse("a part is not just squeezed");
      }
      const tensor index = make_scalar(cut ? cut->range.start : static_cast<std::int64_t>(part.index()));
      const out_port picked =
          rw.make<onnx_ops::gather>(x, index, onnx_ops::gather::axis = static_cast<std::int64_t>(*axis));
      if (outcome done = rw.replace(reader, picked); !done) return done;
    }
    return {};
  }
};

}  // namespace regraft
