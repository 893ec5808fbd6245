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

inline term broadcast_to(const term& element, const term& sizes) {
  return make<to::broadcast>(element, sizes, to::broadcast::mode = "numpy");
}

/// Zeros in the shape of the output, if its sizes are those of the first operands. Otherwise null.
inline term zeros_for_output(const site& op) {
  if (!op.in()) return op.in();
  const term sizes = sizes_as_value(op.out().shape().sizes(), {op.in(), op.in(1) ? op.in(1) : op.in()});
  return sizes ? broadcast_to(op.constant(make_scalar(op.out().element(), 0)), sizes) : sizes;
}

/// `Lower`, at a node whose values all have a rank and a type that it `Takes`, unless the result is known.
/// That of an empty one is: the runtime's own rewrites take a static 0 for a size to copy or to solve for.
template <lowering Lower, bool (*Takes)(element_type) = is_computable>
outcome checked(const site& op) {
  if (outcome usable = check_values(op.root(), Takes); !usable) return usable;
  if (const tensor known = settled_value(op.root())) return op.become(op.constant(known));
  if (op.root().output_count() == 1 && is_pure(op.root()) && op.out().shape().element_count() == 0) {
    if (const term nothing = zeros_for_output(op)) return op.become(nothing);
  }
  return Lower(op);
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
