// Whether a target takes a node as it is.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "regraft/core/signature.hpp"
#include "regraft/match/explanation.hpp"
#include "regraft/rewrite/detail/target_rules.hpp"

namespace regraft::detail {

template <class Lazy = void>
class legality {
 public:
  explicit legality(const target_rules& rules) : rules_(&rules) {}

  /// What its bodies hold is not its concern. If it is illegal, `why`, if given, says why, unless the target
  /// has no such op at all.
  bool is_legal(node subject, std::string* why = nullptr) {
    if (!is_operation(subject)) return true;
    if (is_lenient_)
      return is_of_its_opset(subject, why) && (!subject.callee() || is_legal(subject.callee()));
    return (matches(subject, why) || has_legal_function(subject)) && is_of_its_opset(subject, why) &&
           keeps_limits(subject, why);
  }

  /// Whether the node calls a function that the target would run from its definition.
  bool needs_function(node subject) {
    return subject.callee() && (is_lenient_ || (rules_->takes_functions && !matches(subject, nullptr)));
  }

  /// While lenient, every node is legal that is of its body's opset.
  void set_lenient(bool lenient) {
    is_lenient_ = lenient;
    forget_functions();
  }

  /// After the functions have been rewritten.
  void forget_functions() { legal_functions_.clear(); }

  std::span<const legal_form* const> forms_of(const op_kind& kind, const graph_state& state) {
    for (const op_kind* next : std::span(state.kinds).subspan(by_kind_.size())) {
      std::vector<const legal_form*>& found = by_kind_.emplace_back();
      if (is_ruled_out(*next)) continue;
      for (const legal_form& form : rules_->legal) {
        if (form.admits(form.held.get(), *next)) found.push_back(&form);
      }
    }
    return by_kind_[kind.index];
  }

 private:
  [[nodiscard]] bool is_ruled_out(const op_kind& kind) const {
    if (kind.domain == builtin_ops::mention::id.domain) return false;
    if (rules_->opset && kind.domain.empty() && kind.description.since > *rules_->opset) return true;
    const std::string name = to_string(op_id{kind.domain, kind.name});
    return rules_->forbidden.contains(name) || (rules_->only && !rules_->only->contains(name));
  }

  bool matches(node subject, std::string* why) {
    const node_record& record = record_of(subject);
    near_miss closest;
    for (const legal_form* form : forms_of(*record.kind, *record.owner)) {
      if (form->matches == nullptr ||
          form->matches(form->held.get(), subject, why != nullptr ? &closest : nullptr))
        return true;
    }
    if (why != nullptr && !closest.expected.empty()) *why = message("the target ", closest);
    return false;
  }

  bool has_legal_function(node call) {
    const body function = rules_->takes_functions ? call.callee() : body();
    return function && !is_ruled_out(*record_of(call).kind) && is_legal(function);
  }

  bool is_legal(body function) {
    if (const auto [known, is_new] = legal_functions_.try_emplace(function, false); !is_new)
      return known->second;
    bool legal = true;
    for_each_node(function, [&](node member) { legal = legal && is_legal(member); });
    return legal_functions_[function] = legal;
  }

  static bool is_of_its_opset(node subject, std::string* why) {
    const int opset = subject.scope().opset(subject.op().domain);
    // A domain that the model does not import yet comes at the version of its nodes.
    if ((opset == 0 && !subject.op().domain.empty()) || means_the_same_at(subject, opset)) return true;
    if (why != nullptr) *why = message("it needs opset ", subject.opset(), ", and the model has ", opset);
    return false;
  }

  bool keeps_limits(node subject, std::string* why) const {
    if (!rules_->max_rank && rules_->elements.empty()) return true;
    for (std::size_t index = 0; index < subject.input_count(); ++index) {
      if (subject.operand(index) && !keeps_limits(subject.operand(index), why)) return false;
    }
    for (std::size_t index = 0; index < subject.output_count(); ++index) {
      // A runtime computes an output even if nothing reads it.
      const out_port value = subject.out(index);
      const bool is_too_high =
          !value.is_omitted() && rules_->max_rank && value.shape().sizes().size() > *rules_->max_rank;
      if ((value.use_count() > 0 || is_too_high) && !keeps_limits(value, why)) return false;
    }
    return true;
  }

  /// A known list of int64, such as axes or a shape, is a setting, and no tensor that the runtime computes
  /// on.
  bool keeps_limits(const out_port& value, std::string* why) const {
    const shape& sizes = value.shape();
    // A sequence's tensors are judged where they go in and come out.
    const bool is_container = value.known().kind > value_kind::tensor;
    if (rules_->max_rank && (sizes.has_rank() ? sizes.rank() > *rules_->max_rank : !is_container)) {
      if (why != nullptr)
        *why = message("the target takes at most rank ", *rules_->max_rank, ", not ", value.known().type());
      return false;
    }
    const bool is_setting =
        is<builtin_ops::constant>(value) && value.element() == element_type::i64 && sizes.rank() <= 1;
    if (rules_->elements.empty() || is_setting ||
        std::ranges::find(rules_->elements, value.element()) != rules_->elements.end())
      return true;
    if (why != nullptr) *why = message("the target takes ", rules_->elements, ", not ", value.element());
    return false;
  }

  const target_rules* rules_;
  bool is_lenient_ = false;
  std::vector<std::vector<const legal_form*>> by_kind_;
  std::unordered_map<body, bool> legal_functions_;
};

}  // namespace regraft::detail
