// Result(x)  ->  Result(Convert(x)) to the same type, where x is an input or another output
//
// For OpenVINO IR alone. The runtime drops an input's name from a port that bears an output's as well, and IR
// version 10 calls an output after the layer that makes it.
#pragma once

#include "regraft/core/value_names.hpp"
#include "regraft/passes/back/openvino/detail/lowering.hpp"

namespace regraft {

namespace passes {
struct separate_outputs;
struct lower_control_flow;
}  // namespace passes

template <>
struct pass<passes::separate_outputs> : detail::to_openvino::openvino_pass {
  using run_after = list<passes::lower_control_flow>;
  static constexpr bool enters_bodies = false;

  static void run(body scope, rewriter& rw) {
    using namespace detail::to_openvino;
    for (const node result : scope.results()) {
      const out_port x = result.operand(0);
      if (!needs_copy(result, x) || x.known().kind != value_kind::tensor || !is_computable(x.element()))
        continue;
      rw.attempt(result, [&] {
        const lowering op(result, rw);
        result.set_operand(0, op.make<to::convert>(type_of(x), {x},
                                                   {to::convert::destination_type = type_name(x.element())}));
        return outcome();
      });
    }
  }
};

}  // namespace regraft
