// If(true) { a } else { b }  ->  a, in the body around it
#pragma once

#include "regraft/core/copy.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct inline_known_branches;
}

template <>
struct pass<passes::inline_known_branches> : simplification {
  static constexpr auto pattern = op<onnx_ops::if_>("condition"_c = constant);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const auto condition = m["condition"_c].known().integers();
    if (!condition || condition->size() != 1) return refuse("the condition is not one truth value");
    const body taken =
        m.root().find_body(condition->front() != 0 ? onnx_ops::if_::then_branch : onnx_ops::if_::else_branch);
    return taken ? rw.replace(m.root(), copier().splice(taken, rw.scope())) : refuse("the branch is missing");
  }
};

}  // namespace regraft
