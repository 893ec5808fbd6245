// Inference under a supposition, on a scratch copy of the main body.
#pragma once

#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/core/infer_shapes.hpp"

namespace regraft {

/// Whether every run would fail in which `input`, of a node of the main body, received `value`. It takes
/// about as long as inferring the whole graph.
inline bool would_always_fail(in_port input, tensor value) {
  const body main = input.consumer().scope();
  if (!main.is_main()) return false;
  detail::graph_state& state = *main.record().owner;
  const graph scratch(*state.ops);
  scratch.main().record().opsets = main.opsets();
  copier copies;
  node subject;
  for (const node member : main.nodes()) {
    const node copy = copies.copy(member, scratch.main());
    if (member == input.consumer()) subject = copy;
  }
  subject.in(input.index()).connect(scratch.main().add_constant(std::move(value)));

  const std::vector<node> order = scratch.main().nodes();
  const std::unordered_set<node> needed = detail::certain_to_run(order);
  detail::inference_engine engine(state);
  return std::ranges::any_of(order, [&](node member) {
    return engine.infer(member, [](const out_port&) {}) && needed.contains(member);
  });
}

}  // namespace regraft
