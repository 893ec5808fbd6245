// Tensors to and from C++ numbers. For arithmetic on whole tensors see tensor_view.hpp.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "regraft/core/detail/narrow_float.hpp"
#include "regraft/core/tensor.hpp"

namespace regraft {
namespace detail {

/// A bool as a file holds it, where any byte but 0 is true.
struct stored_bool {
  std::uint8_t byte = 0;

  stored_bool() = default;
  explicit stored_bool(double value) : byte(value != 0 ? 1 : 0) {}
  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

/// Calls `visit` with a value of the type that stores one element.
template <class Visit>
void with_stored_type(element_type element, Visit visit) {
  switch (element) {
    case element_type::f32: return visit(float{});
    case element_type::f64: return visit(double{});
    case element_type::f16: return visit(float16{});
    case element_type::bf16: return visit(bfloat16{});
    case element_type::i8: return visit(std::int8_t{});
    case element_type::i16: return visit(std::int16_t{});
    case element_type::i32: return visit(std::int32_t{});
    case element_type::i64: return visit(std::int64_t{});
    case element_type::u8: return visit(std::uint8_t{});
    case element_type::u16: return visit(std::uint16_t{});
    case element_type::u32: return visit(std::uint32_t{});
    case element_type::u64: return visit(std::uint64_t{});
    case element_type::boolean: return visit(stored_bool{});
    default: fail("cannot compute with elements of type ", element);
  }
}

template <class To, class From>
To convert_element(From value) {
  if constexpr (std::is_class_v<To> || std::is_class_v<From>) {
    return static_cast<To>(static_cast<double>(value));
  } else {
    return static_cast<To>(value);
  }
}

template <class T>
std::vector<T> decode_elements(element_type element, byte_span bytes) {
  std::vector<T> values;
  with_stored_type(element, [&]<class Stored>(Stored stored) {
    values.resize(bytes.size() / sizeof(Stored));
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(static_cast<void*>(&stored), bytes.data() + (i * sizeof(Stored)), sizeof(Stored));
      values[i] = convert_element<T>(stored);
    }
  });
  return values;
}

}  // namespace detail

/// The elements in row-major order, converted as by `static_cast`. The type must be `is_computable`.
template <number T>
[[nodiscard]] std::vector<T> to_vector(const tensor& source) {
  return detail::decode_elements<T>(source.element(), source.bytes());
}

/// The only element of `source`.
template <number T>
[[nodiscard]] T to_scalar(const tensor& source) {
  if (source.size() != 1) fail("expected one element, but the tensor has the shape ", source.extents());
  return to_vector<T>(source).front();
}

/// Whether `test` holds for each element of a constant. It stops reading at the first that fails.
template <std::predicate<double> Test>
bool all_elements(const tensor& value, const Test& test) {
  if (!value || !is_computable(value.element())) return false;
  const auto block = 32 * static_cast<std::size_t>(bit_width(value.element()));
  bool holds = true;
  for (byte_span rest = value.bytes(); holds && !rest.empty();) {
    const byte_span piece = rest.first(std::min(block, rest.size()));
    holds = std::ranges::all_of(detail::decode_elements<double>(value.element(), piece), test);
    rest = rest.subspan(piece.size());
  }
  value.storage()->release();
  return holds;
}

/// The bytes of `values` stored as `element`s. Floats are rounded to nearest; integers wrap.
template <number T>
[[nodiscard]] byte_buffer to_bytes(element_type element, const std::vector<T>& values) {
  byte_buffer buffer;
  detail::with_stored_type(element, [&]<class Stored>(Stored stored) {
    buffer.resize(values.size() * sizeof(Stored));
    for (std::size_t i = 0; i < values.size(); ++i) {
      stored = detail::convert_element<Stored, T>(values[i]);
      std::memcpy(buffer.data() + (i * sizeof(Stored)), &stored, sizeof(Stored));
    }
  });
  return buffer;
}

template <number T>
[[nodiscard]] tensor make_tensor(element_type element, ints extents, const std::vector<T>& values) {
  return tensor::owning(element, std::move(extents), to_bytes(element, values));
}

/// A tensor of rank 1, of the values' own type.
template <number T>
[[nodiscard]] tensor make_tensor(const std::vector<T>& values) {
  return make_tensor(element_type_of<T>, {static_cast<std::int64_t>(values.size())}, values);
}

template <number T>
[[nodiscard]] tensor make_scalar(element_type element, T value) {
  return make_tensor(element, {}, std::vector<T>{value});
}

template <number T>
[[nodiscard]] tensor make_scalar(T value) {
  return make_scalar(element_type_of<T>, value);
}

[[nodiscard]] inline tensor make_string_tensor(ints extents, const std::vector<std::string>& texts) {
  if (checked_product(extents) != static_cast<std::int64_t>(texts.size())) {
    fail("a tensor of shape ", extents, " cannot hold ", texts.size(), " strings");
  }
  byte_buffer buffer;
  for (const std::string& text : texts) {
    const std::uint64_t length = text.size();
    const std::size_t start = buffer.size();
    buffer.resize(start + sizeof(length) + text.size());
    std::memcpy(buffer.data() + start, &length, sizeof(length));
    std::memcpy(buffer.data() + start + sizeof(length), text.data(), text.size());
  }
  return tensor::owning(element_type::string, std::move(extents), std::move(buffer));
}

[[nodiscard]] inline std::vector<std::string> to_strings(const tensor& source) {
  if (source.element() != element_type::string)
    fail("expected strings, but the tensor holds ", source.element());
  std::vector<std::string> texts;
  for (byte_span rest = source.bytes(); !rest.empty();) {
    std::uint64_t length = 0;
    if (rest.size() >= sizeof(length)) std::memcpy(&length, rest.data(), sizeof(length));
    if (rest.size() < sizeof(length) || length > rest.size() - sizeof(length))
      fail("a string tensor is cut short");
    texts.emplace_back(reinterpret_cast<const char*>(rest.data()) + sizeof(length), length);
    rest = rest.subspan(sizeof(length) + length);
  }
  return texts;
}

/// The type and shape, and the values of a small tensor.
inline std::string to_string(const tensor& source) {
  if (!source) return "null";
  constexpr std::int64_t most_shown = 8;
  std::string text = message(source.element(), source.extents());
  if (source.size() > most_shown || !is_computable(source.element())) return text;
  if (source.element() == element_type::f64) return message(text, " ", to_vector<double>(source));
  if (is_floating(source.element())) return message(text, " ", to_vector<float>(source));
  return message(text, " ", to_vector<std::int64_t>(source));
}

}  // namespace regraft
