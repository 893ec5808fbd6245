// Shape rules of sequences and optional values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

inline dim either(const dim& a, const dim& b) { return a == b ? a : dim(); }

inline dims either(dims a, const dims& b) {
  for (std::size_t index = 0; index < a.size(); ++index) a[index] = either(a[index], b[index]);
  return a;
}

/// What holds of a value that is either `a` or `b`.
inline facts either(const facts& a, const facts& b) {
  if (identical(a, b)) return a;
  if (a.kind != b.kind) return {};
  facts common = value_type{a.kind, a.element == b.element ? a.element : element_type::unknown};
  common.length = either(a.length, b.length);
  if (a.length == 0 || b.length == 0) {
    // Anything holds of the tensors of an empty sequence.
    common.shape = a.length == 0 ? b.shape : a.shape;
  } else if (a.shape.has_rank() && b.shape.has_rank(a.shape.rank())) {
    common.shape = either(a.shape.sizes(), b.shape.sizes());
  }
  const auto left = a.elements();
  const auto right = b.elements();
  if (left && right && left->size() == right->size()) common.set_elements(either(*left, *right));
  return common;
}

inline facts sequence_of(const facts& item, const dim& length) {
  facts made = value_type{value_kind::sequence, item.element, item.shape};
  made.length = length;
  return made;
}

inline facts item_of(const facts& sequence) { return tensor_type(sequence.element, sequence.shape); }

inline void sequence_empty(inference& op) {
  op.output() =
      sequence_of(tensor_type(element_or(op, onnx_ops::sequence_empty::dtype, element_type::f32)), 0);
}

inline void sequence_construct(inference& op) {
  facts item = op.input(0).type();
  for (std::size_t index = 1; index < op.input_count(); ++index)
    item = either(item, facts(op.input(index).type()));
  item.element = common_element(op);
  op.output() = sequence_of(item, op.input_count());
}

inline void sequence_insert(inference& op) {
  const facts& before = op.input(0);
  facts after = either(sequence_of(before, before.length), sequence_of(op.input(1), 1));
  after.element = require_same_element(op, before.element, op.input(1).element);
  after.length = before.length + 1;
  op.output() = std::move(after);
}

inline void sequence_erase(inference& op) { op.output() = sequence_of(op.input(0), op.input(0).length - 1); }
inline void sequence_at(inference& op) { op.output() = item_of(op.input(0)); }

inline void sequence_length(inference& op) {
  set_tensor(op, element_type::i64, shape::scalar());
  op.output().set_elements({op.input(0).length});
}

inline void split_to_sequence(inference& op) {
  const shape& sizes = op.input(0).shape;
  const auto axis = input_axis(op, op[onnx_ops::split_to_sequence::axis]);
  const auto set_pieces = [&](shape piece, const dim& count) {
    set_shape(op, std::move(piece));
    op.output() = sequence_of(op.output(), count);
  };
  if (!axis) return set_pieces({}, {});
  const dim& whole = sizes[*axis];
  const bool keeps = op[onnx_ops::split_to_sequence::keepdims] != 0;
  if (!op.has_input(1)) return set_pieces(spliced(sizes, *axis, 1, keeps ? dims{1} : dims{}), whole);
  const shape& given = op.input(1).shape;
  if (given.has_rank(0)) {
    const dim each = scalar_input(op, 1);
    if (!provably_positive(each) || !keeps)
      return set_pieces(keeps ? with_size(sizes, *axis, {}) : shape(), {});
    return set_pieces(with_size(sizes, *axis, floor_mod(whole, each) == 0 ? each : dim()),
                      ceil_div(whole, each));
  }
  const dims listed = op_view(op).list(1).value_or(dims{});
  const bool even = !listed.empty() && std::ranges::count(listed, listed.front()) == std::ssize(listed);
  set_pieces(with_size(sizes, *axis, even ? listed.front() : dim()), given.has_rank(1) ? given[0] : dim());
}

inline void concat_from_sequence(inference& op) {
  const facts& pieces = op.input(0);
  if (!pieces.shape.has_rank()) return set_shape(op, {});
  const bool stacks = op[onnx_ops::concat_from_sequence::new_axis] != 0;
  const auto axis =
      require_axis(op, op[onnx_ops::concat_from_sequence::axis], pieces.shape.rank() + (stacks ? 1 : 0));
  if (!axis) return;
  set_shape(op, stacks ? spliced(pieces.shape, *axis, 0, {pieces.length})
                       : with_size(pieces.shape, *axis, pieces.shape[*axis] * pieces.length));
}

inline void optional_of(inference& op) {
  const value_type& held = op.has_input(0) ? op.input(0).type() : op[onnx_ops::optional::type];
  if (held.kind != value_kind::tensor && held.kind != value_kind::sequence) return;
  const value_kind kind =
      held.kind == value_kind::tensor ? value_kind::optional_tensor : value_kind::optional_sequence;
  op.output() = value_type{kind, held.element, op.has_input(0) ? held.shape : shape()};
}

inline void optional_get_element(inference& op) {
  op.output() = op.input(0);
  value_kind& kind = op.output().kind;
  if (kind == value_kind::optional_tensor) kind = value_kind::tensor;
  if (kind == value_kind::optional_sequence) kind = value_kind::sequence;
}

inline void optional_has_element(inference& op) {
  set_tensor(op, element_type::boolean, shape::scalar());
  const value_kind kind = op.input(0).kind;
  if (!op.has_input(0) || kind == value_kind::tensor || kind == value_kind::sequence)
    op.output().set_elements({op.has_input(0)});
}

inline void add_container_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::sequence_empty>(sequence_empty);
  ops.infer<o::sequence_construct>(needing<1, sequence_construct>);
  ops.infer<o::sequence_insert>(needing<2, sequence_insert>);
  ops.infer<o::sequence_erase>(needing<1, sequence_erase>);
  ops.infer<o::sequence_at>(needing<2, sequence_at>);
  ops.infer<o::sequence_length>(needing<1, sequence_length>);
  ops.infer<o::split_to_sequence>(needing<1, split_to_sequence>);
  ops.infer<o::concat_from_sequence>(needing<1, concat_from_sequence>);
  ops.infer<o::optional>(optional_of);
  ops.infer<o::optional_get_element>(needing<1, optional_get_element>);
  ops.infer<o::optional_has_element>(optional_has_element);
}

}  // namespace regraft::detail::onnx_shapes
