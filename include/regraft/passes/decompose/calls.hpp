// A call of one of the model's own functions  ->  the function's body, where the target does not take the
// call
#pragma once

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/middle/inline_functions.hpp"

namespace regraft {

namespace passes {
struct inline_all_calls;
struct decompose_calls;
}  // namespace passes

/// For a target that runs no functions, so that the simplifications see through the calls.
template <>
struct pass<passes::inline_all_calls> : simplification {
  static constexpr auto pattern = pass<passes::inline_functions>::pattern;

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target.is_declared() && !options.target.takes_functions();
  }

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (rw.is_legal(m.root())) return refuse("the target has such an op");
    return pass<passes::inline_functions>::expand(m.root(), rw);
  }
};

template <>
struct pass<passes::decompose_calls> : decomposition {
  static constexpr auto pattern = pass<passes::inline_functions>::pattern;

  static outcome rewrite(const auto& m, rewriter& rw) {
    return pass<passes::inline_functions>::expand(m.root(), rw);
  }
};

}  // namespace regraft
