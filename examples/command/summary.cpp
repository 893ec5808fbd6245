#include "summary.hpp"

#include <array>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "regraft/core/value_names.hpp"

namespace command {
namespace {

void print_ops(const op_counts& before, const op_counts& after) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> rows;
  std::pair<std::size_t, std::size_t> total;
  for (const auto& [op, count] : before) total.first += rows[op].first = count;
  for (const auto& [op, count] : after) total.second += rows[op].second = count;
  const auto print_row = [](std::string_view op, const auto& counts) {
    fmt::print("{:<34}{:>9}{:>9}\n", regraft::printable(op), counts.first, counts.second);
  };
  print_row("op", std::pair("before", "after"));
  for (const auto& [op, counts] : rows) print_row(op, counts);
  print_row("total", total);
}

void print_rewrites(const regraft::report& done) {
  fmt::print("\n{:<43}{:>9}\n", "pass", "rewrites");
  for (const regraft::report::entry& entry : done.passes) {
    if (entry.rewrites > 0) fmt::print("{:<43}{:>9}\n", entry.pass, entry.rewrites);
  }
  fmt::print("{:<43}{:>9}\n", "total", done.rewrites());
}

void print_outputs(const regraft::graph& model) {
  fmt::print("\n");
  for (const regraft::node result : model.main().results()) {
    fmt::print("output {}: {}\n", regraft::printable(result.name()),
               regraft::printable(to_string(result.operand(0).known().type())));
  }
}

}  // namespace

op_counts count_ops(const regraft::graph& model) {
  op_counts counts;
  regraft::for_each_node(model, [&](regraft::node member) {
    if (regraft::is_operation(member) && !member.is<regraft::builtin_ops::mention>())
      ++counts[to_string(member.op())];
    if (member.is<regraft::builtin_ops::result>() && regraft::needs_copy(member, member.operand(0)))
      ++counts["Identity"];
  });
  return counts;
}

void print_summary(const op_counts& before, const regraft::graph& model, const regraft::report& done) {
  print_ops(before, count_ops(model));
  print_rewrites(done);
  print_outputs(model);
}

void print_passes(const regraft::any_pipeline& passes) {
  constexpr std::array phases{"front", "middle", "back"};
  for (const regraft::pass_info& info : passes.passes()) {
    fmt::print("{:<8}{}{}{}\n", phases.at(static_cast<std::size_t>(info.stage)), info.name,
               info.enabled ? "" : "  (off by default)",
               info.changes_rounding ? "  (may change rounding)" : "");
  }
}

}  // namespace command
