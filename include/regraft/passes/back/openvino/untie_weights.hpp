// MatMul(x, w) and MatMul(y, w, transpose_b)  ->  the first on Maximum(w, w), of which the runtime makes a
// copy
//
// The runtime packs weights once for each place in the file, whichever way a product reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "regraft/passes/back/openvino/fusions/packed_weights.hpp"

namespace regraft {
namespace to_openvino {

struct weighted_product {
  node layer;
  tensor stored;
  /// Whether it sums along the rows of what is stored.
  bool sums_rows = false;

  /// Equal bytes have one place.
  [[nodiscard]] std::size_t place() const {
    constexpr std::size_t head_size = 256;
    return hash_of(stored.reshaped({stored.size()}), head_size);
  }
};

inline std::optional<weighted_product> weighted_product_of(node layer) {
  if (!layer.is<to::matmul>() || !layer.operand(1).shape().has_rank(2)) return std::nullopt;
  bool sums_rows = layer[to::matmul::transpose_b] == 0;
  node step = layer.operand(1).producer();
  while (step.is<to::convert, to::decompress, to::multiply, to::subtract, to::transpose>()) {
    sums_rows = sums_rows != step.is<to::transpose>();
    if (step.input_count() > 1 && !is_stored(step.operand(1))) return std::nullopt;
    step = step.operand(0).producer();
  }
  if (!step.is<builtin_ops::constant>()) return std::nullopt;
  return weighted_product{layer, step.out().value(), sums_rows};
}

}  // namespace to_openvino

namespace passes {
struct untie_weights;
struct avoid_saturation;
}  // namespace passes

template <>
struct pass<passes::untie_weights> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::avoid_saturation>;
  static constexpr bool enters_bodies = false;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    // Weights are read only where products of both kinds have as many.
    std::map<std::int64_t, std::vector<weighted_product>> by_rows;
    std::map<std::int64_t, std::vector<weighted_product>> by_columns;
    for_each_node(scope, [&](node layer) {
      if (const auto found = weighted_product_of(layer))
        (found->sums_rows ? by_rows : by_columns)[found->stored.size()].push_back(*found);
    });
    for (const auto& [size, others] : by_columns) {
      if (!by_rows.contains(size)) continue;
      std::set<std::size_t> places;
      for (const weighted_product& other : others) places.insert(other.place());
      for (const weighted_product& product : by_rows.at(size)) {
        if (places.contains(product.place()))
          rw.attempt(product.layer, [&] { return fence(product.layer, 1, rw); });
      }
    }
  }
};

}  // namespace regraft
