// Gives a value another shape in at most one node, without computing the target at run time.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regraft/passes/onnx_builders.hpp"

namespace regraft::helpers {

/// A Reshape target of sizes, zeros that copy and at most one -1, that turns `from` into `to` on every run.
/// A -1 cannot be solved where another size is 0, so those must be provably positive.
inline std::optional<ints> constant_target(const shape& from, const shape& to) {
  if (!to.has_rank()) return std::nullopt;
  ints target;
  bool others_positive = true;
  for (const dim& size : to) {
    const bool copied = size == from[target.size()];
    if (size == 0 && !copied) return std::nullopt;
    target.push_back(size.is_constant() ? size.value() : (copied ? 0 : -1));
    others_positive = others_positive && (target.back() == -1 || provably_positive(size));
  }
  const auto solved = std::ranges::count(target, -1);
  return solved == 0 || (solved == 1 && others_positive) ? std::optional(target) : std::nullopt;
}

/// The axes of size 1 that, taken out of `longer`, leave `shorter`.
inline std::optional<ints> extra_unit_axes(const shape& longer, const shape& shorter) {
  if (!longer.has_rank() || !shorter.has_rank() || longer.rank() <= shorter.rank()) return std::nullopt;
  ints axes;
  for (std::size_t axis = 0; axis < longer.rank(); ++axis) {
    if (longer[axis] == shorter[axis - axes.size()]) continue;
    if (longer[axis] != 1) return std::nullopt;
    axes.push_back(static_cast<std::int64_t>(axis));
  }
  return longer.rank() - axes.size() == shorter.rank() ? std::optional(axes) : std::nullopt;
}

/// For each axis of `coarse`, the adjacent axes of `fine` that it merges; nothing if it does more than merge.
inline std::optional<std::vector<std::vector<std::size_t>>> merged_axes(const shape& fine,
                                                                        const shape& coarse) {
  if (!fine.has_rank() || coarse.sizes().empty()) return std::nullopt;
  std::vector<std::vector<std::size_t>> groups(coarse.rank());
  std::size_t next = 0;
  for (std::size_t axis = 0; axis < coarse.rank(); ++axis) {
    for (dim merged = 1; merged != coarse[axis]; merged *= fine[next++]) {
      if (next == fine.rank()) return std::nullopt;
      groups[axis].push_back(next);
    }
  }
  for (; next < fine.rank() && fine[next] == 1; ++next) groups.back().push_back(next);
  return next == fine.rank() ? std::optional(groups) : std::nullopt;
}

/// `data` itself, or a Reshape, Unsqueeze, Squeeze or Flatten of it, in the shape `to`. The caller knows it
/// to have the shape `from`, of as many elements. Null if none of them can do it.
inline out_port make_reshaped(rewriter& rw, const out_port& data, const shape& from, const shape& to) {
  if (from == to) return data;
  const auto target = constant_target(from, to);
  if (target && rw.takes<onnx_ops::reshape>()) return rw.make<onnx_ops::reshape>(data, *target);
  // Reshape takes floats of 8 bits from opset 19. The others do so later, and not in ONNX Runtime.
  const bool any_op = rw.scope().opset() < 19 || is_computable(data.element());
  if (const auto axes = extra_unit_axes(to, from); axes && any_op && rw.takes<onnx_ops::unsqueeze>())
    return make_with_axes<onnx_ops::unsqueeze>(rw, data, *axes);
  if (const auto axes = extra_unit_axes(from, to); axes && any_op && rw.takes<onnx_ops::squeeze>())
    return make_with_axes<onnx_ops::squeeze>(rw, data, *axes);
  if (target) return rw.make<onnx_ops::reshape>(data, *target);
  if (const auto sizes = to.extents(); sizes && rw.scope().opset() >= 14) {
    return make_literal_reshape(rw, data, rw.constant(make_tensor(*sizes)));
  }
  const std::span<const dim> sizes = from.sizes();
  const bool may_flatten =
      any_op && to.has_rank(2) && from.has_rank() && rw.scope().opset() >= 9 && rw.takes<onnx_ops::flatten>();
  for (std::size_t axis = 0; may_flatten && axis <= sizes.size(); ++axis) {
    if (product(sizes.first(axis)) == to[0] && product(sizes.subspan(axis)) == to[1]) {
      return rw.make<onnx_ops::flatten>(data, onnx_ops::flatten::axis = static_cast<std::int64_t>(axis));
    }
  }
  return {};
}

inline out_port make_reshaped(rewriter& rw, const out_port& data, const shape& to) {
  return make_reshaped(rw, data, shape(data.shape()), to);
}

/// Replaces `old` by `data` in the shape of `old`.
inline outcome replace_with_reshaped(rewriter& rw, node old, const out_port& data) {
  const out_port reshaped = make_reshaped(rw, data, shape(old.out().shape()));
  return reshaped ? rw.replace(old, reshaped) : refuse("no constant target gives the shape");
}

}  // namespace regraft::helpers
