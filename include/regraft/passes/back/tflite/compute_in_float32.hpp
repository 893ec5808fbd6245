// op(float16 values)  ->  Cast(op(Cast(values)))   and likewise for bfloat16 and float64
//
// TFLite computes in float32. No Casts are left between neighbours, so values are rounded only where they
// leave the graph or a body, or where the model casts them. Large weights keep their type. An exact run
// leaves float64 alone, and so refuses it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "regraft/passes/helpers/known_values.hpp"

namespace regraft {

namespace passes {
struct compute_in_float32;
}

template <>
struct pass<passes::compute_in_float32> {
  static constexpr phase stage = phase::back;

  using stand_ins = std::unordered_map<out_port, out_port>;

  static void run(body scope, rewriter& rw) {
    stand_ins wide;
    for (const node member : scope.nodes()) {
      if (!member || !is_operation(member) || member.has_bodies() || !member.op().domain.empty() ||
          member.is<onnx_ops::bit_cast, onnx_ops::cast_like, onnx_ops::identity>())
        continue;
      const bool applies = std::ranges::any_of(member.operands(), [&](const out_port& x) {
        return member.is<onnx_ops::cast>() ? wide.contains(x) : is_other_float(x, rw);
      });
      if (applies) rw.attempt(member, [&] { return widen(site(member, rw), wide); });
    }
  }

  static bool is_other_float(const out_port& x, const rewriter& rw) {
    if (!x || x.known().kind != value_kind::tensor) return false;
    return x.element() == element_type::f16 || x.element() == element_type::bf16 ||
           (x.element() == element_type::f64 && !rw.options().exact);
  }

  static outcome widen(const site& op, stand_ins& wide) {
    constexpr std::int64_t smallest_weight = 64;
    std::vector<out_port> operands = op.root().operands();
    for (out_port& x : operands) {
      if (!is_other_float(x, op.rw())) continue;
      out_port& known = wide[x];
      if (!known) {
        const term widened = cast(op.rw()[x], element_type::f32);
        const bool folds =
            x.value() && (x.value().size() < smallest_weight || x.element() == element_type::f64);
        known = folds ? helpers::computed(widened) : widened;
      }
      x = known;
    }
    std::vector<out_port> results = op.rw().make_like(op.root(), operands).producer().outputs();
    for (out_port& result : results) {
      const out_port made = result;
      result = op.is_read(made.index()) ? cast(op.rw()[made], op.out(made.index()).element()) : out_port();
      if (result && result != made) wide[result] = made;
    }
    return op.become(results);
  }
};

}  // namespace regraft
