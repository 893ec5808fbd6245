// Lets equal shapes share their memory, which also makes comparing them quick.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "regraft/core/shape.hpp"

namespace regraft::detail {

/// Holds the shapes seen lately, by hash.
class shape_cache {
 public:
  /// Expressions count as equal only if one is a copy of the other, since equal symbols may differ in bounds.
  void share(shape& sizes) {
    if (!sizes.has_rank()) return;
    const auto is_copy = [](const dim& a, const dim& b) {
      return expression_of(a) == expression_of(b) && identical(a, b);
    };
    shape& recent = slot(hash_of(sizes));
    if (recent.has_rank() && std::ranges::equal(recent, sizes, is_copy)) {
      sizes = recent;
    } else {
      recent = sizes;
    }
  }

  shape share(const ints& extents) {
    std::size_t hash = extents.size();
    for (const std::int64_t extent : extents) hash = mixed(hash, hash_of(dim(extent)));
    shape& recent = slot(hash);
    const auto is_extent = [](const dim& size, std::int64_t extent) { return size.constant() == extent; };
    if (!recent.has_rank() || !std::ranges::equal(recent, extents, is_extent)) recent = extents;
    return recent;
  }

 private:
  shape& slot(std::size_t hash) { return recent_[hash % recent_.size()]; }

  std::array<shape, 127> recent_;
};

}  // namespace regraft::detail
