// Immutable tensors: an element type, extents, and bytes that are owned, borrowed or computed late.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regraft/core/element_type.hpp"
#include "regraft/core/error.hpp"
#include "regraft/core/integers.hpp"

namespace regraft {

static_assert(std::endian::native == std::endian::little, "regraft borrows little-endian weights in place");

using byte_span = std::span<const std::byte>;
using byte_buffer = std::vector<std::byte>;
using byte_sink = std::function<void(byte_span)>;

/// Where a tensor's bytes live. They are row-major and may be unaligned. Elements narrower than a byte
/// are packed from the low bits up; a string is its length in 8 bytes, then its text.
class tensor_storage {
 public:
  tensor_storage() = default;
  tensor_storage(const tensor_storage&) = delete;
  tensor_storage& operator=(const tensor_storage&) = delete;
  virtual ~tensor_storage() = default;

  /// Valid for as long as the storage lives.
  [[nodiscard]] virtual byte_span bytes() const = 0;

  /// False if `bytes` would have to compute them.
  [[nodiscard]] virtual bool is_at_hand() const { return true; }

  /// Hands over the bytes in order, in pieces of whole elements, without keeping them in memory.
  virtual void stream(const byte_sink& sink) const { sink(bytes()); }
  /// The same elements in whichever order is the quickest.
  virtual void stream_unordered(const byte_sink& sink) const { stream(sink); }
  /// A hint that the bytes will not be read again soon. They stay valid.
  virtual void release() const {}
};

namespace detail {

class owned_storage final : public tensor_storage {
 public:
  explicit owned_storage(byte_buffer buffer) : buffer_(std::move(buffer)) {}
  [[nodiscard]] byte_span bytes() const override { return buffer_; }

 private:
  byte_buffer buffer_;
};

class borrowed_storage final : public tensor_storage {
 public:
  borrowed_storage(byte_span view, std::shared_ptr<const void> owner)
      : view_(view), owner_(std::move(owner)) {}
  [[nodiscard]] byte_span bytes() const override { return view_; }

 private:
  byte_span view_;
  std::shared_ptr<const void> owner_;
};

class deferred_storage : public tensor_storage {
 public:
  using producer = std::function<void(const byte_sink&)>;

  deferred_storage(std::size_t size, producer produce)
      : size_(size), produce_(std::make_shared<const producer>(std::move(produce))) {}

  [[nodiscard]] byte_span bytes() const override {
    if (kept_) return *kept_;
    byte_buffer all;
    all.reserve(size_);
    stream([&](byte_span piece) { all.insert(all.end(), piece.begin(), piece.end()); });
    // It holds the tensors that this one came from, which may be a long chain.
    produce_.reset();
    return kept_.emplace(std::move(all));
  }
  [[nodiscard]] bool is_at_hand() const override { return kept_.has_value(); }
  void stream(const byte_sink& sink) const override {
    if (kept_) return sink(*kept_);
    std::size_t done = 0;
    const std::shared_ptr<const producer> produce = produce_;  // The sink may call `bytes`.
    (*produce)([&](byte_span piece) {
      done += piece.size();
      sink(piece);
    });
    if (done != size_) fail("a deferred tensor came to ", done, " bytes, not ", size_);
  }

 private:
  std::size_t size_;
  mutable std::shared_ptr<const producer> produce_;
  mutable std::optional<byte_buffer> kept_;
};

}  // namespace detail

/// The bytes that a tensor needs; nothing if the type has no fixed width or the size is impossible.
inline std::optional<std::size_t> packed_size(element_type element, std::span<const std::int64_t> extents) {
  const auto count = checked_product(extents);
  const auto bits =
      count && bit_width(element) > 0 ? checked_multiply(*count, bit_width(element)) : std::nullopt;
  if (!bits) return std::nullopt;
  return (static_cast<std::size_t>(*bits) + 7) / 8;
}

namespace detail {

inline void check_byte_size(element_type element, const ints& extents, std::size_t size) {
  const auto needed = packed_size(element, extents);
  if (needed && *needed != size)
    fail("a tensor of ", element, extents, " needs ", *needed, " bytes, but has ", size);
}

}  // namespace detail

/// Copies share their bytes. A default-constructed tensor is null, and converts to false.
class tensor {
 public:
  tensor() = default;

