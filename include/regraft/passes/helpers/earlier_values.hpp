// The walk shared by the passes that replace a computation by an equal one that comes before it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regraft/core/equality.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::helpers {

/// A table of the earlier nodes of the body that is walked, and of those around it. So reading what it finds
/// makes no cycle.
class earlier_values {
 public:
  /// What `key_of` gives for a node that is not to be offered.
  static constexpr std::size_t no_key = 0;

  /// Offers each node of `scope` and of its bodies that has a key, producers first, to `reuse(node, key)`,
  /// which says whether it changed the graph.
  template <std::invocable<node> KeyOf, std::predicate<node, std::size_t> Reuse>
  void walk(body scope, const KeyOf& key_of, const Reuse& reuse) {
    const std::size_t first = members_.size();
    std::vector<node> own = scope.nodes();
    make_room(own.size());
    if (first == 0) {
      members_ = std::move(own);
    } else {
      members_.insert(members_.end(), own.begin(), own.end());
    }
    const std::size_t end = members_.size();
    // A nested body sees all constants, as it does in a file, so that a model read back has nothing more to
    // merge.
    std::size_t holder = first;
    const auto is_plain = [](node member) { return !member || !member.has_bodies(); };
    for (std::size_t count = batch; count == batch; holder += count) {
      const auto coming = std::span(members_).subspan(holder, std::min(batch, end - holder));
      count = static_cast<std::size_t>(std::ranges::find_if_not(coming, is_plain) - coming.begin());
      offer(holder, count, std::nullopt, key_of, reuse);
    }
    for (const bool constants : {true, false}) {
      for (std::size_t next = holder; next < end; next += batch)
        offer(next, std::min(batch, end - next), constants, key_of, reuse);
    }
    if (first > 0) std::fill_n(members_.begin() + static_cast<std::ptrdiff_t>(first), end - first, node());
  }

  /// The node under `key` that is still alive and passes `test`; otherwise records the one on offer.
  template <std::predicate<node> Test>
  node find_or_record(std::size_t key, const Test& test) {
    make_room(1);
    const std::uint32_t short_key = shortened(key);
    slot* vacant = nullptr;
    std::size_t place = home_of(short_key);
    for (; slots_[place].member != 0; place = home_of(place + 1)) {
      if (slots_[place].key != short_key) continue;
      const node earlier = members_[slots_[place].member - 1];
      if (!earlier) vacant = &slots_[place];
      if (earlier && test(earlier)) return earlier;
    }
    taken_ += vacant == nullptr ? 1 : 0;
    (vacant != nullptr ? *vacant : slots_[place]) = {short_key, static_cast<std::uint32_t>(offered_ + 1)};
    return {};
  }

 private:
  /// Small, so that the table of a large graph stays in the cache. Members count from 1.
  struct slot {
    std::uint32_t key = 0;
    std::uint32_t member = 0;
  };

  static constexpr std::size_t batch = 32;
  static constexpr std::size_t most_cached = std::size_t{1} << 12U;

  static std::uint32_t shortened(std::size_t key) { return static_cast<std::uint32_t>(hash_step(key, 0)); }
  [[nodiscard]] std::size_t home_of(std::size_t key) const { return key & (slots_.size() - 1); }

  /// Offers the `constants` alone, or the others, or all.
  /// For a table too large for the cache, the keys of a batch are made first, while their slots are fetched.
  template <class KeyOf, class Reuse>
  void offer(std::size_t first, std::size_t count, std::optional<bool> constants, const KeyOf& key_of,
             const Reuse& reuse) {
    std::array<std::size_t, batch> due{};
    std::size_t found = 0;
    for (std::size_t index = first; index < first + count; ++index) {
      const node member = members_[index];
      if (member && (!constants || member.is<builtin_ops::constant>() == *constants)) due[found++] = index;
    }
    std::array<std::size_t, batch> keys{};
    std::size_t made = 0;
    for (; slots_.size() > most_cached && made < found; ++made) {
      keys[made] = key_of(members_[due[made]]);
      __builtin_prefetch(&slots_[home_of(shortened(keys[made]))]);
    }
    for (std::size_t turn = 0; turn < found; ++turn) {
      const node member = members_[due[turn]];
      for (const body nested : member&& member.has_bodies() ? member.bodies() : std::vector<body>())
        walk(nested, key_of, reuse);
      if (!member) continue;
      const std::size_t key = turn < made ? keys[turn] : key_of(member);
      offered_ = due[turn];
      if (key != no_key && reuse(member, key)) made = 0;
    }
  }

  void make_room(std::size_t more) {
    const std::size_t needed = ((taken_ + more) * 5 / 4) + 1;
    if (needed <= slots_.size()) return;
    for (const slot& moved : std::exchange(slots_, std::vector<slot>(std::bit_ceil(needed)))) {
      if (moved.member == 0) continue;
      std::size_t place = home_of(moved.key);
      while (slots_[place].member != 0) place = home_of(place + 1);
      slots_[place] = moved;
    }
  }

  /// Null for those of a body that was left.
  std::vector<node> members_;
  std::vector<slot> slots_;
  std::size_t taken_ = 0;
  std::size_t offered_ = 0;
};

}  // namespace regraft::helpers
