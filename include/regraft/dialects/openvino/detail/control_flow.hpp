// The shape rules of OpenVINO's ops with bodies. The interpreter runs them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "regraft/dialects/onnx/detail/shapes/control_flow.hpp"
#include "regraft/dialects/openvino/ops/control_flow.hpp"

namespace regraft::detail::openvino_meanings {

inline std::vector<facts> inputs_from(const inference& op, std::size_t first) {
  std::vector<facts> given;
  for (std::size_t index = first; index < op.input_count(); ++index) given.push_back(op.input(index));
  return given;
}

inline void infer_if(inference& op) {
  using openvino_ops::if_;
  const std::vector<facts> given = inputs_from(op, 1);
  const body then_body = onnx_shapes::require_body(op, if_::then_body, given.size(), op.output_count());
  const body else_body = onnx_shapes::require_body(op, if_::else_body, given.size(), op.output_count());
  const dim condition = onnx_shapes::scalar_input(op, 0);
  if (op.contradicted()) return;
  const std::vector<facts> if_true = op.infer_body(then_body, given);
  const std::vector<facts> if_false = op.infer_body(else_body, given);
  for (std::size_t index = 0; index < op.output_count(); ++index) {
    const facts& taken = condition == 0 ? if_false[index] : if_true[index];
    op.output(index) = condition.is_constant() ? taken : onnx_shapes::either(if_true[index], if_false[index]);
  }
}

/// The outputs of a Loop without passes are undefined, so they are those of its last pass.
inline void infer_loop(inference& op) {
  using openvino_ops::loop;
  const auto carried = static_cast<std::size_t>(op[loop::carried]);
  std::vector<facts> parameters = inputs_from(op, 2);
  if (carried > std::min(parameters.size(), op.output_count()))
    return op.contradiction("it cannot carry ", op[loop::carried], " values");
  const body repeated =
      onnx_shapes::require_body(op, loop::body, parameters.size() + 1, op.output_count() + 1);
  const dim limit = onnx_shapes::scalar_input(op, 0);
  if (op.contradicted()) return;
  const facts counter = onnx_shapes::loop_scalar(repeated.parameters().front(), element_type::i64, {});
  parameters.insert(parameters.begin(), counter);
  const std::vector<facts> results = onnx_shapes::infer_repeated(op, repeated, parameters, 1, carried, 1);

  const dim passes = results[0].elements() == dims{1} && provably_nonnegative(limit) ? limit : dim();
  for (std::size_t index = 0; index < op.output_count(); ++index) {
    const facts& last = results[index + 1];
    op.output(index) = index < carried ? last : facts(tensor_type(last.element));
    if (index >= carried && !last.shape.sizes().empty())
      op.output(index).shape = onnx_shapes::with_size(last.shape, 0, last.shape[0] * passes);
  }
}

inline void define_control_flow(dialect& ops) {
  ops.infer<openvino_ops::if_>(infer_if);
  ops.infer<openvino_ops::loop>(infer_loop);
}

}  // namespace regraft::detail::openvino_meanings
