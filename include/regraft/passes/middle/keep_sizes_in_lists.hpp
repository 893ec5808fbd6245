// Unsqueeze(Gather(sizes, 2) - Gather(others, 2))  ->  Gather(sizes, [2]) - Gather(others, [2])
//
// A web of elementwise ops on scalars must start at Gathers of constant indices, and end in reshapes to [1].
#pragma once

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/helpers/elementwise.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct keep_sizes_in_lists;
struct share_sizes;
}  // namespace passes

template <>
struct pass<passes::keep_sizes_in_lists> : simplification {
  using run_after = list<passes::share_sizes>;
  static constexpr auto pattern =
      like<trait::reshape_like>(has_rank(0) && !constant && !is_float, etc) && has_rank(1);

  static outcome rewrite(const auto& m, rewriter& rw) { return lift(m.root(), rw); }

  static outcome lift(node root, rewriter& rw) {
    constexpr std::size_t most_nodes = 64;
    std::vector<node> web{root};
    const auto join = [&](node member) {
      if (std::ranges::find(web, member) == web.end()) web.push_back(member);
    };
    for (std::size_t next = 0; next < web.size(); ++next) {
      const node member = web[next];
      if (web.size() > most_nodes || member.scope() != root.scope() ||
          !(is_start(member) || is_step(member) || is_end(member)))
        return refuse("something needs a scalar");
      for (const out_port& operand : member.operands()) {
        if (!is_start(member) && !operand.value()) join(operand.producer());
      }
      if (is_end(member)) continue;
      for (const in_port& reader : member.out().destinations()) {
        if (is_start(reader.consumer())) return refuse("something needs a scalar");
        join(reader.consumer());
      }
    }
    std::unordered_map<node, out_port> lists;
    for (const node member : web) {
      if (!is_end(member)) continue;
      if (outcome done = rw.replace(member, as_list(member.operand(0), lists, rw)); !done) return done;
    }
    return {};
  }

  static bool gives_rank(node member, std::size_t rank) {
    return member.output_count() == 1 && member.out().shape().has_rank(rank) && !member.out().value();
  }

  static bool is_start(node member) {
    return member.is<onnx_ops::gather>() && gives_rank(member, 0) && member.operand(1).value();
  }

  /// The bounds of a Clip and the slope of a PRelu may not outrank the data.
  static bool is_step(node member) {
    return member.has(trait::elementwise) && !member.is<onnx_ops::clip, onnx_ops::prelu>() &&
           !helpers::needs_equal_shapes(member) && gives_rank(member, 0);
  }

  static bool is_end(node member) {
    return member.has(trait::reshape_like) && gives_rank(member, 1) &&
           member.operand(0).shape().has_rank(0) && member.operand(1) && member.operand(1).value();
  }

  static out_port as_list(const out_port& scalar, std::unordered_map<node, out_port>& lists, rewriter& rw) {
    const node maker = scalar.producer();
    if (const auto found = lists.find(maker); found != lists.end()) return found->second;
    std::vector<out_port> operands = maker.operands();
    if (is_start(maker)) {
      operands[1] = rw.constant(operands[1].value().reshaped({1}));
    } else {
      for (out_port& operand : operands) operand = operand.value() ? operand : as_list(operand, lists, rw);
    }
    return lists[maker] = rw.make_like(maker, operands);
  }
};

}  // namespace regraft
