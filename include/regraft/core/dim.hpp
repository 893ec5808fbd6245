// A size, or an element of a small integer tensor: a number, an expression over symbols, or unknown.
// This header has the ring operations; dim_algebra.hpp has division, min, max and the proofs.
#pragma once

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

/// Expressions are kept in a canonical form. One that overflows, or grows too long, becomes unknown.
class dim {
 public:
  /// Unknown.
  dim() = default;

  template <std::integral T>
  dim(T value) : constant_(static_cast<std::int64_t>(value)), known_(true) {}

  /// A named size, which is at least `least`. Symbols of one name are the same symbol.
  static dim symbol(std::string_view name, std::int64_t least = 0) {
    return of({.name = std::string(name), .range = {.least = least}});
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
    const detail::atom* only = sole_atom();
    if (only == nullptr || only->kind != detail::atom_kind::symbol) return std::nullopt;
    return only->name;
  }

  /// Known, and free of the symbols that inference makes up for sizes it cannot derive.
  [[nodiscard]] bool follows_from_inputs() const { return known_ && fresh_depth() < 0; }

  /// Provably equal. So an unknown equals nothing, itself included, and `!=` proves nothing.
  friend bool operator==(const dim& a, const dim& b) { return a.known_ && identical(a, b); }

  /// The same expression, or both unknown.
  friend bool identical(const dim& a, const dim& b) {
    if (!a.terms_ || !b.terms_)
      return a.terms_ == b.terms_ && a.known_ == b.known_ && a.constant_ == b.constant_;
    return a.terms_ == b.terms_ || std::is_eq(detail::compare(*a.terms_, *b.terms_));
  }

  friend dim operator+(const dim& a, const dim& b) {
    if (!a.known_ || !b.known_) return {};
    if (!a.terms_ && !b.terms_) return of(checked_add(a.constant_, b.constant_));
    if (a == 0 || b == 0) return a == 0 ? b : a;
    return of(detail::add(a.terms(), b.terms()));
  }

  friend dim operator*(const dim& a, const dim& b) {
    if (a == 0 || b == 0) return 0;
    if (!a.known_ || !b.known_) return {};
    if (!a.terms_ && !b.terms_) return of(checked_multiply(a.constant_, b.constant_));
    if (a == 1 || b == 1) return a == 1 ? b : a;
    return of(detail::multiply(a.terms(), b.terms()));
  }

  friend dim operator-(const dim& a) { return a * -1; }
  friend dim operator-(const dim& a, const dim& b) { return a + -b; }
  dim& operator+=(const dim& other) { return *this = *this + other; }
  dim& operator*=(const dim& other) { return *this = *this * other; }

  // The rest is the representation, for dim_algebra.hpp and inference.

  static dim of(std::optional<std::int64_t> value) { return value ? dim(*value) : dim(); }

  static dim of(std::optional<detail::polynomial> terms) {
    constexpr std::size_t most_weight = 200;
    if (!terms || detail::weight_of(*terms) > most_weight) return {};
    if (terms->empty()) return 0;
    if (terms->front().factors.empty()) return terms->front().coefficient;
    dim result = 0;
    result.terms_ = std::make_shared<const detail::polynomial>(std::move(*terms));
    return result;
  }

  static dim of(const detail::atom_ptr& factor) { return of(detail::polynomial{{1, {factor}}}); }
  static dim of(detail::atom factor) { return of(std::make_shared<const detail::atom>(std::move(factor))); }

  [[nodiscard]] detail::polynomial terms() const {
    if (terms_) return *terms_;
    return constant_ == 0 ? detail::polynomial{} : detail::polynomial{{constant_, {}}};
  }

  [[nodiscard]] const detail::atom* sole_atom() const {
    const bool sole = terms_ && terms_->size() == 1 && terms_->front().coefficient == 1 &&
                      terms_->front().factors.size() == 1;
    return sole ? terms_->front().factors.front().get() : nullptr;
  }

  [[nodiscard]] detail::interval range() const {
    if (terms_) return detail::range_of(*terms_);
    return known_ ? detail::interval{constant_, constant_} : detail::interval{};
  }

  [[nodiscard]] int fresh_depth() const { return terms_ ? detail::depth_of(*terms_) : -1; }

 private:
  std::shared_ptr<const detail::polynomial> terms_;
  std::int64_t constant_ = 0;
  bool known_ = false;
};

namespace detail {

inline std::string spelling(const polynomial& terms);

inline std::string spelling(const atom& factor) {
  const auto operand = [](const polynomial& terms) {
    const dim whole = dim::of(terms);
    return whole.is_constant() || whole.sole_atom() != nullptr ? spelling(terms)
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

/// As Python would spell it, such as `2*past + (seq//4)`; `?` if unknown.
inline std::string to_string(const dim& size) {
  return size.is_known() ? detail::spelling(size.terms()) : "?";
}

}  // namespace regraft
