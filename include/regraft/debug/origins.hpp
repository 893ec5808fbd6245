// Remembers which nodes of the source each node stands for.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/rewrite/observer.hpp"

namespace regraft {

/// The nodes that a rewrite makes or edits stand for those that it removes, and so does the survivor of two
/// duplicates. Nothing stands for a no-op that is simply removed, or for a node folded into a constant.
class origin_tracker : public observer {
 public:
  /// The `name_of` each source node, in the source's order.
  [[nodiscard]] std::vector<std::string> sources_of(node subject) const {
    std::vector<std::string> names;
    const auto found = origins_.find(subject);
    if (found == origins_.end()) return names;
    for (const std::size_t index : found->second) names.push_back(source_names_[index]);
    return names;
  }

  void started(const graph& whole) override {
    for_each_node(whole, [&](node member) {
      if (!is_operation(member)) return;
      origins_[member] = {source_names_.size()};
      source_names_.emplace_back(name_of(member));
    });
  }

  void rewrote(const rewrite_event& event) override {
    origin_set lost;
    for (const change::removal& removed : event.made.removed) {
      if (auto entry = origins_.extract(removed.was)) absorb(lost, std::move(entry.mapped()));
    }
    const std::vector<node> heirs = heirs_of(event);
    for (std::size_t index = 0; index + 1 < heirs.size(); ++index) absorb(origins_[heirs[index]], lost);
    if (!heirs.empty()) absorb(origins_[heirs.back()], std::move(lost));
  }

 private:
  using origin_set = std::set<std::size_t>;

  static void absorb(origin_set& into, origin_set more) {
    if (more.size() > into.size()) into.swap(more);
    into.merge(more);
  }

  static std::vector<node> heirs_of(const rewrite_event& event) {
    std::vector<node> heirs = event.made.added;
    heirs.insert(heirs.end(), event.made.edited.begin(), event.made.edited.end());
    std::erase_if(heirs, [](node member) { return !is_operation(member); });
    if (!heirs.empty()) return heirs;
    if (event.root) return {event.root};
    for (const auto& [reader, earlier] : event.made.rewired) {
      const node twin = reader && earlier.producer() == event.root ? reader.source().producer() : node();
      if (twin && is_duplicate(event, twin)) return {twin};
    }
    return {};
  }

  /// Whether the erased root had the op and the first input of `twin`.
  static bool is_duplicate(const rewrite_event& event, node twin) {
    const auto same_op = [&](const change::removal& removed) {
      return removed.was == event.root && removed.op == twin.op();
    };
    const auto same_input = [&](const change::rewiring& input) {
      return input.reader.consumer() == event.root && input.earlier == twin.operand(0);
    };
    return std::ranges::any_of(event.made.removed, same_op) &&
           std::ranges::any_of(event.made.rewired, same_input);
  }

  std::vector<std::string> source_names_;
  std::unordered_map<node, origin_set> origins_;
};

}  // namespace regraft
