// Ops that depend on how elements compare. None has a defined result where there is a NaN.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/definition.hpp"

namespace regraft::detail::evaluators {

/// An i64 tensor whose elements compare as those of `x` do, or the other way round.
inline tensor order_keys(const tensor& x, bool descending = false) {
  if (!x || !is_computable(x.element())) return {};
  ints keys;
  if (is_floating(x.element())) {
    for (const double value : to_vector<double>(x)) {
      if (std::isnan(value)) return {};
      const auto size = std::bit_cast<std::int64_t>(std::abs(value));
      keys.push_back(value < 0 ? -size : size);
    }
  } else {
    keys = to_vector<std::int64_t>(x);
  }
  for (std::int64_t& key : keys) {
    if (x.element() == element_type::u64) key = add(key, std::numeric_limits<std::int64_t>::min());
    if (descending) key = subtract(std::int64_t{-1}, key);
  }
  return make_tensor(element_type::i64, x.extents(), keys);
}

/// Where along `axes` the least key lies. Of several, the first or the last.
inline tensor position_of_least(const tensor& keys, const axis_list& axes, bool last = false) {
  if (!keys || keys.size() == 0) return {};
  return reduced<std::int64_t>(keys, axes, [&](const line<std::int64_t>& values) {
    const auto better = [&](std::int64_t a, std::int64_t b) { return last ? a <= b : a < b; };
    const ints& row = values.storage();
    std::size_t best = 0;
    for (std::size_t index = 1; index < row.size(); ++index)
      best = better(row[index], row[best]) ? index : best;
    return best;
  });
}

inline tensor arg_extreme(evaluation& op) {
  const auto axes = onnx_semantics::reduced_axes(op);
  const tensor keys = order_keys(op.input(0), op.subject().is<onnx_ops::arg_max>());
  return axes ? position_of_least(keys, *axes, op[onnx_ops::arg_max::select_last_index] != 0) : tensor();
}

inline tensor hardmax(evaluation& op) {
  const tensor& x = op.input(0);
  const auto axes = onnx_semantics::softmax_axes(op);
  const tensor winners = axes ? position_of_least(order_keys(x, true), *axes) : tensor();
  if (!axes || !winners) return {};
  const tensor columns = make_tensor(counting(x.size() / winners.size()));
  const tensor rows =
      zipped<std::int64_t>(x.element(), extended(flat(winners), 2), columns, std::equal_to<>());
  return from_rows(rows, *axes, x.extents());
}

inline tensor top_k(evaluation& op) {
  const tensor& x = op.input(0);
  const ints extents = result_extents(op);
  const auto axis = axis_of(op, onnx_ops::top_k::axis);
  if (!axis || extents.size() != x.rank()) return {};
  const std::int64_t k = extents[*axis];
  const std::int64_t size = x.extents()[*axis];
  // Unsorted, the order is the runtime's choice.
  if (k < 1 || k > size || (k > 1 && op[onnx_ops::top_k::sorted] == 0)) return {};
  ints positions;
  const auto rank = [&](line<std::int64_t>& keys) {
    ints order = counting(size);
    const ints& row = keys.storage();
    std::partial_sort(order.begin(), order.begin() + k, order.end(), [&](std::int64_t a, std::int64_t b) {
      return std::pair(row[as_size(a)], a) < std::pair(row[as_size(b)], b);
    });
    order.resize(as_size(k));
    const std::int64_t start = std::ssize(positions) / k * size;
    for (const std::int64_t index : order) positions.push_back(start + index);
    keys.resize({order.size()});
    keys.storage() = order;
  };
  const tensor keys = order_keys(x, op[onnx_ops::top_k::largest] != 0);
  deliver(op, 1,
          from_rows(map_rows<std::int64_t>(element_type::i64, keys, {*axis}, rank, k), {*axis}, extents));
  return from_rows(taken(flat(to_rows(x, {*axis})), 0, positions), {*axis}, extents);
}

inline bool unique(evaluation& op) {
  if (!has_usable_inputs(op, 1)) return false;
  const bool flattens = op.subject().find(onnx_ops::unique::axis) == nullptr;
  const tensor x = flattens ? flat(op.input(0)) : op.input(0);
  const auto axis = flattens ? 0 : axis_of(op, onnx_ops::unique::axis);
  if (!axis) return false;
  axis_list others = moved_last({*axis}, x.rank());
  others.pop_back();
  const tensor keys = to_rows(order_keys(x), others);
  if (!keys) return false;
  const std::int64_t length = keys.extents()[1];
  std::map<ints, ints> occurrences;
  for (std::int64_t slice = 0; slice < keys.extents()[0]; ++slice) {
    occurrences[read_line<std::int64_t>(keys, slice * length, length).storage()].push_back(slice);
  }
  std::vector<ints> groups;
  groups.reserve(occurrences.size());
  for (auto& [key, slices] : occurrences) groups.push_back(std::move(slices));
  if (op[onnx_ops::unique::sorted] == 0) std::sort(groups.begin(), groups.end());
  ints firsts;
  ints counts;
  ints inverse(as_size(keys.extents()[0]));
  for (const ints& group : groups) {
    for (const std::int64_t slice : group) inverse[as_size(slice)] = std::ssize(firsts);
    firsts.push_back(group.front());
    counts.push_back(std::ssize(group));
  }
  op.set_output(1, make_tensor(firsts));
  op.set_output(2, make_tensor(inverse));
  op.set_output(3, make_tensor(counts));
  return op.set_output(0, taken(x, *axis, firsts));
}

inline void add_ordering(dialect& ops) {
  ops.evaluate<onnx_ops::unique>(unique);
  define<onnx_ops::arg_max, arg_extreme>(ops);
  define<onnx_ops::arg_min, arg_extreme>(ops);
  define<onnx_ops::hardmax, hardmax>(ops);
  define<onnx_ops::top_k, top_k>(ops);
}

}  // namespace regraft::detail::evaluators
