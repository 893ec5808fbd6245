// Says why a pass did not fire.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "regraft/rewrite/observer.hpp"

namespace regraft {

/// Collects the near misses of some passes: nodes whose op fitted the pattern's root, and that the pass never
/// rewrote.
class explainer : public observer {
 public:
  struct miss {
    std::string_view pass;
    /// Such as `Conv 'stem'`.
    std::string root;
    /// At the last try: the predicate that failed with what was found there, or the rewrite's refusal.
    std::string reason;
    /// The pass that has removed the node since, if one has.
    std::string_view removed_by{};

    friend std::string to_string(const miss& found) {
      return message(found.pass, " at ", found.root, ": ", found.reason,
                     found.removed_by.empty() ? "" : message(" (later removed by ", found.removed_by, ")"));
    }
  };

  /// With no names, it explains every pass.
  explicit explainer(std::vector<std::string> passes = {}) : passes_(std::move(passes)) {}

  /// In the order of the nodes.
  [[nodiscard]] std::vector<miss> misses() const {
    std::vector<miss> all;
    for (const auto& [id, at_node] : misses_) all.insert(all.end(), at_node.begin(), at_node.end());
    return all;
  }

  [[nodiscard]] std::span<const std::string> named_passes() const override { return passes_; }

  [[nodiscard]] bool wants_misses(const pass_info& pass) const override {
    return passes_.empty() || std::ranges::find(passes_, pass.name) != passes_.end();
  }

  void missed(const pass_info& pass, node root, std::string_view reason) override {
    forget(pass, root);
    misses_[root.id()].push_back({pass.name, to_string(root), std::string(reason)});
  }

  void rewrote(const rewrite_event& event) override {
    forget(event.pass, event.root);
    for (const change::removal& removed : event.made.removed) {
      forget(event.pass, removed.was);
      const auto found = misses_.find(removed.was.id());
      if (found == misses_.end()) continue;
      for (miss& earlier : found->second) earlier.removed_by = event.pass.name;
    }
  }

 private:
  void forget(const pass_info& pass, node root) {
    const auto found = misses_.find(root.id());
    if (found != misses_.end())
      std::erase_if(found->second, [&](const miss& old) { return old.pass == pass.name; });
  }

  std::vector<std::string> passes_;
  std::map<std::uint32_t, std::vector<miss>> misses_;
};

}  // namespace regraft
