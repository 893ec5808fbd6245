// XML elements, and how the IR spells values in them.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include "regraft/core/attribute.hpp"
#include "regraft/io/detail/utf8.hpp"

namespace regraft::detail::openvino_io {

using xml_element = boost::property_tree::ptree;

inline xml_element& append_child(xml_element& parent, std::string_view tag) {
  return parent.push_back({std::string(tag), xml_element()})->second;
}

inline void set_attribute(xml_element& element, std::string_view name, std::string text) {
  const auto found = element.find("<xmlattr>");
  xml_element& all = found != element.not_found() ? found->second : append_child(element, "<xmlattr>");
  append_child(all, name).data() = std::move(text);
}

inline xml_element& add_child(
    xml_element& parent, std::string_view tag,
    std::initializer_list<std::pair<std::string_view, std::string>> attributes = {}) {
  xml_element& child = append_child(parent, tag);
  for (const auto& [name, text] : attributes) set_attribute(child, name, text);
  return child;
}

inline std::string to_xml(const xml_element& document) {
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>('\t', 1));
  std::string whole = std::move(text).str();
  if (!is_utf8(whole)) fail("a name in the model is not UTF-8, which XML cannot hold");
  return whole;
}

template <class Items>
std::string comma_separated(const Items& items) {
  std::string text;
  for (const auto& item : items) text += message(item, ",");
  if (!text.empty()) text.pop_back();
  return text;
}

inline std::string ir_text(const attribute& setting) {
  return std::visit(
      [&]<class T>(const T& value) -> std::string {
        if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
          return message(value);
        } else if constexpr (std::same_as<T, ints> || std::same_as<T, floats> || std::same_as<T, strings>) {
          return comma_separated(value);
        } else {
          fail("the attribute '", setting.name, "' is not a number, a string or a list of them");
        }
      },
      setting.value);
}

/// With -1 for a size that is not a number. Empty if the rank is unknown.
inline ints ir_sizes(const shape& sizes) {
  ints numbers;
  for (const dim& size : sizes) numbers.push_back(size.constant().value_or(-1));
  return numbers;
}

/// An input's shape, with the bounds of its sizes.
inline std::string ir_input_shape(const shape& sizes) {
  if (!sizes.has_rank()) return "...";
  strings spelled;
  for (const dim& size : sizes)
    spelled.push_back(bounds_of(size) == size_range() ? "-1" : to_string(bounds_of(size)));
  return comma_separated(spelled);
}

/// XML cannot hold most control characters, and its readers turn the others into spaces.
inline bool fits_xml(std::string_view text) {
  return is_utf8(std::string(text)) &&
         std::ranges::none_of(text, [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; });
}

}  // namespace regraft::detail::openvino_io
