// Reshape(x, target)  ->  x, where the output provably has the shape of x
//
// It serves every reshape-like op, and does not care how the target is spelled or computed.
#pragma once

#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_redundant_reshapes;
struct fuse_reshapes_sequence;
}  // namespace passes

template <>
struct pass<passes::remove_redundant_reshapes> : simplification {
  using run_after = list<passes::fuse_reshapes_sequence>;
  static constexpr auto pattern = "y"_c = like<trait::reshape_like>("x"_c, etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (m["y"_c].shape() != m["x"_c].shape()) return refuse("the shapes are not provably equal");
    return rw.replace(m["y"_c], m["x"_c]);
  }
};

}  // namespace regraft
