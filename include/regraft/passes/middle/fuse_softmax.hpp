// Exp(d) / ReduceSum(Exp(d)), where d = x - ReduceMax(x)  ->  Softmax(x)
// Log(Softmax(x)) is left alone, since LogSoftmax gives a number where it gives -infinity.
//
// Both reductions must keep the same one axis, which before opset 13 must be the last.
#pragma once

#include <cstdint>
#include <optional>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/helpers/spelled_out.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_softmax;
}

template <>
struct pass<passes::fuse_softmax> : rounding_simplification {
  static constexpr auto shifted = op<onnx_ops::sub>("x"_c, "max"_c = op<onnx_ops::reduce_max>("x"_c, etc));
  static constexpr auto pattern = op<onnx_ops::div>(
      "e"_c = op<onnx_ops::exp>(shifted), "sum"_c = helpers::part<onnx_ops::reduce_sum>("e"_c, etc));

  static outcome rewrite(const auto& m, rewriter& rw) {
    const auto axis = only_axis(m["sum"_c].producer());
    if (!axis || axis != only_axis(m["max"_c].producer())) return refuse("the reductions differ");
    if (rw.scope().opset() < 13 && *axis + 1 != m["x"_c].shape().rank())
      return refuse("this opset's Softmax spans all later axes");
    return rw.replace(m.root(), rw.make<onnx_ops::softmax>(
                                    m["x"_c], onnx_ops::softmax::axis = static_cast<std::int64_t>(*axis)));
  }

  static std::optional<std::size_t> only_axis(node reduction) {
    const auto axes = onnx_semantics::reduced_axes(reduction);
    return axes && axes->size() == 1 && onnx_semantics::keeps_reduced_axes(reduction)
               ? std::optional(axes->front())
               : std::nullopt;
  }
};

}  // namespace regraft
