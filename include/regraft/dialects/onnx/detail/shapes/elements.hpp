// Follows the elements of small integer tensors through the ops that compute shapes.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

/// A small integer tensor whose elements may be symbolic.
struct grid {
  ints extents;
  dims items;

  static std::optional<grid> of(const facts& known) {
    auto elements = known.elements();
    if (!elements) return std::nullopt;
    return grid{known.shape.extents().value_or(ints{}), std::move(*elements)};
  }

  /// `index` may have more axes, as in broadcasting.
  [[nodiscard]] std::size_t offset(const ints& index) const {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const std::int64_t along = index[index.size() - extents.size() + axis];
      position = (position * extents[axis]) + (extents[axis] == 1 ? 0 : along);
    }
    return static_cast<std::size_t>(position);
  }

  [[nodiscard]] const dim& at(const ints& index) const { return items[offset(index)]; }
};

/// Steps `index` on in row-major order.
inline void advance(ints& index, const ints& extents) {
  for (std::size_t axis = index.size(); axis-- > 0;) {
    if (++index[axis] != extents[axis]) return;
    index[axis] = 0;
  }
}

/// Sets each element of an output, whose shape is set, to `element_at(index)`.
template <std::invocable<const ints&> ElementAt>
void fill(inference& op, const ElementAt& element_at, std::size_t output = 0) {
  std::optional<grid> made = op.contradicted() ? std::nullopt : grid::of(op.output(output));
  if (!made) return;
  ints index(made->extents.size());
  for (dim& item : made->items) {
    item = element_at(index);
    advance(index, made->extents);
  }
  op.output(output).set_elements(std::move(made->items));
}

/// Fills an output from input 0. `locate` turns an index of the output into one of the input.
template <std::invocable<ints&> Locate>
void move_elements(inference& op, const Locate& locate, std::size_t output = 0) {
  const auto source = grid::of(op.input(0));
  if (!source || source->items.empty()) return;
  const auto element_at = [&](ints index) {
    locate(index);
    return source->at(index);
  };
  fill(op, element_at, output);
}

/// Output 0 has the elements of input 0, in the same order.
inline void set_reshaped(inference& op, shape sizes) {
  set_shape(op, std::move(sizes));
  if (auto items = op.input(0).elements(); items && !op.contradicted())
    op.output().set_elements(std::move(*items));
}

/// `item` where an `element` holds it without wrapping, and else unknown. Sizes, and what a model computes
/// from them with modest numbers, are taken to fit 32 and 64 bits.
inline dim unless_wrapping(const dim& item, element_type element) {
  if (!item.is_known() || item.is_constant()) return item;
  if (element == element_type::i64 || element == element_type::i32) {
    const std::int64_t modest = std::int64_t{1} << (bit_width(element) / 2);
    const auto is_modest = [&](const term& piece) {
      return piece.coefficient <= modest && piece.coefficient >= -modest;
    };
    return std::ranges::all_of(terms_of(item), is_modest) ? item : dim();
  }
  const int bits = std::min(bit_width(element) - (is_signed_integer(element) ? 1 : 0), 62);
  const bool fits = provably_nonnegative(item) && provably_less(item, std::int64_t{1} << bits);
  return fits ? item : dim();
}

/// 1 or 0, or unknown if neither is proved.
inline dim truth(bool proved, bool refuted) {
  if (proved) return 1;
  return refuted ? dim(0) : dim();
}

/// The quotient rounded toward zero, as Div computes it.
inline dim truncating_div(const dim& a, const dim& b) {
  if (b == 0 || !b.is_known()) return {};
  if (!provably_nonnegative(b)) return provably_positive(-b) ? -truncating_div(a, -b) : dim();
  if (dim exact = exact_div(a, b); exact.is_known()) return exact;
  return floor_div(max(a, 0), b) - floor_div(max(-a, 0), b);
}

}  // namespace regraft::detail::onnx_shapes
