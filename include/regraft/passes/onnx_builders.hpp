// Makes the ONNX ops whose arguments moved from attributes to inputs, in the form of the model's opset.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft {

/// A Slice's end that lies beyond any axis.
inline constexpr std::int64_t open_end = std::numeric_limits<std::int64_t>::max();

/// `Op` is Squeeze, Unsqueeze or a Reduce op.
template <op_type Op, node_argument... Settings>
  requires requires { Op::axes; }
out_port make_with_axes(rewriter& rw, const out_port& data, const ints& axes, const Settings&... settings) {
  constexpr bool moved_early =
      boost::mp11::mp_contains<list<onnx_ops::squeeze, onnx_ops::unsqueeze, onnx_ops::reduce_sum>, Op>::value;
  if (rw.scope().opset() >= (moved_early ? 13 : 18)) return rw.make<Op>(data, axes, settings...);
  return rw.make<Op>(data, Op::axes = axes, settings...);
}

/// With steps of 1.
inline out_port make_slice(rewriter& rw, const out_port& data, const ints& starts, const ints& ends,
                           const ints& axes = {0}) {
  using onnx_ops::slice;
  if (rw.scope().opset() >= 10) return rw.make<slice>(data, starts, ends, axes);
  return rw.make<slice>(data, slice::starts = starts, slice::ends = ends, slice::axes = axes);
}

inline node make_split(rewriter& rw, const out_port& data, std::int64_t axis, const ints& lengths) {
  using onnx_ops::split;
  const outputs parts{lengths.size()};
  if (rw.scope().opset() >= 13) return rw.make<split>(data, lengths, split::axis = axis, parts).producer();
  return rw.make<split>(data, split::sizes = lengths, split::axis = axis, parts).producer();
}

/// A Reshape in whose target 0 is a size. Before opset 14 a 0 always copies, so the caller must rule it out.
inline out_port make_literal_reshape(rewriter& rw, const out_port& data, const out_port& target) {
  using onnx_ops::reshape;
  return rw.scope().opset() >= 14 ? rw.make<reshape>(data, target, reshape::allowzero = 1)
                                  : rw.make<reshape>(data, target);
}

}  // namespace regraft
