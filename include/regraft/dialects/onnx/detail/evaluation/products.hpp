// Matrix products. Floats are summed as doubles; integers wrap.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/core/tensor_view.hpp"
#include "regraft/dialects/onnx/detail/evaluation/definition.hpp"

namespace regraft::detail::evaluators {

struct product_sizes {
  std::size_t rows;
  std::size_t inner;
  std::size_t columns;
};

/// Takes a few columns of `b` at a time, so that they stay in the cache and their sums in registers.
template <class T>
void multiply_matrices(const T* a, const T* b, T* result, product_sizes sizes) {
  constexpr std::size_t width = 8;
  std::vector<std::array<T, width>> panel(sizes.inner);
  for (std::size_t left = 0; left < sizes.columns; left += width) {
    const std::size_t count = std::min(width, sizes.columns - left);
    for (std::size_t k = 0; k < sizes.inner; ++k)
      std::copy_n(b + (k * sizes.columns) + left, count, panel[k].begin());
    for (std::size_t row = 0; row < sizes.rows; ++row) {
      std::array<T, width> sums{};
      const T* factor = a + (row * sizes.inner);
      for (const std::array<T, width>& entries : panel) {
#pragma GCC unroll 8
        for (std::size_t column = 0; column < width; ++column) sums[column] += *factor * entries[column];
        ++factor;
      }
      const std::array<T, width> finished = sums;
      std::copy_n(finished.begin(), count, result + (row * sizes.columns) + left);
    }
  }
}

/// For each matrix of a result with the leading extents `batch`, which matrix of `x` goes into it.
inline ints matrix_numbers(const tensor& x, const ints& batch) {
  const ints own(x.extents().begin(), x.extents().end() - 2);
  return to_vector<std::int64_t>(
      broadcast_to(make_tensor(element_type::i64, own, counting(volume(own))), batch));
}

template <class T>
tensor multiply_batches(element_type element, const tensor& a, const tensor& b) {
  const std::int64_t rows = a.extents()[a.rank() - 2];
  const std::int64_t inner = a.extents().back();
  const std::int64_t columns = b.extents().back();
  const auto batch = common_extents({a.extents().begin(), a.extents().end() - 2},
                                    {b.extents().begin(), b.extents().end() - 2});
  if (!batch || inner != b.extents()[b.rank() - 2]) return {};
  ints extents = *batch;
  extents.insert(extents.end(), {rows, columns});
  if (!is_manageable(extents)) return {};
  const ints left = matrix_numbers(a, *batch);
  const ints right = matrix_numbers(b, *batch);
  const tensor_view<T> x(a);
  const tensor_view<T> y(b);
  std::vector<T> values(as_size(volume(extents)));
  for (std::size_t index = 0; index < left.size(); ++index) {
    multiply_matrices(x.values().data() + (left[index] * rows * inner),
                      y.values().data() + (right[index] * inner * columns),
                      values.data() + (index * as_size(rows * columns)),
                      {as_size(rows), as_size(inner), as_size(columns)});
  }
  return make_tensor(element, extents, values);
}

/// NumPy's `matmul`, except that a vector operand leaves an axis of size 1. Floats of any types give f64.
inline tensor matrix_product(const tensor& a, const tensor& b) {
  if (!a || !b || a.rank() == 0 || b.rank() == 0 || !is_computable(a.element()) ||
      !is_computable(b.element()))
    return {};
  const tensor left = a.rank() == 1 ? a.reshaped({1, a.size()}) : a;
  const tensor right = b.rank() == 1 ? extended(b, 2) : b;
  if (is_floating(a.element()) && is_floating(b.element()))
    return multiply_batches<double>(element_type::f64, left, right);
  return a.element() == b.element() ? multiply_batches<std::uint64_t>(a.element(), left, right) : tensor();
}

inline tensor gemm(evaluation& op) {
  using onnx_ops::gemm;
  const auto operand = [&](std::size_t index, std::int64_t flip) {
    return flip != 0 ? flipped(op.input(index)) : op.input(index);
  };
  tensor product =
      scaled(matrix_product(operand(0, op[gemm::trans_a]), operand(1, op[gemm::trans_b])), op[gemm::alpha]);
  if (!product || !op.has_input(2) || op[gemm::beta] == 0) return product;
  return plus(product, scaled(converted(op.input(2), product.element()), op[gemm::beta]));
}

inline tensor grouped_matmul(evaluation& op) {
  const tensor& x = op.input(0);
  const auto groups = integers(op.input(2));
  if (!groups || x.rank() != 2 || op.input(1).rank() != 3 || op.input(2).rank() != 2) return {};
  const tensor weights = op[onnx_ops::grouped_matmul::trans_b] != 0 ? flipped(op.input(1)) : op.input(1);
  tensors rows;
  for (const std::int64_t group : *groups) {
    const tensor token = part_of(x, 0, std::ssize(rows) / op.input(2).extents()[1], 1);
    const tensor product = matrix_product(token, part_of(weights, 0, group, 1));
    rows.push_back(op.has_input(3) ? plus(product, real(part_of(op.input(3), 0, group, 1))) : product);
  }
  return joined(rows, 0);
}

inline void add_products(dialect& ops) {
  define<onnx_ops::gemm, gemm, 2>(ops);
  define<onnx_ops::grouped_matmul, grouped_matmul, 3>(ops);
  define<onnx_ops::matmul, 2>(ops, [](evaluation& op) { return matrix_product(op.input(0), op.input(1)); });
}

}  // namespace regraft::detail::evaluators
