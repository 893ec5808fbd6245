// Values that a lowering can work out, and so need not leave to the runtime.
#pragma once

#include "regraft/core/inference.hpp"
#include "regraft/passes/formulas.hpp"

namespace regraft::helpers {

/// The value of a node's only output if inference has it, or if it is empty, which kernels handle badly.
inline tensor settled_value(node subject) {
  if (subject.output_count() != 1 || !is_pure(subject)) return {};
  const auto extents = subject.out().shape().extents();
  if (extents && checked_product(*extents) == 0) return tensor::owning(subject.out().element(), *extents, {});
  return subject.out().value();
}

/// `made`, or its value if its operands are constants, however large that is.
inline term computed(const term& made) {
  if (made.value()) return formulas::folded(made);
  tensors inputs;
  for (const out_port& source : made.producer().operands()) {
    if (source && !source.value()) return made;
    inputs.push_back(source ? source.value() : tensor());
  }
  const auto values = evaluate(made.producer(), inputs);
  return values ? made.rw()[made.rw().constant((*values)[made.index()])] : made;
}

}  // namespace regraft::helpers
