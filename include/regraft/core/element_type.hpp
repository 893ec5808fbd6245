// The types that a tensor's elements can have.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace regraft {

/// Numbered as ONNX numbers them. A number beyond the list is a type newer than the library.
enum class element_type : std::int32_t {
  unknown,
  f32,
  u8,
  i8,
  u16,
  i16,
  i32,
  i64,
  string,
  boolean,
  f16,
  f64,
  u32,
  u64,
  c64,
  c128,
  bf16,
  f8e4m3fn,
  f8e4m3fnuz,
  f8e5m2,
  f8e5m2fnuz,
  u4,
  i4,
  f4e2m1,
  f8e8m0,
  u2,
  i2,
  f6e2m3,
  f6e3m2,
};

namespace detail {

enum class element_family : std::uint8_t { other, floating, signed_integer, unsigned_integer };

struct element_description {
  std::string_view name;
  int bits;
  element_family family;
};

inline constexpr auto element_descriptions = [] {
  using enum element_family;
  return std::to_array<element_description>({
      {"?", 0, other},
      {"f32", 32, floating},
      {"u8", 8, unsigned_integer},
      {"i8", 8, signed_integer},
      {"u16", 16, unsigned_integer},
      {"i16", 16, signed_integer},
      {"i32", 32, signed_integer},
      {"i64", 64, signed_integer},
      {"string", 0, other},
      {"bool", 8, other},
      {"f16", 16, floating},
      {"f64", 64, floating},
      {"u32", 32, unsigned_integer},
      {"u64", 64, unsigned_integer},
      {"c64", 64, other},
      {"c128", 128, other},
      {"bf16", 16, floating},
      {"f8e4m3fn", 8, floating},
      {"f8e4m3fnuz", 8, floating},
      {"f8e5m2", 8, floating},
      {"f8e5m2fnuz", 8, floating},
      {"u4", 4, unsigned_integer},
      {"i4", 4, signed_integer},
      {"f4e2m1", 4, floating},
      {"f8e8m0", 8, floating},
      {"u2", 2, unsigned_integer},
      {"i2", 2, signed_integer},
      {"f6e2m3", 6, floating},
      {"f6e3m2", 6, floating},
  });
}();

constexpr element_description description_of(element_type type) {
  const auto index = static_cast<std::size_t>(type);
  return element_descriptions[index < element_descriptions.size() ? index : 0];
}

}  // namespace detail

constexpr std::string_view to_string(element_type type) { return detail::description_of(type).name; }

/// 0 for strings, and for types that the library does not know.
constexpr int bit_width(element_type type) { return detail::description_of(type).bits; }

constexpr bool is_floating(element_type type) {
  return detail::description_of(type).family == detail::element_family::floating;
}
constexpr bool is_signed_integer(element_type type) {
  return detail::description_of(type).family == detail::element_family::signed_integer;
}
constexpr bool is_unsigned_integer(element_type type) {
  return detail::description_of(type).family == detail::element_family::unsigned_integer;
}
constexpr bool is_integer(element_type type) { return is_signed_integer(type) || is_unsigned_integer(type); }

/// Whether `to_vector` and `make_tensor` handle the type: bool, integers of 8 bits up, floats of 16 up.
constexpr bool is_computable(element_type type) {
  return type == element_type::boolean || (is_integer(type) && bit_width(type) >= 8) ||
         (is_floating(type) && bit_width(type) >= 16);
}

/// A C++ type that stands for tensor elements.
template <class T>
concept number = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::int64_t);

template <number T>
inline constexpr element_type element_type_of = [] {
  using enum element_type;
  if constexpr (std::same_as<T, bool>) {
    return boolean;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? f32 : f64;
  } else {
    constexpr auto by_size =
        std::is_signed_v<T> ? std::array{i8, i16, i32, i64} : std::array{u8, u16, u32, u64};
    return by_size[sizeof(T) == 8 ? 3 : sizeof(T) / 2];
  }
}();

}  // namespace regraft
