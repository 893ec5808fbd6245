// Sizes as values, which are constants wherever inference knows them. Ranks must be known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "regraft/passes/formulas/movement.hpp"
#include "regraft/passes/helpers/reshaping.hpp"

namespace regraft::formulas {

inline term shape_of(const term& x) {
  const auto extents = x.shape().extents();
  return extents ? x.rw()[x.rw().constant(make_tensor(*extents))] : make<onnx_ops::shape>(x);
}

/// As a scalar.
inline term size_of(const term& x, std::int64_t axis) {
  const auto size = x.shape()[axis].constant();
  return size ? x.rw()[x.rw().constant(make_scalar(*size))] : gather(shape_of(x), from_front(axis, x));
}

/// A constant vector of int64, for the rewrite that `beside` belongs to.
inline term numbers(const term& beside, const ints& values) {
  return beside.rw()[beside.rw().constant(make_tensor(values))];
}

/// The sizes of the axes from `first` up to, and without, `end`, as a vector.
inline term sizes_of(const term& x, std::int64_t first, std::int64_t end) {
  const auto sizes = std::span(x.shape().sizes()).first(static_cast<std::size_t>(end));
  if (const auto known = to_ints(sizes.subspan(static_cast<std::size_t>(first)))) return numbers(x, *known);
  return end - first == rank_of(x) ? shape_of(x) : gather(shape_of(x), axis_range(first, end));
}

/// The product of the sizes of `axes`, as a vector of one element.
inline term count_of(const term& x, const ints& axes) {
  std::optional<term> total;
  for (const std::int64_t listed : axes) {
    const std::int64_t axis = from_front(listed, x);
    total = total ? folded(*total * sizes_of(x, axis, axis + 1)) : sizes_of(x, axis, axis + 1);
  }
  return total ? *total : numbers(x, {1});
}

/// Vectors of sizes, one after the other.
inline term size_list(std::vector<term> parts) {
  const term any = parts.at(0);
  std::erase_if(parts, [](const term& part) { return part.shape()[0] == 0; });
  return parts.empty() ? any : folded(concat(parts));
}

/// `size` as a vector of one element. Null unless it is a number times sizes of `sources`, perhaps divided by
/// another number.
inline term size_as_value(const dim& size, std::initializer_list<term> sources) {
  rewriter& rw = sources.begin()->rw();
  if (size.is_constant()) return rw[rw.constant(make_tensor(ints{size.value()}))];
  const auto own_size = [](const term& x, std::size_t axis) {
    return gather(shape_of(x), ints{static_cast<std::int64_t>(axis)});
  };
  for (const term& x : sources) {
    for (std::size_t axis = 0; axis < x.shape().rank(); ++axis) {
      const auto divisor = exact_div(x.shape()[axis], size).constant();
      if (x.shape()[axis] == size) return own_size(x, axis);
      if (divisor > 1) return own_size(x, axis) / *divisor;
    }
  }
  dim rest = size;
  std::optional<term> total;
  for (const term& x : sources) {
    for (std::size_t axis = 0; axis < x.shape().rank(); ++axis) {
      const dim quotient = exact_div(rest, x.shape()[axis]);
      if (x.shape()[axis].is_constant() || !quotient.is_known()) continue;
      rest = quotient;
      total = total ? *total * own_size(x, axis) : own_size(x, axis);
    }
  }
  if (!total || !rest.is_constant()) return rw[out_port()];
  return rest == 1 ? *total : *total * rest.value();
}

/// `sizes` as a vector. Null if `size_as_value` is for one of them.
inline term sizes_as_value(const dims& sizes, std::initializer_list<term> sources) {
  rewriter& rw = sources.begin()->rw();
  if (const auto numbers = to_ints(sizes)) return rw[rw.constant(make_tensor(*numbers))];
  for (const term& x : sources) {
    if (x.shape() == shape(sizes)) return shape_of(x);
  }
  std::vector<term> parts;
  for (const dim& size : sizes) {
    parts.push_back(size_as_value(size, sources));
    if (!parts.back()) return parts.back();
  }
  return concat(parts);
}

/// Whether a Reshape without `allowzero` gives `to`: wherever that has a 0, which copies, so has `from`.
inline bool copies_only_zeros(const shape& from, const dims& to) {
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    if (!provably_different(to[axis], 0) && !provably_positive(exact_div(to[axis], from[axis]))) return false;
  }
  return true;
}

