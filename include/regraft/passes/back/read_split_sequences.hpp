// SequenceAt(SplitToSequence(x), position)  ->  a Slice or a Gather of x
//
// For a target without sequences. It runs with the middle passes, so that they see the shapes.
#pragma once

#include <numeric>

#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct read_split_sequences;
}

template <>
struct pass<passes::read_split_sequences> : simplification {
  static constexpr auto pattern =
      op<onnx_ops::sequence_at>("parts"_c = op<onnx_ops::split_to_sequence>, "position"_c);

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target.is_declared();
  }

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (rw.is_legal(m.root())) return refuse("the target has sequences");
    return read(m.root(), m["parts"_c].producer(), m["position"_c], rw);
  }

  static outcome read(node root, node split, const out_port& position, rewriter& rw) {
    const out_port x = split.operand(0);
    const std::int64_t axis = split[onnx_ops::split_to_sequence::axis];
    if (!split.operand(1)) {
      if (!position.shape().has_rank(0)) return refuse("the position is not a scalar");
      const bool keeps = split[onnx_ops::split_to_sequence::keepdims] != 0;
      const out_port indices = keeps ? make_with_axes<onnx_ops::unsqueeze>(rw, position, {0}) : position;
      return rw.replace(root, rw.make<onnx_ops::gather>(x, indices, onnx_ops::gather::axis = axis));
    }
    const auto lengths = split.operand(1).known().integers();
    const auto given = position.known().integers();
    if (!lengths || !given || given->size() != 1) return refuse("the lengths or the position are computed");
    dim start;
    dim length;
    if (split.operand(1).shape().has_rank(0)) {
      length = lengths->front();
      if (given->front() >= 0) start = length * given->front();
    } else if (const auto index = normalize_axis(given->front(), lengths->size())) {
      length = (*lengths)[*index];
      start =
          std::accumulate(lengths->begin(), lengths->begin() + static_cast<std::ptrdiff_t>(*index), dim(0));
    }
    const dim end = start + length;
    if (!end.is_constant()) return refuse("the start of the part is unknown");
    return rw.replace(root, make_slice(rw, x, {start.value()}, {end.value()}, {axis}));
  }
};

}  // namespace regraft
