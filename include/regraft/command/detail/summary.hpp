// What the command prints.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "regraft/core/graph.hpp"
#include "regraft/core/value_names.hpp"
#include "regraft/rewrite/partition.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft::command::detail {

using op_counts = std::map<std::string, std::size_t>;

inline void print_ops(const op_counts& before, const op_counts& after) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> rows;
  std::pair<std::size_t, std::size_t> total;
  for (const auto& [op, count] : before) total.first += rows[op].first = count;
  for (const auto& [op, count] : after) total.second += rows[op].second = count;
  const auto print_row = [](std::string_view op, const auto& counts) {
    fmt::print("{:<34}{:>9}{:>9}\n", printable(op), counts.first, counts.second);
  };
  print_row("op", std::pair("before", "after"));
  for (const auto& [op, counts] : rows) print_row(op, counts);
  print_row("total", total);
}

inline void print_rewrites(const report& done) {
  fmt::print("\n{:<43}{:>9}\n", "pass", "rewrites");
  for (const report::entry& entry : done.passes) {
    if (entry.rewrites > 0) fmt::print("{:<43}{:>9}\n", entry.pass, entry.rewrites);
  }
  fmt::print("{:<43}{:>9}\n", "total", done.rewrites());
}

inline void print_outputs(const graph& model) {
  fmt::print("\n");
  for (const node result : model.main().results()) {
    fmt::print("output {}: {}\n", printable(result.name()),
               printable(to_string(result.operand(0).known().type())));
  }
}

/// Bodies and functions count, and so does the copy that an output may need. Constants do not.
inline op_counts count_ops(const graph& model) {
  op_counts counts;
  std::unordered_map<const op_description*, std::size_t*> places;
  for_each_node(model, [&](node member) {
    if (member.is<builtin_ops::result>() && needs_copy(member, member.operand(0))) ++counts["Identity"];
    if (!is_operation(member) || member.is<builtin_ops::mention>()) return;
    std::size_t*& count = places[&member.description()];
    if (count == nullptr) count = &counts[to_string(member.op())];
    ++*count;
  });
  return counts;
}

inline void print_summary(const op_counts& before, const graph& model, const report& done) {
  print_ops(before, count_ops(model));
  print_rewrites(done);
  print_outputs(model);
  for (const leftover& left : done.leftovers) {
    if (!left.is_consequence) fmt::print("left for {}: {}\n", done.target, printable(to_string(left)));
  }
}

inline void print_regions(const std::vector<region>& regions) {
  for (const region& part : regions) {
    fmt::print("{}: {} nodes", part.function.name(), part.size);
    if (!part.waits_for.empty()) fmt::print(", after {}", printable(to_string(part.waits_for.front())));
    if (part.waits_for.size() > 1) fmt::print(" and {} more", part.waits_for.size() - 1);
    fmt::print("\n");
  }
}

inline void print_passes(const any_pipeline& passes) {
  constexpr std::array phases{"front", "middle", "back", "last"};
  for (const pass_info& info : passes.passes()) {
    fmt::print("{:<8}{}{}{}{}\n", phases.at(static_cast<std::size_t>(info.stage)), info.name,
               info.enabled ? "" : "  (off by default)",
               info.on_demand ? "  (where the target needs it)" : "",
               info.changes_rounding ? "  (may change rounding)" : "");
  }
}

}  // namespace regraft::command::detail
