// Joins values into text, for errors, refusals and reports. The result never depends on the locale.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

namespace regraft {
namespace detail {

template <class T>
concept container = requires(const T& items) {
  typename T::value_type;
  items.begin();
};

template <class T>
void append(std::string& text, const T& part) {
  if constexpr (std::convertible_to<const T&, std::string_view>) {
    text += std::string_view(part);
  } else if constexpr (std::same_as<T, char>) {
    text += part;
  } else if constexpr (std::same_as<T, bool>) {
    text += part ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
  } else if constexpr (!container<T>) {
    text += to_string(part);
  } else {
    text += '[';
    const char* separator = "";
    for (const auto& item : part) {
      text += separator;
      append(text, item);
      separator = ", ";
    }
    text += ']';
  }
}

}  // namespace detail

/// Concatenates strings, numbers, anything with a `to_string`, and ranges of these.
template <class... Parts>
[[nodiscard]] std::string message(const Parts&... parts) {
  std::string text;
  (detail::append(text, parts), ...);
  return text;
}

/// `text` with its control characters spelled as `\xNN`, so that it stays on one line of a terminal.
[[nodiscard]] inline std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string line;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) {
      line += {'\\', 'x', hex[code / 16U], hex[code % 16U]};
    } else {
      line += letter;
    }
  }
  return line;
}

}  // namespace regraft
