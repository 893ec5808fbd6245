// Conversion between element types, as Cast defines it.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/kernels.hpp"
#include "regraft/dialects/onnx/detail/evaluation/small_float.hpp"

namespace regraft::detail::evaluators {

/// The same values in a type that `is_computable`.
inline tensor computable(const tensor& x) {
  if (!x || is_computable(x.element())) return x;
  const element_type element = x.element();
  if (!is_integer(element) && !is_floating(element)) return {};
  const auto format = small_float::of(element);
  const int count = static_cast<int>(1U << static_cast<unsigned>(bit_width(element)));
  std::vector<double> meanings;
  for (int code = 0; code < count; ++code) {
    if (is_integer(element)) {
      meanings.push_back(is_signed_integer(element) && code >= count / 2 ? code - count : code);
    } else if (format) {
      meanings.push_back(format->decode(code));
    } else {
      meanings.push_back(code == count - 1 ? std::nan("") : std::ldexp(1, code - 127));
    }
  }
  const tensor table =
      make_tensor(is_integer(element) ? element_type::i8 : element_type::f32, {count}, meanings);
  return reshaped(taken(table, 0, to_vector<std::int64_t>(unpacked_bits(x))), x.extents());
}

inline bool any_value(const tensor& x, function_ref<bool, double> test) {
  return std::ranges::any_of(to_vector<double>(x), test);
}

/// Null if `x` is a float tensor with a value that passes `test`.
inline tensor unless_any(const tensor& x, function_ref<bool, double> test) {
  return x && is_floating(x.element()) && any_value(computable(x), test) ? tensor() : x;
}

/// For ops that compare elements, where some runtimes pass a NaN on and others skip it.
inline tensor unless_nan(const tensor& x) {
  return unless_any(x, [](double value) { return std::isnan(value); });
}

/// From one computable type to another, as by `static_cast` through a `T`.
template <class T>
tensor stored_as(element_type element, const tensor& x) {
  return make_tensor(element, x.extents(), to_vector<T>(x));
}

inline tensor to_small_float(const tensor& x, element_type element, bool saturate) {
  const auto format = small_float::of(element);
  if (!format) return {};
  ints codes;
  for (const float value : to_vector<float>(x)) {
    const auto code = format->encode(value, saturate);
    if (!code) return {};
    codes.push_back(*code);
  }
  return packed_bits(element, make_tensor(element_type::u8, x.extents(), codes));
}

inline tensor to_integer(const tensor& x, element_type element) {
  const bool narrow = is_sub_byte(element);
  const element_type stored = narrow ? element_type::i8 : element;
  tensor result;
  if (is_floating(x.element())) {
    const bool is_signed = is_signed_integer(element);
    const double limit = std::ldexp(1, bit_width(element) - int{is_signed});
    // To fewer than 8 bits, some runtimes round and others truncate.
    const auto undefined = [&](double value) {
      const double whole = std::trunc(value);
      return std::isnan(value) || whole >= limit || whole < (is_signed ? -limit : 0) ||
             (narrow && whole != value);
    };
    if (any_value(x, undefined)) return {};
    result = stored_as<double>(stored, x);
  } else {
    result = stored_as<std::int64_t>(stored, x);
  }
  return narrow ? packed_bits(element, result) : result;
}

/// Null where Cast's result is undefined: for a float that the integer type cannot hold.
inline tensor converted(const tensor& source, element_type element, bool saturate = true) {
  if (!source || source.element() == element) return source;
  const tensor x = computable(source);
  if (!x) return {};
  if (is_integer(element)) return to_integer(x, element);
  if (element == element_type::f64 || element == element_type::boolean) return stored_as<double>(element, x);
  // Like ONNX Runtime, reach the narrower floats by way of f32, although that rounds twice.
  return is_computable(element) ? stored_as<float>(element, x) : to_small_float(x, element, saturate);
}

/// A float tensor as f64, in which an op of several steps rounds none of them to the model's type.
inline tensor real(const tensor& x) {
  return x && is_floating(x.element()) ? converted(x, element_type::f64) : tensor();
}

}  // namespace regraft::detail::evaluators
