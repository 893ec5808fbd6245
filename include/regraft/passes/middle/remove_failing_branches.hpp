// If(c) { a } else { b }  ->  If(true) { a } else { b }, where every run that takes b goes on to fail
//
// Exporters write `squeeze` on a dynamic size as an If whose branches differ in rank, though the rest of the
// model accepts only one of them. Only such Ifs are tried, since each trial infers the whole graph.
#pragma once

#include "regraft/core/what_if.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_failing_branches;
struct inline_known_branches;
}  // namespace passes

template <>
struct pass<passes::remove_failing_branches> : simplification {
  using run_after = list<passes::inline_known_branches>;
  static constexpr bool enters_bodies = false;
  static constexpr auto pattern = op<onnx_ops::if_>(!constant) && !has_known_rank;

  static outcome rewrite(const auto& m, rewriter& rw) {
    for (const bool condition : {false, true}) {
      if (!would_always_fail(m.root().in(0), make_scalar(condition))) continue;
      m.root().in(0).connect(rw.constant(make_scalar(!condition)));
      return {};
    }
    return refuse("either branch may succeed");
  }
};

}  // namespace regraft
