// An input with a default value  ->  that value
//
// For a format in which every input must be given. It runs with the front passes, so that the middle
// ones can fold the values.
#pragma once

#include "regraft/rewrite/pass.hpp"

namespace regraft {

namespace passes {
struct freeze_default_inputs;
}

template <>
struct pass<passes::freeze_default_inputs> {
  static constexpr phase stage = phase::front;
  static constexpr bool enters_bodies = false;

  static void run(body scope, rewriter& rw) {
    for (const node input : scope.parameters()) {
      const tensor value = input[builtin_ops::parameter::default_value];
      if (!value) continue;
      rw.attempt(input, [&] {
        const outcome done = rw.replace(input, rw.constant(value));
        if (done) input.erase();
        return done;
      });
    }
  }
};

}  // namespace regraft
