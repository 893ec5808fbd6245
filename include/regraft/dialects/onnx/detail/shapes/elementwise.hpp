// Shape rules of the ops that work element by element.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/detail/shapes/elements.hpp"

namespace regraft::detail::onnx_shapes {

/// Computes one element of the output from the inputs' elements at its position.
using formula = dim (*)(const dims& x);

inline void apply_formula(inference& op, std::size_t count, formula compute) {
  if (!op.output().elements()) return;
  std::vector<grid> operands;
  for (std::size_t index = 0; index < count; ++index) {
    auto operand = grid::of(op.input(index));
    if (!operand) return;
    operands.push_back(std::move(*operand));
  }
  dims items(count);
  fill(op, [&](const ints& index) {
    for (std::size_t input = 0; input < count; ++input) items[input] = operands[input].at(index);
    return unless_wrapping(compute(items), op.output().element);
  });
}

inline void set_broadcast(inference& op, element_type element, formula compute = nullptr) {
  shape sizes = op.input(0).shape;
  for (std::size_t index = 1; index < op.input_count(); ++index) {
    if (!op.has_input(index)) return op.contradiction("input ", index, " is missing");
    sizes = require_broadcast(op, sizes, op.input(index).shape);
  }
  set_tensor(op, element, std::move(sizes));
  if (compute != nullptr) apply_formula(op, op.input_count(), compute);
}

template <formula Compute>
void arithmetic(inference& op) {
  set_broadcast(op, common_element(op), Compute);
}

template <formula Compute>
void comparison(inference& op) {
  common_element(op);
  set_broadcast(op, element_type::boolean, Compute);
}

inline void broadcasting(inference& op) { set_broadcast(op, common_element(op)); }
inline void predicate(inference& op) { set_tensor(op, element_type::boolean, op.input(0).shape); }

inline dim sum_of(const dims& x) { return x[0] + x[1]; }
inline dim difference_of(const dims& x) { return x[0] - x[1]; }
inline dim product_of(const dims& x) { return x[0] * x[1]; }
inline dim quotient_of(const dims& x) { return truncating_div(x[0], x[1]); }
inline dim modulus_of(const dims& x) { return x[1] == 0 ? dim() : floor_mod(x[0], x[1]); }
inline dim remainder_of(const dims& x) { return x[1] == 0 ? dim() : x[0] - (quotient_of(x) * x[1]); }
inline dim negative_of(const dims& x) { return -x[0]; }
inline dim magnitude_of(const dims& x) { return max(x[0], -x[0]); }
inline dim sign_of(const dims& x) { return max(min(x[0], 1), -1); }
inline dim positive_part_of(const dims& x) { return max(x[0], 0); }
inline dim first_of(const dims& x) { return x[0]; }

inline dim least_of(const dims& x) {
  dim least = x[0];
  for (const dim& item : x) least = min(least, item);
  return least;
}

inline dim greatest_of(const dims& x) {
  dim greatest = x[0];
  for (const dim& item : x) greatest = max(greatest, item);
  return greatest;
}

/// Symbolic bases alone: runtimes raise large numbers through floats.
inline dim power_of(const dims& x) {
  const std::int64_t exponent = x[1].constant().value_or(-1);
  if (x[0].is_constant() || exponent < 0 || exponent > 2) return {};
  return product(dims(static_cast<std::size_t>(exponent), x[0]));
}

inline dim is_equal(const dims& x) { return truth(x[0] == x[1], provably_different(x[0], x[1])); }
inline dim is_less(const dims& x) { return truth(provably_less(x[0], x[1]), provably_at_most(x[1], x[0])); }
inline dim is_greater(const dims& x) { return is_less({x[1], x[0]}); }
inline dim is_at_most(const dims& x) { return 1 - is_greater(x); }
inline dim is_at_least(const dims& x) { return 1 - is_less(x); }
inline dim is_different(const dims& x) { return 1 - is_equal(x); }
inline dim is_zero(const dims& x) { return is_equal({x[0], 0}); }
inline dim is_nonzero(const dims& x) { return 1 - is_zero(x); }
inline dim either_of(const dims& x) { return truth(x[0] == 1 || x[1] == 1, x[0] == 0 && x[1] == 0); }

inline dim choice_of(const dims& x) {
  if (x[0] == 1 || x[1] == x[2]) return x[1];
  return x[0] == 0 ? x[2] : dim();
}

inline void mod(inference& op) {
  set_broadcast(op, common_element(op), op[onnx_ops::mod::fmod] != 0 ? remainder_of : modulus_of);
}

inline void power(inference& op) { set_broadcast(op, op.input(0).element, power_of); }

inline void where(inference& op) {
  require_same_element(op, op.input(0).element, element_type::boolean);
  set_broadcast(op, common_element(op, 1), choice_of);
}

inline void clip(inference& op) {
  set_tensor(op, common_element(op), op.input(0).shape);
  const dim least = scalar_input(op, 1);
  const dim most = scalar_input(op, 2);
  const auto source = grid::of(op.input(0));
  if (!source || op.opset() < 11) return;
  fill(op, [&](const ints& index) {
    const dim raised = op.has_input(1) ? max(source->at(index), least) : source->at(index);
    return op.has_input(2) ? min(raised, most) : raised;
  });
}

inline void set_cast(inference& op, element_type element) {
  set_tensor(op, element, op.input(0).shape);
  apply_formula(op, 1, element == element_type::boolean ? is_nonzero : first_of);
}

inline void cast(inference& op) { set_cast(op, element_numbered(op[onnx_ops::cast::to])); }

/// It is not evaluated while input 1 is unknown, yet exporters spell the 1 of a Range as 1.0 cast like a
/// size.
inline void cast_like(inference& op) {
  set_cast(op, op.input(1).element);
  const tensor& given = op.input(0).value;
  if (!given || !is_floating(given.element()) || !is_computable(given.element()) || !op.output().elements())
    return;
  dims items;
  for (const double number : to_vector<double>(given))
    items.push_back(std::abs(number) < 0x1p53 && number == std::trunc(number)
                        ? static_cast<std::int64_t>(number)
                        : dim());
  op.output().set_elements(std::move(items));
}

inline void bit_cast(inference& op) {
  const element_type from = op.input(0).element;
  const element_type to = element_numbered(op[onnx_ops::bit_cast::to]);
  if (bit_width(from) > 0 && bit_width(to) > 0 && bit_width(from) != bit_width(to))
    op.contradiction("the widths of ", from, " and ", to, " differ");
  set_tensor(op, to, op.input(0).shape);
}

inline void gated(inference& op) {
  set_tensor(op, common_element(op), require_same_shape(op, op.input(0).shape, op.input(1).shape));
}

inline void dropout(inference& op) {
  like_input(op);
  set_tensor(op, op.opset() < 10 ? op.input(0).element : element_type::boolean, op.input(0).shape, 1);
}

inline void add_elementwise_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::acos, o::acosh, o::asin, o::asinh, o::atan, o::atanh, o::bitwise_not, o::ceil, o::celu, o::cos,
            o::cosh, o::elu, o::erf, o::exp, o::expm1, o::floor, o::gelu, o::hard_sigmoid, o::hard_swish,
            o::leaky_relu, o::log, o::log1p, o::mish, o::reciprocal, o::round, o::selu, o::shrink, o::sigmoid,
            o::sin, o::sinh, o::softplus, o::softsign, o::sqrt, o::swish, o::tan, o::tanh,
            o::thresholded_relu>(needing<1, like_input>);
  ops.infer<o::is_inf, o::is_nan, o::regex_full_match>(needing<1, predicate>);
  ops.infer<o::sum, o::mean>(needing<1, broadcasting>);
  ops.infer<o::bit_shift, o::bitwise_and, o::bitwise_or, o::bitwise_xor, o::prelu, o::string_concat>(
      needing<2, broadcasting>);
  ops.infer<o::geglu, o::swiglu>(needing<2, gated>);

