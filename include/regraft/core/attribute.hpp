// A node's attributes, and the typed keys that read and write them.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "regraft/core/annotations.hpp"
#include "regraft/core/facts.hpp"

namespace regraft {

using floats = std::vector<float>;
using strings = std::vector<std::string>;
using tensors = std::vector<tensor>;

/// Inside a function: stands for the attribute `name` of the call.
struct attribute_reference {
  std::string name;
};

/// A value that only its file format understands, kept in the attribute's annotations.
struct opaque_attribute {};

using attribute_value = std::variant<std::int64_t, float, std::string, tensor, ints, floats, strings, tensors,
                                     value_type, attribute_reference, opaque_attribute>;

struct attribute {
  std::string name;
  attribute_value value;
  annotations notes{};
};

template <class T>
concept attribute_type = requires(attribute_value value, T held) { value.template emplace<T>(held); };

std::string to_string(const std::same_as<attribute> auto& setting) {
  return std::visit(
      [&]<class T>(const T& value) {
        if constexpr (std::same_as<T, attribute_reference>) {
          return message(setting.name, " = @", value.name);
        } else if constexpr (std::same_as<T, opaque_attribute>) {
          return message(setting.name, " = ...");
        } else {
          return message(setting.name, " = ", value);
        }
      },
      setting.value);
}

/// An attribute that is known to belong to `Op`: the result of `Op::key = value`.
template <class Op>
struct attribute_of {
  attribute setting;
};

/// Names an attribute of `Op` that holds a `T`. Declare it as a static member of the op's tag.
template <class Op, attribute_type T>
struct attribute_key {
  static constexpr bool is_scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string>;
  using scalar = std::conditional_t<std::is_arithmetic_v<T>, T, std::string_view>;
  /// Numbers and strings are read by value, the others by reference.
  using result = std::conditional_t<is_scalar, scalar, const T&>;

  std::string_view name;
  /// What a node without the attribute reads as. Lists read as empty and tensors as null.
  std::optional<scalar> fallback{};

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): spells a named argument, as in `make<op>(key = 1)`.
  attribute_of<Op> operator=(T value) const {
    return {{std::string(name), attribute_value(std::in_place_type<T>, std::move(value))}};
  }
};

}  // namespace regraft
