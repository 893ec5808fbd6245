// What the shape rules share: checks on a node's inputs, and ways to state its outputs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/dialects/onnx/semantics.hpp"

namespace regraft::detail::onnx_shapes {

using namespace onnx_semantics;

/// `Rule`, for an op whose first `Count` inputs are not optional.
template <std::size_t Count, shape_rule Rule>
void needing(inference& op) {
  for (std::size_t index = 0; index < Count; ++index) {
    if (!op.has_input(index)) return op.contradiction("input ", index, " is missing");
  }
  Rule(op);
}

inline void set_tensor(inference& op, element_type element, shape sizes = {}, std::size_t output = 0) {
  for (const dim& size : sizes) {
    if (size.constant().value_or(0) < 0) op.contradiction("the output would have the shape ", sizes);
  }
  op.output(output) = tensor_type(element, std::move(sizes));
}

/// Output 0 has the element type of input 0.
inline void set_shape(inference& op, shape sizes) { set_tensor(op, op.input(0).element, std::move(sizes)); }

inline void like_input(inference& op) { set_shape(op, op.input(0).shape); }

/// The type that an attribute such as `to` or `dtype` names.
inline element_type element_numbered(std::int64_t number) {
  const bool valid = number > 0 && number <= std::numeric_limits<std::int32_t>::max();
  return valid ? static_cast<element_type>(number) : element_type::unknown;
}

template <class Op>
element_type element_or(const inference& op, const attribute_key<Op, std::int64_t>& key,
                        element_type fallback) {
  const std::int64_t* given = op.subject().find(key);
  return given != nullptr && *given != 0 ? element_numbered(*given) : fallback;
}

inline element_type require_same_element(inference& op, element_type a, element_type b) {
  if (a == element_type::unknown) return b;
  if (b != element_type::unknown && a != b) op.contradiction("the element types differ: ", a, " and ", b);
  return a;
}

/// The element type that the inputs from `first` on must share.
inline element_type common_element(inference& op, std::size_t first = 0) {
  element_type element = element_type::unknown;
  for (std::size_t index = first; index < op.input_count(); ++index)
    element = require_same_element(op, element, op.input(index).element);
  return element;
}

/// Whether the input's rank is known and lies between `least` and `most`. Another is a contradiction.
inline bool ranked(inference& op, std::size_t input, std::size_t least,
                   std::size_t most = std::numeric_limits<std::size_t>::max()) {
  const shape& sizes = op.input(input).shape;
  if (!sizes.has_rank()) return false;
  if (sizes.rank() >= least && sizes.rank() <= most) return true;
  op.contradiction("input ", input, " cannot have rank ", sizes.rank());
  return false;
}

/// The shape of an input that must have `rank`. Its sizes are unknown if the input is absent.
inline shape of_rank(inference& op, std::size_t input, std::size_t rank) {
  return ranked(op, input, rank, rank) ? op.input(input).shape : shape::of_rank(rank);
}

inline std::optional<std::size_t> require_axis(inference& op, std::int64_t axis, std::size_t rank) {
  const auto found = normalize_axis(axis, rank);
  if (!found) op.contradiction("axis ", axis, " is out of range for rank ", rank);
  return found;
}

/// `axis` of input 0 counted from the front, if its rank is known.
inline std::optional<std::size_t> input_axis(inference& op, std::int64_t axis) {
  const shape& sizes = op.input(0).shape;
  return sizes.has_rank() ? require_axis(op, axis, sizes.rank()) : std::nullopt;
}

/// The axes that an `axes` attribute names, or all of them if it is empty.
inline std::optional<axis_list> require_axes(inference& op, const ints& listed, std::size_t rank) {
  auto axes = listed.empty() ? axes_between(0, rank) : normalize_axes(listed, rank);
  if (!axes) op.contradiction("the axes ", listed, " do not suit rank ", rank);
  return axes;
}

/// The value of an input that must hold one integer.
inline dim scalar_input(inference& op, std::size_t input) {
  const facts& known = op.input(input);
  if (provably_different(known.shape.element_count(), 1))
    op.contradiction("input ", input, " must hold one element");
  const auto items = known.elements();
  return items && items->size() == 1 ? items->front() : dim();
}

/// The values of an input that must hold `count` integers.
inline dims list_input(inference& op, std::size_t input, std::size_t count) {
  if (provably_different(op.input(input).shape.element_count(), count))
    op.contradiction("input ", input, " must hold ", count, " elements");
  const auto items = op_view(op).list(input);
  return items && items->size() == count ? *items : dims(count);
}

inline void require_multiple(inference& op, const dim& size, const dim& factor) {
  if (size.is_constant() && floor_mod(size, factor) != 0)
    op.contradiction(size, " is no multiple of ", factor);
}

inline shape require_same_shape(inference& op, const shape& a, const shape& b) {
  if (!a.has_rank() || !b.has_rank()) return a.has_rank() ? a : b;
  if (a.rank() != b.rank()) op.contradiction("the ranks differ: ", a.rank(), " and ", b.rank());
  dims sizes;
  for (std::size_t axis = 0; axis < a.rank(); ++axis)
    sizes.push_back(op.require_equal(a[axis], b[axis], "the sizes"));
  return sizes;
}

inline dim require_broadcast(inference& op, const dim& a, const dim& b) {
  if (a == b || b == 1) return a;
  const bool neither_stretches = provably_different(a, 1) && provably_different(b, 1);
  return neither_stretches ? op.require_equal(a, b, "the sizes to broadcast") : broadcast(a, b);
}

inline shape require_broadcast(inference& op, const shape& a, const shape& b) {
  if (!a.has_rank() || !b.has_rank()) return {};
  if (b.rank() == 0 || a == b) return a;
  if (a.rank() < b.rank()) return require_broadcast(op, b, a);
  dims sizes = a.sizes();
  const std::size_t offset = a.rank() - b.rank();
  for (std::size_t axis = 0; axis < b.rank(); ++axis)
    sizes[offset + axis] = require_broadcast(op, a[offset + axis], b[axis]);
  return sizes;
}

/// States that an input broadcasts to `target` without changing it.
inline void require_stretchable(inference& op, std::size_t input, const shape& target) {
  if (!target.has_rank() || !ranked(op, input, 0, target.rank())) return;
  const shape& sizes = op.input(input).shape;
  for (std::size_t axis = 0; axis < sizes.rank(); ++axis) {
    if (provably_different(sizes[axis], 1))
      op.require_equal(target[target.rank() - sizes.rank() + axis], sizes[axis], "the sizes to broadcast");
  }
}

/// The sizes from axis `first` up to, and without, `last`.
inline dims part(const shape& sizes, std::size_t first,
                 std::size_t last = std::numeric_limits<std::size_t>::max()) {
  last = std::min(last, sizes.sizes().size());
  if (first >= last) return {};
  return {sizes.begin() + static_cast<std::ptrdiff_t>(first),
          sizes.begin() + static_cast<std::ptrdiff_t>(last)};
}

inline dims joined(dims front, const dims& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

/// `sizes` with `middle` in place of `count` sizes from `axis` on.
inline dims spliced(const shape& sizes, std::size_t axis, std::size_t count, const dims& middle) {
  return joined(joined(part(sizes, 0, axis), middle), part(sizes, axis + count));
}

inline dims with_size(const shape& sizes, std::size_t axis, const dim& size) {
  return spliced(sizes, axis, 1, {size});
}

/// The same rank and no sizes.
inline shape rank_only(const shape& sizes) {
  return sizes.has_rank() ? shape::of_rank(sizes.rank()) : shape();
}

inline dim total(const dims& sizes) {
  dim sum = 0;
  for (const dim& size : sizes) sum += size;
  return sum;
}

}  // namespace regraft::detail::onnx_shapes
