// Dropout(x)  ->  x, where it is provably not training and nothing reads its mask
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_dropout;
}

template <>
struct pass<passes::remove_dropout> : simplification {
  static constexpr auto pattern = op<onnx_ops::dropout>("x"_c, maybe(anything), maybe(all_equal(0)));

  static outcome rewrite(const auto& m, rewriter& rw) { return rw.replace(m.root(), m["x"_c]); }
};

}  // namespace regraft
