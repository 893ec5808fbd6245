// A size, or an element of a small integer tensor: a number, an expression over symbols, or unknown.
// This header has the ring operations; dim_algebra.hpp has division, min, max and the proofs.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "regraft/core/detail/polynomial.hpp"
#include "regraft/core/error.hpp"

namespace regraft {

class dim;

// A dim's representation, for the algebra and inference.
namespace detail {

inline dim dim_of(std::optional<polynomial> terms);
inline dim dim_of(atom factor);
/// Null for a number, or for unknown.
inline const polynomial* expression_of(const dim& size);
inline polynomial terms_of(const dim& size);
/// Null unless `size` is one atom and nothing more.
inline const atom* sole_atom_of(const dim& size);
inline int fresh_depth_of(const dim& size);

}  // namespace detail

/// Expressions are kept in a canonical form. One that overflows, or grows too long, becomes unknown.
class dim {
 public:
  /// Unknown.
  dim() = default;

  template <std::integral T>
  dim(T value) : constant_(static_cast<std::int64_t>(value)), known_(true) {}

  /// The `most` of a size that has no upper bound.
  static constexpr std::int64_t unbounded = detail::interval::highest;

  /// A named size from `least` to `most`. Symbols of one name are the same symbol, whatever their bounds.
  static dim symbol(std::string_view name, std::int64_t least = 0, std::int64_t most = unbounded) {
    return detail::dim_of(detail::atom{.name = std::string(name), .range = {.least = least, .most = most}});
  }

  [[nodiscard]] bool is_known() const { return known_; }
  [[nodiscard]] bool is_constant() const { return known_ && !terms_; }
  [[nodiscard]] std::optional<std::int64_t> constant() const {
    return is_constant() ? std::optional(constant_) : std::nullopt;
  }
  /// The number, which `is_constant` must have promised.
  [[nodiscard]] std::int64_t value() const {
    if (!is_constant()) fail("the size is not a constant");
    return constant_;
  }

  /// The name, if this is one named symbol and nothing more.
  [[nodiscard]] std::optional<std::string_view> symbol_name() const {
    const detail::atom* only = detail::sole_atom_of(*this);
    if (only == nullptr || only->kind != detail::atom_kind::symbol) return std::nullopt;
    return only->name;
  }

  /// Known, and free of the symbols that inference makes up for sizes it cannot derive.
  [[nodiscard]] bool follows_from_inputs() const { return known_ && detail::fresh_depth_of(*this) < 0; }

  /// Provably equal. So an unknown equals nothing, itself included, and `!=` proves nothing.
  friend bool operator==(const dim& a, const dim& b) { return a.known_ && identical(a, b); }

  /// The same expression, or both unknown.
  friend bool identical(const dim& a, const dim& b) {
    if (!a.terms_ || !b.terms_)
      return a.terms_ == b.terms_ && a.known_ == b.known_ && a.constant_ == b.constant_;
    return a.terms_ == b.terms_ || std::is_eq(detail::compare(*a.terms_, *b.terms_));
  }

  friend dim operator+(const dim& a, const dim& b) { return a == 0 ? b : plus_multiple(a, b, 1); }
  friend dim operator-(const dim& a, const dim& b) { return plus_multiple(a, b, -1); }
  friend dim operator-(const dim& a) { return plus_multiple(0, a, -1); }

  friend dim operator*(const dim& a, const dim& b) {
    if (a.is_constant() && b.is_constant())
      return unless_overflowed(checked_multiply(a.constant_, b.constant_));
    if (a == 0 || b == 0) return 0;
    if (!a.known_ || !b.known_) return {};
    if (a.terms_ && b.terms_) return detail::dim_of(detail::multiply(*a.terms_, *b.terms_));
    const dim& expression = a.terms_ ? a : b;
    const std::int64_t factor = a.terms_ ? b.constant_ : a.constant_;
    return factor == 1 ? expression : plus_multiple(0, expression, factor);
  }

  dim& operator+=(const dim& other) { return *this = *this + other; }
  dim& operator*=(const dim& other) { return *this = *this * other; }

 private:
  friend dim detail::dim_of(std::optional<detail::polynomial> terms);
  friend const detail::polynomial* detail::expression_of(const dim& size);

  static dim unless_overflowed(std::optional<std::int64_t> value) { return value ? dim(*value) : dim(); }

  /// `a + factor * b`.
  static dim plus_multiple(const dim& a, const dim& b, std::int64_t factor) {
    if (!a.known_ || !b.known_) return {};
    if (b.terms_) return detail::dim_of(detail::add(detail::terms_of(a), *b.terms_, factor));
    const auto step = checked_multiply(b.constant_, factor);
    if (!step || *step == 0) return step ? a : dim();
    if (a.terms_) return detail::dim_of(detail::add({{*step, {}}}, *a.terms_));
    return unless_overflowed(checked_add(a.constant_, *step));
  }

