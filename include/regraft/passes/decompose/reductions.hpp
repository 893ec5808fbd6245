// Compound reductions  ->  ReduceSum, ReduceMax and arithmetic, and those  ->  MatMul, or an op on two halves
//
// The axes may be computed, unless a rule says that it needs them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/decompose/bounds.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// `Op` on `x`, over the axes of the root.
template <op_type Op>
term reduce_alike(const site& op, const term& x, bool keeps_axes) {
  if (const auto axes = onnx_semantics::reduced_axes(op.root()))
    return reduce<Op>(x, as_ints(*axes), keeps_axes);
  return make<Op>(x, op.in(1), Op::keepdims = keeps_axes ? 1 : 0,
                  Op::noop_with_empty_axes = op[Op::noop_with_empty_axes]);
}

inline bool keeps_axes(const site& op) { return onnx_semantics::keeps_reduced_axes(op.root()); }

inline term sum_alike(const site& op, const term& x) {
  return reduce_alike<o::reduce_sum>(op, x, keeps_axes(op));
}

/// `Formula` of operand 0. With `InFloats`, integers are taken as doubles.
template <term (*Formula)(const site&, const term&), bool InFloats = false>
outcome reduction(const site& op) {
  if (!op.in(1) && !onnx_semantics::reduced_axes(op.root())) return refuse("an axis is out of range");
  const term x =
      InFloats && is_integer(op.in().element()) ? cast(op.in(), element_type::f64) : widened(op.in());
  return op.become(cast(Formula(op, x), op.in().element()));
}

inline term l1_formula(const site& op, const term& x) { return sum_alike(op, abs(x)); }
inline term l2_formula(const site& op, const term& x) { return sqrt(sum_alike(op, x * x)); }
inline term log_sum_formula(const site& op, const term& x) { return log(sum_alike(op, x)); }
inline term sum_square_formula(const site& op, const term& x) { return sum_alike(op, x * x); }

/// The shift is kept finite, so that infinities do not cancel.
inline term log_sum_exp_formula(const site& op, const term& x) {
  const double largest = x.element() == element_type::f64 ? std::numeric_limits<double>::max()
                                                          : std::numeric_limits<float>::max();
  const term shift = min(max(reduce_alike<o::reduce_max>(op, x, true), -largest), largest);
  const term kept = log(reduce_alike<o::reduce_sum>(op, exp(x - shift), true)) + shift;
  if (keeps_axes(op)) return kept;
  const auto axes = onnx_semantics::reduced_axes(op.root());
  return axes ? squeeze(kept, as_ints(*axes)) : sum_alike(op, kept);
}

/// The mean of nothing is 0, as under ONNX Runtime.
inline term average_formula(const site& op, const term& x) {
  const term total = sum_alike(op, x);
  const auto axes = onnx_semantics::reduced_axes(op.root());
  const term count =
      axes ? as_scalar(count_of(x, as_ints(*axes))) : make<o::size>(x) / max(make<o::size>(total), 1);
  const auto is_filled = [&](std::size_t axis) { return provably_positive(x.shape()[axis]); };
  const term divisor = cast(count, x.element());
  return total / (axes && std::ranges::all_of(*axes, is_filled) ? divisor : max(divisor, 1));
}

/// Along one axis after another, by `Fold`, which leaves that axis with size 1.
template <term (*Fold)(const term& x, std::int64_t axis)>
outcome by_axis(const site& op) {
  const auto axes = onnx_semantics::reduced_axes(op.root());
  if (!axes) return refuse("its axes are unknown");
  term y = widened(op.in());
  for (const std::int64_t axis : as_ints(*axes)) {
    if (y.shape()[axis].constant() < 1) return refuse("the size of an axis is not static");
    y = Fold(y, axis);
  }
  return op.become(cast(keeps_axes(op) ? y : squeeze(y, as_ints(*axes)), op.in().element()));
}

inline term sum_by_matmul(const term& x, std::int64_t axis) {
  const tensor ones = broadcast_to(make_scalar(x.element(), 1), {x.shape()[axis].value(), 1});
  return move_axis(matmul(move_axis(x, axis, -1), ones), -1, axis);
}

template <op_type Binary>
term by_halves(const term& x, std::int64_t axis) {
  const std::int64_t size = x.shape()[axis].value();
  const std::int64_t half = size / 2;
  if (size == 1) return x;
  const term paired =
      by_halves<Binary>(make<Binary>(slice(x, axis, 0, half), slice(x, axis, half, 2 * half)), axis);
  return size % 2 == 0 ? paired : make<Binary>(paired, slice(x, axis, size - 1, size));
}

inline outcome sum_as_mean(const site& op) {
  if (!op.rw().takes<o::reduce_mean>()) return unwanted();
  const auto found = onnx_semantics::reduced_axes(op.root());
  if (!found || !is_floating(op.in().element())) return refuse("it needs floats and known axes");
  const term x = widened(op.in());
  for (const std::size_t axis : *found) {
    if (!provably_positive(x.shape()[axis])) return refuse("an axis may be empty, and so have no mean");
  }
  const term count = cast(as_scalar(count_of(x, as_ints(*found))), x.element());
  return op.become(cast(reduce_alike<o::reduce_mean>(op, x, keeps_axes(op)) * count, op.in().element()));
}

