// Where the runtime would take stored integers and their scales into the layer that reads them, and go wrong.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "regraft/passes/back/openvino/fusions/layers.hpp"

namespace regraft::to_openvino {

/// The scale and any zero point, if `weights` are stored numbers, less a zero point, times a scale.
inline std::vector<out_port> dequantizing_operands(const out_port& weights) {
  const node product = weights.producer();
  if (!product.is<to::multiply, to::divide>()) return {};
  for (const std::size_t side : {0U, 1U}) {
    std::vector<out_port> operands{product.operand(1 - side)};
    out_port steps = product.operand(side);
    if (steps.producer().is<to::subtract, to::add>()) {
      operands.push_back(steps.producer().operand(1));
      steps = steps.producer().operand(0);
    }
    if (steps.producer().is<to::convert, to::decompress>() && is_stored(steps)) return operands;
  }
  return {};
}

/// Quantized weights are unpacked inside a MatMul, which is right for a matrix with one scale for all, one
/// for each output, or one for each output and block of the summed axis. A Gather takes rows for outputs.
inline bool is_unpacked_wrongly(node reader, std::size_t input) {
  const bool gathers = reader.is<to::gather>();
  if (gathers ? input != 0 : input != 1 || !reader.is<to::matmul>()) return false;
  out_port weights = reader.operand(input);
  const shape matrix = weights.shape();
  bool sums_rows = !gathers && reader[to::matmul::transpose_b] == 0;
  bool is_plain = matrix.has_rank(2) && (!gathers || reader.operand(2).known().integers() == ints{0});
  const dim outputs = matrix[sums_rows ? -1 : -2];
  int reshapes = 0;
  while (weights.producer()
             .is<to::convert, to::decompress, to::transpose, to::reshape, to::squeeze, to::unsqueeze>()) {
    const node step = weights.producer();
    if (step.is<to::transpose>()) {
      is_plain = is_plain && reshapes == 0 && step.operand(1).known().integers() == ints{1, 0};
      sums_rows = !sums_rows;
    }
    reshapes += step.is<to::convert, to::decompress, to::transpose>() ? 0 : 1;
    weights = step.operand(0);
  }
  const shape& stored = weights.shape();
  is_plain = is_plain && reshapes <= 1 && stored.has_rank(reshapes == 0 ? 2 : 3) &&
             stored[sums_rows ? -1 : 0] == outputs && (reshapes == 0 || stored[sums_rows ? 0 : 1] != 1);
  return std::ranges::any_of(dequantizing_operands(weights), [&](const out_port& given) {
    if (given.shape().element_count() == 1) return !is_plain && reshapes > 0 && stored.has_rank(3);
    dims wanted = stored.sizes();
    if (is_plain) wanted[wanted.size() - (sums_rows ? 2 : 1)] = 1;
    return !is_plain || !is_stored(given) || given.shape() != shape(wanted);
  });
}

/// Whether a layer rearranges `value`, at once or behind layers that work on its elements alone.
inline bool is_soon_rearranged(const out_port& value, int steps = 6) {
  return steps > 0 && value.any_destination([&](const in_port& use) {
    const node reader = use.consumer();
    if (rearranges(reader)) return true;
    const auto is_own = [&](const out_port& x) { return !x || x == value || is_stored(x); };
    return !reader.is<builtin_ops::result, to::fake_quantize>() && !is_fence(reader) &&
           reader.output_count() == 1 && reader.out().shape() == value.shape() &&
           std::ranges::all_of(reader.operands(), is_own) && is_soon_rearranged(reader.out(), steps - 1);
  });
}

/// A 1 x 1 convolution with such weights becomes a MatMul, whatever its strides and pads. Any Transpose or
/// Reshape beside it is taken for a change to channels last, and dropped. On bytes it stays an integer kernel
/// where none is near.
inline bool passes_for_product(node reader, std::size_t input) {
  if (input != 1 || !reader.is<to::convolution>()) return false;
  out_port weights = reader.operand(1);
  if (!weights.shape().has_rank(4) || weights.shape()[2] != 1 || weights.shape()[3] != 1) return false;
  while (rearranges(weights.producer()) || weights.producer().is<to::convert>())
    weights = weights.producer().operand(0);
  const out_port x = reader.operand(0);
  return !dequantizing_operands(weights).empty() &&
         (!may_be_bytes(x) || rearranges(x.producer()) || is_soon_rearranged(reader.out()));
}

}  // namespace regraft::to_openvino
