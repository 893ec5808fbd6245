// An op that `define` made of other ops  ->  those ops
#pragma once

#include "regraft/core/signature.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {

namespace passes {
struct decompose_defined;
}

template <>
struct pass<passes::decompose_defined> : decomposition {
  static constexpr auto pattern = any_defined_op;

  static outcome rewrite(const auto& m, rewriter& rw) {
    const node root = m.root();
    if (const auto misfit = nonconformity(root)) return refuse("", *misfit);
    return root.description().definition.expand(site(root, rw));
  }
};

}  // namespace regraft
