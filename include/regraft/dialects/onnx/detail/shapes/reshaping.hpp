// Shape rules of the ops that read a shape, or give the same elements another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "regraft/dialects/onnx/detail/shapes/elements.hpp"

namespace regraft::detail::onnx_shapes {

inline void identity(inference& op) { op.output() = op.input(0); }

inline void shape_of(inference& op) {
  const shape& sizes = op.input(0).shape;
  if (!sizes.has_rank()) return set_tensor(op, element_type::i64, shape::of_rank(1));
  const auto rank = static_cast<std::int64_t>(sizes.rank());
  const auto clamped = [&](std::int64_t axis) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  const std::int64_t* end = op.subject().find(onnx_ops::shape::end);
  dims taken = part(sizes, clamped(op[onnx_ops::shape::start]), clamped(end != nullptr ? *end : rank));
  set_tensor(op, element_type::i64, {taken.size()});
  op.output().set_elements(std::move(taken));
}

inline void size_of(inference& op) {
  set_tensor(op, element_type::i64, shape::scalar());
  op.output().set_elements({op.input(0).shape.element_count()});
}

/// The size at `axis` that makes `target` hold `count` elements. It holds where no other size is 0.
inline dim remaining_size(const dim& count, const dims& target, std::size_t axis) {
  return floor_div(count, product(spliced(target, axis, 1, {})));
}

/// Settles the entries of a Reshape's target that are unknown, or that might come to -1 in some run.
inline void settle_doubtful(const shape& source, const dim& count, dims& target) {
  axis_list doubtful;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    if (!provably_nonnegative(target[axis]) && std::ranges::find(source, target[axis]) == source.end())
      doubtful.push_back(axis);
  }
  if (doubtful.empty() || product(target) == count) return;
  for (const std::size_t axis : doubtful) target[axis] = {};
  if (doubtful.size() == 1 && provably_positive(product(spliced(target, doubtful[0], 1, {}))))
    target[doubtful[0]] = remaining_size(count, target, doubtful[0]);
}

/// To the target in input 1, in which a 0 is a size unless `zero_copies`.
inline void reshape_to_target(inference& op, bool zero_copies) {
  const shape& source = op.input(0).shape;
  std::optional<dims> target = op_view(op).list(1);
  if (!target) return set_shape(op, {});
  const dims given = *target;
  std::optional<std::size_t> open;
  for (std::size_t axis = 0; axis < target->size(); ++axis) {
    dim& size = (*target)[axis];
    if (size == -1 && !open) {
      open = axis;
    } else if (size == 0 && zero_copies) {
      if (source.has_rank() && axis >= source.rank())
        return op.contradiction("the input has no axis ", axis, " to copy");
      size = source[axis];
    } else if (size.constant().value_or(0) < 0) {
      return op.contradiction("the target ", given, " is no shape");
    } else if (zero_copies && size.is_known() && may_copy_another_size(source, given, axis)) {
      size = {};
    }
  }
  const bool plain = !open && !source.is_static() && std::ranges::all_of(*target, provably_nonnegative);
  const dim count = plain ? dim() : source.element_count();  // It is dear, and would then tell nothing.
  if (open) {
    // A -1 cannot be solved beside a 0. With `allowzero`, runtimes make a guess.
    for (std::size_t axis = 0; zero_copies && axis < target->size(); ++axis) {
      const dim& size = (*target)[axis];
      const bool copies_no_other =
          source.has_rank() && (axis >= source.rank() || exact_div(source[axis], size).is_known());
      if (!size.is_constant() && copies_no_other) op.require_nonzero(size);
    }
    (*target)[*open] = remaining_size(count, *target, *open);
  } else {
    settle_doubtful(source, count, *target);
  }
  const auto extents = to_ints(*target);
  if (extents && count.is_constant() && checked_product(*extents) != count.value())
    return op.contradiction(count, " elements do not fill the shape ", given);
  set_reshaped(op, std::move(*target));
}

inline void reshape(inference& op) { reshape_to_target(op, op[onnx_ops::reshape::allowzero] == 0); }

