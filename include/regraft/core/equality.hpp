// Comparing and hashing what nodes hold, for passes that look for equal ones.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <variant>

#include "regraft/core/attribute.hpp"

namespace regraft {

/// A hash of the pair, scrambled enough that sums of such hashes do not collide either.
constexpr std::size_t hash_step(std::uint64_t state, std::uint64_t next) {
  for (const std::uint64_t part : {next, std::uint64_t{1}}) {
    state = (state ^ (state >> 29U)) * 0x9e3779b97f4a7c15;
    state = (state ^ (state >> 32U)) + part;
  }
  return static_cast<std::size_t>(state);
}

/// Of the type, the shape and the first `most_bytes`. Equal for equal tensors.
inline std::size_t hash_of(const tensor& value,
                           std::size_t most_bytes = std::numeric_limits<std::size_t>::max()) {
  if (!value) return 0;
  const byte_span head = value.bytes().first(std::min(value.byte_size(), most_bytes));
  std::size_t state =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(head.data()), head.size()});
  value.storage()->release();
  for (const std::int64_t extent : value.extents())
    state = hash_step(state, static_cast<std::uint64_t>(extent));
  return hash_step(state, static_cast<std::uint64_t>(value.element()));
}

/// Whether two values provably mean the same. Floats are compared bit for bit. A type, a reference and an
/// opaque value equal nothing.
template <std::same_as<attribute_value> Value>
bool same_value(const Value& a, const Value& b) {
  const auto bits = [](float number) { return std::bit_cast<std::uint32_t>(number); };
  const auto equals_b = [&]<class T>(const T& left) {
    const T& right = *std::get_if<T>(&b);
    if constexpr (std::same_as<T, float>) {
      return bits(left) == bits(right);
    } else if constexpr (std::same_as<T, floats>) {
      return std::ranges::equal(left, right, {}, bits, bits);
    } else if constexpr (std::equality_comparable<T>) {
      return left == right;
    } else {
      return false;
    }
  };
  return a.index() == b.index() && std::visit(equals_b, a);
}

namespace detail {

template <class T>
std::size_t hash_of_held(const T& held) {
  if constexpr (std::same_as<T, tensor>) {
    return regraft::hash_of(held);
  } else if constexpr (std::same_as<T, float>) {
    return std::bit_cast<std::uint32_t>(held);
  } else if constexpr (std::same_as<T, std::int64_t> || std::same_as<T, std::string>) {
    return std::hash<T>()(held);
  } else if constexpr (container<T>) {
    std::size_t state = held.size();
    for (const auto& item : held) state = hash_step(state, hash_of_held(item));
    return state;
  } else {
    return 0;
  }
}

}  // namespace detail

/// Equal wherever `same_value` holds.
template <std::same_as<attribute_value> Value>
std::size_t hash_of(const Value& value) {
  return std::visit([](const auto& held) { return detail::hash_of_held(held); }, value);
}

}  // namespace regraft
