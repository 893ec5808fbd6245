// The walk shared by the passes that replace a computation by an equal one that comes before it.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "regraft/rewrite/pass.hpp"

namespace regraft::helpers {

/// Offers each node of `scope` and of its bodies, producers first, to `reuse(node, table)`. The table holds
/// what was recorded for earlier nodes of this body and of those around it, so reading it makes no cycle.
template <class Entry>
class earlier_values {
 public:
  template <class Reuse>
  void walk(body scope, const Reuse& reuse) {
    const std::size_t outer = keys_.size();
    if (table_.empty()) table_.reserve(scope.size());
    const std::vector<node> members = scope.nodes();
    // Constants come first, as they do in a file, so that a model read back has nothing more to merge.
    for (const node member : members) {
      if (member.is<builtin_ops::constant>()) reuse(member, *this);
    }
    for (const node member : members) {
      if (!member || member.is<builtin_ops::constant>()) continue;
      for (const body nested : member.bodies()) walk(nested, reuse);
      if (member) reuse(member, *this);
    }
    for (; keys_.size() > outer; keys_.pop_back()) table_[keys_.back()].pop_back();
  }

  /// The first entry under `key` that is still alive and passes `test`; otherwise records `entry`.
  template <class Test>
  Entry find_or_record(std::size_t key, const Entry& entry, const Test& test) {
    std::pmr::vector<Entry>& bucket = table_[key];
    for (const Entry& earlier : bucket) {
      if (earlier && test(earlier)) return earlier;
    }
    bucket.push_back(entry);
    keys_.push_back(key);
    return {};
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::size_t, std::pmr::vector<Entry>> table_{&memory_};
  std::vector<std::size_t> keys_;
};

}  // namespace regraft::helpers