inline void flatten(inference& op) {
  const shape& sizes = op.input(0).shape;
  const std::int64_t given = op[onnx_ops::flatten::axis];
  if (!sizes.has_rank()) return set_shape(op, {given == 0 ? dim(1) : dim(), dim()});
  const auto axis = std::cmp_equal(given, sizes.rank()) ? sizes.rank() : input_axis(op, given);
  if (axis) set_reshaped(op, {product(part(sizes, 0, *axis)), product(part(sizes, *axis))});
}

inline void squeeze(inference& op) {
  const shape& sizes = op.input(0).shape;
  for (const std::int64_t axis : listed_axes(op).value_or(ints{})) input_axis(op, axis);
  const auto axes = squeezed_axes(op);
  if (!axes) {
    const bool drops_one = op.input(1).shape.element_count() == 1 && !sizes.sizes().empty();
    return set_shape(op, drops_one ? shape::of_rank(sizes.rank() - 1) : shape());
  }
  dims kept;
  for (std::size_t axis = 0; axis < sizes.rank(); ++axis) {
    if (std::ranges::binary_search(*axes, axis)) {
      op.require_equal(sizes[axis], 1, "a squeezed size and 1");
    } else {
      kept.push_back(sizes[axis]);
    }
  }
  set_reshaped(op, std::move(kept));
}

inline void unsqueeze(inference& op) {
  const shape& sizes = op.input(0).shape;
  const auto listed = op_view(op).list(onnx_ops::unsqueeze::axes, 1);
  if (!listed || !sizes.has_rank()) return set_shape(op, {});
  const std::size_t rank = sizes.rank() + listed->size();
  if (!to_ints(*listed)) return set_shape(op, shape::of_rank(rank));
  const auto axes = unsqueezed_axes(op);
  if (!axes) return op.contradiction("the axes ", *listed, " do not suit rank ", rank);
  dims grown;
  auto next = sizes.begin();
  for (std::size_t axis = 0; axis < rank; ++axis)
    grown.push_back(std::ranges::binary_search(*axes, axis) ? dim(1) : *next++);
  set_reshaped(op, std::move(grown));
}

inline void set_permuted(inference& op, const axis_list& order) {
  dims permuted;
  for (const std::size_t axis : order) permuted.push_back(op.input(0).shape[axis]);
  set_shape(op, std::move(permuted));
  move_elements(op, [&](ints& index) {
    const ints to = index;
    for (std::size_t axis = 0; axis < to.size(); ++axis) index[order[axis]] = to[axis];
  });
}

inline void transpose(inference& op) {
  const auto order = permutation(op);
  if (!order) {
    const ints& listed = op[onnx_ops::transpose::perm];
    if (!listed.empty()) op.contradiction(listed, " is no permutation of the input's axes");
    return set_shape(op, {});
  }
  set_permuted(op, *order);
}

inline void depth_to_space(inference& op) {
  const shape x = of_rank(op, 0, 4);
  const dim block = op[onnx_ops::depth_to_space::blocksize];
  if (!provably_positive(block)) return op.contradiction("the block size is ", block);
  require_multiple(op, x[1], block * block);
  set_shape(op, {x[0], floor_div(x[1], block * block), x[2] * block, x[3] * block});
}

inline void space_to_depth(inference& op) {
  const shape x = of_rank(op, 0, 4);
  const dim block = op[onnx_ops::space_to_depth::blocksize];
  if (!provably_positive(block)) return op.contradiction("the block size is ", block);
  require_multiple(op, x[2], block);
  require_multiple(op, x[3], block);
  set_shape(op, {x[0], x[1] * block * block, floor_div(x[2], block), floor_div(x[3], block)});
}

inline void add_reshaping_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::identity>(needing<1, identity>);
  ops.infer<o::shape>(needing<1, shape_of>);
  ops.infer<o::size>(needing<1, size_of>);
  ops.infer<o::reshape>(needing<2, reshape>);
  ops.infer<o::flatten>(needing<1, flatten>);
  ops.infer<o::squeeze>(needing<1, squeeze>);
  ops.infer<o::unsqueeze>(needing<1, unsqueeze>);
  ops.infer<o::transpose>(needing<1, transpose>);
  ops.infer<o::depth_to_space>(needing<1, depth_to_space>);
  ops.infer<o::space_to_depth>(needing<1, space_to_depth>);
}

}  // namespace regraft::detail::onnx_shapes
