// What a Pad adds.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"

namespace regraft::onnx_semantics {

/// The elements added at each end of one axis. A negative amount removes elements.
struct padding {
  dim before = 0;
  dim after = 0;
};

/// What a Pad adds to each axis of its input, the untouched ones included.
inline std::optional<std::vector<padding>> pad_amounts(const op_view& op) {
  const shape& sizes = op.input(0).shape;
  const auto amounts = op.list(onnx_ops::pad::pads, 1);
  if (!amounts || (op.has_input(3) && !sizes.has_rank())) return std::nullopt;
  const std::size_t rank = sizes.has_rank() ? sizes.rank() : amounts->size() / 2;
  std::optional<axis_list> axes = axes_between(0, rank);
  if (op.has_input(3)) {
    const auto listed = op.input(3).integers();
    axes = listed ? normalize_axes(*listed, rank) : std::nullopt;
  }
  if (!axes || amounts->size() != 2 * axes->size()) return std::nullopt;
  std::vector<padding> all(rank);
  for (std::size_t index = 0; index < axes->size(); ++index)
    all[(*axes)[index]] = {(*amounts)[index], (*amounts)[axes->size() + index]};
  return all;
}

/// The amounts before each axis, then those after each, if all are numbers.
inline std::optional<ints> constant_pads(const op_view& op) {
  const auto amounts = pad_amounts(op);
  if (!amounts) return std::nullopt;
  dims listed;
  for (const padding& axis : *amounts) listed.push_back(axis.before);
  for (const padding& axis : *amounts) listed.push_back(axis.after);
  return to_ints(listed);
}

/// The one element, of its input's type, that a Pad in constant mode fills with. Null if it is unknown.
inline tensor pad_fill(const op_view& op) {
  if (op.has_input(2)) {
    const tensor& given = op.input(2).value;
    return given && given.size() == 1 ? given : tensor();
  }
  const element_type element = op.input(0).element;
  if (!is_computable(element)) return {};
  return make_scalar(element, is_floating(element) ? op[onnx_ops::pad::value] : 0.0F);
}

}  // namespace regraft::onnx_semantics
