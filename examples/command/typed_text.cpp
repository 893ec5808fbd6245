#include "typed_text.hpp"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string.hpp>

namespace command {
namespace {

std::vector<std::string> split_at(const std::string& text, const char* separators) {
  std::vector<std::string> pieces;
  return boost::algorithm::split(pieces, text, boost::algorithm::is_any_of(separators));
}

bool is_open(std::string_view size) { return size == "?" || size == "-1" || size == "None"; }

bool is_number(std::string_view size) {
  return !size.empty() && size.find_first_not_of("0123456789") == std::string_view::npos;
}

regraft::dim parse_axis(const std::string& size) {
  if (is_open(size)) return {};
  if (is_number(size)) return parse_size(size);
  if (size.find("..") != std::string::npos)
    regraft::fail("to bound a size, name it here, and add --dim NAME=", size);
  if (size.empty() || size.find_first_of("0123456789+-.") == 0 ||
      size.find_first_of("[](){};:=?*'\"") != std::string::npos)
    regraft::fail("'", size, "' is not a size: give a whole number from 0 up, a name, or ? to leave it open");
  return regraft::dim::symbol(size);
}

std::vector<std::string> split_axes(std::string text, const regraft::shape& declared) {
  if (text.find(',') != std::string::npos) {
    if (text.ends_with(',')) text.pop_back();
    return split_at(text, ",");
  }
  boost::algorithm::replace_all(text, "×", "x");
  const std::vector<std::string> factors = split_at(text, "xX*");
  const auto is_no_name = [](const std::string& size) {
    return is_open(trimmed(size)) || is_number(trimmed(size));
  };
  const bool several = declared.sizes().size() > 1;
  if (factors.size() > 1 && (several || std::ranges::any_of(factors, is_no_name))) return factors;
  std::vector<std::string> words = split_at(text, " \t");
  std::erase(words, "");
  return words;
}

std::vector<std::string> split_at_bare_commas(std::string_view text) {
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

}  // namespace

std::string trimmed(std::string_view text) {
  return boost::algorithm::trim_copy(std::string(text), std::locale::classic());
}

std::int64_t parse_size(std::string_view text) {
  const std::string digits = trimmed(text);
  std::int64_t size = -1;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (status != std::errc() || end != digits.data() + digits.size() || size < 0)
    regraft::fail("'", text, "' is not a whole number from 0 up");
  return size;
}

regraft::size_range parse_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return {parse_size(text), parse_size(text)};
  const std::string least = trimmed(text.substr(0, dots));
  const std::string most = trimmed(text.substr(dots + 2));
  if (least.empty() && most.empty()) regraft::fail("a range needs a bound, as in 1.. or ..4096");
  const regraft::size_range range{least.empty() ? 0 : parse_size(least),
                                  most.empty() ? regraft::dim::unbounded : parse_size(most)};
  if (range.empty()) regraft::fail("the range is empty");
  return range;
}

regraft::dims parse_shape(std::string_view text, const regraft::shape& declared) {
  std::string listed = trimmed(text);
  for (const std::string_view pair : {"[]", "()", "{}"}) {
    if (listed.starts_with(pair[0]) && listed.ends_with(pair[1]))
      listed = trimmed(listed.substr(1, listed.size() - 2));
  }
  regraft::dims sizes;
  for (const std::string& size : split_axes(listed, declared))
    sizes.push_back(parse_axis(boost::algorithm::trim_copy_if(size, boost::algorithm::is_any_of(" \t'\""))));
  return sizes;
}

std::vector<std::string> split_list(std::string_view text,
                                    const std::function<bool(const std::string&)>& is_item) {
  std::vector<std::string> pieces = split_at_bare_commas(text);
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
  if (pieces.empty()) regraft::fail("the list '", text, "' names nothing");
  return pieces;
}

}  // namespace command
