// Hints that bring nodes into the cache before the driver comes to them. On a graph larger than the cache,
// waiting for memory would take more time than rewriting. All are inlined, or g++ drops the calls as idle.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "regraft/core/detail/records.hpp"

namespace regraft::detail {

/// Any address will do, since nothing is read.
[[gnu::always_inline]] inline void prefetch(const void* base, std::size_t offset = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
}

/// Records are allocated in blocks, so a node some way down the list probably lies as far on in memory.
[[gnu::always_inline]] inline void prefetch_further_on(const node_record* member) {
  prefetch(member, 48 * sizeof(node_record));
}

/// As far as the facts of its first output.
[[gnu::always_inline]] inline void prefetch_record(const node_record* member) {
  constexpr std::size_t line = 64;
  prefetch(member);
  prefetch(member, line);
  prefetch(member, 2 * line);
}

/// Each step follows the pointers that the one before has fetched: to a root, its edges, and their far ends.
[[gnu::always_inline]] inline void prefetch_coming(std::span<node_record* const> roots) {
  constexpr std::size_t step = 2;
  if (roots.size() <= 3 * step) return;
  prefetch_record(roots[3 * step]);
  const node_record& later = *roots[2 * step];
  prefetch(&later.attributes);
  if (!later.inputs.empty()) {
    prefetch(later.inputs.front());
    prefetch(later.inputs.back());
  }
  if (!later.outputs.empty()) {
    prefetch(later.outputs.front().first_use);
    prefetch(&later.outputs.back());
  }
  const node_record& sooner = *roots[step];
  prefetch(sooner.attributes.data());
  if (!sooner.inputs.empty()) {
    prefetch_record(sooner.inputs.front()->producer);
    prefetch_record(sooner.inputs.back()->producer);
  }
  if (const use_link* use = sooner.outputs.empty() ? nullptr : sooner.outputs.front().first_use) {
    prefetch_record(use->consumer);
    prefetch(use->next);
  }
}

}  // namespace regraft::detail
