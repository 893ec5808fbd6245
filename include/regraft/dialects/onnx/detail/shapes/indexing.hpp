// Shape rules of the ops that pick or place elements by index, or by their values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/detail/shapes/elements.hpp"

namespace regraft::detail::onnx_shapes {

inline void require_indices(inference& op, std::size_t input) {
  const element_type element = op.input(input).element;
  if (element != element_type::unknown && !is_integer(element))
    op.contradiction("its indices are of type ", element);
}

/// `index` counted from the front, if it is a number within `extent`.
inline std::optional<std::size_t> position_in(const dim& index, std::int64_t extent) {
  return index.is_constant() ? normalize_axis(index.value(), static_cast<std::size_t>(extent)) : std::nullopt;
}

inline void gather(inference& op) {
  require_indices(op, 1);
  const shape& picks = op.input(1).shape;
  const auto axis = input_axis(op, op[onnx_ops::gather::axis]);
  if (!axis || !picks.has_rank()) return set_shape(op, {});
  set_shape(op, spliced(op.input(0).shape, *axis, 1, picks.sizes()));
  const auto source = grid::of(op.input(0));
  const auto indices = source ? grid::of(op.input(1)) : std::nullopt;
  if (!indices) return;
  fill(op, [&](ints index) {
    const auto first = index.begin() + static_cast<std::ptrdiff_t>(*axis);
    const auto last = first + static_cast<std::ptrdiff_t>(picks.rank());
    const auto position = position_in(indices->at(ints(first, last)), source->extents[*axis]);
    if (!position) return dim();
    index.insert(index.erase(first, last), static_cast<std::int64_t>(*position));
    return source->at(index);
  });
}

/// The checks that GatherElements and ScatterElements share.
inline void check_element_indices(inference& op) {
  require_indices(op, 1);
  const shape& sizes = op.input(0).shape;
  const auto axis = input_axis(op, op[onnx_ops::gather_elements::axis]);
  if (!axis || !ranked(op, 1, sizes.rank(), sizes.rank())) return;
  for (std::size_t other = 0; other < sizes.rank(); ++other) {
    if (other != *axis && provably_less(sizes[other], op.input(1).shape[other]))
      op.contradiction("the indices outgrow the data on axis ", other);
  }
}

inline void gather_elements(inference& op) {
  check_element_indices(op);
  set_shape(op, op.input(1).shape.has_rank() ? op.input(1).shape : rank_only(op.input(0).shape));
}

inline void scatter_elements(inference& op) {
  check_element_indices(op);
  require_same_shape(op, op.input(1).shape, op.input(2).shape);
  set_tensor(op, require_same_element(op, op.input(0).element, op.input(2).element), op.input(0).shape);
}

/// The shape of what the index tuples in input 1 pick from input 0.
inline shape picked_by_tuples(inference& op, std::int64_t batch_axes) {
  require_indices(op, 1);
  const shape& sizes = op.input(0).shape;
  const shape& picks = op.input(1).shape;
  if (!ranked(op, 0, 1) || !ranked(op, 1, 1) || !picks[-1].is_constant()) return {};
  const auto shared = static_cast<std::size_t>(batch_axes);
  const auto depth = static_cast<std::size_t>(picks[-1].value());
  if (shared >= std::min(sizes.rank(), picks.rank()) || depth > sizes.rank() - shared) {
    op.contradiction("the index tuples do not suit the data");
    return {};
  }
  // Runtimes let the batch sizes differ, so only numbers that do are ruled out.
  for (std::size_t axis = 0; axis < shared; ++axis) {
    if (provably_different(sizes[axis], picks[axis])) return {};
  }
  return joined(part(picks, 0, picks.rank() - 1), part(sizes, shared + depth));
}

inline void gather_nd(inference& op) {
  set_shape(op, picked_by_tuples(op, op[onnx_ops::gather_nd::batch_dims]));
}

inline void scatter_nd(inference& op) {
  require_same_shape(op, picked_by_tuples(op, 0), op.input(2).shape);
  set_tensor(op, require_same_element(op, op.input(0).element, op.input(2).element), op.input(0).shape);
}

inline void tensor_scatter(inference& op) {
  input_axis(op, op[onnx_ops::tensor_scatter::axis]);
  set_tensor(op, require_same_element(op, op.input(0).element, op.input(1).element), op.input(0).shape);
}

inline void one_hot(inference& op) {
  dim depth = scalar_input(op, 1);
  if (const tensor& given = op.input(1).value;
      given && given.size() == 1 && is_floating(given.element()) && is_computable(given.element())) {
    const auto number = to_scalar<double>(given);
    if (std::abs(number) < 0x1p53) depth = static_cast<std::int64_t>(number);
  }
  list_input(op, 2, 2);
  const shape& sizes = op.input(0).shape;
  const auto axis =
      sizes.has_rank() ? require_axis(op, op[onnx_ops::one_hot::axis], sizes.rank() + 1) : std::nullopt;
  set_tensor(op, op.input(2).element, axis ? spliced(sizes, *axis, 0, {depth}) : shape());
}

/// How many of the first `most` elements are not zero, where the tensor is small and known.
inline dim count_nonzero(const facts& known, const dim& most) {
  constexpr std::int64_t most_counted = 1024;
  if (known.shape.element_count() == 0) return 0;
  const tensor& value = known.value;
  if (!value || value.size() > most_counted || !is_computable(value.element())) return {};
  const std::vector<double> items = to_vector<double>(value);
  const auto last = std::find_if(items.rbegin(), items.rend(), [](double item) { return item != 0; });
  if (!provably_at_most(items.rend() - last, most)) return {};
  return std::ranges::count_if(items, [](double item) { return item != 0; });
}

inline void non_zero(inference& op) {
  const shape& sizes = op.input(0).shape;
  // For a scalar, the specification gives no rows and ONNX Runtime one.
  const dim rows = sizes.sizes().empty() ? dim() : dim(sizes.rank());
  set_tensor(op, element_type::i64, {rows, count_nonzero(op.input(0), sizes.element_count())});
}

inline void compress(inference& op) {
  const shape& sizes = op.input(0).shape;
  ranked(op, 1, 1, 1);
  const std::int64_t* given = op.subject().find(onnx_ops::compress::axis);
  if (given == nullptr) return set_shape(op, {count_nonzero(op.input(1), sizes.element_count())});
  const auto axis = input_axis(op, *given);
  set_shape(op, axis ? with_size(sizes, *axis, count_nonzero(op.input(1), sizes[*axis])) : shape());
}

inline void unique(inference& op) {
  const shape& sizes = op.input(0).shape;
  const std::int64_t* given = op.subject().find(onnx_ops::unique::axis);
  const auto axis = given != nullptr ? input_axis(op, *given) : std::nullopt;
  if (given == nullptr) {
    set_shape(op, shape::of_rank(1));
  } else {
    set_shape(op, axis ? with_size(sizes, *axis, {}) : shape());
  }
  set_tensor(op, element_type::i64, shape::of_rank(1), 1);
  set_tensor(op, element_type::i64, {given != nullptr ? sizes[*given] : sizes.element_count()}, 2);
  set_tensor(op, element_type::i64, shape::of_rank(1), 3);
}

inline void top_k(inference& op) {
  const shape& sizes = op.input(0).shape;
  if (op.opset() >= 10 && !op.has_input(1)) return op.contradiction("input 1 is missing");
  const dim count = op.opset() < 10 ? dim(op[onnx_ops::top_k::k]) : scalar_input(op, 1);
  const auto axis = input_axis(op, op[onnx_ops::top_k::axis]);
  if (axis && provably_less(sizes[*axis], count))
    op.contradiction("it cannot take ", count, " of ", sizes[*axis]);
  const shape taken = axis ? with_size(sizes, *axis, count) : shape();
  set_shape(op, taken);
  set_tensor(op, element_type::i64, taken, 1);
}

inline void add_indexing_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::gather>(needing<2, gather>);
  ops.infer<o::gather_elements>(needing<2, gather_elements>);
  ops.infer<o::gather_nd>(needing<2, gather_nd>);
  ops.infer<o::scatter, o::scatter_elements>(needing<3, scatter_elements>);
  ops.infer<o::scatter_nd>(needing<3, scatter_nd>);
  ops.infer<o::tensor_scatter>(needing<2, tensor_scatter>);
  ops.infer<o::one_hot>(needing<3, one_hot>);
  ops.infer<o::non_zero>(needing<1, non_zero>);
  ops.infer<o::compress>(needing<2, compress>);
  ops.infer<o::unique>(needing<1, unique>);
  ops.infer<o::top_k>(needing<1, top_k>);
}

}  // namespace regraft::detail::onnx_shapes
