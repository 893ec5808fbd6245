// Registers evaluators, behind the checks that they all need.
#pragma once

#include <cstddef>
#include <type_traits>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/detail/evaluation/conversion.hpp"

namespace regraft::detail::evaluators {

/// Gives the elements of output 0 in row-major order, or null. It runs only if its required inputs are
/// present, every input has a fixed width and a manageable size, and so has output 0, which is not empty
/// unless another output has elements.
using computation = tensor (*)(evaluation&);

inline ints result_extents(const evaluation& op, std::size_t index = 0) {
  return op.expected(index).shape.extents().value_or(ints{});
}

/// Sets an output in the shape that the rule inferred. An f64 value is converted to the inferred type.
inline bool deliver(evaluation& op, std::size_t index, tensor value) {
  if (index >= op.output_count() || !op.expected(index).shape.is_static()) return false;
  if (value && value.element() == element_type::f64) value = converted(value, op.expected(index).element);
  value = reshaped(value, result_extents(op, index));
  return value && op.set_output(index, value);
}

inline bool is_usable(const tensor& input) {
  return bit_width(input.element()) > 0 &&
         is_manageable(input.extents(), input.size() > 0 ? most_elements : most_unbacked_elements);
}

inline bool has_usable_inputs(const evaluation& op, std::size_t required) {
  for (std::size_t index = 0; index < std::max(required, op.input_count()); ++index) {
    const tensor& input = op.input(index);
    if (input ? !is_usable(input) : index < required) return false;
  }
  return true;
}

inline bool run_checked(evaluation& op, std::size_t required, computation compute) {
  if (!has_usable_inputs(op, required) || !op.expected().shape.is_static()) return false;
  bool all_empty = true;
  for (std::size_t index = 0; index < op.output_count(); ++index) {
    if (!op.expected(index).shape.is_static()) continue;
    const ints extents = result_extents(op, index);
    const element_type element = op.expected(index).element;
    if (!is_manageable(extents)) return false;
    const bool empty = volume(extents) == 0 && bit_width(element) > 0;
    if (empty) op.set_output(index, zeros(element, extents));
    all_empty = all_empty && empty;
  }
  return all_empty || deliver(op, 0, compute(op));
}

/// The first `Required` inputs must be present.
template <op_type Op, computation Compute, std::size_t Required = 1>
void define(dialect& ops) {
  ops.evaluate<Op>([](evaluation& op) { return run_checked(op, Required, Compute); });
}

template <op_type Op, std::size_t Required = 1, class Compute>
  requires std::is_empty_v<Compute>
void define(dialect& ops, Compute /*compute*/) {
  ops.evaluate<Op>([](evaluation& op) { return run_checked(op, Required, Compute{}); });
}

/// The axis of input 0 that `key` names.
template <class Op>
std::optional<std::size_t> axis_of(const evaluation& op, const attribute_key<Op, std::int64_t>& key) {
  return normalize_axis(op[key], op.input(0).rank());
}

}  // namespace regraft::detail::evaluators
