// A mention, such as a quantization annotation  ->  nothing
//
// For OpenVINO IR alone, which has no place for what they say. It runs with the front passes, so that the
// middle ones can fuse the values that were named.
#pragma once

#include "regraft/passes/back/openvino/detail/lowering.hpp"

namespace regraft {

namespace passes {
struct remove_mentions;
}

template <>
struct pass<passes::remove_mentions> : detail::to_openvino::openvino_pass {
  static constexpr phase stage = phase::front;

  static void run(body scope, rewriter& rw) {
    for (const node member : scope.nodes()) {
      if (!member || !member.is<builtin_ops::mention>()) continue;
      rw.attempt(member, [&] {
        member.erase();
        return outcome();
      });
    }
  }
};

}  // namespace regraft
