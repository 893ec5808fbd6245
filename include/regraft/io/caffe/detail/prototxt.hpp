// Protobuf's text format, read into a tree without a schema.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/caffe/settings.hpp"
#include "regraft/io/detail/text_scanner.hpp"
#include "regraft/io/detail/utf8.hpp"

namespace regraft::detail::caffe_io {

/// A value or a message. A list in brackets becomes a field for each item. It refers to the text.
struct text_field {
  std::string_view name;
  /// Stands at the field's name.
  text_scanner place;
  bool is_message = false;
  std::string text{};
  std::vector<text_field> fields{};

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    place.refuse(message(cause...));
  }

  template <caffe_setting_type T>
  [[nodiscard]] T value() const {
    const std::optional<T> parsed = is_message ? std::nullopt : parse_caffe_value<T>(text);
    if (!parsed) refuse(name, " must be ", caffe_type_name<T>, ", not '", is_message ? "{" : text, "'");
    if constexpr (std::same_as<T, std::int64_t>) {
      if (!std::in_range<std::int32_t>(*parsed)) refuse(name, " is out of range: ", text);
    }
    return *parsed;
  }

  /// The place of this value among an enum's `names`, whose numbers count from `first`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string_view>& names, std::size_t first = 0) const {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (text == names[index] || text == message(first + index)) return index;
    }
    refuse(name, " must be one of ", names, ", not '", text, "'");
  }

  [[nodiscard]] const std::vector<text_field>& members() const {
    if (!is_message) refuse(name, " must be a message in braces");
    return fields;
  }

  [[nodiscard]] std::vector<const text_field*> all(std::string_view wanted) const {
    std::vector<const text_field*> found;
    for (const text_field& member : members()) {
      if (member.name == wanted) found.push_back(&member);
    }
    return found;
  }

  /// A field that is not repeated, or null.
  [[nodiscard]] const text_field* find(std::string_view wanted) const {
    const std::vector<const text_field*> found = all(wanted);
    if (found.size() > 1) found[1]->refuse(wanted, " is given twice");
    return found.empty() ? nullptr : found.front();
  }

  template <caffe_setting_type T>
  [[nodiscard]] T get(std::string_view wanted, const T& fallback = {}) const {
    const text_field* found = find(wanted);
    return found != nullptr ? found->value<T>() : fallback;
  }

  template <caffe_setting_type T>
  [[nodiscard]] std::vector<T> list(std::string_view wanted) const {
    std::vector<T> values;
    for (const text_field* found : all(wanted)) values.push_back(found->value<T>());
    return values;
  }

  /// Refuses any other field, lest a misspelt one pass for its default.
  void allow(std::initializer_list<std::string_view> names) const {
    for (const text_field& member : members()) {
      if (std::ranges::find(names, member.name) == names.end()) member.refuse_as_unknown(name);
    }
  }

  [[noreturn]] void refuse_as_unknown(std::string_view owner) const {
    refuse(owner, " has no field '", name, "'");
  }
};

class prototxt_parser {
 public:
  explicit prototxt_parser(std::string_view text) : scanner_(text) {}

  text_field parse() {
    text_field net{.name = "a net", .place = scanner_, .is_message = true};
    while (!scanner_.at_end()) read_field(net, 0);
    return net;
  }

 private:
  static constexpr int deepest = 100;

  void read_field(text_field& owner, int depth) {
    if (scanner_.peek_word().empty())
      scanner_.expected(depth > 0 ? "a field or its closing brace" : "a field");
    const text_field blank{.name = scanner_.peek_word(), .place = scanner_};
    scanner_.word();
    const bool has_colon = scanner_.accept(":");
    const auto read_item = [&] { read_value(owner.fields.emplace_back(blank), has_colon, depth); };
    scanner_.accept("[") ? scanner_.list_until("]", read_item) : read_item();
    if (!scanner_.accept(",")) scanner_.accept(";");
  }

  void read_value(text_field& field, bool has_colon, int depth) {
    if (const bool braces = scanner_.accept("{"); braces || scanner_.accept("<")) {
      if (depth == deepest) scanner_.refuse(message("the messages are nested more than ", deepest, " deep"));
      field.is_message = true;
      while (!scanner_.accept(braces ? "}" : ">")) read_field(field, depth + 1);
    } else if (!has_colon) {
      scanner_.expected("':' or '{'");
    } else if (at_string()) {
      while (at_string()) field.text += read_string();
    } else {
      field.text = scanner_.number_text();
      if (field.text.empty()) scanner_.expected("a value");
      scanner_.accept(field.text);
    }
  }

  bool at_string() { return scanner_.peek() == '"' || scanner_.peek() == '\''; }

  std::string read_string() {
    const std::string_view whole = scanner_.rest();
    std::string_view rest = whole.substr(1);
    std::string value;
    while (!rest.starts_with(whole.front())) {
      if (rest.empty() || rest.front() == '\n') scanner_.refuse("the string does not end on its line");
      const char letter = rest.front();
      rest.remove_prefix(1);
      value += letter == '\\' ? read_escape(rest) : letter;
    }
    if (!is_utf8(value)) scanner_.refuse("the string is not UTF-8; save the file as UTF-8");
    scanner_.accept(whole.substr(0, whole.size() - rest.size() + 1));
    return value;
  }

  /// Takes from `rest` what follows a backslash.
  char read_escape(std::string_view& rest) const {
    constexpr std::string_view letters = "abfnrtv\\?'\"";
    constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\?'\"";
    if (const std::size_t index = rest.empty() ? letters.npos : letters.find(rest.front());
        index != letters.npos) {
      rest.remove_prefix(1);
      return meanings[index];
    }
    const bool hexadecimal = rest.starts_with('x');
    const std::string_view digits = hexadecimal ? rest.substr(1, 2) : rest.substr(0, 3);
    unsigned char code = 0;
    const auto [end, status] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, hexadecimal ? 16 : 8);
    if (status != std::errc())
      scanner_.refuse("the string holds an unknown escape; write a backslash as two");
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return static_cast<char>(code);
  }

  text_scanner scanner_;
};

}  // namespace regraft::detail::caffe_io
