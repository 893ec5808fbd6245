// Reads the text of an op's signatures, whose form `dialect::sign` gives.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/attribute.hpp"

namespace regraft::detail {

struct type_set {
  std::string_view name;
  std::bitset<64> elements{};
  bool tensors = false;
  bool sequences = false;
  bool optionals = false;
};

struct port_form {
  std::string_view type;
  /// Its index among the signature's `types`.
  std::size_t variable = 0;
  bool required = true;
  bool repeats = false;
  /// Whether each repetition may have a type of its own.
  bool varies = false;
};

struct attribute_form {
  std::string_view name;
  std::string_view kind;
  bool required = false;
};

/// One version of an op.
struct signature {
  int since = 0;
  bool withdrawn = false;
  std::vector<port_form> inputs{};
  std::vector<port_form> outputs{};
  std::vector<attribute_form> attributes{};
  std::vector<type_set> types{};
};

/// In the order of `attribute_value`'s alternatives.
inline constexpr auto attribute_kinds = std::to_array<std::string_view>(
    {"int", "float", "string", "tensor", "ints", "floats", "strings", "tensors", "type", "", "opaque"});

class signature_parser {
 public:
  explicit signature_parser(std::string_view text) : rest_(text) {}

  std::vector<signature> versions() {
    std::vector<signature> all;
    while (skip_spaces(), !rest_.empty()) all.push_back(version());
    return all;
  }

 private:
  signature version() {
    signature made;
    const std::string_view since = word();
    if (std::from_chars(since.begin(), since.end(), made.since).ptr != since.end()) refuse("a version");
    made.withdrawn = take(";");
    if (made.withdrawn) return made;
    made.inputs = ports();
    expect("->");
    made.outputs = ports();
    if (take("<")) {
      do made.attributes.push_back(setting());
      while (take(","));
      expect(">");
    }
    while (!take(";")) {
      made.types.push_back({word()});
      expect(":");
      while (!take(",") && !rest_.starts_with(';')) add_types(made.types.back(), word());
    }
    for (auto* side : {&made.inputs, &made.outputs}) {
      for (port_form& port : *side) port.variable = variable_of(made.types, port.type);
    }
    for (type_set& allowed : made.types) allowed.tensors |= !allowed.sequences && !allowed.optionals;
    return made;
  }

  std::vector<port_form> ports() {
    std::vector<port_form> all;
    for (expect("("); !take(")"); take(",")) {
      const bool varies = take("each ");
      const std::string_view type = word();
      const bool any_number = take("*");
      const bool repeats = any_number || take("+");
      all.push_back(
          {.type = type, .required = !any_number && !take("?"), .repeats = repeats, .varies = varies});
    }
    return all;
  }

  attribute_form setting() {
    const std::string_view name = word();
    expect(":");
    const std::string_view kind = word();
    if (kind != "graph" && std::ranges::find(attribute_kinds, kind) == attribute_kinds.end())
      fail("a signature has the unknown kind of attribute '", kind, "'");
    return {name, kind, take("!")};
  }

  /// A port may name its types itself, in place of a variable.
  static std::size_t variable_of(std::vector<type_set>& types, std::string_view name) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(types, name, &type_set::name) - types.begin());
    if (place == types.size()) add_types(types.emplace_back(type_set{name}), name);
    return place;
  }

  static void add_types(type_set& into, std::string_view name) {
    constexpr auto groups = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"floats", "f16 f32 f64"},
        {"ints", "i8 i16 i32 i64"},
        {"uints", "u8 u16 u32 u64"},
        {"complex", "c64 c128"},
        {"f8", "f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz"},
        {"plain", "floats ints uints complex bool string"},
    });
    for (const auto& [group, members] : groups) {
      if (group != name) continue;
      for (signature_parser parts(members); !parts.rest_.empty();) add_types(into, parts.word());
      return;
    }
    const auto element =
        static_cast<std::size_t>(std::ranges::find(element_descriptions, name, &element_description::name) -
                                 element_descriptions.begin());
    if (element < element_descriptions.size()) {
      into.elements.set(element);
    } else if (name == "tensors") {
      into.tensors = true;
    } else if (name == "sequences") {
      into.sequences = true;
    } else if (name == "optionals") {
      into.optionals = true;
    } else {
      fail("a signature has the unknown type '", name, "'");
    }
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool take(std::string_view token) {
    skip_spaces();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(message("'", token, "'"));
  }

  std::string_view word() {
    skip_spaces();
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" ,;:()<>?*+!"));
    if (found.empty()) refuse("a name");
    rest_.remove_prefix(found.size());
    return found;
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    fail("a signature lacks ", wanted, " before '", rest_.substr(0, 24), "'");
  }

  std::string_view rest_;
};

}  // namespace regraft::detail
