// y = If or Loop  ->  Slice(y, 0, ShapeOf(y)), which is all of y
//
// The runtime sizes the buffers of a stretch of layers before it runs them. It may give the buffer of such an
// output to a later layer of the stretch, and loses the contents if that needs more room. A reader whose
// shape depends on data ends the stretch. Where the runtime knows the shape, it drops the Slice.
#pragma once

#include <vector>

#include "regraft/passes/back/openvino/helpers/fences.hpp"

namespace regraft {

namespace passes {
struct hold_body_outputs;
struct hide_sizes_from_bodies;
}  // namespace passes

template <>
struct pass<passes::hold_body_outputs> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::hide_sizes_from_bodies>;

  static void run(body scope, rewriter& rw) {
    for (const node holder : scope.nodes()) {
      if (!holder.is<openvino_ops::if_, openvino_ops::loop>()) continue;
      for (const out_port& output : holder.outputs()) {
        if (output.use_count() == 0 || output.shape().sizes().empty() || is_held(output)) continue;
        rw.attempt(holder, [&] { return hold(rw[output]); });
      }
    }
  }

  static bool is_held(const out_port& output) {
    return output.any_destination([&](const in_port& use) {
      if (!use.consumer().is<openvino_ops::slice>()) return false;
      const node ends = use.consumer().operand(2).producer();
      return ends.is<openvino_ops::shape_of>() && ends.operand(0) == output;
    });
  }

  static outcome hold(const term& output) {
    using namespace to_openvino;
    const std::vector<in_port> readers = output.destinations();
    const term whole = whole_slice(output);
    for (const in_port& use : readers) use.consumer().set_operand(use.index(), whole);
    return {};
  }
};

}  // namespace regraft