/// `x` in the shape that `target` holds, in which 0 is a size. Before opset 14 that may need `allowzero`,
/// which only the legalizer can do without.
inline term reshape_by(const term& x, const term& target) {
  using op = onnx_ops::reshape;
  const auto sizes = target.known().elements();
  if (const auto extents = sizes ? to_ints(*sizes) : std::nullopt; extents && x.value())
    return x.shape() == shape(*extents) ? x : in_place_of(x, x.value().reshaped(*extents));
  if (const out_port made = sizes ? helpers::make_reshaped(x.rw(), x, *sizes) : out_port())
    return x.rw()[made];
  if (x.rw().scope().opset() < 14 && sizes && copies_only_zeros(x.shape(), *sizes))
    return make<op>(x, target);
  return make<op>(x, target, op::allowzero = 1);
}

/// `x` in the shape `to`, of as many elements, without a computed target where that can be. Otherwise the
/// sizes come from `x` and `other`. Null if they cannot.
inline term reshape_to(const term& x, const shape& to, const out_port& other = {}) {
  if (const auto extents = to.extents(); extents && x.value() && x.shape() != to)
    return in_place_of(x, x.value().reshaped(*extents));
  if (const out_port made = helpers::make_reshaped(x.rw(), x, to)) return x.rw()[made];
  const term target = to.has_rank() ? sizes_as_value(to.sizes(), {x, other ? x.rw()[other] : x}) : x.rw()[{}];
  return target ? reshape_by(x, target) : target;
}

inline term reshape_like(const term& x, const out_port& model) {
  return reshape_by(x, shape_of(x.rw()[model]));
}

/// `x` with axes of the given `sizes` in place of those from `first` up to, and without, `end`.
inline term replace_axes(const term& x, std::int64_t first, std::int64_t end, const term& sizes) {
  return reshape_by(x, size_list({sizes_of(x, 0, first), sizes, sizes_of(x, end, rank_of(x))}));
}

inline term merge_axes(const term& x, std::int64_t first, std::int64_t end) {
  return end == first + 1 ? x : replace_axes(x, first, end, count_of(x, axis_range(first, end)));
}

/// Makes several axes of one. Their sizes are positive, but for one -1 that stands for the rest.
inline term split_axis(const term& x, std::int64_t axis, const ints& sizes) {
  std::int64_t given = 1;
  for (const std::int64_t size : sizes) given *= size < 0 ? 1 : size;
  std::vector<term> parts;
  for (const std::int64_t size : sizes)
    parts.push_back(size < 0 ? folded(count_of(x, {axis}) / given) : numbers(x, {size}));
  return replace_axes(x, from_front(axis, x), from_front(axis, x) + 1, size_list(parts));
}

/// A tensor of the given sizes in which each element is the scalar `value`.
inline term filled(const term& sizes, const tensor& value) {
  return make<onnx_ops::constant_of_shape>(sizes, onnx_ops::constant_of_shape::value = value.reshaped({1}));
}

/// 0, 1, ... up to, and without, the scalar `count`, as int64.
inline term counting(const term& count) {
  constexpr std::int64_t most_listed = 512;
  const auto known = count.known().integers();
  if (known && known->at(0) <= most_listed) return numbers(count, axis_range(0, known->at(0)));
  return make<onnx_ops::range>(0, count, 1);
}

/// 0, 1, ... along an axis of `x`.
inline term positions(const term& x, std::int64_t axis) { return counting(size_of(x, axis)); }

/// The same, shaped to broadcast with `x`.
inline term coordinates(const term& x, std::int64_t axis) {
  return along_axis(positions(x, axis), from_front(axis, x), rank_of(x));
}

}  // namespace regraft::formulas
