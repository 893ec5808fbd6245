// What the rules that lower to OpenVINO's operations share. A rule makes the ops that are OpenVINO's own, and
// writes the rest as formulas, whose ops are lowered in their turn. Where it refuses, the stock rules get a
// turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/formulas.hpp"
#include "regraft/passes/helpers/known_values.hpp"

namespace regraft::to_openvino {

using namespace formulas;
using helpers::computed;
using helpers::settled_value;
using openvino_ops::type_name;
namespace from = onnx_ops;
namespace to = openvino_ops;

using lowering = outcome (*)(const site&);

/// The runtime compiles tensors of known rank alone.
inline outcome check_values(node subject, bool (*takes)(element_type)) {
  std::vector<out_port> values = subject.operands();
  for (const out_port& output : subject.outputs()) {
    if (output.index() == 0 || output.use_count() > 0) values.push_back(output);
  }
  for (const out_port& value : values) {
    if (!value) continue;
    if (value.known().kind != value_kind::tensor || !value.shape().has_rank())
      return refuse("it needs tensors of known rank, and has ", value.known().type());
    if (!takes(value.element())) return refuse("it has elements of type ", value.element());
  }
  return {};
}

/// For an output that is empty, but of no static shape: an operand that is just the same. It may be null.
inline out_port empty_twin(node subject) {
  if (subject.output_count() != 1 || !is_pure(subject) ||
      std::ranges::count(subject.out().shape(), dim(0)) == 0)
    return {};
  for (const out_port& operand : subject.operands()) {
    if (operand && operand.element() == subject.out().element() && operand.shape() == subject.out().shape())
      return operand;
  }
  return {};
}

/// `Lower`, at a node whose values all have a rank and a type that it `Takes`, unless the result is known.
template <lowering Lower, bool (*Takes)(element_type) = is_computable>
outcome checked(const site& op) {
  if (outcome usable = check_values(op.root(), Takes); !usable) return usable;
  if (const tensor known = settled_value(op.root())) return op.become(op.constant(known));
  const out_port twin = empty_twin(op.root());
  return twin ? op.become(twin) : Lower(op);
}

/// An elementwise `Op` of several operands.
template <op_type Op, node_argument... Arguments>
term broadcasting(const Arguments&... arguments) {
  return make<Op>(arguments..., to::numpy_broadcast());
}

/// By OpenVINO's Convert, which saturates where a Cast wraps around.
inline term converted(const term& x, element_type element) {
  if (x.element() == element) return x;
  return make<to::convert>(x, to::convert::destination_type = type_name(element));
}

/// The same for stored weights, which are then not folded.
inline term decompressed(const term& weights, element_type element) {
  if (weights.element() == element) return weights;
  return make<to::decompress>(weights, to::decompress::destination_type = type_name(element));
}

/// A vector along `axis` of `rank` axes. The runtime fuses a bias best if it has them all.
inline term on_axis(const term& values, std::int64_t axis, std::int64_t rank) {
  ints target(static_cast<std::size_t>(rank), 1);
  target.at(static_cast<std::size_t>(axis)) = -1;
  return reshape(values, target);
}

inline term broadcast_to(const term& element, const term& sizes) {
  return make<to::broadcast>(element, sizes, to::broadcast::mode = "numpy");
}

inline term clamped(const term& x, float least, float most) {
  return make<to::clamp>(x, to::clamp::min = least, to::clamp::max = most);
}

/// For an op that gives its input back. An output keeps a layer of its own, to bear its name.
inline outcome pass_through(const site& op) {
  if (!op.out().is_result()) return op.become(op.in());
  return op.become<to::convert>(op.in(), to::convert::destination_type = type_name(op.in().element()));
}

/// For an op that OpenVINO has with the same inputs, and without attributes.
template <op_type Op>
outcome elementwise(const site& op) {
  if (op.root().input_count() == 1) return op.become<Op>(op.in());
  return op.become<Op>(op.root().operands(), to::numpy_broadcast());
}

}  // namespace regraft::to_openvino
