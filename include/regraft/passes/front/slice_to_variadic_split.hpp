// caffe.Slice(x, axis, [p, q])  ->  VariadicSplit(x, axis, [p, q - p, -1])
// caffe.Slice(x, axis)          ->  Split(x, axis), into as many parts as the layer declares tops
//
// The layer's shape rule has checked the points.
#pragma once

#include <numeric>

#include "regraft/dialects/caffe/ops.hpp"
#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/front/front_pass.hpp"

namespace regraft {

namespace passes {
struct slice_to_variadic_split;
}

template <>
struct pass<passes::slice_to_variadic_split> : front_pass {
  static constexpr auto pattern = op<caffe_ops::slice>("x"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    using openvino_ops::split;
    const tensor axis = make_scalar(m.root()[caffe_ops::slice::axis]);
    const outputs tops{m.root().output_count()};
    ints lengths = m.root()[caffe_ops::slice::slice_point];
    if (lengths.empty()) {
      const auto parts = static_cast<std::int64_t>(tops.count);
      return rw.replace(m.root(), rw.make<split>(m["x"_c], axis, split::num_splits = parts, tops).producer());
    }
    std::adjacent_difference(lengths.begin(), lengths.end(), lengths.begin());
    lengths.push_back(-1);
    return rw.replace(m.root(),
                      rw.make<openvino_ops::variadic_split>(m["x"_c], axis, lengths, tops).producer());
  }
};

}  // namespace regraft
