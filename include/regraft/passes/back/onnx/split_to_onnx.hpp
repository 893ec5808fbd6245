// openvino.Split(x, axis), openvino.VariadicSplit(x, axis, lengths)  ->  Split(x, sizes)
//
// For the target "onnx", and declared ones that lack them. Where a length is known only at run time, the
// parts are Slices.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct split_to_onnx;
}

template <>
struct pass<passes::split_to_onnx> {
  static constexpr phase stage = phase::back;
  static constexpr auto pattern = op<openvino_ops::split, openvino_ops::variadic_split>;

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target == "onnx" || options.target.is_declared();
  }

  static outcome rewrite(const auto& m, rewriter& rw) {
    const node old = m.root();
    if (rw.options().target.is_declared() && rw.is_legal(old)) return refuse("the target has such an op");
    const auto axis = old.working_axis();
    if (!axis) return refuse("the axis is not constant");
    dims lengths;
    for (const out_port& part : old.outputs()) lengths.push_back(part.shape()[*axis]);
    if (const auto known = to_ints(lengths))
      return rw.replace(old, make_split(rw, old.operand(0), *axis, *known));
    if (old.is<openvino_ops::split>()) return rw.replace(old, even_split(old, *axis, rw));
    const auto listed = old.operand(2).known().integers();
    if (!listed) return refuse("the lengths are not constant");
    return rw.replace(old, slices(old.operand(0), *axis, *listed, rw));
  }

  static node even_split(node old, std::int64_t axis, rewriter& rw) {
    using onnx_ops::split;
    const outputs parts{old.output_count()};
    const auto count = static_cast<std::int64_t>(parts.count);
    if (rw.scope().opset() < 18) return rw.make<split>(old.operand(0), split::axis = axis, parts).producer();
    return rw.make<split>(old.operand(0), split::axis = axis, split::num_outputs = count, parts).producer();
  }

  /// The parts after the open one count from the end of the axis.
  static std::vector<out_port> slices(const out_port& data, std::int64_t axis, const ints& lengths,
                                      rewriter& rw) {
    std::int64_t listed = 0;
    for (const std::int64_t length : lengths) listed += std::max<std::int64_t>(length, 0);
    std::vector<out_port> parts;
    std::int64_t start = 0;
    for (const std::int64_t length : lengths) {
      const std::int64_t end = length < 0 ? start - listed : start + length;
      parts.push_back(make_slice(rw, data, {start}, {end == 0 && length != 0 ? open_end : end}, {axis}));
      start = end;
    }
    return parts;
  }
};

}  // namespace regraft
