// If(c) { a } else { b }  ->  If(true) { a } else { b }, where the model fails whenever b is taken
//
// PyTorch exports `squeeze(axis)` as an If whose branches differ in rank, although what follows accepts one
// of them only. For OpenVINO IR, whose runtime needs every rank. It runs with the middle passes, which then
// inline the branch.
#pragma once

#include <algorithm>
#include <vector>

#include "regraft/passes/back/openvino/detail/lowering.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {
namespace detail::to_openvino {

/// Infers the main body afresh, and returns whether a node that every run executes cannot succeed.
inline bool always_fails(body main) {
  const std::vector<node> order = main.nodes();
  const auto needed = certain_to_run(order);
  inference_engine engine(*main.record().owner);
  bool fails = false;
  for (const node member : order) {
    if (engine.infer(member, [](const out_port&) {}) && needed.contains(member)) fails = true;
  }
  return fails;
}

}  // namespace detail::to_openvino

namespace passes {
struct drop_failing_branches;
}

template <>
struct pass<passes::drop_failing_branches> : simplification, detail::to_openvino::openvino_pass {
  static constexpr phase stage = phase::middle;
  static constexpr bool enters_bodies = false;

  static void run(body scope, rewriter& rw) {
    const auto lacks_rank = [](const out_port& output) { return !output.shape().has_rank(); };
    for (const node member : scope.nodes()) {
      if (!member.is<onnx_ops::if_>() || member.operand(0).value() ||
          std::ranges::none_of(member.outputs(), lacks_rank))
        continue;
      const bool then_fails = fails_with(member, true);
      const bool else_fails = fails_with(member, false);
      detail::to_openvino::always_fails(scope);  // Restores the facts.
      if (then_fails == else_fails) continue;
      rw.attempt(member, [&] {
        member.set_operand(0, rw.constant(make_scalar(else_fails)));
        return outcome();
      });
    }
  }

  static bool fails_with(node branching, bool condition) {
    const transaction trial(branching.scope());
    branching.set_operand(0, branching.scope().add_constant(make_scalar(condition)));
    return detail::to_openvino::always_fails(branching.scope());
  }
};

}  // namespace regraft