  std::shared_ptr<const detail::polynomial> terms_;
  std::int64_t constant_ = 0;
  bool known_ = false;
};

namespace detail {

inline dim dim_of(std::optional<polynomial> terms) {
  constexpr std::size_t most_weight = 200;
  if (!terms || weight_of(*terms) > most_weight) return {};
  if (terms->empty()) return 0;
  if (terms->front().factors.empty()) return terms->front().coefficient;
  dim result = 0;
  result.terms_ = std::make_shared<const polynomial>(std::move(*terms));
  return result;
}

inline dim dim_of(atom_ptr factor) {
  polynomial terms(1);  // A braced list would copy it twice.
  terms.front().coefficient = 1;
  terms.front().factors.push_back(std::move(factor));
  return dim_of(std::move(terms));
}

inline dim dim_of(atom factor) {
  factor.hash =
      mixed(mixed(std::hash<std::string>()(factor.name), hash_of(factor.left)), hash_of(factor.right));
  return dim_of(std::make_shared<const atom>(std::move(factor)));
}

inline const polynomial* expression_of(const dim& size) { return size.terms_.get(); }

inline polynomial terms_of(const dim& size) {
  if (const polynomial* terms = expression_of(size)) return *terms;
  const std::int64_t number = size.constant().value_or(0);
  return number == 0 ? polynomial{} : polynomial{{number, {}}};
}

inline const atom* sole_atom_of(const dim& size) {
  const polynomial* terms = expression_of(size);
  const bool sole = terms != nullptr && terms->size() == 1 && terms->front().coefficient == 1 &&
                    terms->front().factors.size() == 1;
  return sole ? terms->front().factors.front().get() : nullptr;
}

inline interval range_of(const dim& size) {
  if (const polynomial* terms = expression_of(size)) return range_of(*terms);
  return size.is_known() ? interval{size.value(), size.value()} : interval{};
}

/// Equal for `identical` sizes.
inline std::size_t hash_of(const dim& size) {
  const polynomial* terms = expression_of(size);
  return terms != nullptr ? hash_of(*terms) : static_cast<std::size_t>(size.constant().value_or(-1));
}

inline int fresh_depth_of(const dim& size) {
  const polynomial* terms = expression_of(size);
  return terms != nullptr ? depth_of(*terms) : -1;
}

inline std::string spelling(const polynomial& terms);

inline std::string spelling(const atom& factor) {
  const auto operand = [](const polynomial& terms) {
    const dim whole = dim_of(terms);
    return whole.is_constant() || sole_atom_of(whole) != nullptr ? spelling(terms)
                                                                 : message("(", spelling(terms), ")");
  };
  const auto call = [&](std::string_view name) {
    return message(name, "(", spelling(factor.left), ", ", spelling(factor.right), ")");
  };
  switch (factor.kind) {
    case atom_kind::floor_div: return message("(", operand(factor.left), "//", operand(factor.right), ")");
    case atom_kind::min: return call("min");
    case atom_kind::broadcast: return call("broadcast");
    default: return factor.name;
  }
}

inline std::string spelling(const polynomial& terms) {
  std::string text;
  for (const term& part : terms) {
    std::string product = message(part.coefficient);
    if (part.coefficient < 0) product.erase(0, 1);
    if (product == "1" && !part.factors.empty()) product.clear();
    for (const atom_ptr& factor : part.factors) product += (product.empty() ? "" : "*") + spelling(*factor);
    if (part.coefficient < 0) {
      text += text.empty() ? "-" : " - ";
    } else if (!text.empty()) {
      text += " + ";
    }
    text += product;
  }
  return text.empty() ? "0" : text;
}

}  // namespace detail

/// Both ends are included.
struct size_range {
  std::int64_t least = 0;
  std::int64_t most = dim::unbounded;

  [[nodiscard]] bool empty() const { return least > most; }
  [[nodiscard]] size_range within(const size_range& other) const {
    return {std::max(least, other.least), std::min(most, other.most)};
  }
  friend bool operator==(const size_range&, const size_range&) = default;
};

/// What the bounds of its symbols say of a tensor's size.
inline size_range bounds_of(const dim& size) {
  const detail::interval range = detail::range_of(size);
  return size_range{range.least, range.most}.within({});
}

/// Such as `1..4096`, `1..` or `3`.
inline std::string to_string(const size_range& range) {
  if (range.least == range.most) return message(range.least);
  return message(range.least, "..", range.most == dim::unbounded ? "" : message(range.most));
}

/// As Python would spell it, such as `2*past + (seq//4)`; `?` if unknown.
inline std::string to_string(const dim& size) {
  if (const detail::polynomial* terms = detail::expression_of(size)) return detail::spelling(*terms);
  return size.is_known() ? message(size.value()) : "?";
}

}  // namespace regraft
