// The words, numbers and strings of the textual formats, with errors that give line and column.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "regraft/core/error.hpp"
#include "regraft/io/detail/utf8.hpp"

namespace regraft::detail {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         is_digit(letter);
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    fail("the text is UTF-16; save it as UTF-8");
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// Every member first passes over spaces and `#` comments. Copy the scanner to look further ahead.
class text_scanner {
 public:
  explicit text_scanner(std::string_view text) : text_(without_byte_order_mark(text)) {}

  bool at_end() { return rest().empty(); }
  char peek() { return at_end() ? '\0' : text_[position_]; }

  bool accept(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    position_ += symbol.size();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) expected(message("'", symbol, "'"));
  }

  /// Reads items between commas, and then `close`.
  template <class Item>
  void list_until(std::string_view close, const Item& item) {
    if (accept(close)) return;
    do {
      item();
    } while (accept(","));
    if (!accept(close)) expected(message("',' or '", close, "'"));
  }

  /// Empty if no word comes next.
  std::string_view peek_word() {
    const std::string_view ahead = rest();
    if (is_digit(peek())) return {};
    return {ahead.begin(), std::ranges::find_if_not(ahead, is_word_letter)};
  }

  std::string_view word() {
    const std::string_view found = peek_word();
    position_ += found.size();
    return found;
  }

  bool at_name() { return peek() == '"' || !peek_word().empty(); }

  /// A word or a string.
  std::string name() {
    if (!at_name()) expected("a name");
    const text_scanner before = *this;
    std::string found = peek() == '"' ? string() : std::string(word());
    if (!is_utf8(found)) before.refuse("the name is not UTF-8; save the file as UTF-8");
    return found;
  }

  std::string string() {
    if (peek() != '"') expected("a string");
    std::string value;
    for (std::size_t next = position_ + 1; next < text_.size(); ++next) {
      if (text_[next] == '"') {
        position_ = next + 1;
        return value;
      }
      // A line break is the same however the file was saved; a backslash keeps a carriage return.
      if (text_.substr(next, 2) == "\r\n" || (text_[next] == '\\' && next + 1 < text_.size())) ++next;
      value += text_[next];
    }
    refuse("the string never ends");
  }

  /// Whether the next number has no point and no exponent.
  bool at_integer() {
    const std::string_view digits = number_text();
    return !digits.empty() && digits.find_first_not_of("-0123456789") == std::string_view::npos;
  }

  template <class T>
  T number() {
    const std::string_view digits = number_text();
    const char* const last = digits.data() + digits.size();
    T value{};
    auto outcome = std::from_chars(digits.data(), last, value);
    if constexpr (std::is_floating_point_v<T>) {
      // A number too small for the type is rounded, as in ONNX's parser.
      long double wide = 0;
      if (outcome.ec == std::errc::result_out_of_range &&
          std::from_chars(digits.data(), last, wide).ec == std::errc() && wide > -1 && wide < 1) {
        value = static_cast<T>(wide);
        outcome.ec = {};
      }
    }
    if (outcome.ec == std::errc::result_out_of_range)
      refuse(message("the number ", digits, " is out of range"));
    if (outcome.ec != std::errc() || outcome.ptr != last)
      expected(std::is_integral_v<T> ? "an integer" : "a number");
    position_ += digits.size();
    return value;
  }

  [[noreturn]] void expected(std::string_view what) {
    constexpr std::size_t longest_quote = 40;
    if (at_end()) refuse(message("expected ", what, ", but the text ends"));
    if (static_cast<unsigned char>(peek()) >= 0x80)
      refuse("a character beyond ASCII may stand only within quotes");
    const std::string_view token = !peek_word().empty() ? peek_word() : number_text();
    refuse(message("expected ", what, ", not '",
                   token.empty() ? rest().substr(0, 1) : token.substr(0, longest_quote), "'"));
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    const std::string_view before = text_.substr(0, position_);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const auto starts_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; };
    fail("line ", std::ranges::count(before, '\n') + 1, ", column ",
         std::ranges::count_if(line, starts_letter) + 1, ": ", cause);
  }

  /// The text that has not been read yet.
  std::string_view rest() {
    if (position_ != gap_end_) gap_start_ = position_;
    for (;;) {
      gap_end_ = position_ = std::min(text_.find_first_not_of(" \t\n\v\f\r", position_), text_.size());
      if (position_ == text_.size() || text_[position_] != '#') return text_.substr(position_);
      position_ = text_.find_first_of("\r\n", position_);
    }
  }

  /// For each comment since the last token that starts with `mark`, a scanner over the rest of its line.
  std::vector<text_scanner> comments_marked(std::string_view mark) {
    rest();
    const std::string_view passed = text_.substr(0, gap_end_);
    std::vector<text_scanner> found;
    for (std::size_t start = passed.find('#', gap_start_); start != std::string_view::npos;) {
      const std::size_t end = passed.find_first_of("\r\n", start);
      if (passed.substr(start).starts_with(mark)) {
        text_scanner& line = found.emplace_back(*this);
        line.text_ = passed.substr(0, end);
        line.position_ = start + mark.size();
      }
      start = passed.find('#', end);
    }
    return found;
  }

  /// What comes next, as far as it may belong to a number.
  std::string_view number_text() {
    const std::string_view ahead = rest();
    std::size_t size = ahead.starts_with('-') ? 1 : 0;
    for (; size < ahead.size(); ++size) {
      const bool in_exponent = size > 0 && (ahead[size - 1] == 'e' || ahead[size - 1] == 'E');
      const bool sign = ahead[size] == '-' || ahead[size] == '+';
      if (!is_word_letter(ahead[size]) && ahead[size] != '.' && !(sign && in_exponent)) break;
    }
    return ahead.substr(0, size);
  }

 private:
  std::string_view text_;
  std::size_t position_ = 0;
  /// The spaces and comments that were passed last.
  std::size_t gap_start_ = 0;
  std::size_t gap_end_ = 0;
};

}  // namespace regraft::detail
