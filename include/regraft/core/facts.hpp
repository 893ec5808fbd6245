// What is known about a value before the model runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "regraft/core/shape.hpp"
#include "regraft/core/tensor_values.hpp"

namespace regraft {

enum class value_kind : std::uint8_t { unknown, tensor, sequence, optional_tensor, optional_sequence, other };

/// For a sequence or an optional, `element` and `shape` describe every tensor inside.
struct value_type {
  value_kind kind = value_kind::unknown;
  element_type element = element_type::unknown;
  regraft::shape shape{};

  friend bool identical(const value_type& a, const value_type& b) {
    return a.kind == b.kind && a.element == b.element && identical(a.shape, b.shape);
  }
};

inline value_type tensor_type(element_type element, shape sizes = {}) {
  return {value_kind::tensor, element, std::move(sizes)};
}

inline std::string to_string(const value_type& type) {
  std::string inner = message(type.element, type.shape);
  switch (type.kind) {
    case value_kind::tensor: return inner;
    case value_kind::sequence: return message("sequence of ", inner);
    case value_kind::optional_tensor: return message("optional ", inner);
    case value_kind::optional_sequence: return message("optional sequence of ", inner);
    default: return "?";
  }
}

/// Inference follows the elements of tensors up to this size.
inline constexpr std::int64_t most_tracked_elements = 64;

/// Each fact holds on every run of the model that succeeds.
struct facts : value_type {
  /// The value, or null if it depends on the run.
  tensor value{};

 private:
  regraft::shape partial_;  // Here, since `identical` reads all that comes before `length`.

 public:
  /// The number of tensors in a sequence.
  dim length{};

  facts() = default;
  facts(value_type type) : value_type(std::move(type)) {}
  facts(tensor known) : value_type(tensor_type(known.element(), known.extents())), value(std::move(known)) {}

  /// The elements of a small integer or bool tensor in row-major order, each a number, an expression or
  /// unknown. Nothing if the tensor is of another type, is large, or has no static shape.
  [[nodiscard]] std::optional<dims> elements() const {
    if (partial_.has_rank()) return partial_.sizes();
    const auto count = tracked_count();
    if (!count) return std::nullopt;
    if (!value) return dims(static_cast<std::size_t>(*count));
    dims known;
    known.reserve(static_cast<std::size_t>(*count));
    for (const std::int64_t item : to_vector<std::int64_t>(value)) {
      known.push_back(element == element_type::u64 && item < 0 ? dim() : dim(item));
    }
    return known;
  }

  /// The elements as numbers, if this is a known integer or bool tensor, of whatever size.
  [[nodiscard]] std::optional<ints> integers() const {
    if (!value || !holds_integers()) return std::nullopt;
    return to_vector<std::int64_t>(value);
  }

  /// Records the elements; set the type and shape first. A number that the type cannot hold is dropped,
  /// and the whole is ignored where `elements()` would give nothing.
  void set_elements(dims known) {
    if (tracked_count() != static_cast<std::int64_t>(known.size())) return;
    for (dim& item : known) {
      if (item.is_constant() && !fits(item.value())) item = {};
    }
    const auto numbers = to_ints(known);
    value = numbers ? make_tensor(element, shape.extents().value_or(ints{}), *numbers) : tensor();
    const bool partial = !numbers && std::ranges::any_of(known, &dim::is_known);
    partial_ = partial ? regraft::shape(std::move(known)) : regraft::shape();
  }

  /// Whether some elements are known although the value is not.
  [[nodiscard]] bool is_partly_known() const { return partial_.has_rank(); }

  [[nodiscard]] const value_type& type() const { return *this; }

  /// Whether the two share all that they hold. Unlike identical ones, their symbols then have the same
  /// bounds.
  [[nodiscard]] bool is_copy_of(const facts& other) const {
    return kind == value_kind::tensor && kind == other.kind && element == other.element &&
           &shape.sizes() == &other.shape.sizes() && &partial_.sizes() == &other.partial_.sizes() &&
           value.is_copy_of(other.value);
  }
  /// Equal for copies.
  [[nodiscard]] std::size_t hash_of_copies() const {
    const std::hash<const void*> address;
    return detail::mixed(detail::mixed(address(&shape.sizes()), address(&partial_.sizes())),
                         address(value ? value.storage().get() : nullptr));
  }

  /// Large values count as identical only if they share their bytes, so no weight is read.
  friend bool identical(const facts& a, const facts& b) {
    if (!identical(a.type(), b.type())) return false;
    return (a.is_type_alone() && b.is_type_alone()) || have_identical_contents(a, b);
  }

 private:
  [[nodiscard]] bool is_type_alone() const {
    return kind == value_kind::tensor && !value && !is_partly_known();
  }

  [[gnu::noinline]] static bool have_identical_contents(const facts& a, const facts& b) {
    if (!identical(a.partial_, b.partial_)) return false;
    if (a.kind != value_kind::tensor && !identical(a.length, b.length)) return false;
    if (!a.value || !b.value) return !a.value && !b.value;
    return a.value.size() <= most_tracked_elements ? a.value == b.value
                                                   : a.value.storage() == b.value.storage();
  }

  [[nodiscard]] bool holds_integers() const {
    return kind == value_kind::tensor && is_computable(element) && !is_floating(element);
  }

  [[nodiscard]] std::optional<std::int64_t> tracked_count() const {
    const auto count =
        holds_integers() && shape.is_static() ? shape.element_count().constant() : std::nullopt;
    return count && *count >= 0 && *count <= most_tracked_elements ? count : std::nullopt;
  }

  [[nodiscard]] bool fits(std::int64_t item) const {
    if (element == element_type::i64) return true;
    if (element == element_type::boolean) return item == 0 || item == 1;
    if (element == element_type::u64) return item >= 0;
    const std::int64_t count = std::int64_t{1} << bit_width(element);
    return is_signed_integer(element) ? item >= -count / 2 && item < count / 2 : item >= 0 && item < count;
  }
};

inline std::string to_string(const facts& known) {
  if (known.value) return to_string(known.value);
  const auto items = known.is_partly_known() ? known.elements() : std::nullopt;
  return items ? message(known.type(), " ", *items) : to_string(known.type());
}

}  // namespace regraft
