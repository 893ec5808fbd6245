// Reshape(Transpose(Reshape(x)))  ->  Gather(x, indices), where one axis is shuffled, as channels are
// Concat(b, a) of a, b = Split(x) ->  Gather(x, indices), as in a roll
//
// The axis must have a fixed size, and the Gather must copy long runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "regraft/core/tensor_layout.hpp"
#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/helpers/gathering.hpp"
#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct shuffles_to_gather;
struct fuse_scale_into_weights;
}  // namespace passes

template <>
struct pass<passes::shuffles_to_gather> : simplification {
  using run_after = list<passes::fuse_scale_into_weights>;
  static constexpr auto moved = "moved"_c =
      op<onnx_ops::transpose>(like<trait::reshape_like>("x"_c, etc) && used_once) && used_once;
  static constexpr auto pattern = like<trait::reshape_like>(moved, etc) ||
                                  op<onnx_ops::concat>(each(any_output(op<onnx_ops::split>) && used_once));

  static outcome rewrite(const auto& m, rewriter& rw) {
    return m["moved"_c] ? shuffle(m.root(), m["moved"_c].producer(), m["x"_c], rw) : roll(m.root(), rw);
  }

  static outcome shuffle(node root, node transpose, const out_port& x, rewriter& rw) {
    const shape fine = transpose.operand(0).shape();
    const auto order = onnx_semantics::permutation(transpose);
    const auto groups = helpers::merged_axes(fine, x.shape());
    if (!order || !groups || root.out().shape() != x.shape())
      return refuse("the reshapes do not split and restore axes");
    for (std::size_t axis = 0; axis < groups->size(); ++axis) {
      const std::vector<std::size_t>& group = (*groups)[axis];
      if (group.size() < 2 || !helpers::is_short_and_fixed(x.shape()[axis])) continue;
      onnx_semantics::axis_list settled = *order;
      const auto inside = std::span(settled).subspan(group.front(), group.size());
      ints local = as_ints({inside.begin(), inside.end()});
      std::ranges::sort(inside);
      const auto extents = to_ints(std::span(fine.sizes()).subspan(group.front(), group.size()));
      if (!extents || !std::ranges::is_sorted(settled)) continue;
      for (std::int64_t& item : local) item -= static_cast<std::int64_t>(group.front());
      const tensor indices = make_tensor(rising(0, x.shape()[axis].value())).reshaped(*extents);
      return gather(root, x, axis, to_vector<std::int64_t>(transposed(indices, local)), rw);
    }
    return refuse("more than one axis moves");
  }

  static outcome roll(node concat, rewriter& rw) {
    const node split = concat.operand(0).producer();
    if (!split || split.output_count() != concat.input_count())
      return refuse("it does not join all parts of a Split");
    const out_port x = split.operand(0);
    const auto axis = axis_from_front(split, x.shape().sizes().size());
    if (!axis || axis != axis_from_front(concat, x.shape().rank()) ||
        !helpers::is_short_and_fixed(x.shape()[*axis]))
      return refuse("the axes differ, or are long");
    dims ends{0};
    for (const out_port& part : split.outputs()) ends.push_back(ends.back() + part.shape()[*axis]);
    const auto bounds = to_ints(ends);
    ints indices;
    for (const out_port& part : concat.operands()) {
      if (!bounds || part.producer() != split) return refuse("it does not join all parts of a Split");
      std::ranges::copy(rising((*bounds)[part.index()], (*bounds)[part.index() + 1]),
                        std::back_inserter(indices));
    }
    return gather(concat, x, *axis, indices, rw);
  }

  static ints rising(std::int64_t first, std::int64_t end) {
    ints numbers(static_cast<std::size_t>(std::max<std::int64_t>(end - first, 0)));
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
  }

  static outcome gather(node root, const out_port& x, std::size_t axis, const ints& indices, rewriter& rw) {
    if (outcome suits = helpers::may_gather(x, axis); !suits) return suits;
    return rw.replace(root, rw.make<onnx_ops::gather>(
                                x, indices, onnx_ops::gather::axis = static_cast<std::int64_t>(axis)));
  }
};

}  // namespace regraft
