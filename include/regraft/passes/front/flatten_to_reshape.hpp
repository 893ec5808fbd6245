// caffe.Flatten(x, axis, end_axis)  ->  Reshape(x, target)
//
// To the last axis, the target is `axis` zeros and -1. Otherwise, or where a copied size may be 0 and
// so -1 has no solution, it is computed: the sizes before, the product of the range, and the sizes after.
#pragma once

#include <algorithm>

#include "regraft/dialects/caffe/ops.hpp"
#include "regraft/passes/front/front_pass.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct flatten_to_reshape;
struct decompose_rank;
}  // namespace passes

template <>
struct pass<passes::flatten_to_reshape> : front_pass {
  using run_before = list<passes::decompose_rank>;
  static constexpr auto pattern = op<caffe_ops::flatten>("x"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const out_port x = m["x"_c];
    const std::int64_t first = m.root()[caffe_ops::flatten::axis];
    const std::int64_t last = m.root()[caffe_ops::flatten::end_axis];
    const bool is_empty = x.shape().element_count() == 0;
    if (last == -1 && first >= 0 && !is_empty && starts_positive(x.shape(), first)) {
      ints target(static_cast<std::size_t>(first), 0);
      target.push_back(-1);
      return rw.replace(m.root(), rw.make<onnx_ops::reshape>(x, target));
    }
    if (is_empty && rw.scope().opset() < 14) return refuse("a target cannot hold the size 0 before opset 14");
    const out_port sizes = rw.make<onnx_ops::shape>(x);
    const std::int64_t end = last == -1 ? open_end : last + 1;
    const out_port target =
        rw.make<onnx_ops::concat>(make_slice(rw, sizes, {0}, {first}),
                                  rw.make<onnx_ops::reduce_prod>(make_slice(rw, sizes, {first}, {end})),
                                  make_slice(rw, sizes, {end}, {open_end}), onnx_ops::concat::axis = 0);
    return rw.replace(m.root(), make_literal_reshape(rw, x, target));
  }

  static bool starts_positive(const shape& sizes, std::int64_t axes) {
    for (std::int64_t axis = 0; axis < axes; ++axis) {
      if (!provably_positive(sizes[axis])) return false;
    }
    return true;
  }
};

}  // namespace regraft