template <op_type Opposite>
outcome reduction_as_opposite(const site& op) {
  if (!op.rw().takes<Opposite>()) return unwanted();
  if (!op.in(1) && !onnx_semantics::reduced_axes(op.root())) return refuse("an axis is out of range");
  if (op.in().element() == element_type::boolean) return refuse("truth values have no negative");
  return op.become(mirrored(reduce_alike<Opposite>(op, mirrored(op.in()), keeps_axes(op))));
}

/// "Any" and "all" count the elements that are true, or false.
inline outcome truth_reduction(const site& op) {
  if (op.in().element() != element_type::boolean) return refuse("it does not work on truth values");
  if (!op.in(1) && !onnx_semantics::reduced_axes(op.root())) return refuse("an axis is out of range");
  const bool is_any = is<o::reduce_max>(op.root());
  const term count = sum_alike(op, cast(is_any ? op.in() : logical_not(op.in()), element_type::f32));
  return op.become(is_any ? count > 0 : count < 1);
}

inline outcome with_axes_kept(const site& op) {
  const auto axes = onnx_semantics::reduced_axes(op.root());
  if (!axes || keeps_axes(op)) return refuse("it drops no known axes");
  const out_port kept = op.rw().make_like(op.root(), op.root().operands(), o::reduce_sum::keepdims = 1);
  if (!op.rw().is_legal(kept.producer())) return unwanted();
  return op.become(squeeze(op.rw()[kept], as_ints(*axes)));
}

/// Of the places that hold the extreme or a NaN, the first or the last.
inline outcome arg_extreme(const site& op) {
  const term x = op.in();
  const std::int64_t axis = from_front(op[o::arg_max::axis], x);
  const term extreme =
      is<o::arg_max>(op.root()) ? reduce<o::reduce_max>(x, {axis}) : reduce<o::reduce_min>(x, {axis});
  const term misses = is<o::arg_max>(op.root()) ? extreme > x : x > extreme;
  const term places = coordinates(x, axis);
  if (op[o::arg_max::select_last_index] != 0)
    return op.become(reduce<o::reduce_max>(select(misses, 0, places), {axis}, keeps_axes(op)));
  return op.become(reduce<o::reduce_min>(select(misses, size_of(x, axis), places), {axis}, keeps_axes(op)));
}

inline outcome last_index_from_first(const site& op) {
  if (op[o::arg_max::select_last_index] == 0) return refuse("it selects the first index already");
  const std::int64_t axis = from_front(op[o::arg_max::axis], op.in());
  const term x = reversed(op.in(), {axis});
  const std::vector<attribute> settings{{"axis", axis}, {"keepdims", op[o::arg_max::keepdims]}};
  const term first =
      is<o::arg_max>(op.root()) ? make<o::arg_max>(x, settings) : make<o::arg_min>(x, settings);
  return op.become(folded(size_of(x, axis) - 1) - first);
}

inline outcome arg_min_as_arg_max(const site& op) {
  if (!op.rw().takes<o::arg_max>()) return unwanted();
  const auto settings = op.root().attributes();
  return op.become<o::arg_max>(mirrored(op.in()), std::vector(settings.begin(), settings.end()));
}

inline constexpr std::array reduction_rules{
    rule<o::arg_max, o::arg_min>(ranked<last_index_from_first>),
    rule<o::arg_max, o::arg_min>(ranked<arg_extreme>),
    rule<o::arg_min>(arg_min_as_arg_max),
    rule<o::reduce_l1>(ranked<reduction<l1_formula>>),
    rule<o::reduce_l2>(ranked<reduction<l2_formula, true>>),
    rule<o::reduce_log_sum>(ranked<reduction<log_sum_formula, true>>),
    rule<o::reduce_log_sum_exp>(ranked<reduction<log_sum_exp_formula, true>>),
    rule<o::reduce_max>(ranked<reduction_as_opposite<o::reduce_min>>),
    rule<o::reduce_max>(ranked<by_axis<by_halves<o::max>>>),
    rule<o::reduce_max, o::reduce_min>(ranked<truth_reduction>),
    rule<o::reduce_mean>(ranked<reduction<average_formula>>),
    rule<o::reduce_min>(ranked<reduction_as_opposite<o::reduce_max>>),
    rule<o::reduce_prod>(ranked<by_axis<by_halves<o::mul>>>),
    rule<o::reduce_sum>(ranked<sum_as_mean>),
    rule<o::reduce_sum>(ranked<by_axis<sum_by_matmul>>),
    rule<o::reduce_sum_square>(ranked<reduction<sum_square_formula>>),
    rule<o::arg_max, o::arg_min, o::reduce_max, o::reduce_mean, o::reduce_min, o::reduce_prod, o::reduce_sum>(
        ranked<with_axes_kept>),
};

}  // namespace decompositions

namespace passes {
struct decompose_reductions;
}

template <>
struct pass<passes::decompose_reductions> : decomposition {
  static constexpr const auto& rules = decompositions::reduction_rules;
};

}  // namespace regraft
