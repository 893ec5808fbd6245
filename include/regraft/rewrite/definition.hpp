// An op that is defined by other ops. The one definition is its shape rule, its evaluator, its decomposition
// and its ONNX function:
//
//     define<mish>(ops, [](const site& at) { return at.become(at.in() * tanh(log(exp(at.in()) + 1))); });
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "regraft/core/detail/inference_engine.hpp"
#include "regraft/rewrite/detail/expander.hpp"

namespace regraft {
namespace detail {

/// A definition, applied to what an inference knows.
class expansion {
 public:
  explicit expansion(const inference& op) : scratch_(record_of(op.subject()).owner->make_scratch()) {
    constexpr std::int64_t most_shown = 1024;  // A shape rule should compute on no weight.
    std::vector<const facts*> inputs(op.input_count());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (op.has_input(index)) inputs[index] = &op.input(index);
    }
    stands_ = static_cast<bool>(expander(op.subject(), scope()).expand(inputs, most_shown));
  }

  explicit operator bool() const { return stands_; }
  [[nodiscard]] body scope() const { return body(scratch_->main); }

 private:
  std::unique_ptr<graph_state> scratch_;
  bool stands_ = false;
};

inline void infer_by_definition(inference& op) {
  const expansion parts(op);
  if (!parts) return;
  const std::vector<node> results = parts.scope().results();
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (const out_port value = results[index].operand(0))
      op.output(index) = seen_from_outside(value.known(), record_of(parts.scope()).depth);
  }
}

inline bool evaluate_by_definition(evaluation& op) {
  const expansion parts(op.inferred());
  if (!parts) return false;
  std::unordered_map<out_port, tensor> values;
  std::size_t inputs = 0;
  for (const node parameter : parts.scope().parameters()) values[parameter.out()] = op.input(inputs++);
  for (const node member : parts.scope().nodes()) {
    if (member.is<builtin_ops::constant>()) values[member.out()] = member.out().value();
    if (!is_operation(member)) continue;
    tensors operands;
    for (const out_port& operand : member.operands()) operands.push_back(values[operand]);
    const std::optional<tensors> computed = evaluate(member, operands);
    if (!computed) return false;
    for (const out_port& output : member.outputs()) values[output] = (*computed)[output.index()];
  }
  std::size_t outputs = 0;
  for (const node result : parts.scope().results()) op.set_output(outputs++, values[result.operand(0)]);
  return true;
}

/// Sees no values if it can, so that calls with other constants share the function.
inline void spell_out_definition(node subject, body function) {
  std::vector<const facts*> inputs;
  for (const out_port& operand : subject.operands()) inputs.push_back(operand ? &operand.known() : nullptr);
  if (const outcome done = expander(subject, function).expand(inputs, -1); !done)
    fail("it cannot be written as a function: ", done.reason());
  // A function has no optional outputs.
  for (const node result : function.results()) {
    if (!result.operand(0)) result.set_operand(0, function.add_constant(make_scalar(0.F)));
  }
}

}  // namespace detail

/// How the ONNX writer treats a defined op.
enum class written_as : std::uint8_t {
  /// The model gets a function for it, and so runs anywhere.
  function,
  /// Its runtimes know it.
  name_alone,
};

/// Defines `Op` by `expand`, which replaces the root as a rule of a pass does. That may read the root's
/// attributes and what is known of its inputs, but not of its outputs. Where it refuses, the node is opaque.
template <op_type Op>
dialect& define(dialect& ops, outcome (*expand)(const site&), written_as form = written_as::function) {
  ops.infer<Op>(detail::infer_by_definition).template evaluate<Op>(detail::evaluate_by_definition);
  return ops.set_definition<Op>(
      {expand, form == written_as::function ? detail::spell_out_definition : nullptr});
}

}  // namespace regraft