  ops.infer<o::abs>(needing<1, arithmetic<magnitude_of>>);
  ops.infer<o::neg>(needing<1, arithmetic<negative_of>>);
  ops.infer<o::relu>(needing<1, arithmetic<positive_part_of>>);
  ops.infer<o::sign>(needing<1, arithmetic<sign_of>>);
  ops.infer<o::min>(needing<1, arithmetic<least_of>>);
  ops.infer<o::max>(needing<1, arithmetic<greatest_of>>);
  ops.infer<o::add>(needing<2, arithmetic<sum_of>>);
  ops.infer<o::sub>(needing<2, arithmetic<difference_of>>);
  ops.infer<o::mul>(needing<2, arithmetic<product_of>>);
  ops.infer<o::div>(needing<2, arithmetic<quotient_of>>);
  ops.infer<o::mod>(needing<2, mod>);
  ops.infer<o::pow>(needing<2, power>);
  ops.infer<o::clip>(needing<1, clip>);

  ops.infer<o::equal>(needing<2, comparison<is_equal>>);
  ops.infer<o::less>(needing<2, comparison<is_less>>);
  ops.infer<o::greater>(needing<2, comparison<is_greater>>);
  ops.infer<o::less_or_equal>(needing<2, comparison<is_at_most>>);
  ops.infer<o::greater_or_equal>(needing<2, comparison<is_at_least>>);
  ops.infer<o::not_>(needing<1, comparison<is_zero>>);
  ops.infer<o::and_>(needing<2, comparison<product_of>>);
  ops.infer<o::or_>(needing<2, comparison<either_of>>);
  ops.infer<o::xor_>(needing<2, comparison<is_different>>);
  ops.infer<o::where>(needing<3, where>);

  ops.infer<o::cast>(needing<1, cast>);
  ops.infer<o::cast_like>(needing<2, cast_like>);
  ops.infer<o::bit_cast>(needing<1, bit_cast>);
  ops.infer<o::dropout>(needing<1, dropout>);
}

}  // namespace regraft::detail::onnx_shapes
