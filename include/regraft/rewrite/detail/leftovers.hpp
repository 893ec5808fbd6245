// Lists what the legalizer had to leave, root causes first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/rewrite/detail/planner.hpp"

namespace regraft::detail {

template <class Lazy = void>
class leftover_finder {
 public:
  leftover_finder(legality<>& legal, planner<>& plans) : legal_(&legal), plans_(&plans) {}

  std::vector<leftover> find(body main) {
    visit(main);
    for (leftover& left : found_) {
      if (left.is_consequence) continue;
      dead_end why;
      legal_->is_legal(left.first, &left.objection);
      plans_->any_plan(left.first, &why);
      left.tried = std::move(why.tried);
      left.needs.assign(why.needs.begin(), why.needs.end());
    }
    std::vector<leftover> sorted;
    for (const bool follows : {false, true}) {
      std::ranges::copy_if(found_, std::back_inserter(sorted),
                           [&](const leftover& left) { return left.is_consequence == follows; });
    }
    return sorted;
  }

 private:
  /// Returns whether the body holds a leftover.
  bool visit(body scope) {
    bool holds_any = false;
    for (const node member : scope.nodes()) {
      bool follows = std::ranges::any_of(member.operands(), [&](const out_port& operand) {
        return operand && !operand.shape().has_rank() && blind_.contains(operand.producer());
      });
      for (const body nested : member.bodies()) {
        if (visit(nested)) holds_any = follows = true;
      }
      const bool legal = legal_->is_legal(member);
      const bool is_shapeless = member.output_count() > 0 && !member.out().shape().has_rank();
      if ((follows || !legal) && is_shapeless) blind_.insert(member);
      if (legal) continue;
      holds_any = true;
      // A holder whose op no rule could lower anyway is a cause of its own.
      note(member, follows && !is_unknown(member));
    }
    return holds_any;
  }

  /// Whether the target has no such op, and no rule has anything to say of it.
  bool is_unknown(node member) {
    const node_record& record = record_of(member);
    const auto [known, is_new] = unknown_.try_emplace(record.kind, false);
    if (is_new && legal_->forms_of(*record.kind, *record.owner).empty()) {
      dead_end why;
      known->second = !plans_->any_plan(member, &why) && why.tried.empty();
    }
    return known->second;
  }

  void note(node member, bool is_consequence) {
    const auto [place, is_new] = places_.try_emplace(
        {record_of(member).kind->domain, member.op().name, is_consequence}, found_.size());
    if (!is_new) {
      ++found_[place->second].count;
      found_[place->second].nodes.push_back(member);
      return;
    }
    found_.push_back({.op = to_string(member.op()),
                      .first = member,
                      .label = to_string(member),
                      .nodes = {member},
                      .is_consequence = is_consequence});
  }

  legality<>* legal_;
  planner<>* plans_;
  std::vector<leftover> found_;
  std::map<const op_kind*, bool> unknown_;
  std::map<std::tuple<std::string_view, std::string_view, bool>, std::size_t> places_;
  /// The nodes whose results have no shape because of a leftover.
  std::unordered_set<node> blind_;
};

}  // namespace regraft::detail
