// The flags that narrow a writer's target.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

#include "regraft/command/request.hpp"
#include "regraft/core/graph.hpp"
#include "regraft/io/text_file.hpp"
#include "regraft/rewrite/target.hpp"

namespace regraft::command::detail {

/// In letters added, dropped or changed, whatever their case.
inline std::size_t edit_distance(std::string a, std::string b) {
  boost::algorithm::to_lower(a, std::locale::classic());
  boost::algorithm::to_lower(b, std::locale::classic());
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 1; index < row.size(); ++index) {
      const std::size_t changed = diagonal + (letter == b[index - 1] ? 0 : 1);
      diagonal = std::exchange(row[index], std::min({changed, row[index] + 1, row[index - 1] + 1}));
    }
  }
  return row.back();
}

class op_names {
 public:
  /// Those of the dialect, and the model's own.
  explicit op_names(const graph& model) {
    for (const op_description& op : model.ops().ops()) known_.insert(to_string(op.id));
    for_each_node(model, [&](node member) {
      if (is_operation(member)) known_.insert(to_string(member.op()));
    });
  }

  /// `lists` are the uses of a flag. An item that starts with `@` names a file that holds more.
  [[nodiscard]] std::vector<std::string> parse(std::string_view flag,
                                               const std::vector<std::string>& lists) const {
    const error_context where([&] { return flag; });
    std::vector<std::string> names;
    for (const std::string& list : lists) {
      for (const std::string& item : list.starts_with('@') ? std::vector{list} : split_at(list, ",")) {
        const std::string name = trimmed(item);
        name.starts_with('@') ? add_file(name.substr(1), names) : add(name, names);
      }
    }
    if (names.empty()) fail("the list names no op");
    return names;
  }

  [[nodiscard]] bool has(const std::string& name) const { return known_.contains(name); }

  [[nodiscard]] std::string nearest(const std::string& typed) const {
    const std::string name = typed.substr(0, longest_compared);
    return std::ranges::min(known_, {}, [&](const std::string& other) {
      const bool lacks_domain = other.ends_with("." + name);
      return std::pair(lacks_domain ? 1 : edit_distance(name, other), other.size());
    });
  }

 private:
  static constexpr std::size_t longest_compared = 200;

  void add_file(const std::string& path, std::vector<std::string>& names) const {
    const std::string text = read_text_file(path);
    std::size_t number = 0;
    for (const std::string& line : split_at(text, text.find('\n') != std::string::npos ? "\n" : "\r")) {
      const error_context where([&, at = ++number] { return message(path, ":", at); });
      add(line.substr(0, std::min(line.find('#'), line.find("//"))), names);
    }
  }

  void add(const std::string& list, std::vector<std::string>& names) const {
    for (std::string name : split_at(list, ",; \t\r\"'")) {
      if (name.starts_with("ai.onnx.") && !known_.contains(name)) name.erase(0, name.find("x.") + 2);
      if (name.empty()) continue;
      if (!has(name))
        fail("there is no op called '", name.substr(0, longest_compared), "'; the nearest is ",
             nearest(name));
      names.push_back(std::move(name));
    }
  }

  std::set<std::string> known_;
};

inline any_target narrowed(const any_target& base, const request& asked, const graph& model) {
  if (!asked.opset && asked.ops.empty() && asked.without.empty() && !asked.max_rank) return base;
  target_builder narrower = target_builder::from(base);
  if (asked.opset) narrower.use_opset(*asked.opset);
  if (asked.max_rank) narrower.limit_rank(*asked.max_rank);
  if (!asked.ops.empty()) narrower.forbid_all_but(op_names(model).parse("--ops", asked.ops));
  if (!asked.without.empty()) narrower.forbid(op_names(model).parse("--without", asked.without));
  return narrower;
}

}  // namespace regraft::command::detail
