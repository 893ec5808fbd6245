// The shape rules of Caffe's layers, which reject what Caffe itself rejects.
#pragma once

#include <span>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/caffe/ops.hpp"

namespace regraft {
namespace detail {

inline void infer_caffe_flatten(inference& op) {
  const shape& sizes = op.input(0).shape;
  op.output() = tensor_type(op.input(0).element);
  if (!sizes.has_rank()) return;
  const auto first = normalize_axis(op[caffe_ops::flatten::axis], sizes.rank());
  const auto last = normalize_axis(op[caffe_ops::flatten::end_axis], sizes.rank());
  if (!first || !last || *first > *last) {
    return op.contradiction("axis ", op[caffe_ops::flatten::axis], " to end_axis ",
                            op[caffe_ops::flatten::end_axis], " is no range of axes");
  }
  const std::span<const dim> all = sizes.sizes();
  dims merged(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(*first));
  merged.push_back(product(all.subspan(*first, *last - *first + 1)));
  merged.insert(merged.end(), all.begin() + static_cast<std::ptrdiff_t>(*last) + 1, all.end());
  op.output().shape = merged;
}

inline void infer_caffe_slice(inference& op) {
  const shape& sizes = op.input(0).shape;
  const ints& points = op[caffe_ops::slice::slice_point];
  const std::size_t tops = op.output_count();
  const auto axis = normalize_axis(op[caffe_ops::slice::axis], sizes.sizes().size());
  if (sizes.has_rank() && !axis) return op.contradiction("there is no axis ", op[caffe_ops::slice::axis]);
  if (!points.empty() && points.size() + 1 != tops) {
    return op.contradiction(points.size(), " slice points need ", points.size() + 1, " tops, not ", tops);
  }
  const dim whole = sizes[op[caffe_ops::slice::axis]];
  if (points.empty() && provably_different(floor_mod(whole, tops), 0)) {
    return op.contradiction("the size ", whole, " does not divide evenly among ", tops, " tops");
  }
  for (std::size_t top = 0; top < tops; ++top) {
    dim length = floor_div(whole, tops);
    if (!points.empty()) {
      length = (top < points.size() ? points[top] : whole) - (top > 0 ? points[top - 1] : 0);
      // Caffe lets the last top be empty.
      if (provably_less(length, top < points.size() ? 1 : 0)) {
        return op.contradiction("the slice points ", points, " must rise from 1 to at most ", whole);
      }
    }
    dims part = sizes.sizes();
    if (axis) part[*axis] = length;
    op.output(top) = tensor_type(op.input(0).element, axis ? shape(part) : shape());
  }
}

}  // namespace detail

inline void add_caffe_shape_rules(dialect& ops) {
  ops.infer<caffe_ops::flatten>(detail::infer_caffe_flatten);
  ops.infer<caffe_ops::slice>(detail::infer_caffe_slice);
}

}  // namespace regraft
