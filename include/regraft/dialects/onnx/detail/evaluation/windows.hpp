// Convolution and pooling. Both first lay the elements under each window side by side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/ordering.hpp"
#include "regraft/dialects/onnx/detail/evaluation/products.hpp"
#include "regraft/dialects/onnx/detail/evaluation/reductions.hpp"
#include "regraft/dialects/onnx/semantics/window.hpp"

namespace regraft::detail::evaluators {

/// What a window reads at each place in the kernel (the rows) for each output position (the columns).
struct window_taps {
  std::int64_t kernel = 1;
  std::int64_t outputs = 1;
  /// The number of elements in one channel of the input.
  std::int64_t inputs = 1;
  /// A position within the channel, or `inputs` for padding, or `inputs + 1` for a place beyond that too.
  ints positions{0};
};

/// The taps along one axis of `size` elements.
inline std::optional<window_taps> axis_taps(const onnx_semantics::window_axis& axis, std::int64_t size,
                                            bool transposes) {
  const auto before = axis.pads.before.constant();
  const auto after = axis.pads.after.constant();
  const auto count = axis.output.constant();
  if (!before || !after || !count || !is_manageable({axis.kernel, *count}, most_unbacked_elements))
    return std::nullopt;
  window_taps taps{axis.kernel, *count, size, {}};
  for (std::int64_t k = 0; k < axis.kernel; ++k) {
    for (std::int64_t output = 0; output < *count; ++output) {
      std::int64_t position = (output * axis.stride) - *before + (k * axis.dilation);
      if (transposes) {
        const std::int64_t spread = output + *before - (k * axis.dilation);
        position = spread % axis.stride == 0 ? spread / axis.stride : -1;
      }
      if (position < 0 || position >= size) position = position < size + *after ? size : size + 1;
      taps.positions.push_back(position);
    }
  }
  return taps;
}

inline window_taps nested_taps(const window_taps& outer, const window_taps& inner) {
  window_taps taps{
      outer.kernel * inner.kernel, outer.outputs * inner.outputs, outer.inputs * inner.inputs, {}};
  const ints extents{outer.kernel, inner.kernel, outer.outputs, inner.outputs};
  const ints outer_index = strided_positions(extents, {outer.outputs, 0, 1, 0});
  taps.positions = strided_positions(extents, {0, inner.outputs, 0, 1});
  for (std::size_t index = 0; index < outer_index.size(); ++index) {
    const std::int64_t high = outer.positions[as_size(outer_index[index])];
    const std::int64_t low = inner.positions[as_size(taps.positions[index])];
    const std::int64_t outside = std::max(high - outer.inputs, low - inner.inputs);
    taps.positions[index] = outside >= 0 ? taps.inputs + outside : (high * inner.inputs) + low;
  }
  return taps;
}

inline std::optional<window_taps> taps_of(const evaluation& op) {
  const auto axes = onnx_semantics::window_axes(op);
  if (!axes) return std::nullopt;
  window_taps taps;
  for (std::size_t axis = 0; axis < axes->size(); ++axis) {
    const auto next = axis_taps((*axes)[axis], op.input(0).extents()[axis + 2],
                                op.subject().is<onnx_ops::conv_transpose>());
    if (!next ||
        !is_manageable({taps.kernel, taps.outputs, next->kernel, next->outputs}, most_unbacked_elements))
      return std::nullopt;
    taps = nested_taps(taps, *next);
  }
  return taps;
}

/// The windows of `x` as [batch, channel, kernel, output], with `fill` where they leave it.
inline tensor unfolded(const tensor& x, const window_taps& taps, const tensor& fill) {
  if (!x) return {};
  const std::int64_t batch = x.extents()[0];
  const std::int64_t channels = x.extents()[1];
  const tensor planes = padded(reshaped(x, {batch, channels, taps.inputs}), 2, 0, 2, fill);
  return reshaped(taken(planes, 2, taps.positions), {batch, channels, taps.kernel, taps.outputs});
}

/// The op's convolution, plain or transposed, of other operands in its inputs' shapes: [batch, map, output].
inline tensor convolved(const evaluation& op, const tensor& x, const tensor& weights) {
  const auto taps = taps_of(op);
  const std::int64_t groups = op[onnx_ops::conv::group];
  if (!taps || !x || !weights || groups < 1) return {};
  const ints& stored = weights.extents();
  const std::int64_t depth = x.extents()[1] / groups * taps->kernel;
  tensor filters = reshaped(weights, {groups, stored[0] / groups, stored[1], taps->kernel});
  if (op.subject().is<onnx_ops::conv_transpose>()) filters = permuted(filters, {0, 2, 1, 3});
  if (!filters) return {};
  const std::int64_t maps = filters.extents()[1];
  const tensor columns =
      reshaped(unfolded(x, *taps, zeros(x.element(), {})), {x.extents()[0], groups, depth, taps->outputs});
  return reshaped(matrix_product(reshaped(filters, {groups, maps, depth}), columns),
                  {x.extents()[0], groups * maps, taps->outputs});
}

inline tensor convolution(evaluation& op) {
  const tensor result = convolved(op, op.input(0), op.input(1));
  return op.has_input(2) ? plus(result, extended(real(op.input(2)), 2)) : result;
}

inline tensor average_pool(evaluation& op) {
  const auto taps = taps_of(op);
  if (!taps) return {};
  const bool counts_padding = op[onnx_ops::average_pool::count_include_pad] != 0;
  // Where `ceil_mode` reaches beyond the padding, ONNX's tests count that part and ONNX Runtime does not.
  if (counts_padding && std::ranges::max(taps->positions) > taps->inputs) return {};
  ints counts(as_size(taps->outputs));
  for (std::size_t index = 0; index < taps->positions.size(); ++index) {
    if (counts_padding || taps->positions[index] < taps->inputs) ++counts[index % counts.size()];
  }
  if (std::ranges::find(counts, 0) != counts.end()) return {};
  return over(sum_over(unfolded(real(op.input(0)), *taps, make_scalar(0.0)), {2}), make_tensor(counts));
}

inline tensor lp_pool(evaluation& op) {
  const auto taps = taps_of(op);
  if (!taps) return {};
  return norm_over(unfolded(real(op.input(0)), *taps, make_scalar(0.0)), {2},
                   static_cast<double>(op[onnx_ops::lp_pool::p]));
}

/// Puts in place of each padded tap one of the same window that is inside, which changes no maximum.
inline bool replace_padding(window_taps& taps) {
  for (std::size_t output = 0; output < as_size(taps.outputs); ++output) {
    std::int64_t first = taps.inputs;
    for (std::size_t tap = output; tap < taps.positions.size(); tap += as_size(taps.outputs)) {
      first = std::min(first, taps.positions[tap]);
    }
    if (first == taps.inputs) return false;
    for (std::size_t tap = output; tap < taps.positions.size(); tap += as_size(taps.outputs)) {
      if (taps.positions[tap] >= taps.inputs) taps.positions[tap] = first;
    }
  }
  return true;
}

/// MaxPool's second output.
inline tensor maximum_positions(const evaluation& op, const window_taps& taps, const tensor& windows) {
  auto winners = integers(position_of_least(order_keys(windows, true), {2}));
  if (!winners) return {};
  const ints& extents = op.input(0).extents();
  const ints spatial(extents.begin() + 2, extents.end());
  ints strides = row_major_strides(spatial);
  if (op[onnx_ops::max_pool::storage_order] != 0) {
    for (std::size_t axis = 0; axis < spatial.size(); ++axis) strides[axis] = volume(spatial, 0, axis);
  }
  const ints numbers = strided_positions(spatial, strides);
  for (std::int64_t index = 0; std::int64_t& winner : *winners) {
    const std::int64_t position = taps.positions[as_size((winner * taps.outputs) + (index % taps.outputs))];
    winner = (index++ / taps.outputs * taps.inputs) + numbers[as_size(position)];
  }
  return make_tensor(*winners);
}

/// ONNX Runtime's pools start from the lowest finite value, so they never give minus infinity.
inline tensor pooled_maximum(const tensor& x, const axis_list& axes) {
  return unless_any(maximum_over(x, axes), [](double value) { return value == -infinity; });
}

inline tensor max_pool(evaluation& op) {
  auto taps = taps_of(op);
  if (!taps || !replace_padding(*taps)) return {};
  const tensor windows = unfolded(op.input(0), *taps, zeros(op.input(0).element(), {}));
  if (op.output_count() > 1) deliver(op, 1, maximum_positions(op, *taps, windows));
  return pooled_maximum(windows, {2});
}

template <axis_function Function>
tensor global_pool(evaluation& op) {
  return op.input(0).size() > 0 ? Function(op.input(0), axes_between(2, op.input(0).rank())) : tensor();
}

inline void add_windows(dialect& ops) {
  define<onnx_ops::average_pool, average_pool>(ops);
  define<onnx_ops::conv, convolution, 2>(ops);
  define<onnx_ops::conv_transpose, convolution, 2>(ops);
  define<onnx_ops::global_average_pool, global_pool<mean_over>>(ops);
  define<onnx_ops::global_lp_pool>(ops, [](evaluation& op) {
    return norm_over(op.input(0), axes_between(2, op.input(0).rank()),
                     static_cast<double>(op[onnx_ops::global_lp_pool::p]));
  });
  define<onnx_ops::global_max_pool, global_pool<pooled_maximum>>(ops);
  define<onnx_ops::lp_pool, lp_pool>(ops);
  define<onnx_ops::max_pool, max_pool>(ops);
}

}  // namespace regraft::detail::evaluators
