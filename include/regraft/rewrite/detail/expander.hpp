// Runs an op's definition on a copy of one node, in a body of its own, and so leaves the real graph alone.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/detail/journal_scope.hpp"
#include "regraft/rewrite/detail/node_maker.hpp"
#include "regraft/rewrite/rule.hpp"

namespace regraft::detail {

class expander final : public node_maker<> {
 public:
  /// `into` is empty, and lies in another graph than `subject`.
  expander(node subject, body into) : subject_(subject), into_(into) {
    trials_ = 1;
    borrows_versions_ = true;
    record_of(into).depth = record_of(subject).scope->depth + 1;
    record_of(into).opsets = subject.scope().opsets();
    const auto* outer = subject.scope().notes().find<expansion_chain>();
    chain_ = outer != nullptr ? *outer : expansion_chain();
    chain_.ops.push_back(subject.op().hash());
    annotate(into, chain_);
  }
  expander(const expander&) = delete;
  expander& operator=(const expander&) = delete;
  ~expander() = default;

  /// Gives the body a parameter for each of `inputs`, where null is an absent one, and a result for each
  /// output. That of an omitted output reads nothing. The definition sees the values of inputs of more than
  /// `most_shown` elements only if it refuses without them.
  outcome expand(std::span<const facts* const> inputs, std::int64_t most_shown) {
    if (std::ranges::count(chain_.ops, subject_.op().hash()) > most_repeats)
      return refuse("it is defined by itself");
    const auto is_hidden = [&](const facts* input) {
      return input != nullptr && input->value && input->value.size() > most_shown;
    };
    outcome done = as_one_edit([&] { return build(inputs, is_hidden); });
    if (done || std::ranges::none_of(inputs, is_hidden)) return done;
    return as_one_edit([&] { return build(inputs, [](const facts* /*input*/) { return false; }); });
  }

  [[nodiscard]] const run_options& options() const override { return options_; }
  [[nodiscard]] bool is_exact() const override { return true; }
  [[nodiscard]] bool is_exact_at(node /*subject*/) const override { return is_exact(); }
  [[nodiscard]] bool is_legal(node /*subject*/) const override { return true; }

 private:
  /// On the body: the ops whose definitions are under way, outermost first.
  struct expansion_chain {
    std::vector<std::uint64_t> ops;
  };

  static constexpr std::ptrdiff_t most_repeats = 3;

  outcome build(std::span<const facts* const> inputs, erased_call<bool, const facts*> is_hidden) {
    std::vector<out_port> operands;
    for (const facts* input : inputs) {
      const out_port parameter = into_.add_parameter(message("in", operands.size()));
      if (input != nullptr) record_of(parameter).known = is_hidden(input) ? facts(input->type()) : *input;
      operands.push_back(input != nullptr ? parameter : out_port());
    }
    const node root = into_.add_node(subject_.op(), operands, subject_.output_count());
    if (root.opset() != subject_.opset()) root.set_opset(subject_.opset());
    for (const attribute& setting : subject_.attributes()) root.set(setting);
    for (const out_port& output : root.outputs()) {
      const bool omitted = subject_.out(output.index()).is_omitted();
      if (omitted) output.omit();
      into_.add_result(message("out", output.index()), omitted ? out_port() : output);
    }
    if (const auto misfit = nonconformity(root)) return refuse("", *misfit);
    frame_.root = root;
    frame_.first_new_id = into_.latest_id() + 1;
    if (outcome done = subject_.description().definition.expand(site(root, *this)); !done) return done;
    if (root && root.is_used()) return refuse("its definition leaves an output in place");
    const std::vector<node> members = into_.nodes();
    for (const node member : std::views::reverse(members)) {
      if (member.has_bodies()) return refuse("its definition has a nested body");
      if (!member.is<builtin_ops::parameter, builtin_ops::result>() && !member.is_used()) {
        member.erase();
      } else if (const auto misfit = nonconformity(member)) {
        return refuse("", *misfit);
      }
    }
    return {};
  }

  outcome as_one_edit(erased_call<outcome> work) {
    journal_scope edits(*record_of(into_).owner);
    std::optional<std::string> flaw;
    const frame outer = std::exchange(frame_, {into_, frame_.root, edits.first_new_id(), &flaw});
    outcome done = work();
    frame_ = outer;
    if (done && flaw) return refuse("", *flaw);
    if (done) edits.keep();
    return done;
  }

  bool attempt_erased(node /*root*/, erased_call<outcome> rewrite) override {
    return static_cast<bool>(as_one_edit(rewrite));
  }

  outcome trial_erased(node /*root*/, erased_call<outcome> /*rewrite*/,
                       erased_call<void, const change&> /*inspect*/) override {
    return refuse("a definition makes no trials");
  }

  [[nodiscard]] bool takes_erased(const op_id& op, int since) const override {
    return allows(record_of(into_), op.domain, since);
  }

  node subject_;
  body into_;
  expansion_chain chain_;
  run_options options_{.exact = true};
};

}  // namespace regraft::detail
