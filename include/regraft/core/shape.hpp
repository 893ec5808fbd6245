// Lists of dimensions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/dim_algebra.hpp"

namespace regraft {

using dims = std::vector<dim>;

inline dim product(std::span<const dim> sizes) {
  // Apart, since each step with an expression makes a new one.
  std::optional<std::int64_t> numbers = 1;
  dim others = 1;
  for (const dim& size : sizes) {
    if (!size.is_constant()) {
      others *= size;
    } else if (size.value() == 0) {
      return 0;
    } else if (numbers) {
      numbers = checked_multiply(*numbers, size.value());
    }
  }
  return numbers ? others * *numbers : dim();
}

/// The numbers, if every one of `sizes` is a constant.
inline std::optional<ints> to_ints(std::span<const dim> sizes) {
  if (!std::ranges::all_of(sizes, &dim::is_constant)) return std::nullopt;
  ints numbers(sizes.size());
  std::ranges::transform(sizes, numbers.begin(), &dim::value);
  return numbers;
}

/// Immutable, and cheap to copy. A default-constructed shape has unknown rank; see `scalar()` for rank 0.
class shape {
 public:
  shape() = default;
  shape(dims sizes) : sizes_(std::make_shared<const dims>(std::move(sizes))) {}
  shape(std::initializer_list<dim> sizes) : shape(dims(sizes)) {}
  shape(const ints& extents) : shape(dims(extents.begin(), extents.end())) {}

  static shape scalar() { return dims{}; }
  static shape of_rank(std::size_t rank) { return dims(rank); }

  [[nodiscard]] bool has_rank() const { return sizes_ != nullptr; }
  [[nodiscard]] bool has_rank(std::size_t rank) const { return sizes_ && sizes_->size() == rank; }
  [[nodiscard]] std::size_t rank() const {
    if (!sizes_) fail("the rank is unknown");
    return sizes_->size();
  }

  /// Empty if the rank is unknown.
  [[nodiscard]] const dims& sizes() const { return sizes_ ? *sizes_ : no_sizes; }
  [[nodiscard]] auto begin() const { return sizes().begin(); }
  [[nodiscard]] auto end() const { return sizes().end(); }

  /// A negative axis counts from the back. An axis that the shape does not have gives unknown.
  template <std::integral Axis>
  const dim& operator[](Axis axis) const {
    const auto index = normalize_axis(static_cast<std::int64_t>(axis), sizes().size());
    return index ? (*sizes_)[*index] : unknown_size;
  }

  [[nodiscard]] bool is_static() const { return sizes_ && std::ranges::all_of(*sizes_, &dim::is_constant); }
  /// The sizes as numbers, if the shape is static.
  [[nodiscard]] std::optional<ints> extents() const { return sizes_ ? to_ints(*sizes_) : std::nullopt; }
  [[nodiscard]] dim element_count() const { return sizes_ ? product(*sizes_) : dim(); }

  /// Provably equal, as for `dim`.
  friend bool operator==(const shape& a, const shape& b) {
    if (!a.sizes_ || !b.sizes_) return false;
    return a.sizes_ == b.sizes_ ? std::ranges::all_of(*a.sizes_, &dim::is_known) : *a.sizes_ == *b.sizes_;
  }

  friend bool identical(const shape& a, const shape& b) {
    return a.sizes_ == b.sizes_ || (a.sizes_ && b.sizes_ && are_identical(*a.sizes_, *b.sizes_));
  }

 private:
  [[gnu::noinline]] static bool are_identical(const dims& a, const dims& b) {
    return std::ranges::equal(a, b, [](const dim& x, const dim& y) { return identical(x, y); });
  }

  static inline constinit const dims no_sizes{};
  static inline constinit const dim unknown_size{};

  std::shared_ptr<const dims> sizes_;
};

/// Equal for `identical` shapes.
inline std::size_t hash_of(const shape& sizes) {
  std::size_t state = sizes.sizes().size();
  for (const dim& size : sizes) state = detail::mixed(state, detail::hash_of(size));
  return state;
}

inline std::string to_string(const shape& sizes) {
  return sizes.has_rank() ? message(sizes.sizes()) : "[...]";
}

/// The shape that NumPy's broadcasting gives, on runs where it is valid.
inline shape broadcast(const shape& a, const shape& b) {
  if (!a.has_rank() || !b.has_rank()) return {};
  if (b.rank() == 0 || a == b) return a;
  if (a.rank() < b.rank()) return broadcast(b, a);
  dims sizes = a.sizes();
  const std::size_t offset = a.rank() - b.rank();
  for (std::size_t axis = 0; axis < b.rank(); ++axis)
    sizes[offset + axis] = broadcast(a[offset + axis], b[axis]);
  return sizes;
}

}  // namespace regraft
