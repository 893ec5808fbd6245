// Catch2, with readable failures for the library's types.
#pragma once

#include <string>

#include "regraft/core/error.hpp"
#include "regraft/testing/detail/catch2.hpp"

namespace regraft::test {

/// The message of the `regraft::error` that `action` raises, or "no error".
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const error& failure) {
    return failure.what();
  }
  return "no error";
}

inline auto mentions(const std::string& text) {
#if CATCH_VERSION_MAJOR >= 3
  return Catch::Matchers::ContainsSubstring(text);
#else
  return Catch::Matchers::Contains(text);
#endif
}

template <class T>
concept has_to_string = std::is_class_v<T> && requires(const T& value) {
  { to_string(value) } -> std::same_as<std::string>;
};

}  // namespace regraft::test

namespace regraft {

struct leftover;

template <test::has_to_string T>
  requires(!std::same_as<T, leftover>)
std::ostream& operator<<(std::ostream& stream, const T& value) {
  return stream << to_string(value);
}

}  // namespace regraft
