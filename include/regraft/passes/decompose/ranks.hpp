// Ops on tensors of more axes than the target takes  ->  the same on tensors whose axes are merged
//
// All nodes that such tensors connect go in one rewrite, from one at which the rank can change.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/passes/decompose/flat_ops.hpp"

namespace regraft {
namespace decompositions {

class rank_lowering {
 public:
  rank_lowering(rewriter& rw, std::size_t most) : rw_(&rw), most_(most) {}

  [[nodiscard]] bool is_high(const out_port& value) const {
    return value && value.shape().sizes().size() > most_;
  }

  outcome lower_from(node start) {
    if (outcome found = collect(start); !found) return found;
    // Producers first, without recursion.
    for (std::vector<node> pending = members_; !pending.empty();) {
      const node member = pending.back();
      const std::size_t before = pending.size();
      for (const out_port& operand :
           waiting_.contains(member) ? member.operands() : std::vector<out_port>()) {
        if (waiting_.contains(operand.producer())) pending.push_back(operand.producer());
      }
      if (pending.size() > before) continue;
      pending.pop_back();
      if (waiting_.erase(member) == 0) continue;
      if (outcome done = lower(member); !done) return done;
    }
    for (const auto& [old, replacement] : replacements_) {
      if (outcome done = rw_->replace(old, replacement); !done) return done;
    }
    return {};
  }

 private:
  outcome collect(node start) {
    const auto reach = [&](node member) {
      if (waiting_.insert(member).second) members_.push_back(member);
    };
    reach(start);
    for (std::size_t next = 0; next < members_.size(); ++next) {
      const node member = members_[next];
      if (!is_operation(member))
        return refuse("it is connected with the input or output '", name_of(member), "'");
      if (member.scope() != start.scope()) return refuse("it is connected with another body");
      if (!flat_op::is_for(member)) return refuse("it is connected with ", member, ", which needs its axes");
      for (const out_port& operand : member.operands()) {
        if (operand && !operand.shape().has_rank())
          return refuse("an operand of ", member, " has no known rank");
        if (is_high(operand) && !is<builtin_ops::constant>(operand)) reach(operand.producer());
      }
      if (!member.out().shape().has_rank()) return refuse("the rank of ", member, " is unknown");
      for (const out_port& output : member.outputs()) {
        for (const in_port& use : is_high(output) ? output.destinations() : std::vector<in_port>())
          reach(use.consumer());
      }
    }
    return {};
  }

  outcome lower(node member) {
    std::vector<flat_tensor> inputs;
    for (const out_port& operand : member.operands()) {
      const auto held = flat_.find(operand);
      inputs.push_back(held != flat_.end() ? held->second
                       : operand           ? flat_tensor::of((*rw_)[operand])
                                           : flat_tensor{(*rw_)[operand], {}});
    }
    const std::vector<flat_tensor> results = flat_op(member, std::move(inputs), most_).lower();
    for (const out_port& output : member.outputs()) {
      if (output.use_count() == 0) continue;
      if (output.index() >= results.size()) return refuse("the axes of ", member, " cannot be merged");
      const flat_tensor& result = results[output.index()];
      if (!is_high(output)) replacements_.emplace_back(output, result.whole());
      flat_.emplace(
          output, is_high(output) ? result : flat_tensor{(*rw_)[replacements_.back().second], result.sizes});
    }
    return {};
  }

  rewriter* rw_;
  std::size_t most_;
  std::vector<node> members_;
  std::unordered_set<node> waiting_;
  std::unordered_map<out_port, flat_tensor> flat_;
  std::vector<std::pair<out_port, out_port>> replacements_;
};

inline outcome merge_high_axes(const site& op) {
  const auto most = op.rw().options().target.max_rank();
  if (!most) return refuse("");
  rank_lowering lowering(op.rw(), *most);
  const auto is_high = [&](const out_port& value) { return lowering.is_high(value); };
  if (std::ranges::none_of(op.root().operands(), is_high) && !is_high(op.out())) return refuse("");
  if (*most < 3) return refuse("it needs three axes to work with");
  return lowering.lower_from(op.root());
}

inline constexpr std::array rank_rules{
    rule<o::arg_max, o::arg_min, o::flatten, o::gather, o::gather_nd, o::scatter_nd, o::reduce_l1,
         o::reduce_l2, o::reduce_log_sum_exp, o::reduce_max, o::reduce_mean, o::reduce_min, o::reduce_prod,
         o::reduce_sum, o::reduce_sum_square, o::reshape, o::shape, o::size, o::squeeze>(merge_high_axes)};

}  // namespace decompositions

namespace passes {
struct decompose_ranks;
}

template <>
struct pass<passes::decompose_ranks> : decomposition {
  static constexpr const auto& rules = decompositions::rank_rules;
};

}  // namespace regraft
