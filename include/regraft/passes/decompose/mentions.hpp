// A mention, such as a quantization annotation  ->  nothing, where the target has no place for one
//
// It runs with the front passes, so that the middle ones can fuse the values that were named.
#pragma once

#include "regraft/rewrite/pass.hpp"

namespace regraft {

namespace passes {
struct remove_unwanted_mentions;
}

template <>
struct pass<passes::remove_unwanted_mentions> {
  static constexpr phase stage = phase::front;
  static constexpr auto pattern = op<builtin_ops::mention>;

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target.is_declared();
  }

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (rw.is_legal(m.root())) return refuse("the target keeps mentions");
    m.root().erase();
    return {};
  }
};

}  // namespace regraft
