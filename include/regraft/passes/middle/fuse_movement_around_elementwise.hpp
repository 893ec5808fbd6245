// Transpose(f(Transpose(x), c))  ->  Transpose(Transpose(f(x, c'))), and the same for two reshapes
//
// The two then fuse. `f` is a chain of elementwise ops whose other operands are constants: any for a
// Transpose, single numbers for a reshape. In an exact run, `f` must give the same bits in any order of
// the elements.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/helpers/elementwise.hpp"
#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/helpers/weights.hpp"
#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct fuse_movement_around_elementwise;
}

template <>
struct pass<passes::fuse_movement_around_elementwise> : simplification {
  static constexpr auto elementwise = like<trait::elementwise> && used_once;
  static constexpr auto pattern =
      op<onnx_ops::transpose>(elementwise) || like<trait::reshape_like>(elementwise, etc);

  static outcome rewrite(const auto& m, rewriter& rw) { return hoist(m.root(), rw); }

  static outcome hoist(node outer, rewriter& rw) {
    constexpr std::size_t longest_chain = 4;
    std::vector<node> chain;
    out_port moved = outer.operand(0);
    while (moved && moved.use_count() == 1 && moved.producer().has(trait::elementwise) &&
           moved.producer().scope() == rw.scope() && chain.size() < longest_chain) {
      chain.push_back(moved.producer());
      moved = only_variable_operand(chain.back());
    }
    const node inner = moved.producer();
    const bool permutes = outer.is<onnx_ops::transpose>();
    if (!moved || moved.use_count() > 1 || inner.scope() != rw.scope() ||
        !(permutes ? inner.is<onnx_ops::transpose>() : inner.has(trait::reshape_like))) {
      return refuse("no such movement comes before");
    }
    if (moved.shape() != outer.operand(0).shape() || !inner.operand(0).shape().has_rank())
      return refuse("the constants may broadcast the input");
    if (std::ranges::any_of(chain, helpers::needs_equal_shapes))
      return refuse("an op does not broadcast yet");
    if (permutes && rw.is_exact() && std::ranges::any_of(chain, helpers::may_round_by_layout))
      return refuse("a runtime may round it differently");

    out_port value = inner.operand(0);
    for (auto step = chain.rbegin(); step != chain.rend(); ++step) {
      std::vector<out_port> operands = step->operands();
      for (out_port& operand : operands) {
        if (!operand) continue;
        operand = operand.value() ? before(inner, operand, rw) : value;
        if (!operand) return refuse("a constant does not survive the movement");
      }
      value = rw.make_like(*step, operands);
    }
    if (!permutes) return helpers::replace_with_reshaped(rw, outer, value);
    outer.in(0).connect(rw.make_like(inner, value));
    return {};
  }

  static out_port only_variable_operand(node step) {
    std::vector<out_port> variables = step.operands();
    std::erase_if(variables, [](const out_port& operand) { return !operand || operand.value(); });
    return variables.size() == 1 &&
                   variables.front() ==
                       step.operand(
                           step.is<onnx_ops::clip, onnx_ops::prelu>() || !step.operand(0).value() ? 0 : 1)
               ? variables.front()
               : out_port();
  }

  /// The constant as it must be to apply before `movement`.
  static out_port before(node movement, const out_port& operand, rewriter& rw) {
    const tensor& value = operand.value();
    if (value.size() == 1) return value.rank() == 0 ? operand : rw.constant(value.reshaped({}));
    const auto order =
        movement.is<onnx_ops::transpose>() ? onnx_semantics::permutation(movement) : std::nullopt;
    if (!order || !helpers::may_change(operand) || !is_computable(value.element())) return {};
    return rw.constant(transposed(helpers::with_rank(value, order->size()), inverse_permutation(*order)));
  }
};

}  // namespace regraft
