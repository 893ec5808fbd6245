// Numbers, lists and shapes, as people type them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/algorithm/string.hpp>

#include "regraft/core/shape.hpp"

namespace regraft::command {

inline std::string trimmed(std::string_view text) {
  return boost::algorithm::trim_copy(std::string(text), std::locale::classic());
}

/// A whole number from 0 up.
inline std::int64_t parse_size(std::string_view text) {
  const std::string digits = trimmed(text);
  std::int64_t size = -1;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (status != std::errc() || end != digits.data() + digits.size() || size < 0)
    fail("'", text, "' is not a whole number from 0 up");
  return size;
}

namespace detail {

inline std::vector<std::string> split_at(const std::string& text, const char* separators) {
  std::vector<std::string> pieces;
  return boost::algorithm::split(pieces, text, boost::algorithm::is_any_of(separators));
}

inline bool is_open(std::string_view size) { return size == "?" || size == "-1" || size == "None"; }

inline bool is_number(std::string_view size) {
  return !size.empty() && size.find_first_not_of("0123456789") == std::string_view::npos;
}

inline dim parse_axis(const std::string& size) {
  if (is_open(size)) return {};
  if (is_number(size)) return parse_size(size);
  if (size.find("..") != std::string::npos) fail("to bound a size, name it here, and add --dim NAME=", size);
  if (size.empty() || size.find_first_of("0123456789+-.") == 0 ||
      size.find_first_of("[](){};:=?*'\"") != std::string::npos)
    fail("'", size, "' is not a size: give a whole number from 0 up, a name, or ? to leave it open");
  return dim::symbol(size);
}

inline std::vector<std::string> split_axes(std::string text, const shape& declared) {
  if (text.find(',') != std::string::npos) {
    if (text.ends_with(',')) text.pop_back();
    return split_at(text, ",");
  }
  boost::algorithm::replace_all(text, "×", "x");
  std::vector<std::string> factors = split_at(text, "xX*");
  const auto is_no_name = [](const std::string& size) {
    return is_open(trimmed(size)) || is_number(trimmed(size));
  };
  const bool several = declared.sizes().size() > 1;
  if (factors.size() > 1 && (several || std::ranges::any_of(factors, is_no_name))) return factors;
  std::vector<std::string> words = split_at(text, " \t");
  std::erase(words, "");
  return words;
}

inline std::vector<std::string> split_at_bare_commas(std::string_view text) {
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (letter != ',') {
      pieces.back() += letter;
    } else if (pieces.back().ends_with('\\')) {
      pieces.back().back() = ',';
    } else {
      pieces.emplace_back();
    }
  }
  return pieces;
}

}  // namespace detail

/// `4`, `1..4096`, `1..` or `..4096`.
inline size_range parse_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return {parse_size(text), parse_size(text)};
  const std::string least = trimmed(text.substr(0, dots));
  const std::string most = trimmed(text.substr(dots + 2));
  if (least.empty() && most.empty()) fail("a range needs a bound, as in 1.. or ..4096");
  const size_range range{least.empty() ? 0 : parse_size(least),
                         most.empty() ? dim::unbounded : parse_size(most)};
  if (range.empty()) fail("the range is empty");
  return range;
}

/// Such as `1,3,224,224`, `[N, 3, ?, -1]` or `1x3x224x224`. `declared` tells a name with an x from two sizes.
inline dims parse_shape(std::string_view text, const shape& declared) {
  std::string listed = trimmed(text);
  for (const std::string_view pair : {"[]", "()", "{}"}) {
    if (listed.starts_with(pair[0]) && listed.ends_with(pair[1]))
      listed = trimmed(listed.substr(1, listed.size() - 2));
  }
  dims sizes;
  for (const std::string& size : detail::split_axes(listed, declared))
    sizes.push_back(
        detail::parse_axis(boost::algorithm::trim_copy_if(size, boost::algorithm::is_any_of(" \t'\""))));
  return sizes;
}

/// Splits at commas, other than `\,`. Spaces around an item go, and pieces are joined again, where that alone
/// makes each an item. If nothing does, it gives the pieces, for the caller to name the wrong one.
inline std::vector<std::string> split_list(std::string_view text,
                                           const std::function<bool(const std::string&)>& is_item) {
  std::vector<std::string> pieces = detail::split_at_bare_commas(text);
  // For each piece, the items from there to the end, if there is such a reading. Shorter ones are tried
  // first.
  std::vector<std::optional<std::vector<std::string>>> readings(pieces.size() + 1);
  readings.back().emplace();
  for (std::size_t first = pieces.size(); first-- > 0;) {
    if (trimmed(pieces[first]).empty()) readings[first] = readings[first + 1];
    std::string joined;
    for (std::size_t last = first; last < pieces.size() && !readings[first]; ++last) {
      joined += (last > first ? "," : "") + pieces[last];
      const std::string item = is_item(joined) ? joined : trimmed(joined);
      if (!readings[last + 1] || !is_item(item)) continue;
      readings[first] = readings[last + 1];
      readings[first]->insert(readings[first]->begin(), item);
    }
  }
  if (readings.front()) pieces = *readings.front();
  for (std::string& piece : pieces) piece = is_item(piece) ? piece : trimmed(piece);
  std::erase(pieces, "");
  if (pieces.empty()) fail("the list '", text, "' names nothing");
  return pieces;
}

}  // namespace regraft::command
