// Where each constant lies among the weights of a file.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include "regraft/core/tensor.hpp"

namespace regraft::detail {

/// Stores equal bytes once. A tensor is read only if another has its size, and is kept in memory only if
/// they also start alike.
class weight_layout {
 public:
  weight_layout() = default;
  /// Each tensor starts at a multiple of `alignment`, which is at most 64. A `counted` one follows the number
  /// of its bytes, in 32 bits.
  weight_layout(std::size_t alignment, bool counted)
      : alignment_(alignment), count_size_(counted ? sizeof(std::uint32_t) : 0) {}

  /// The offset of the tensor's bytes, which is a multiple of its elements' width.
  std::size_t place(const tensor& value) {
    const std::size_t width =
        std::max<std::size_t>(static_cast<std::size_t>(bit_width(value.element())) / 8, alignment_);
    const std::size_t aligned = (end_ + count_size_ + width - 1) / width * width;
    const auto [entry, is_new] = offsets_.try_emplace({value, {value.byte_size(), width}}, aligned);
    if (is_new) {
      pieces_.push_back({aligned - end_ - count_size_, value});
      end_ = aligned + value.byte_size();
    }
    return entry->second;
  }

  [[nodiscard]] std::size_t size() const { return end_; }

  void stream(const byte_sink& sink) const {
    constexpr std::array<std::byte, 64> zeros{};
    for (const piece& next : pieces_) {
      sink(std::span(zeros).first(next.gap));
      const auto count = static_cast<std::uint32_t>(next.value.byte_size());
      if (count_size_ > 0) sink(std::as_bytes(std::span(&count, 1)));
      next.value.stream(sink);
    }
  }

 private:
  struct piece {
    std::size_t gap;
    tensor value;
  };

  struct contents {
    static constexpr std::size_t head_size = 256;

    tensor value;
    std::pair<std::size_t, std::size_t> size_and_width;
    mutable std::optional<byte_buffer> first_bytes{};

    [[nodiscard]] const byte_buffer& head() const {
      if (first_bytes) return *first_bytes;
      byte_buffer& kept = first_bytes.emplace();
      // A transposed weight goes by its source, which saves computing it twice.
      value.storage()->stream_unordered([&](byte_span bytes) {
        const byte_span wanted = bytes.first(std::min(bytes.size(), head_size - kept.size()));
        kept.insert(kept.end(), wanted.begin(), wanted.end());
      });
      return kept;
    }

    friend bool operator<(const contents& a, const contents& b) {
      if (a.size_and_width != b.size_and_width) return a.size_and_width < b.size_and_width;
      if (a.value.storage() == b.value.storage()) return false;
      if (a.head() != b.head()) return a.head() < b.head();
      const std::size_t size = a.size_and_width.first;
      return size > head_size && std::memcmp(a.value.bytes().data(), b.value.bytes().data(), size) < 0;
    }
  };

  std::size_t alignment_ = 1;
  std::size_t count_size_ = 0;
  std::map<contents, std::size_t> offsets_;
  std::vector<piece> pieces_;
  std::size_t end_ = 0;
};

}  // namespace regraft::detail
