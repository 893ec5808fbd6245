// Hints that bring nodes into the cache before a walk comes to them. On a graph larger than the cache,
// waiting for memory would take as long as rewriting. All are inlined, or g++ drops the calls as idle.
//
// Records, and the edges and attributes on the heap, lie in about the order in which they were made. Guessing
// addresses from that is faster than following pointers, each of which is a wait of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "regraft/core/detail/records.hpp"

namespace regraft::detail {

inline constexpr std::size_t cache_line = 64;

/// Any address will do, since nothing is read.
[[gnu::always_inline]] inline void prefetch(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

/// For a walk over all nodes, which reads the first line of each.
[[gnu::always_inline]] inline void prefetch_further_on(const node_record* member) {
  prefetch(reinterpret_cast<std::uintptr_t>(member) + (48 * sizeof(node_record)));
}

/// Fetches as much memory ahead of each root as lies between it and the root before.
class read_ahead {
 public:
  [[gnu::always_inline]] void advance_to(const node_record& root) {
    advance<sizeof(node_record), 3>(record_, &root);  // As far as the facts of the first output.
    if (!root.inputs.empty()) advance<cache_line, 1>(edge_, root.inputs.front());
  }

 private:
  template <std::size_t Stride, std::size_t Lines>
  [[gnu::always_inline]] static void advance(std::uintptr_t& position, const void* reached) {
    constexpr std::size_t lead = 64 * Stride;
    const auto to = reinterpret_cast<std::uintptr_t>(reached);
    const std::uintptr_t from = std::exchange(position, to);
    if (to - from > lead) return;  // Roots so far apart, or going back, share no surroundings.
    for (std::uintptr_t address = from + lead; address < to + lead; address += Stride) {
      for (std::size_t line = 0; line < Lines; ++line) prefetch(address + (line * cache_line));
    }
  }

  std::uintptr_t record_ = 0;
  std::uintptr_t edge_ = 0;
};

}  // namespace regraft::detail
