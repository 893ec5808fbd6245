// The walk shared by the passes that replace a computation by an equal one that comes before it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "regraft/core/equality.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::helpers {

/// Offers each node of `scope` and of its bodies, producers first, to `reuse(node, table)`. The table holds
/// what was recorded for earlier nodes of this body and of those around it, so reading it makes no cycle.
template <class Entry>
class earlier_values {
 public:
  /// `likely_key`, if given, guesses what `reuse` will look up. That speeds a table too large for the cache.
  template <class Reuse>
  void walk(body scope, const Reuse& reuse, std::size_t (*likely_key)(node) = nullptr) {
    const std::vector<node> members = scope.nodes();
    make_room(records_.size() + members.size());
    // Constants come first, as they do in a file, so that a model read back has nothing more to merge.
    for (const node member : members) {
      if (member.is<builtin_ops::constant>()) reuse(member, *this);
    }
    for (std::size_t index = 0; index < members.size(); ++index) {
      if (index % batch == 0 && likely_key != nullptr && slots_.size() > most_cached)
        fetch_slots(std::span(members).subspan(index), likely_key);
      const node member = members[index];
      if (!member || member.is<builtin_ops::constant>()) continue;
      for (const body nested : member.has_bodies() ? member.bodies() : std::vector<body>()) {
        const std::size_t outer = records_.size();
        walk(nested, reuse, likely_key);
        // Freeing slots in the reverse order of their use leaves no gap in another's search.
        for (; records_.size() > outer; records_.pop_back()) slots_[records_.back().slot] = {};
      }
      if (member) reuse(member, *this);
    }
  }

  /// The first entry under `key` that is still alive and passes `test`; otherwise records `entry`.
  template <class Test>
  Entry find_or_record(std::size_t key, const Entry& entry, const Test& test) {
    make_room(records_.size() + 1);
    const auto short_key = static_cast<std::uint32_t>(hash_step(key, 0));
    const auto fits = [&](const slot& taken) {
      if (taken.key != short_key) return false;
      const Entry& earlier = records_[taken.record - 1].entry;
      return earlier && test(earlier);
    };
    const std::size_t place = search(short_key, fits);
    if (slots_[place].record != 0) return records_[slots_[place].record - 1].entry;
    records_.push_back({entry, place});
    slots_[place] = {short_key, static_cast<std::uint32_t>(records_.size())};
    return {};
  }

 private:
  /// Small, so that the table of a large graph stays in the cache. Records count from 1.
  struct slot {
    std::uint32_t key = 0;
    std::uint32_t record = 0;
  };
  struct record {
    Entry entry;
    std::size_t slot;
  };

  static constexpr std::size_t batch = 256;
  static constexpr std::size_t most_cached = std::size_t{1} << 16U;

  /// Reads the slots of the next batch in one loop, so that the waits for memory overlap.
  void fetch_slots(std::span<const node> coming, std::size_t (*likely_key)(node)) const {
    std::array<std::size_t, batch> places{};
    for (std::size_t index = 0; index < std::min(batch, coming.size()); ++index) {
      if (coming[index]) places[index] = hash_step(likely_key(coming[index]), 0) & (slots_.size() - 1);
    }
    [[maybe_unused]] volatile std::uint32_t fetched = 0;
    for (const std::size_t place : places) fetched = slots_[place].key;
  }

  /// The first slot for `key` that fits or is free.
  template <class Fits>
  [[nodiscard]] std::size_t search(std::uint32_t key, const Fits& fits) const {
    std::size_t place = key & (slots_.size() - 1);
    while (slots_[place].record != 0 && !fits(slots_[place])) place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  void make_room(std::size_t count) {
    const std::size_t needed = count + (count / 4) + 1;
    if (needed <= slots_.size()) return;
    const std::vector<slot> old = std::exchange(slots_, std::vector<slot>(std::bit_ceil(needed)));
    records_.reserve(slots_.size());
    for (record& each : records_) {
      const slot moved = old[each.slot];
      each.slot = search(moved.key, [](const slot& /*taken*/) { return false; });
      slots_[each.slot] = moved;
    }
  }

  std::vector<slot> slots_;
  std::vector<record> records_;
};

}  // namespace regraft::helpers
