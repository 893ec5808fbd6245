// The parameters of a layer that the reader does not know. A prototxt does not say what type a field has, so
// each is kept as a list of texts, and typed by whoever reads it.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {

template <class T>
concept caffe_setting_type = std::same_as<T, std::int64_t> || std::same_as<T, float> ||
                             std::same_as<T, bool> || std::same_as<T, std::string>;

namespace detail {

template <class T, class... Base>
std::optional<T> parse_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return status == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// A value as protobuf's text format spells it.
template <caffe_setting_type T>
std::optional<T> parse_caffe_value(std::string_view text) {
  if constexpr (std::same_as<T, std::string>) {
    return std::string(text);
  } else if constexpr (std::same_as<T, bool>) {
    if (text == "true" || text == "True" || text == "t" || text == "1") return true;
    if (text == "false" || text == "False" || text == "f" || text == "0") return false;
    return std::nullopt;
  } else if constexpr (std::same_as<T, float>) {
    auto wide = parse_whole<double>(text);
    if (!wide && (text.ends_with('f') || text.ends_with('F')))
      wide = parse_whole<double>(text.substr(0, text.size() - 1));
    return wide ? std::optional(static_cast<float>(*wide)) : std::nullopt;
  } else {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    const int base = text.starts_with('0') ? 8 : 10;
    const auto size =
        hexadecimal ? parse_whole<std::uint64_t>(text.substr(2), 16) : parse_whole<std::uint64_t>(text, base);
    if (!size || *size > std::numeric_limits<std::int64_t>::max()) return std::nullopt;
    return static_cast<std::int64_t>(*size) * (negative ? -1 : 1);
  }
}

template <caffe_setting_type T>
inline constexpr std::string_view caffe_type_name = "a string";
template <>
inline constexpr std::string_view caffe_type_name<bool> = "true or false";
template <>
inline constexpr std::string_view caffe_type_name<float> = "a number";
template <>
inline constexpr std::string_view caffe_type_name<std::int64_t> = "an integer";

}  // namespace detail

/// All values of a field of a custom layer's `*_param` message. A nested field is named as `outer.inner`.
template <caffe_setting_type T>
std::vector<T> caffe_settings(node layer, std::string_view field) {
  std::vector<T> values;
  for (const std::string& text : layer[attribute_key<void, strings>{field}]) {
    const std::optional<T> value = detail::parse_caffe_value<T>(text);
    if (!value) fail(field, " must be ", detail::caffe_type_name<T>, ", not '", text, "'");
    values.push_back(*value);
  }
  return values;
}

/// The value of such a field, or `fallback` if the layer does not give it.
template <caffe_setting_type T>
T caffe_setting(node layer, std::string_view field, const T& fallback) {
  const std::vector<T> values = caffe_settings<T>(layer, field);
  if (values.size() > 1) fail(field, " is given ", values.size(), " times");
  return values.empty() ? fallback : T(values.front());
}

}  // namespace regraft
