// What the rules that lower to TFLite's operators share. A rule makes the ops that are TFLite's own, and
// writes the rest as formulas, whose ops are lowered in their turn. Where it refuses, the stock rules get a
// turn.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <vector>

#include "regraft/dialects/tflite/quantization.hpp"
#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/helpers/known_values.hpp"

namespace regraft::to_tflite {

using namespace formulas;
using helpers::computed;
namespace from = onnx_ops;
namespace to = tflite_ops;

/// The types of elements that a kernel takes, one bit for each.
enum class element_set : std::uint32_t {};

constexpr element_set set_of(std::initializer_list<element_type> elements, element_set more = {}) {
  auto bits = static_cast<std::uint32_t>(more);
  for (const element_type element : elements) bits |= 1U << static_cast<unsigned>(element);
  return element_set{bits};
}

constexpr bool holds(element_set all, element_type element) {
  return bit_width(element) > 0 && set_of({element}, all) == all;
}

inline constexpr element_set reals = set_of({element_type::f32});
inline constexpr element_set truths = set_of({element_type::boolean});
inline constexpr element_set narrow_numbers = set_of({element_type::i32}, reals);
inline constexpr element_set plain_numbers = set_of({element_type::i64}, narrow_numbers);
inline constexpr element_set plain_values = set_of({element_type::boolean}, plain_numbers);
/// A kernel that computes takes integers of 8 bits for quantized ones, so only those that move get them.
inline constexpr element_set movable_numbers = set_of({element_type::i8, element_type::u8}, plain_numbers);
inline constexpr element_set movable = set_of({element_type::boolean}, movable_numbers);

/// The type among `taken` that holds each value of `element`; unknown if there is none.
inline element_type carrier_of(element_type element, element_set taken) {
  using enum element_type;
  if (holds(taken, element)) return element;
  if (!is_computable(element)) return unknown;
  if (!is_floating(element) && bit_width(element) < 32 && holds(taken, i32)) return i32;
  if (!is_floating(element) && bit_width(element) < 64 && holds(taken, i64)) return i64;
  return bit_width(element) < 32 && holds(taken, f32) ? f32 : unknown;
}

/// The root's own op between Casts, on `carrier` in place of `element`.
inline outcome compute_in(const site& op, element_type element, element_type carrier) {
  std::vector<out_port> operands = op.root().operands();
  for (std::size_t index = op.root().is<from::where>() ? 1 : 0; index < operands.size(); ++index) {
    if (operands[index] && operands[index].element() == element)
      operands[index] = cast(op.in(index), carrier);
  }
  std::vector<out_port> results = op.rw().make_like(op.root(), operands).producer().outputs();
  for (out_port& result : results)
    result =
        op.is_read(result.index()) ? cast(op.rw()[result], op.out(result.index()).element()) : out_port();
  return op.become(results);
}

using lowering = outcome (*)(const site&);

inline outcome lower_checked(const site& op, lowering lower, element_set taken, std::size_t data) {
  if (const tensor known = helpers::settled_value(op.root())) return op.become(op.constant(known));
  for (const out_port& value : op.root().operands()) {
    if (value && (value.known().kind != value_kind::tensor || !value.shape().has_rank()))
      return refuse("it needs tensors of known rank, and has ", value.known().type());
  }
  if (!op.out().is_omitted() && !op.out().shape().has_rank())
    return refuse("the rank of its result is unknown");
  if (taken == element_set{}) return lower(op);
  const element_type element = op.in(data).element();
  const element_type carrier = carrier_of(element, taken);
  if (carrier == element_type::unknown) return refuse("TFLite's kernel takes no elements of type ", element);
  return carrier == element ? lower(op) : compute_in(op, element, carrier);
}

/// `Lower`, at a node whose result is not known already, whose ranks are, and whose operand `Data` is of a
/// type that the kernel `Takes`. The empty set leaves the types to the rule.
template <lowering Lower, element_set Takes = {}, std::size_t Data = 0>
outcome kernel(const site& op) {
  return lower_checked(op, Lower, Takes, Data);
}

/// For an op that TFLite has with the same operands, and without options.
template <op_type Op>
outcome same_as(const site& op) {
  return op.become<Op>(op.root().operands());
}

/// `result`, but NaN wherever `witness` is not finite. Some kernels make a number of NaN, though TANH does
/// not.
inline term with_nan_of(const term& result, const term& witness) { return result + (witness * 0); }

/// A list of sizes or axes as TFLite has them. What 32 bits cannot hold becomes the nearest that they can.
inline tensor words(ints numbers) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  for (std::int64_t& number : numbers) number = std::clamp(number, -most, most);
  return make_tensor(element_type::i32, {std::ssize(numbers)}, numbers);
}

inline tensor word(std::int64_t number) { return words({number}).reshaped({}); }

inline constexpr std::int64_t word_type = static_cast<std::int64_t>(element_type::i32);

inline term zero_bias(const site& op, const dim& channels) {
  return op.constant(make_tensor(floats(static_cast<std::size_t>(channels.value()))));
}

/// What is known of a tensor of one integer.
inline dim only_element(const out_port& value) {
  const auto items = value.known().elements();
  return items && items->size() == 1 ? items->front() : dim();
}

/// Whether the value is a constant, though perhaps stored in another form.
inline bool is_weight(out_port value) {
  const auto is_stored = [](const out_port& given) { return !given || given.value(); };
  while (!value.value()) {
    const node step = value.producer();
    const bool unpacks =
        step.has(trait::reshape_like) || step.is<from::cast, from::dequantize_linear, from::quantize_linear,
                                                 from::transpose, to::dequantize>();
    const std::vector<out_port> operands = step.operands();
    if (!unpacks || !std::all_of(operands.begin() + 1, operands.end(), is_stored)) return false;
    value = operands.front();
  }
  return true;
}

/// Whether the op that makes it finds places in a tensor.
inline bool is_index(const out_port& value) {
  return is<from::arg_max, from::arg_min, from::non_max_suppression, from::non_zero>(value) ||
         (is<from::top_k>(value) && value.index() == 1);
}

/// Whether no element is negative, by the value or by the op that makes it.
inline bool is_nonnegative(out_port value) {
  while (value.producer().has(trait::reshape_like) || is<from::transpose, to::transpose>(value))
    value = value.producer().operand(0);
  if (value.value()) return all_elements(value.value(), [](double item) { return item >= 0; });
  if (const auto items = value.known().elements(); items && std::ranges::all_of(*items, provably_nonnegative))
    return true;
  const node source = value.producer();
  const auto has_nonnegative = [&](std::size_t index) {
    return source.operand(index) && is_nonnegative(source.operand(index));
  };
  if (source.is<from::clip>())
    return source.opset() < 11 ? source[from::clip::min] >= 0 && source[from::clip::max] >= 0
                               : has_nonnegative(1) && (!source.operand(2) || has_nonnegative(2));
  if (source.is<from::dequantize_linear>()) {
    const auto is_least = [&](double zero) {
      return zero == (source.operand(0).element() == element_type::i8 ? -128 : 0);
    };
    return bit_width(source.operand(0).element()) == 8 && is_integer(source.operand(0).element()) &&
           has_nonnegative(1) && source.operand(2) && all_elements(source.operand(2).value(), is_least);
  }
  if (source.is<from::range>()) return has_nonnegative(0) && has_nonnegative(2);
  return source.is<from::relu, from::sigmoid>() || is_index(value);
}

}  // namespace regraft::to_tflite
