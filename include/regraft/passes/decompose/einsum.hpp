// Einsum  ->  Transpose, Reshape, ReduceSum, and a MatMul or Mul for each further operand, from left to right
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "regraft/dialects/onnx/semantics/einsum.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// A value with a label for each axis.
struct labelled {
  term value;
  ints labels;

  [[nodiscard]] bool has(std::int64_t label) const { return std::ranges::count(labels, label) > 0; }
  [[nodiscard]] std::int64_t axis(std::int64_t label) const {
    return std::ranges::find(labels, label) - labels.begin();
  }
  [[nodiscard]] const dim& size(std::int64_t label) const { return value.shape()[axis(label)]; }

  /// With its axes in the order of `wanted`, and one of size 1 for each label that it lacks.
  [[nodiscard]] term arranged(const ints& wanted) const {
    ints order;
    ints missing;
    for (const std::int64_t label : wanted) {
      const auto place = std::ssize(order) + std::ssize(missing);
      has(label) ? order.push_back(axis(label)) : missing.push_back(place);
    }
    return unsqueeze(transpose(value, order), missing);
  }

  /// Summed along the axes whose labels `needed` lacks.
  void keep(const ints& needed) {
    const auto is_spare = [&](std::int64_t label) { return std::ranges::count(needed, label) == 0; };
    ints axes;
    for (const std::int64_t label : labels) {
      if (is_spare(label)) axes.push_back(axis(label));
    }
    value = reduce<o::reduce_sum>(value, axes, false);
    std::erase_if(labels, is_spare);
  }

  /// Leaves one axis for each label.
  void take_diagonals() {
    for (std::int64_t second = std::ssize(labels) - 1; second > 0; --second) {
      const std::int64_t first = axis(labels[static_cast<std::size_t>(second)]);
      if (first == second) continue;
      const term places = folded(positions(value, first) * folded(size_of(value, first) + 1));
      value = gather(merge_axes(move_axis(value, second, first + 1), first, first + 2), places, first);
      labels.erase(labels.begin() + second);
    }
  }
};

inline ints chained(ints first, const ints& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The product, summed along the shared labels that `needed` lacks.
inline labelled contracted(const labelled& a, const labelled& b, const ints& needed) {
  ints batch;
  ints rows;
  ints inner;
  ints columns;
  bool broadcasts = false;
  for (const std::int64_t label : a.labels) {
    const bool is_inner = b.has(label) && std::ranges::count(needed, label) == 0;
    (is_inner ? inner : (b.has(label) ? batch : rows)).push_back(label);
    if (is_inner && a.size(label) != b.size(label))
      broadcasts = broadcasts || label < 0 || a.size(label) == 1 || b.size(label) == 1;
  }
  for (const std::int64_t label : b.labels) {
    if (!a.has(label)) columns.push_back(label);
  }
  const ints kept = chained(chained(batch, rows), columns);
  if (inner.empty() || broadcasts) {
    const ints all = chained(kept, inner);
    labelled product{a.arranged(all) * b.arranged(all), all};
    product.keep(kept);
    return product;
  }
  const std::int64_t first = std::ssize(batch);
  const auto matrices = [&](const term& x, std::int64_t height) {
    return merge_axes(merge_axes(x, first + height, rank_of(x)), first, first + height);
  };
  const term left = a.arranged(chained(chained(batch, rows), inner));
  const term right = b.arranged(chained(chained(batch, inner), columns));
  const term product = matmul(matrices(left, std::ssize(rows)), matrices(right, std::ssize(inner)));
  const term sizes = size_list({sizes_of(left, first, first + std::ssize(rows)),
                                sizes_of(right, first + std::ssize(inner), rank_of(right))});
  return {replace_axes(product, first, first + 2, sizes), kept};
}

inline outcome einsum(const site& op) {
  const auto equation = onnx_semantics::labelled_axes(op.root());
  if (!equation) return refuse("its equation does not suit its operands");
  std::optional<labelled> total;
  for (std::size_t index = 0; index < equation->inputs.size(); ++index) {
    ints needed = equation->output;
    for (const ints& later : std::span(equation->inputs).subspan(index + 1)) needed = chained(needed, later);
    labelled next{widened(op.in(index)), equation->inputs[index]};
    next.take_diagonals();
    next.keep(total ? chained(needed, total->labels) : needed);
    total = total ? contracted(*total, next, needed) : next;
  }
  return op.become(cast(total->arranged(equation->output), op.in().element()));
}

inline constexpr std::array einsum_rules{rule<o::einsum>(ranked<einsum>)};

}  // namespace decompositions

namespace passes {
struct decompose_einsum;
}

template <>
struct pass<passes::decompose_einsum> : decomposition {
  static constexpr const auto& rules = decompositions::einsum_rules;
};

}  // namespace regraft
