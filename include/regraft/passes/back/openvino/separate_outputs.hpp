// Result(x)  ->  Result(Convert(x)) to the same type, where x is an input or another output
//
// OpenVINO's runtime drops an input's name from a port that bears an output's as well, and IR
// version 10 calls an output after the layer that makes it.
#pragma once

#include "regraft/core/value_names.hpp"
#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft {

namespace passes {
struct separate_outputs;
struct hold_body_outputs;
}  // namespace passes

template <>
struct pass<passes::separate_outputs> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::hold_body_outputs>;
  static constexpr bool enters_bodies = false;

  static void run(body scope, rewriter& rw) {
    using openvino_ops::convert;
    for (const node result : scope.results()) {
      const out_port x = result.operand(0);
      if (!needs_copy(result, x) || x.known().kind != value_kind::tensor ||
          !openvino_ops::has_spelling(x.element()))
        continue;
      rw.attempt(result, [&] {
        result.set_operand(
            0, rw.make<convert>(x, convert::destination_type = openvino_ops::type_name(x.element())));
        return outcome();
      });
    }
  }
};

}  // namespace regraft
