// Element-wise arithmetic on floats and integers, comparisons, logic and casts.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>

#include "regraft/dialects/onnx/detail/evaluation/definition.hpp"

namespace regraft::detail::evaluators {

template <class T>
bool is_negative(T value) {
  return std::is_signed_v<T> && !(value >= T{0});
}

inline constexpr auto magnitude = []<class T>(T value) {
  if constexpr (std::floating_point<T>) {
    return std::abs(value);
  } else {
    return is_negative(value) ? subtract(T{0}, value) : value;
  }
};

/// Combines the inputs from left to right.
template <class Function>
tensor folded(const evaluation& op, Function function) {
  tensor result = op.input(0);
  for (std::size_t index = 1; index < op.input_count(); ++index)
    result = combined(result, op.input(index), function);
  return result;
}

/// Floats of 16 bits give f64: ONNX Runtime widens them, so no partial sum rounds or overflows.
inline tensor summed(evaluation& op) {
  if (bit_width(op.input(0).element()) != 16) return folded(op, add);
  tensor result = real(op.input(0));
  for (std::size_t index = 1; index < op.input_count(); ++index) result = plus(result, real(op.input(index)));
  return result;
}

template <class Function>
tensor transformed(const evaluation& op, Function function) {
  return combined(op.input(0), op.input(0), [&]<class T>(T value, T) { return function(value); });
}

template <class Function>
tensor compared(const evaluation& op, Function function) {
  return combined(op.input(0), op.input(1), function, element_type::boolean);
}

/// For ops that only integers and bools have. With one input, `function` gets it twice.
inline tensor bitwise(const evaluation& op,
                      function_ref<std::uint64_t, std::uint64_t, std::uint64_t> function) {
  return zipped<std::uint64_t>(op.input(0).element(), op.input(0), op.input(op.input_count() - 1), function);
}

inline tensor quotient(evaluation& op) {
  bool defined = true;
  const tensor result = combined(op.input(0), op.input(1), [&]<class T>(T a, T b) {
    if constexpr (std::integral<T>) {
      const bool overflows = is_negative(b) && b + 1 == 0 && a == bounds_of<T>(op.input(0).element()).first;
      defined = defined && b != 0 && !overflows;
    }
    return defined ? a / b : a;
  });
  return defined ? result : tensor();
}

inline tensor modulo(evaluation& op) {
  const bool floors = op[onnx_ops::mod::fmod] == 0;
  bool defined = !floors || op.opset() >= 28 || !is_floating(op.input(0).element());
  const tensor result = combined(op.input(0), op.input(1), [&]<class T>(T a, T b) {
    T rest{};
    if constexpr (std::floating_point<T>) {
      rest = std::fmod(a, b);
      if (floors && rest == 0) return std::copysign(0.0, b);
    } else {
      defined = defined && b != 0;
      if (defined && magnitude(b) != 1) rest = a % b;
    }
    return floors && rest != 0 && is_negative(rest) != is_negative(b) ? rest + b : rest;
  });
  return defined ? result : tensor();
}

/// Runtimes raise integers as doubles, so they agree with the exact result only up to 2^53.
inline tensor power(evaluation& op) {
  const element_type element = op.input(0).element();
  const auto raise = [](double base, double exponent) { return std::pow(base, exponent); };
  if (is_floating(element)) return combined_reals(op.input(0), op.input(1), raise);
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  const tensor rough = zipped<double>(element_type::f64, op.input(0), op.input(1), raise);
  if (!rough || any_value(rough, [](double value) { return std::abs(value) >= exact; })) return {};
  tensor fitting = converted(rough, element);
  if (!fitting || is_floating(op.input(1).element())) return fitting;
  return zipped<std::int64_t>(element, op.input(0), op.input(1),
                              [](std::int64_t base, std::int64_t exponent) {
                                if (base == 1 || base == -1)
                                  return exponent % 2 == 0 ? std::int64_t{1} : base;
                                std::int64_t product = exponent < 0 ? 0 : 1;
                                for (; exponent > 0 && product != 0; --exponent) product *= base;
                                return product;
                              });
}

inline tensor shifted(evaluation& op) {
  const std::string_view direction = op[onnx_ops::bit_shift::direction];
  const bool leftward = direction == "LEFT";
  const auto bits = static_cast<std::uint64_t>(bit_width(op.input(0).element()));
  const bool is_signed = is_signed_integer(op.input(0).element());
  bool defined = leftward || direction == "RIGHT";
  const tensor result = bitwise(op, [&](std::uint64_t value, std::uint64_t count) {
    const bool fills = !leftward && is_signed && static_cast<std::int64_t>(value) < 0;
    const std::uint64_t fill = fills ? ~std::uint64_t{0} : 0;
    if (count < bits) return leftward ? value << count : ((value ^ fill) >> count) ^ fill;
    defined = defined && op.opset() >= 28;
    return fill;
  });
  return defined ? result : tensor();
}

/// Implementations differ on whether an absent bound clips an infinity.
inline tensor clipped(evaluation& op) {
  const element_type element = op.input(0).element();
  const auto bound = [&](std::size_t index, const attribute_key<onnx_ops::clip, float>& key) {
    if (op.opset() >= 11) return unless_nan(reshaped(op.input(index), {}));
    return is_floating(element) ? unless_nan(converted(make_scalar(op[key]), element)) : tensor();
  };
  tensor result = op.input(0);
  if (op.opset() < 11 || op.has_input(1)) result = combined(result, bound(1, onnx_ops::clip::min), greatest);
  if (op.opset() < 11 || op.has_input(2)) result = combined(result, bound(2, onnx_ops::clip::max), least);
  const bool open = op.opset() >= 11 && !(op.has_input(1) && op.has_input(2));
  const auto infinite = [](double value) { return std::isinf(value); };
  return open && result && is_computable(element) && any_value(result, infinite) ? tensor() : result;
}

inline tensor classified(const evaluation& op, function_ref<bool, double> test) {
  const tensor x = computable(op.input(0));
  return zipped<double>(element_type::boolean, x, x, [&](double value, double) { return test(value); });
}

inline tensor cast(evaluation& op) {
  const element_type element = op.expected().element;
  const bool saturate = op[onnx_ops::cast::saturate] != 0;
  const auto format = small_float::of(element);
  // Opset 24 changed what an infinity saturates to in these formats, and runtimes did not keep both ways.
  if (format && !format->has_minus_zero() && saturate && op.opset() < 24) {
    const tensor x = converted(op.input(0), element_type::f32);
    if (!x || any_value(x, [](double value) { return std::isinf(value); })) return {};
  }
  return converted(op.input(0), element, saturate);
}

inline tensor bit_cast(evaluation& op) {
  const tensor& x = op.input(0);
  const element_type element = op.expected().element;
  return bit_width(element) == bit_width(x.element()) ? tensor(element, x.extents(), x.storage()) : tensor();
}

inline void add_arithmetic(dialect& ops) {
  using namespace onnx_ops;
  define<onnx_ops::add, 2>(ops, [](evaluation& op) { return folded(op, evaluators::add); });
  define<sub, 2>(ops, [](evaluation& op) { return folded(op, subtract); });
  define<mul, 2>(ops, [](evaluation& op) { return folded(op, multiply); });
  define<onnx_ops::div, quotient, 2>(ops);
  define<mod, modulo, 2>(ops);
  define<onnx_ops::pow, power, 2>(ops);
  define<sum, summed>(ops);
  define<mean>(ops, [](evaluation& op) { return over(summed(op), make_scalar(op.input_count())); });
  define<onnx_ops::max>(ops, [](evaluation& op) { return folded(op, greatest); });
  define<onnx_ops::min>(ops, [](evaluation& op) { return folded(op, least); });
  define<clip, clipped>(ops);
  define<onnx_ops::abs>(ops, [](evaluation& op) { return transformed(op, magnitude); });
  define<neg>(
      ops, [](evaluation& op) { return transformed(op, []<class T>(T x) { return T(-wrapping<T>(x)); }); });
  define<relu>(
      ops, [](evaluation& op) { return transformed(op, []<class T>(T x) { return greatest(x, T{0}); }); });
  define<sign>(ops, [](evaluation& op) {
    const tensor x = unless_nan(op.input(0));
    return combined(x, x, []<class T>(T value, T) { return T(int{value > 0} - int{is_negative(value)}); });
  });
  define<prelu, 2>(ops, [](evaluation& op) {
    return folded(op, []<class T>(T x, T slope) { return is_negative(x) ? multiply(x, slope) : x; });
  });
}

inline void add_logic(dialect& ops) {
  using namespace onnx_ops;
  define<equal, 2>(ops, [](evaluation& op) { return compared(op, std::equal_to<>()); });
  define<less, 2>(ops, [](evaluation& op) { return compared(op, std::less<>()); });
  define<less_or_equal, 2>(ops, [](evaluation& op) { return compared(op, std::less_equal<>()); });
  define<greater, 2>(ops, [](evaluation& op) { return compared(op, std::greater<>()); });
  define<greater_or_equal, 2>(ops, [](evaluation& op) { return compared(op, std::greater_equal<>()); });
  define<and_, 2>(ops, [](evaluation& op) { return bitwise(op, std::bit_and<>()); });
  define<or_, 2>(ops, [](evaluation& op) { return bitwise(op, std::bit_or<>()); });
  define<xor_, 2>(ops, [](evaluation& op) { return bitwise(op, std::bit_xor<>()); });
  define<not_>(
      ops, [](evaluation& op) { return bitwise(op, [](std::uint64_t x, std::uint64_t) { return x == 0; }); });
  define<bitwise_and, 2>(ops, [](evaluation& op) { return bitwise(op, std::bit_and<>()); });
  define<bitwise_or, 2>(ops, [](evaluation& op) { return bitwise(op, std::bit_or<>()); });
  define<bitwise_xor, 2>(ops, [](evaluation& op) { return bitwise(op, std::bit_xor<>()); });
  define<bitwise_not>(
      ops, [](evaluation& op) { return bitwise(op, [](std::uint64_t x, std::uint64_t) { return ~x; }); });
  define<bit_shift, shifted, 2>(ops);
  define<is_nan>(ops, [](evaluation& op) { return classified(op, [](double x) { return std::isnan(x); }); });
  define<is_inf>(ops, [](evaluation& op) {
    const bool negative = op[is_inf::detect_negative] != 0;
    const bool positive = op[is_inf::detect_positive] != 0;
    return classified(op, [&](double x) { return std::isinf(x) && (x < 0 ? negative : positive); });
  });
}

inline void add_casts(dialect& ops) {
  define<onnx_ops::cast, cast>(ops);
  define<onnx_ops::cast_like, cast>(ops);
  define<onnx_ops::bit_cast, bit_cast>(ops);
}

}  // namespace regraft::detail::evaluators
