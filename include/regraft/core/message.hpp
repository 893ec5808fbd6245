// Joins values into text, for errors, refusals and reports. The result never depends on the locale.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include <boost/locale/utf.hpp>

namespace regraft {
namespace detail {

template <class T>
concept container = requires(const T& items) {
  typename T::value_type;
  items.begin();
};

}  // namespace detail

/// What `message` can spell: text, a number, a container of such, or anything with a `to_string`.
template <class T>
concept spellable = std::convertible_to<const T&, std::string_view> || std::is_arithmetic_v<T> ||
                    detail::container<T> || requires(const T& part) { to_string(part); };

namespace detail {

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

/// One argument of `message` with its type erased, so that a call adds little code.
class message_part {
 public:
  template <class T>
  message_part(const T& part)
      : value_(&part),
        append_([](std::string& text, const void* held) { append(text, *static_cast<const T*>(held)); }) {}
  message_part(const char* literal)
      : value_(literal),
        append_([](std::string& text, const void* held) { text += static_cast<const char*>(held); }) {}

  void append_to(std::string& text) const { append_(text, value_); }

 private:
  const void* value_;
  void (*append_)(std::string&, const void*);
};

[[gnu::noinline]] inline std::string joined(std::initializer_list<message_part> parts) {
  std::string text;
  for (const message_part& part : parts) part.append_to(text);
  return text;
}

}  // namespace detail

template <spellable... Parts>
[[nodiscard]] std::string message(const Parts&... parts) {
  return detail::joined({parts...});
}

/// `text` with its control characters, and any bytes that are not UTF-8, spelled as `\xNN`, so that it stays
/// on one line of a terminal and in its order.
[[nodiscard]] inline std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string line;
  while (!text.empty()) {
    const char* next = text.data();
    const auto code = boost::locale::utf::utf_traits<char>::decode(next, text.data() + text.size());
    const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0) ||
                            (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    if (is_control || !boost::locale::utf::is_valid_codepoint(code)) {
      const auto byte = static_cast<unsigned char>(text.front());
      line += {'\\', 'x', hex[byte / 16U], hex[byte % 16U]};
      next = text.data() + 1;
    } else {
      line.append(text.data(), next);
    }
    text.remove_prefix(static_cast<std::size_t>(next - text.data()));
  }
  return line;
}

}  // namespace regraft
