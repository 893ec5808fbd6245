#include "support/decompose.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "regraft/passes/onnx_pipeline.hpp"
#include "regraft/rewrite/target.hpp"

namespace regraft::test {
namespace {

struct rule_list {
  std::vector<rule_row> rows;
  std::vector<std::string> names;

  template <class... Tags>
  explicit rule_list(pipeline<Tags...> /*passes*/) {
    (add<Tags>(), ...);
  }

  template <class Tag>
  void add() {
    if constexpr (requires { pass<Tag>::rules; }) {
      for (std::size_t index = 0; index < pass<Tag>::rules.size(); ++index) {
        rows.push_back(pass<Tag>::rules[index]);
        names.push_back(message(pipeline<Tag>::passes()[0].name, '.', index));
      }
    }
  }
};

const rule_list& stock_rules() {
  static const rule_list all(decomposition_pipeline{});
  return all;
}

bool is_for(const rule_row& row, node subject) { return row.admits(*detail::record_of(subject).kind); }

/// Stands for one stock rule, at the nodes that the graph had to begin with.
struct chosen_rule {
  static inline rule_row row{};
  static inline std::uint32_t last_id = 0;
  static inline std::string refusal;

  static bool is_due(node subject) { return subject.id() <= last_id && is_for(row, subject); }

  static outcome forward(const site& op) {
    if (!is_due(op.root())) return refuse("it is not under test");
    outcome done = row.rewrite(op);
    refusal = done ? "what it makes cannot stand at the opset" : done.reason();
    return done;
  }

  static constexpr std::array rules{
      rule_row{[](const detail::op_kind& kind) { return row.admits(kind); }, forward}};
};

}  // namespace

const std::vector<std::string>& rule_names() { return stock_rules().names; }

std::vector<std::size_t> rules_for(const graph& whole) {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < stock_rules().rows.size(); ++index) {
    const auto fits = [&](node member) { return is_for(stock_rules().rows[index], member); };
    if (std::ranges::any_of(whole.main().nodes(), fits)) found.push_back(index);
  }
  return found;
}

std::string apply_rule(graph& whole, std::size_t rule) {
  chosen_rule::row = stock_rules().rows.at(rule);
  chosen_rule::last_id = whole.main().latest_id();
  chosen_rule::refusal = "it was not tried";
  static const any_target others =
      target_builder("others")
          .allow(where("another node", [](node subject) { return !chosen_rule::is_due(subject); }))
          .lower_with<chosen_rule>();
  static const any_pipeline passes = decomposition_pipeline{};
  return passes.run(whole, {.target = others}).rewrites("chosen_rule") > 0 ? "" : chosen_rule::refusal;
}

any_pipeline erased_decompositions() { return decomposition_pipeline{}; }

report run_onnx_pipeline(graph& whole, const run_options& options) {
  static const any_pipeline passes = onnx_pipeline{};
  return passes.run(whole, options);
}

report legalize(graph& whole, std::string_view ops, bool exact) {
  const bool excludes = ops.starts_with('!');
  const std::string listed = message(' ', ops.substr(excludes ? 1 : 0), ' ');
  target_builder runtime("runtime");
  for (const op_description& known : whole.ops().ops()) {
    if (known.id.domain.empty() &&
        (listed.find(message(' ', known.id.name, ' ')) == std::string::npos) == excludes)
      runtime.allow(known.id);
  }
  return run_onnx_pipeline(whole, {.target = runtime, .exact = exact});
}

}  // namespace regraft::test
