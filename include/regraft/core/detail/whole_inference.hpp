// Inference over a whole graph, and what it learns about the sizes of the inputs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/detail/inference_engine.hpp"

namespace regraft::detail {

/// The nodes of a body that every run executes, since a result depends on them.
class certain_to_run {
 public:
  explicit certain_to_run(const std::vector<node>& order)
      : by_id_(order.empty() ? 0 : order[0].scope().latest_id() + 1) {
    const auto need = [&](const use_link& use) {
      if (use.producer != nullptr) by_id_[use.producer->serial] = true;
    };
    for (auto member = order.rbegin(); member != order.rend(); ++member) {
      if (!member->is<builtin_ops::result>() && !contains(*member)) continue;
      for (const use_link* use : record_of(*member).inputs) need(*use);
      for_each_capture(record_of(*member), need);
    }
  }

  [[nodiscard]] bool contains(node member) const { return by_id_[member.id()]; }

 private:
  std::vector<bool> by_id_;
};

/// Records `symbol = value` for all later inference, if the first is an input symbol that the second lacks.
inline bool learn(assumptions& assumed, const dim& symbol, const dim& value) {
  const auto name = symbol.symbol_name();
  if (!name || !value.follows_from_inputs() || !provably_at_most(range_of(symbol).least, value)) return false;
  const auto replacing = [&](const dim& stand_in) {
    return [&name, stand_in](std::string_view other) {
      return other == *name ? std::optional(stand_in) : std::nullopt;
    };
  };
  if (substitute(value, replacing(dim())) != value) return false;
  for (auto& [other, meaning] : assumed.learned) meaning = substitute(meaning, replacing(value));
  assumed.learned.emplace(*name, value);
  return true;
}

inline std::vector<atom_ptr> symbols_that_divide(const dim& size) {
  const polynomial terms = terms_of(size);
  std::vector<atom_ptr> factors = terms.empty() ? std::vector<atom_ptr>() : terms.front().factors;
  std::erase_if(factors, [&](const atom_ptr& factor) {
    return factor->kind != atom_kind::symbol || !exact_div(size, dim_of(factor)).is_known();
  });
  return factors;
}

/// Records that the input symbols which divide `size` are not 0.
inline bool learn_nonzero(assumptions& assumed, const dim& size) {
  bool learned_any = false;
  for (const atom_ptr& factor : symbols_that_divide(size)) {
    if (factor->range.least != 0 || factor->range.most < 1) continue;
    const dim narrower = dim_of(atom{.name = factor->name, .range = {1, factor->range.most}});
    learned_any = assumed.positive.emplace(factor->name, narrower).second || learned_any;
  }
  return learned_any;
}

/// Whether the nodes now require other input symbols to be positive than those that are assumed so.
inline bool may_be_outdated(graph_state& state, const assumptions& assumed) {
  if (std::ranges::none_of(state.kinds, &op_kind::requires_nonzero)) return false;
  inference_engine engine(state, assumed);
  inference_memo memo;
  for (const node member : body(state.main).nodes()) {
    if (record_of(member).kind->requires_nonzero) engine.infer(member, memo);
  }
  symbol_table unconfirmed = assumed.positive;
  for (const auto& [subject, size, other] : engine.take_requirements()) {
    for (const atom_ptr& factor : other ? std::vector<atom_ptr>() : symbols_that_divide(size)) {
      if (factor->range.least == 0) return true;
      unconfirmed.erase(factor->name);
    }
  }
  return !unconfirmed.empty();
}

inline bool learn_all(assumptions& assumed, const std::vector<node>& order,
                      const std::vector<inference_engine::requirement>& requirements) {
  if (requirements.empty()) return false;
  const certain_to_run needed(order);
  bool learned_any = false;
  for (const auto& [subject, first, second] : requirements) {
    if (!needed.contains(subject)) continue;
    const dim left = substitute(first, assumed.learned);
    const dim right = substitute(second.value_or(dim()), assumed.learned);
    const bool is_news =
        second ? learn(assumed, right, left) || learn(assumed, left, right) : learn_nonzero(assumed, left);
    learned_any = learned_any || is_news;
  }
  return learned_any;
}

/// Returns the cause of a contradiction in the main body.
inline std::optional<std::string> infer_whole(graph_state& state, assumptions& assumed) {
  constexpr int most_rounds = 4;
  const body main(state.main);
  const std::vector<node> order = main.nodes();
  state.facts_current = false;
  assumed = {};
  for (int round = 1;; ++round) {
    inference_engine engine(state, assumed);
    inference_memo memo;
    for (const node member : order) {
      if (auto cause = engine.infer(member, memo)) return cause;
    }
    if (round == most_rounds || !learn_all(assumed, order, engine.take_requirements())) break;
  }
  for (body_record* function : state.functions)
    inference_engine(state, assumed).infer_body(body(function), {});
  state.facts_current = true;
  return std::nullopt;
}

}  // namespace regraft::detail
