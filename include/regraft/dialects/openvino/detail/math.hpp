// What OpenVINO's arithmetic, logic, activations and reductions compute.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/dialects/openvino/detail/calculation.hpp"

namespace regraft::detail::openvino_meanings {

inline results not_equal(calculation& op) {
  return {op.apply<onnx::not_>({op.apply<onnx::equal>(op.all())})};
}

inline results modulo(calculation& op) {
  return {op.apply<onnx::mod>(op.all(), {onnx::mod::fmod = op.subject().is<ov::mod>() ? 1 : 0})};
}

inline results divide(calculation& op) {
  if (!is_integer(op.input(0).element) || op[ov::divide::m_pythondiv] == 0) return same_as<onnx::div>(op);
  return {op.apply<onnx::div>({op.apply<onnx::sub>({op.in(), op.apply<onnx::mod>(op.all())}), op.in(1)})};
}

inline results shift(calculation& op) {
  const bool left = op.subject().is<ov::bitwise_left_shift>();
  return {op.apply<onnx::bit_shift>(op.all(), {onnx::bit_shift::direction = left ? "LEFT" : "RIGHT"})};
}

inline results clamp(calculation& op) {
  const element_type element = op.input(0).element;
  if (!op.evaluates() || !is_floating(element)) return {op.input(0).type()};
  const auto bound = [&](float number) { return op.cast(make_scalar(number), element); };
  return {op.apply<onnx::clip>({op.in(), bound(op[ov::clamp::min]), bound(op[ov::clamp::max])})};
}

inline results convert(calculation& op) {
  return {op.cast(op.input(0), ov::element_named(op[ov::convert::destination_type]))};
}

inline results cum_sum(calculation& op) {
  return {op.apply<onnx::cum_sum>(op.all(), {onnx::cum_sum::exclusive = op[ov::cum_sum::exclusive],
                                             onnx::cum_sum::reverse = op[ov::cum_sum::reverse]})};
}

inline results einsum(calculation& op) {
  return {op.apply<onnx::einsum>(op.all(), {onnx::einsum::equation = std::string(op[ov::einsum::equation])})};
}

inline results elu(calculation& op) {
  return {op.apply<onnx::elu>(op.all(), {onnx::elu::alpha = op[ov::elu::alpha]})};
}

/// Kernels differ at values halfway between two levels. Where 0 is a level, this rounds as ONNX does.
inline results fake_quantize(calculation& op) {
  const element_type element = op.input(0).element;
  if (!op.evaluates()) return {op.input(0).type()};
  const auto number = [&](double value) { return facts(make_scalar(element, value)); };
  const auto last = static_cast<double>(op[ov::fake_quantize::levels] - 1);
  const auto step_from = [&](std::size_t index) {
    const facts span = op.apply<onnx::sub>(
        {op.cast(op.input(index + 1), element_type::f64), op.cast(op.input(index), element_type::f64)});
    return op.cast(op.apply<onnx::div>({span, make_scalar(last)}), element);
  };
  const facts step = step_from(1);
  const facts start = op.apply<onnx::div>({op.in(1), step});
  const facts first = op.apply<onnx::round>({start});
  const facts offset = op.apply<onnx::sub>({start, first});
  const facts holds_zero = op.apply<onnx::less>({op.apply<onnx::abs>({offset}), number(1e-3)});
  const facts place = op.apply<onnx::sub>(
      {op.apply<onnx::div>({op.in(), step}), op.apply<onnx::where>({holds_zero, number(0), offset})});
  const facts level = op.apply<onnx::clip>(
      {op.apply<onnx::sub>({op.apply<onnx::round>({place}), first}), number(0), number(last)});
  return {op.apply<onnx::add>({op.apply<onnx::mul>({level, step_from(3)}), op.in(3)})};
}

inline results gelu(calculation& op) {
  const bool approximates = op[ov::gelu::approximation_mode] == "TANH";
  return {op.apply<onnx::gelu>(op.all(), {onnx::gelu::approximate = approximates ? "tanh" : "none"})};
}

inline results is_inf(calculation& op) {
  return {
      op.apply<onnx::is_inf>(op.all(), {onnx::is_inf::detect_negative = op[ov::is_inf::detect_negative],
                                        onnx::is_inf::detect_positive = op[ov::is_inf::detect_positive]})};
}

template <op_type Twin>
results softmax(calculation& op) {
  return {op.apply<Twin>(op.all(), {Twin::axis = op[ov::softmax::axis]})};
}

inline results matmul(calculation& op) {
  const auto factor = [&](std::size_t index, std::int64_t is_transposed) -> facts {
    const facts& given = op.input(index);
    if (is_transposed == 0 || given.shape.sizes().size() < 2) return given;
    ints order = axis_range(0, std::ssize(given.shape.sizes()));
    std::swap(order.back(), order[order.size() - 2]);
    return op.transpose(given, order);
  };
  return {op.apply<onnx::matmul>(
      {factor(0, op[ov::matmul::transpose_a]), factor(1, op[ov::matmul::transpose_b])})};
}

inline results prelu(calculation& op) {
  const shape& sizes = op.input(0).shape;
  if (!op.evaluates()) return {op.input(0).type()};
  if (sizes.rank() < 3 || op.input(1).shape != shape{sizes[1]}) return same_as<onnx::prelu>(op);
  const tensor added = make_tensor(axis_range(1, std::ssize(sizes.sizes()) - 1));
  return {op.apply<onnx::prelu>({op.in(), op.apply<onnx::unsqueeze>({op.in(1), added})})};
}

inline results round(calculation& op) {
  return op[ov::round::mode] == "half_to_even" ? same_as<onnx::round>(op) : results{op.input(0).type()};
}

inline results swish(calculation& op) {
  const facts scaled = op.has_input(1) ? op.apply<onnx::mul>(op.all()) : op.input(0);
  return {op.apply<onnx::mul>({op.in(), op.apply<onnx::sigmoid>({scaled})})};
}

inline results top_k(calculation& op) {
  results found = op.apply_for<onnx::top_k>(
      2, {op.in(), op.as_vector(op.input(1))},
      {onnx::top_k::axis = op[ov::top_k::axis], onnx::top_k::largest = op[ov::top_k::mode] == "max" ? 1 : 0});
  found[1] = op.cast(found[1], ov::element_named(op[ov::top_k::index_element_type]));
  return found;
}

template <op_type Twin>
results reduce(calculation& op) {
  return {op.apply<Twin>({op.in(), op.as_vector(op.input(1))},
                         {Twin::keepdims = op[ov::reduce_sum::keep_dims], Twin::noop_with_empty_axes = 1})};
}

inline void define_math(dialect& ops) {
  define<same_as<onnx::abs>, ov::abs>(ops);
  define<same_as<onnx::acos>, ov::acos>(ops);
  define<same_as<onnx::acosh>, ov::acosh>(ops);
  define<same_as<onnx::add>, ov::add>(ops);
  define<same_as<onnx::asin>, ov::asin>(ops);
  define<same_as<onnx::asinh>, ov::asinh>(ops);
  define<same_as<onnx::atan>, ov::atan>(ops);
  define<same_as<onnx::atanh>, ov::atanh>(ops);
  define<same_as<onnx::bitwise_and>, ov::bitwise_and>(ops);
  define<same_as<onnx::bitwise_not>, ov::bitwise_not>(ops);
  define<same_as<onnx::bitwise_or>, ov::bitwise_or>(ops);
  define<same_as<onnx::bitwise_xor>, ov::bitwise_xor>(ops);
  define<same_as<onnx::ceil>, ov::ceiling>(ops);
  define<same_as<onnx::cos>, ov::cos>(ops);
  define<same_as<onnx::cosh>, ov::cosh>(ops);
  define<same_as<onnx::equal>, ov::equal>(ops);
  define<same_as<onnx::erf>, ov::erf>(ops);
  define<same_as<onnx::exp>, ov::exp>(ops);
  define<same_as<onnx::floor>, ov::floor>(ops);
  define<same_as<onnx::greater>, ov::greater>(ops);
  define<same_as<onnx::greater_or_equal>, ov::greater_equal>(ops);
  define<same_as<onnx::hard_swish>, ov::hswish>(ops);
  define<same_as<onnx::is_nan>, ov::is_nan>(ops);
  define<same_as<onnx::less>, ov::less>(ops);
  define<same_as<onnx::less_or_equal>, ov::less_equal>(ops);
  define<same_as<onnx::log>, ov::log>(ops);
  define<same_as<onnx::and_>, ov::logical_and>(ops);
  define<same_as<onnx::not_>, ov::logical_not>(ops);
  define<same_as<onnx::or_>, ov::logical_or>(ops);
  define<same_as<onnx::xor_>, ov::logical_xor>(ops);
  define<same_as<onnx::max>, ov::maximum>(ops);
  define<same_as<onnx::min>, ov::minimum>(ops);
  define<same_as<onnx::mish>, ov::mish>(ops);
  define<same_as<onnx::mul>, ov::multiply>(ops);
  define<same_as<onnx::neg>, ov::negative>(ops);
  define<same_as<onnx::pow>, ov::power>(ops);
  define<same_as<onnx::relu>, ov::relu>(ops);
  define<same_as<onnx::where>, ov::select>(ops);
  define<same_as<onnx::sigmoid>, ov::sigmoid>(ops);
  define<same_as<onnx::sign>, ov::sign>(ops);
  define<same_as<onnx::sin>, ov::sin>(ops);
  define<same_as<onnx::sinh>, ov::sinh>(ops);
  define<same_as<onnx::softplus>, ov::softplus>(ops);
  define<same_as<onnx::softsign>, ov::softsign>(ops);
  define<same_as<onnx::sqrt>, ov::sqrt>(ops);
  define<same_as<onnx::sub>, ov::subtract>(ops);
  define<same_as<onnx::tan>, ov::tan>(ops);
  define<same_as<onnx::tanh>, ov::tanh>(ops);

  define<clamp, ov::clamp>(ops);
  define<convert, ov::convert, ov::decompress>(ops);
  define<cum_sum, ov::cum_sum>(ops);
  define<divide, ov::divide>(ops);
  define<einsum, ov::einsum>(ops);
  define<elu, ov::elu>(ops);
  define<fake_quantize, ov::fake_quantize>(ops);
  define<gelu, ov::gelu>(ops);
  define<is_inf, ov::is_inf>(ops);
  define<matmul, ov::matmul>(ops);
  define<not_equal, ov::not_equal>(ops);
  define<prelu, ov::prelu>(ops);
  define<round, ov::round>(ops);
  define<swish, ov::swish>(ops);
  define<top_k, ov::top_k>(ops);
  define<modulo, ov::mod, ov::floor_mod>(ops);
  define<shift, ov::bitwise_left_shift, ov::bitwise_right_shift>(ops);
  define<softmax<onnx::softmax>, ov::softmax>(ops);
  define<softmax<onnx::log_softmax>, ov::log_softmax>(ops);
  define<reduce<onnx::reduce_l2>, ov::reduce_l2>(ops);
  define<reduce<onnx::reduce_max>, ov::reduce_max>(ops);
  define<reduce<onnx::reduce_mean>, ov::reduce_mean>(ops);
  define<reduce<onnx::reduce_min>, ov::reduce_min>(ops);
  define<reduce<onnx::reduce_prod>, ov::reduce_prod>(ops);
  define<reduce<onnx::reduce_sum>, ov::reduce_sum>(ops);
}

}  // namespace regraft::detail::openvino_meanings
