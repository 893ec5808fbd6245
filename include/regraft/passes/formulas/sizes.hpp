// Sizes as values, which are constants wherever inference knows them. Ranks must be known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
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

/// `x` in the shape that `target` holds, in which 0 is a size. That needs opset 14, unless inference shows
/// that no 0 could copy another size.
inline term reshape_by(const term& x, const term& target) {
  using op = onnx_ops::reshape;
  const auto sizes = target.known().elements();
  if (x.rw().scope().opset() < 14 && sizes && std::ranges::count(*sizes, dim(0)) == 0) {
    const term plain = make<op>(x, target);
    if (plain.shape() == shape(*sizes)) return plain;
  }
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

inline term reshape_like(const term& x, const out_port& model) { return reshape_to(x, model.shape(), model); }

/// 0, 1, ... along an axis of `x`, as int64.
inline term positions(const term& x, std::int64_t axis) {
  constexpr std::int64_t most_listed = 512;
  const auto size = x.shape()[axis].constant();
  if (size && *size <= most_listed) return x.rw()[x.rw().constant(make_tensor(axis_range(0, *size)))];
  return make<onnx_ops::range>(0, size_of(x, axis), 1);
}

}  // namespace regraft::formulas
