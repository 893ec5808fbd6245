// The few xtensor loops that all arithmetic shares. An op passes its scalar function in at run time, since
// an expression of its own would be compiled once for each type.
//
// Floats are carried as doubles and rounded once, which for + - * / and sqrt gives the very bits that
// arithmetic in the narrower type would. Integers are carried as int64, or uint64 for that type itself.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "regraft/core/detail/xtensor.hpp"
#include "regraft/dialects/onnx/detail/evaluation/selection.hpp"

namespace regraft::detail::evaluators {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Refers to a callable that outlives it. Far cheaper to compile than `std::function`.
template <class Result, class... Arguments>
class function_ref {
 public:
  template <class Callable>
  function_ref(const Callable& callable)
      : callable_(&callable), call_([](const void* target, Arguments... arguments) {
          return static_cast<Result>((*static_cast<const Callable*>(target))(arguments...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

template <class T>
using line = xt::xtensor_container<std::vector<T>, 1, xt::layout_type::row_major>;

/// Calls `visit` with a value of the type that carries the elements of `x`.
template <class Visit>
tensor with_carrier(const tensor& x, Visit visit) {
  if (!x || !is_computable(x.element())) return {};
  if (is_floating(x.element())) return visit(double{});
  return x.element() == element_type::u64 ? visit(std::uint64_t{}) : visit(std::int64_t{});
}

/// Whether a `T` can be computed from `x` and stored as `result` without turning a float into an integer.
template <class T>
bool can_carry(const tensor& x, element_type result) {
  if (!x || !is_computable(x.element()) || !is_computable(result)) return false;
  return std::floating_point<T> ? !is_integer(result) : !is_floating(x.element());
}

template <class T>
line<T> read_line(const tensor& x, std::int64_t first, std::int64_t count) {
  const std::size_t width = as_size(bit_width(x.element()) / 8);
  auto values = line<T>::from_shape({as_size(count)});
  values.storage() =
      decode_elements<T>(x.element(), x.bytes().subspan(as_size(first) * width, as_size(count) * width));
  return values;
}

template <class T>
void append_line(byte_buffer& buffer, element_type element, const line<T>& values) {
  const byte_buffer bytes = to_bytes(element, values.storage());
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

/// Applies `function` to `a` and `b`, broadcast. It works in pieces, so a weight is never widened whole.
template <class T>
tensor zipped(element_type result, const tensor& a, const tensor& b, function_ref<T, T, T> function) {
  if (!can_carry<T>(a, result) || !can_carry<T>(b, result)) return {};
  const auto extents = common_extents(a.extents(), b.extents());
  if (!extents) return {};
  const std::int64_t total = volume(*extents);
  const std::int64_t piece = std::min<std::int64_t>(total, 2048);
  const auto spread = [&](const tensor& x) {
    return x.size() == 1 ? broadcast_to(flat(x), {piece}) : broadcast_to(x, *extents);
  };
  const tensor left = spread(a);
  const tensor right = spread(b);
  byte_buffer buffer;
  buffer.reserve(as_size(total * (bit_width(result) / 8)));
  for (std::int64_t first = 0; first < total; first += piece) {
    const std::int64_t count = std::min(piece, total - first);
    const line<T> x = read_line<T>(left, first % left.size(), count);
    const line<T> y = read_line<T>(right, first % right.size(), count);
    append_line<T>(buffer, result, xt::make_lambda_xfunction(function_ref<T, T, T>(function), x, y));
  }
  return tensor::owning(result, *extents, std::move(buffer));
}

/// Applies a generic `function` to operands of one type. The result has that type unless one is given.
template <class Function>
tensor combined(const tensor& a, const tensor& b, Function function,
                element_type result = element_type::unknown) {
  if (!a || !b || a.element() != b.element()) return {};
  if (result == element_type::unknown) result = a.element();
  return with_carrier(a, [&]<class T>(T) { return zipped<T>(result, a, b, function); });
}

/// Applies `function` to floats of any types, and gives the type of `a`.
inline tensor combined_reals(const tensor& a, const tensor& b,
                             function_ref<double, double, double> function) {
  return a && is_floating(a.element()) ? zipped<double>(a.element(), a, b, function) : tensor();
}

inline tensor mapped(const tensor& x, function_ref<double, double> function) {
  return combined_reals(x, x, [&](double value, double) { return function(value); });
}

/// Lets `function` change each row that runs along `axes` into one of `length` elements, which is by default
/// the length that it had. Gives the matrix of those rows.
template <class T>
tensor map_rows(element_type result, const tensor& x, const axis_list& axes,
                function_ref<void, line<T>&> function, std::int64_t length = -1) {
  const tensor rows = to_rows(x, axes);
  if (!can_carry<T>(rows, result)) return {};
  const std::int64_t given = rows.extents()[1];
  const ints extents{rows.extents()[0], length < 0 ? given : length};
  if (!is_manageable(extents)) return {};
  byte_buffer buffer;
  buffer.reserve(as_size(volume(extents) * (bit_width(result) / 8)));
  for (std::int64_t row = 0; row < extents[0]; ++row) {
    line<T> values = read_line<T>(rows, row * given, given);
    function(values);
    append_line(buffer, result, values);
  }
  return tensor::owning(result, extents, std::move(buffer));
}

/// Lets `function` change the values along `axes` in place.
template <class T>
tensor along(const tensor& x, const axis_list& axes, function_ref<void, line<T>&> function) {
  return x ? from_rows(map_rows<T>(x.element(), x, axes, function), axes, x.extents()) : x;
}

/// Replaces the values along `axes` by what `function` makes of them. The axes stay, with size 1.
template <class T>
tensor reduced(const tensor& x, const axis_list& axes, function_ref<T, const line<T>&> function) {
  const auto shrink = [&](line<T>& values) {
    const T value = function(values);
    values.resize({1});
    values[0] = value;
  };
  const tensor column = x ? map_rows<T>(x.element(), x, axes, shrink, 1) : x;
  if (!column) return {};
  ints extents = x.extents();
  for (const std::size_t axis : axes) extents[axis] = 1;
  return column.reshaped(std::move(extents));
}

/// Integers compute as unsigned ones, so that they wrap as they do in runtimes.
template <class T>
using wrapping = std::conditional_t<std::integral<T>, std::uint64_t, T>;

inline constexpr auto add = []<class T>(T a, T b) { return T(wrapping<T>(a) + wrapping<T>(b)); };
inline constexpr auto subtract = []<class T>(T a, T b) { return T(wrapping<T>(a) - wrapping<T>(b)); };
inline constexpr auto multiply = []<class T>(T a, T b) { return T(wrapping<T>(a) * wrapping<T>(b)); };
/// Both give NaN if either operand is.
inline constexpr auto greatest = []<class T>(T a, T b) { return a < b || std::isnan(b) ? b : a; };
inline constexpr auto least = []<class T>(T a, T b) { return b < a || std::isnan(b) ? b : a; };

inline tensor plus(const tensor& a, const tensor& b) { return combined(a, b, add); }
inline tensor minus(const tensor& a, const tensor& b) { return combined(a, b, subtract); }
inline tensor times(const tensor& a, const tensor& b) { return combined(a, b, multiply); }
inline tensor over(const tensor& a, const tensor& b) { return combined_reals(a, b, std::divides<>()); }
inline tensor scaled(const tensor& x, double factor) {
  return factor == 1 ? x : mapped(x, [&](double value) { return value * factor; });
}

/// The least and the greatest value of an integer or bool type, as far as a `T` reaches. For a float type,
/// the infinities.
template <class T>
std::pair<T, T> bounds_of(element_type element) {
  if constexpr (std::floating_point<T>) {
    return {-infinity, infinity};
  } else {
    const int digits =
        element == element_type::boolean ? 1 : bit_width(element) - int{is_signed_integer(element)};
    const auto most = static_cast<T>(~std::uint64_t{0} >> static_cast<unsigned>(64 - digits));
    return {is_signed_integer(element) ? ~most : T{0}, most};
  }
}

}  // namespace regraft::detail::evaluators
