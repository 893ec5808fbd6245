// Reshape(Transpose(y))  ->  Transpose(Reshape(y)), where the reshape only splits axes
// Transpose(Reshape(x))  ->  Reshape(Transpose(x)), where it only merges them
//
// Only where that brings two Transposes, or two reshapes, together, so that one of them goes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct swap_reshape_and_transpose;
}

template <>
struct pass<passes::swap_reshape_and_transpose> : simplification {
  static constexpr auto pattern = like<trait::reshape_like>(op<onnx_ops::transpose> && used_once, etc) ||
                                  op<onnx_ops::transpose>(like<trait::reshape_like> && used_once);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const node root = m.root();
    return m.root().has(trait::reshape_like) ? split_first(root, root.operand(0).producer(), rw)
                                             : merge_last(root, root.operand(0).producer(), rw);
  }

  /// The producer of a value that is read once and lies in this body, or null.
  static node sole_producer(const out_port& value, const rewriter& rw) {
    return value.use_count() == 1 && value.producer().scope() == rw.scope() ? value.producer() : node();
  }

  static node sole_reader(const out_port& value, const rewriter& rw) {
    const in_port reader = value.destination();
    return reader && reader.index() == 0 && reader.consumer().scope() == rw.scope() ? reader.consumer()
                                                                                    : node();
  }

  static outcome split_first(node reshape, node transpose, rewriter& rw) {
    const node before = sole_producer(transpose.operand(0), rw);
    const bool joins_reshapes = before && before.has(trait::reshape_like);
    if (!joins_reshapes && !sole_reader(reshape.out(), rw).is<onnx_ops::transpose>())
      return refuse("nothing would fuse");
    const shape fine = reshape.out().shape();
    const auto order = onnx_semantics::permutation(transpose);
    const auto groups = helpers::merged_axes(fine, transpose.out().shape());
    if (!order || !groups || fine.rank() == 0) return refuse("the reshape does more than split axes");
    dims sizes;
    ints finer_order(fine.rank());
    for (const std::int64_t place : inverse_permutation(*order)) {
      for (const std::size_t axis : groups->at(static_cast<std::size_t>(place))) {
        finer_order[axis] = static_cast<std::int64_t>(sizes.size());
        sizes.push_back(fine[axis]);
      }
    }
    const out_port split =
        helpers::make_reshaped(rw, (joins_reshapes ? before : transpose).operand(0), sizes);
    if (!split) return refuse("no constant target gives the shape");
    return rw.replace(reshape, rw.make<onnx_ops::transpose>(split, onnx_ops::transpose::perm = finer_order));
  }

  static outcome merge_last(node transpose, node reshape, rewriter& rw) {
    const out_port x = reshape.operand(0);
    const node after = sole_reader(transpose.out(), rw);
    const bool joins_reshapes = after && after.has(trait::reshape_like);
    if (!joins_reshapes && !sole_producer(x, rw).is<onnx_ops::transpose>())
      return refuse("nothing would fuse");
    const auto order = onnx_semantics::permutation(transpose);
    const auto groups = helpers::merged_axes(x.shape(), reshape.out().shape());
    if (!order || !groups || x.shape().rank() == 0) return refuse("the reshape does more than merge axes");
    std::vector<std::size_t> finer_order;
    for (const std::size_t axis : *order)
      std::ranges::copy(groups->at(axis), std::back_inserter(finer_order));
    const out_port moved = rw.make<onnx_ops::transpose>(x, onnx_ops::transpose::perm = as_ints(finer_order));
    return helpers::replace_with_reshaped(rw, joins_reshapes ? after : transpose, moved);
  }
};

}  // namespace regraft