  /// The caller vouches for the number of bytes in `storage`, which is not touched.
  tensor(element_type element, ints extents, std::shared_ptr<const tensor_storage> storage) {
    const auto count = checked_product(extents);
    const auto size = packed_size(element, extents);
    if (!count || (bit_width(element) > 0 && !size)) fail("a tensor cannot have the shape ", extents);
    state_ =
        std::make_shared<const state>(state{element, std::move(extents), *count, size, std::move(storage)});
  }

  static tensor owning(element_type element, ints extents, byte_buffer buffer) {
    detail::check_byte_size(element, extents, buffer.size());
    return {element, std::move(extents), std::make_shared<detail::owned_storage>(std::move(buffer))};
  }

  /// `view` must outlive the tensor and its copies; `owner`, if given, is held to see to that.
  static tensor borrowing(element_type element, ints extents, byte_span view,
                          std::shared_ptr<const void> owner = {}) {
    detail::check_byte_size(element, extents, view.size());
    return {element, std::move(extents), std::make_shared<detail::borrowed_storage>(view, std::move(owner))};
  }

  /// `produce` hands the bytes to its sink, as `stream` does. It runs when they are first wanted, and again
  /// for each `stream` before that.
  static tensor deferred(element_type element, ints extents, std::function<void(const byte_sink&)> produce) {
    const auto size = packed_size(element, extents);
    if (!size) fail("a deferred tensor cannot be ", element, extents);
    return {element, std::move(extents),
            std::make_shared<detail::deferred_storage>(*size, std::move(produce))};
  }

  explicit operator bool() const { return state_ != nullptr; }

  [[nodiscard]] element_type element() const { return get().element; }
  [[nodiscard]] const ints& extents() const { return get().extents; }
  [[nodiscard]] std::size_t rank() const { return extents().size(); }
  /// The number of elements.
  [[nodiscard]] std::int64_t size() const { return get().count; }
  /// Touches the bytes only for types without a fixed width.
  [[nodiscard]] std::size_t byte_size() const {
    const std::optional<std::size_t>& packed = get().packed_size;
    return packed ? *packed : bytes().size();
  }
  [[nodiscard]] byte_span bytes() const { return storage()->bytes(); }
  void stream(const byte_sink& sink) const { storage()->stream(sink); }
  [[nodiscard]] const std::shared_ptr<const tensor_storage>& storage() const { return get().storage; }

  /// The same bytes under other extents.
  [[nodiscard]] tensor reshaped(ints target) const {
    if (checked_product(target) != size()) fail("cannot reshape ", extents(), " to ", target);
    return {element(), std::move(target), storage()};
  }

  /// Whether one was copied from the other, or both from a third.
  [[nodiscard]] bool is_copy_of(const tensor& other) const { return state_ == other.state_; }

  /// Bit for bit, so NaN equals NaN and 0 differs from -0. Reads no further than the first difference.
  friend bool operator==(const tensor& a, const tensor& b) {
    if (a.state_ == b.state_) return true;
    if (!a || !b || a.element() != b.element() || a.extents() != b.extents()) return false;
    if (a.storage() == b.storage()) return true;
    const byte_span left = a.bytes();
    const byte_span right = b.bytes();
    return left.size() == right.size() &&
           (left.empty() || std::memcmp(left.data(), right.data(), left.size()) == 0);
  }

 private:
  struct state {
    element_type element;
    ints extents;
    std::int64_t count;
    std::optional<std::size_t> packed_size;
    std::shared_ptr<const tensor_storage> storage;
  };

  [[nodiscard]] const state& get() const {
    if (!state_) fail("the tensor is null: the value is not a known constant");
    return *state_;
  }

  std::shared_ptr<const state> state_;
};

}  // namespace regraft
