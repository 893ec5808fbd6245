// The shape rules of the layers that move elements about.
#pragma once

#include "regraft/dialects/caffe/detail/shapes/support.hpp"

namespace regraft::detail::caffe_shapes {

inline void infer_flatten(inference& op) {
  const shape& sizes = op.input(0).shape;
  const auto first = normalize_axis(op[caffe_ops::flatten::axis], sizes.rank());
  const auto last = normalize_axis(op[caffe_ops::flatten::end_axis], sizes.rank());
  if (!first || !last || *first > *last) {
    return op.contradiction("axis ", op[caffe_ops::flatten::axis], " to end_axis ",
                            op[caffe_ops::flatten::end_axis], " is no range of axes");
  }
  const dim merged = product(sizes_between(sizes, *first, *last + 1));
  op.output().shape =
      joined(joined(sizes_between(sizes, 0, *first), {merged}), sizes_between(sizes, *last + 1));
}

/// It checks the points even where the rank is unknown.
inline void infer_slice(inference& op) {
  begin_layer(op, {1}, {1, many});
  const shape& sizes = op.input(0).shape;
  const ints& points = op[caffe_ops::slice::slice_point];
  const std::size_t tops = op.output_count();
  if (!points.empty() && points.size() + 1 != tops) {
    return op.contradiction(points.size(), " slice points need ", points.size() + 1, " tops, not ", tops);
  }
  const dim whole = sizes[op[caffe_ops::slice::axis]];
  if (points.empty()) require_multiple(op, whole, tops, "tops");
  for (std::size_t top = 0; top < tops; ++top) {
    dim length = floor_div(whole, tops);
    if (!points.empty()) {
      length = (top < points.size() ? points[top] : whole) - (top > 0 ? points[top - 1] : 0);
      // Caffe lets the last top be empty.
      if (provably_less(length, top < points.size() ? 1 : 0)) {
        return op.contradiction("the slice points ", points, " must rise from 1 to at most ", whole);
      }
    }
    if (!sizes.has_rank()) continue;
    dims part = sizes.sizes();
    part[axis_of(sizes, op[caffe_ops::slice::axis])] = length;
    op.output(top).shape = part;
  }
}

inline void infer_concat(inference& op) {
  const std::size_t axis = axis_of(op.input(0).shape, op[caffe_ops::concat::axis]);
  dims sizes = op.input(0).shape.sizes();
  for (std::size_t index = 1; index < op.input_count(); ++index) {
    const shape& part = op.input(index).shape;
    if (!part.has_rank(sizes.size())) return op.contradiction("all bottoms must have one number of axes");
    for (std::size_t other = 0; other < sizes.size(); ++other) {
      sizes[other] = other == axis ? sizes[other] + part[other]
                                   : op.require_equal(sizes[other], part[other], "the sizes off the axis");
    }
  }
  op.output().shape = sizes;
}

inline void infer_crop(inference& op) {
  const shape& data = op.input(0).shape;
  const shape& model = op.input(1).shape;
  if (model.rank() < data.rank()) return op.contradiction("the second bottom has too few axes");
  const ints offsets = crop_offsets(op.subject(), data);
  const std::size_t first = data.rank() - offsets.size();
  for (std::size_t axis = first; axis < data.rank(); ++axis) {
    if (offsets[axis - first] < 0 || provably_less(data[axis], model[axis] + offsets[axis - first]))
      op.contradiction("at the offset ", offsets[axis - first], ", the crop does not fit axis ", axis);
  }
  op.output().shape = joined(sizes_between(data, 0, first), sizes_between(model, first, data.rank()));
}

inline void infer_reshape(inference& op) {
  using caffe_ops::reshape;
  const shape& bottom = op.input(0).shape;
  const ints& target = op[reshape::shape];
  const auto rank = static_cast<std::int64_t>(bottom.rank());
  const std::int64_t first = op[reshape::axis] < 0 ? op[reshape::axis] + rank + 1 : op[reshape::axis];
  const std::int64_t end = op[reshape::num_axes] == -1 ? rank : first + op[reshape::num_axes];
  if (first < 0 || first > end || end > rank)
    return op.contradiction("axis ", op[reshape::axis], " and num_axes ", op[reshape::num_axes],
                            " are out of range");
  if (std::ranges::count(target, -1) > 1) fail("at most one dim may be -1");
  dims sizes = sizes_between(bottom, 0, static_cast<std::size_t>(first));
  for (const std::int64_t size : target) {
    if (size < -1 || (size == 0 && sizes.size() >= bottom.rank()))
      return op.contradiction("the dim ", size, " names no size");
    sizes.push_back(size == 0 ? bottom[sizes.size()] : dim(std::abs(size)));
  }
  sizes = joined(sizes, sizes_between(bottom, static_cast<std::size_t>(end)));
  if (const auto open = std::ranges::find(target, -1); open != target.end()) {
    if (product(sizes) == 0) return op.contradiction("the dim -1 has no solution beside a size of 0");
    sizes[static_cast<std::size_t>(first + (open - target.begin()))] =
        floor_div(bottom.element_count(), product(sizes));
  }
  if (provably_different(product(sizes), bottom.element_count()))
    op.contradiction("the shape ", target, " cannot hold ", bottom.element_count(), " elements");
  op.output().shape = sizes;
}

inline void infer_shared_view(inference& op) {
  op.require_equal(op.input(0).shape.element_count(), op.input(1).shape.element_count(),
                   "the sizes of tops that share memory");
  op.output().shape = op.input(1).shape;
}

inline void infer_tile(inference& op) {
  dims sizes = op.input(0).shape.sizes();
  sizes[axis_of(op.input(0).shape, op[caffe_ops::tile::axis])] *=
      positive(op.subject(), caffe_ops::tile::tiles);
  op.output().shape = sizes;
}

inline void infer_permute(inference& op) {
  const shape& bottom = op.input(0).shape;
  dims sizes;
  for (const std::int64_t axis : permutation(op.subject(), bottom.rank())) sizes.push_back(bottom[axis]);
  op.output().shape = sizes;
}

inline void infer_shuffle_channel(inference& op) {
  require_rank(op.input(0).shape, {2, many});
  require_multiple(op, op.input(0).shape[1], positive(op.subject(), caffe_ops::shuffle_channel::group),
                   "groups");
  infer_unchanged(op);
}

inline void infer_batch_reindex(inference& op) {
  require_rank(op.input(0).shape, {1, many});
  require_rank(op.input(1).shape, {1});
  op.output().shape = joined(op.input(1).shape.sizes(), sizes_between(op.input(0).shape, 1));
}

inline void infer_filter(inference& op) {
  require_count(op.output_count(), {op.input_count() - 1}, "tops");
  const shape& selector = op.input(op.output_count()).shape;
  require_rank(selector, {1, many});
  if (provably_different(product(sizes_between(selector, 1)), 1))
    op.contradiction("the last bottom must hold one value for each item of the batch");
  for (std::size_t top = 0; top < op.output_count(); ++top) {
    require_rank(op.input(top).shape, {1, many});
    op.require_equal(op.input(top).shape[0], selector[0], "the batch sizes");
    op.output(top).shape = joined({dim()}, sizes_between(op.input(top).shape, 1));
  }
}

inline void infer_parameter(inference& op) {
  op.output().shape = op[caffe_ops::parameter::shape];
  require_blob(op, 0, op.output().shape.sizes());
}

inline void add_movement_rules(dialect& ops) {
  using namespace caffe_ops;
  ops.infer<flatten>(layer_rule<infer_flatten>);
  ops.infer<slice>(infer_slice);
  ops.infer<concat>(layer_rule<infer_concat, arity{1, many}>);
  ops.infer<crop>(layer_rule<infer_crop, arity{2}>);
  ops.infer<reshape>(layer_rule<infer_reshape>);
  ops.infer<shared_view>(layer_rule<infer_shared_view, arity{2}>);
  ops.infer<tile>(layer_rule<infer_tile>);
  ops.infer<permute>(layer_rule<infer_permute>);
  ops.infer<shuffle_channel>(layer_rule<infer_shuffle_channel>);
  ops.infer<batch_reindex>(layer_rule<infer_batch_reindex, arity{2}>);
  ops.infer<filter>(layer_rule<infer_filter, arity{2, many}, arity{1, many}>);
  ops.infer<parameter>(layer_rule<infer_parameter, arity{0}>);
  ops.infer<split>(layer_rule<infer_unchanged, arity{1}, arity{1, many}>);
  ops.infer<silence>(layer_rule<infer_unchanged, arity{1, many}, arity{0}>);
}

}  // namespace regraft::detail::caffe_shapes
