// Transpose(Transpose(x, p), q)  ->  Transpose(x, r), where r[i] = p[q[i]]
#pragma once

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct fuse_transposes;
}

template <>
struct pass<passes::fuse_transposes> : simplification {
  static constexpr auto pattern = op<onnx_ops::transpose>("inner"_c = op<onnx_ops::transpose>("x"_c));

  static outcome rewrite(const auto& m, rewriter& rw) {
    const auto first = onnx_semantics::permutation(m["inner"_c].producer());
    auto order = onnx_semantics::permutation(m.root());
    if (!first || !order) return refuse("the rank is unknown");
    for (std::size_t& axis : *order) axis = first->at(axis);
    return rw.replace(m.root(),
                      rw.make<onnx_ops::transpose>(m["x"_c], onnx_ops::transpose::perm = as_ints(*order)));
  }
};

}  // namespace regraft
