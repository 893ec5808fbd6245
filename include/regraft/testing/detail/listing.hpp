// A graph as lines that do not depend on the order of its nodes or the names inside it, and their diff.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "regraft/core/graph.hpp"

namespace regraft::detail {

/// Operations come in the order in which the outputs need them; constants stand where they are read.
class listing {
 public:
  explicit listing(const graph& whole) {
    add_body(whole.main(), "");
    for (const body function : whole.functions()) {
      lines_.push_back(message("function ", function.function_id()));
      add_body(function, "  ");
    }
  }

  [[nodiscard]] const strings& lines() const { return lines_; }

 private:
  void add_body(body scope, const std::string& indent) {
    for (const node input : scope.parameters()) {
      names_[input.out()] = scope.is_main() ? std::string(input.out().name()) : fresh_name();
      lines_.push_back(
          message(indent, "input ", names_[input.out()], ": ", input[builtin_ops::parameter::type]));
    }
    for (const node result : scope.results()) add_node(result.operand(0).producer(), indent);
    for (const node member : scope.nodes()) add_node(member, indent);
    for (const node result : scope.results())
      lines_.push_back(message(indent, "output ", scope.is_main() ? result.name() : "", " = ",
                               spelled(result.operand(0))));
  }

  void add_node(node member, const std::string& indent) {
    if (!member || !is_operation(member) || !listed_.emplace(member).second) return;
    for (const out_port& operand : member.operands()) add_node(operand.producer(), indent);
    for (const out_port& captured : member.captures()) add_node(captured.producer(), indent);
    strings outputs;
    strings settings;
    strings operands;
    for (const out_port& output : member.outputs()) outputs.push_back(names_[output] = fresh_name());
    for (const out_port& operand : member.operands()) operands.push_back(spelled(operand));
    for (const attribute& setting : member.attributes()) {
      const tensor* held = std::get_if<tensor>(&setting.value);
      settings.push_back(held != nullptr ? message(setting.name, " = ", spelled(*held)) : to_string(setting));
    }
    std::ranges::sort(settings);
    lines_.push_back(message(indent, joined(outputs), " = ", member.op(),
                             settings.empty() ? "" : message("<", joined(settings), ">"), "(",
                             joined(operands), ")"));
    std::multimap<std::string_view, body> by_name;
    for (const body nested : member.bodies()) by_name.emplace(nested.name(), nested);
    for (const auto& [name, nested] : by_name) {
      lines_.push_back(message(indent, "  ", name, ":"));
      add_body(nested, indent + "    ");
    }
  }

  std::string spelled(const out_port& value) {
    if (!value) return "_";
    return value.producer().is<builtin_ops::constant>() ? spelled(value.value()) : names_[value];
  }

  /// `to_string` leaves out the elements of all but the smallest tensors, so a hash stands for them.
  static std::string spelled(const tensor& value) {
    std::string text = to_string(value);
    if (text != message(value.element(), value.extents())) return text;
    const std::string_view bytes(reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size());
    return message(text, " #", static_cast<std::uint32_t>(std::hash<std::string_view>()(bytes)));
  }

  static std::string joined(const strings& items) {
    const std::string bracketed = message(items);
    return bracketed.substr(1, bracketed.size() - 2);
  }

  std::string fresh_name() { return message("%", ++values_); }

  strings lines_;
  std::unordered_map<out_port, std::string> names_;
  std::unordered_set<node> listed_;
  std::size_t values_ = 0;
};

/// All lines of both, with `-` before those only in `expected` and `+` before those only in `found`.
inline std::string line_diff(const strings& expected, const strings& found) {
  // The length of the longest common subsequence of each pair of tails.
  std::vector<std::vector<std::size_t>> common(expected.size() + 1,
                                               std::vector<std::size_t>(found.size() + 1));
  for (std::size_t i = expected.size(); i-- > 0;) {
    for (std::size_t j = found.size(); j-- > 0;)
      common[i][j] =
          expected[i] == found[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
  }
  std::string text;
  for (std::size_t i = 0, j = 0; i < expected.size() || j < found.size();) {
    if (i < expected.size() && j < found.size() && expected[i] == found[j]) {
      text += message("\n  ", expected[i++]);
      ++j;
    } else if (j == found.size() || (i < expected.size() && common[i + 1][j] >= common[i][j + 1])) {
      text += message("\n- ", expected[i++]);
    } else {
      text += message("\n+ ", found[j++]);
    }
  }
  return text;
}

}  // namespace regraft::detail
