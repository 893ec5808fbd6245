// Einsum, as one matrix product for each operand.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/products.hpp"
#include "regraft/dialects/onnx/semantics/einsum.hpp"

namespace regraft::detail::evaluators {

using label_sizes = std::map<std::int64_t, std::int64_t>;

struct labelled_tensor {
  tensor values;
  ints labels;

  [[nodiscard]] bool has(std::int64_t label) const {
    return std::ranges::find(labels, label) != labels.end();
  }

  /// With one axis for each group of labels. A label that it has twice picks a diagonal; along one that it
  /// lacks, it is repeated.
  [[nodiscard]] tensor arranged(std::initializer_list<ints> groups, const label_sizes& sizes) const {
    if (!values) return {};
    const ints dense = row_major_strides(values.extents());
    label_sizes steps;
    for (std::size_t axis = 0; axis < labels.size(); ++axis) {
      if (values.extents()[axis] != 1) steps[labels[axis]] += dense[axis];
    }
    ints extents;
    ints strides;
    ints merged;
    for (const ints& group : groups) {
      for (const std::int64_t label : group) {
        extents.push_back(sizes.at(label));
        strides.push_back(steps[label]);
      }
      if (!is_manageable(extents)) return {};
      merged.push_back(volume(extents, extents.size() - group.size()));
    }
    return strided_read(values, extents, strides).reshaped(merged);
  }
};

/// The product of `a` and `b`, summed over the labels that `is_needed` rejects.
inline labelled_tensor contracted(const labelled_tensor& a, const labelled_tensor& b,
                                  const label_sizes& sizes, function_ref<bool, std::int64_t> is_needed) {
  ints batch;
  ints rows;
  ints columns;
  ints inner;
  for (const auto& [label, size] : sizes) {
    if (!a.has(label) && !b.has(label)) continue;
    ints& single = a.has(label) ? rows : columns;
    ints& kept = a.has(label) && b.has(label) ? batch : single;
    (is_needed(label) ? kept : inner).push_back(label);
  }
  const tensor product =
      matrix_product(a.arranged({batch, rows, inner}, sizes), b.arranged({batch, inner, columns}, sizes));
  ints labels = batch;
  labels.insert(labels.end(), rows.begin(), rows.end());
  labels.insert(labels.end(), columns.begin(), columns.end());
  ints extents = labels;
  for (std::int64_t& entry : extents) entry = sizes.at(entry);
  return {reshaped(product, extents), labels};
}

inline tensor einsum(evaluation& op) {
  const auto labels = onnx_semantics::labelled_axes(op);
  if (!labels || !is_computable(op.input(0).element())) return {};
  label_sizes sizes;
  std::map<std::int64_t, std::size_t> last_use;
  for (std::size_t index = 0; index < labels->inputs.size(); ++index) {
    for (std::size_t axis = 0; const std::int64_t label : labels->inputs[index]) {
      const std::int64_t extent = op.input(index).extents()[axis++];
      std::int64_t& size = sizes.try_emplace(label, 1).first->second;
      if (size == 1) size = extent;
      if (extent != 1 && extent != size) return {};
      last_use[label] = index;
    }
  }
  for (const std::int64_t label : labels->output) last_use[label] = labels->inputs.size();
  labelled_tensor result{make_scalar(op.input(0).element(), 1), {}};
  for (std::size_t index = 0; index < labels->inputs.size(); ++index) {
    result = contracted(result, {op.input(index), labels->inputs[index]}, sizes,
                        [&](std::int64_t label) { return last_use[label] > index; });
  }
  return result.arranged({labels->output}, sizes);
}

inline void add_einsum(dialect& ops) { define<onnx_ops::einsum, einsum>(ops); }

}  // namespace regraft::detail::evaluators
