// Inference under a supposition, on a scratch copy of the main body.
#pragma once

#include <concepts>
#include <memory>

#include "regraft/core/copy.hpp"

namespace regraft {

/// Whether every run of `main` would fail after `suppose(copies)` had edited a copy of it, in which
/// `copies[value]` stands for `value`. It takes about as long as inferring the whole graph.
template <std::invocable<const copier&> Suppose>
bool would_always_fail(body main, const Suppose& suppose) {
  if (!main.is_main()) return false;
  detail::graph_state& state = *detail::record_of(main).owner;
  const std::unique_ptr<detail::graph_state> scratch = state.make_scratch();
  scratch->main->opsets = main.opsets();
  copier copies;
  for (const node member : main.nodes()) copies.copy(member, body(scratch->main));
  suppose(copies);
  return state.always_fails(*scratch->main);
}

/// Whether every run would fail in which `input`, of a node of the main body, received `value`.
inline bool would_always_fail(in_port input, const tensor& value) {
  const node reader = input.consumer();
  return reader.output_count() > 0 && would_always_fail(reader.scope(), [&](const copier& copies) {
           const node twin = copies[reader.out()].producer();
           twin.set_operand(input.index(), twin.scope().add_constant(value));
         });
}

}  // namespace regraft
