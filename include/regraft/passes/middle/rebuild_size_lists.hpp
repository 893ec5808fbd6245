// A list of sizes that takes many nodes to compute  ->  a Concat, a Gather, or a Gather of a Concat
//
// Inference must know each element. They are taken from the earliest lists among the value's own ancestors,
// usually Shape nodes, and the rewrite must remove more nodes than it adds.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "regraft/passes/middle/simplification.hpp"
#include "regraft/passes/onnx_builders.hpp"

namespace regraft {

namespace passes {
struct rebuild_size_lists;
struct share_sizes;
}  // namespace passes

template <>
struct pass<passes::rebuild_size_lists> : simplification {
  using run_after = list<passes::share_sizes>;
  static constexpr auto pattern = where("a list of sizes", [](const out_port& value) {
    return value.known().is_partly_known() && value.shape().has_rank(1) &&
           value.element() == element_type::i64;
  });

  static outcome rewrite(const auto& m, rewriter& rw) { return rebuild(m.root(), rw); }

  static outcome rebuild(node root, rewriter& rw) {
    if (root.has(trait::identity_like)) return refuse("an output needs this copy");
    const std::vector<node> ancestors = arithmetic_behind(root);
    const dims wanted = root.out().known().elements().value_or(dims{});
    std::vector<out_port> pieces;
    dims joined;
    for (const dim& size : wanted) {
      if (!size.is_constant() && std::ranges::find(joined, size) != joined.end()) continue;
      const out_port piece = size.is_constant() ? rw.constant(make_tensor(ints{size.value()}))
                                                : earliest_list_with(size, ancestors);
      if (!piece) return refuse("no earlier list holds a size");
      pieces.push_back(piece);
      std::ranges::copy(piece.known().elements().value_or(dims{}), std::back_inserter(joined));
    }
    const std::size_t added = (pieces.size() > 1 ? 1 : 0) + (joined != wanted ? 1 : 0);
    if (added >= nodes_freed(root, ancestors, pieces)) return refuse("it would save no node");

    const out_port pool =
        pieces.size() > 1 ? rw.make<onnx_ops::concat>(pieces, onnx_ops::concat::axis = 0) : pieces.front();
    ints indices;
    for (const dim& size : wanted) indices.push_back(std::ranges::find(joined, size) - joined.begin());
    return rw.replace(root, joined == wanted ? pool : rw.make<onnx_ops::gather>(pool, indices));
  }

  /// The nearest ancestors that compute on sizes, in the order in which a search from `root` finds them.
  static std::vector<node> arithmetic_behind(node root) {
    constexpr std::size_t most_nodes = 64;
    std::vector<node> found{root};
    for (std::size_t next = 0; next < found.size() && found.size() < most_nodes; ++next) {
      if (found[next].is<onnx_ops::shape, onnx_ops::size>()) continue;
      for (const out_port& operand : found[next].operands()) {
        const bool computes = operand && operand.known().is_partly_known() &&
                              operand.producer().output_count() == 1 && is_operation(operand.producer());
        if (computes && std::ranges::find(found, operand.producer()) == found.end())
          found.push_back(operand.producer());
      }
    }
    found.erase(found.begin());
    return found;
  }

  static out_port earliest_list_with(const dim& size, const std::vector<node>& ancestors) {
    const auto found = std::ranges::find_if(ancestors.rbegin(), ancestors.rend(), [&](node ancestor) {
      const dims held = ancestor.out().known().elements().value_or(dims{});
      return match_at(ancestor, pattern) && std::ranges::find(held, size) != held.end();
    });
    return found != ancestors.rend() ? found->out() : out_port();
  }

  /// `root`, and the ancestors that nothing would read once it is gone and `kept` are read anew.
  static std::size_t nodes_freed(node root, const std::vector<node>& ancestors,
                                 const std::vector<out_port>& kept) {
    std::vector<node> freed{root};
    std::unordered_map<node, std::size_t> uses_lost;
    for (std::size_t next = 0; next < freed.size(); ++next) {
      for (const out_port& operand : freed[next].operands()) {
        if (std::ranges::find(ancestors, operand.producer()) == ancestors.end() ||
            std::ranges::find(kept, operand) != kept.end())
          continue;
        if (++uses_lost[operand.producer()] == operand.use_count()) freed.push_back(operand.producer());
      }
    }
    return freed.size();
  }
};

}  // namespace regraft
