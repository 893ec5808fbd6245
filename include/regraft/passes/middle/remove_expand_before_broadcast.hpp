// f(Expand(x, shape), y)  ->  f(x, y), where the elementwise op f broadcasts to the same shape anyway
//
// Likewise ConstantOfShape(shape), which becomes its one element. In an exact run, f must give the same bits
// however it broadcasts.
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/helpers/elementwise.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_expand_before_broadcast;
}

template <>
struct pass<passes::remove_expand_before_broadcast> : simplification {
  static constexpr auto pattern =
      like<trait::elementwise> && !op<onnx_ops::clip, onnx_ops::prelu> &&
      where("a reader of an Expand or a ConstantOfShape", [](node root) {
        for (std::size_t index = 0; index < root.input_count(); ++index) {
          if (is<onnx_ops::expand, onnx_ops::constant_of_shape>(root.operand(index))) return true;
        }
        return false;
      });

  static outcome rewrite(const auto& m, rewriter& rw) { return narrow(m.root(), rw); }

  static outcome narrow(node root, rewriter& rw) {
    if (!root.out().shape().has_rank()) return refuse("the rank is unknown");
    if (helpers::needs_equal_shapes(root)) return refuse("it does not broadcast yet");
    for (std::size_t index = 0; index < root.input_count() && root.input_count() > 1; ++index) {
      const node spread = root.operand(index).producer();
      const bool fills = spread.is<onnx_ops::constant_of_shape>();
      if (!fills && !spread.is<onnx_ops::expand>()) continue;
      shape reached = fills ? shape::scalar() : spread.operand(0).shape();
      for (const out_port& operand : root.operands()) {
        if (operand != spread.out()) reached = broadcast(reached, operand.shape());
      }
      if (reached != root.out().shape()) continue;
      if (rw.is_exact() && helpers::may_round_by_layout(root))
        return refuse("a runtime may round it differently");
      const tensor fill = fills ? spread[onnx_ops::constant_of_shape::value] : tensor();
      root.in(index).connect(fills ? rw.constant(fill ? fill.reshaped({}) : make_scalar(0.0F))
                                   : spread.operand(0));
      return {};
    }
    return refuse("no operand is expanded in vain");
  }
};

}  // namespace regraft
