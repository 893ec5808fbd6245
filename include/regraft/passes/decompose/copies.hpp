// Identity  ->  nothing, and an output that then needs a copy  ->  another op that changes nothing
//
// A writer would make that copy with an Identity, which the target lacks.
#pragma once

#include <array>
#include <cstdint>

#include "regraft/core/value_names.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// Null if the target takes no op that could do it.
inline out_port copy_of(node root, const term& x) {
  rewriter& rw = x.rw();
  out_port copy;
  const auto try_with = [&](bool is_promising, const auto& build) {
    const auto stands = [&] { return rw.is_legal((copy = build()).producer()) ? outcome() : unwanted(); };
    if (!copy && is_promising && !rw.attempt(root, stands)) copy = {};
  };
  if (x.known().kind != value_kind::tensor) return copy;
  const std::size_t rank = x.shape().sizes().size();
  try_with(rw.takes<o::reshape>() && x.shape().has_rank(),
           [&] { return make<o::reshape>(x, ints(rank, 0)); });
  try_with(rw.takes<o::cast>() && x.element() != element_type::unknown,
           [&] { return make<o::cast>(x, o::cast::to = static_cast<std::int64_t>(x.element())); });
  try_with(rw.takes<o::concat>() && rank > 0, [&] { return make<o::concat>(x, o::concat::axis = 0); });
  return copy;
}

inline outcome drop_identity(const site& op) {
  if (op.rw().takes<o::identity>()) return refuse("");
  if (op.out().is_result() && !copy_of(op.root(), op.in()))
    return refuse("an output needs a copy, and the target has no Reshape, Cast or Concat to make it");
  return op.become(op.in());
}

}  // namespace decompositions

namespace passes {
struct decompose_identity;
struct copy_outputs;
}  // namespace passes

template <>
struct pass<passes::decompose_identity> : decomposition {
  static constexpr std::array rules{rule<onnx_ops::identity>(decompositions::drop_identity)};
};

template <>
struct pass<passes::copy_outputs> : decomposition {
  static void run(body scope, rewriter& rw) {
    for (const node result : scope.results()) {
      if (rw.takes<onnx_ops::identity>() || !needs_copy(result, result.operand(0))) continue;
      rw.attempt(result, [&] {
        const out_port copy = decompositions::copy_of(result, rw[result.operand(0)]);
        if (!copy) return decompositions::unwanted();
        result.set_operand(0, copy);
        return outcome();
      });
    }
  }
};

}  // namespace regraft
