// Proofs about dimensions, and the operations on them that need proofs.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>

#include "regraft/core/dim.hpp"

namespace regraft {
namespace detail {

/// `terms` with `value` for each top-level occurrence of `old`.
inline dim with_atom_as(const polynomial& terms, const atom_ptr& old, const dim& value) {
  dim sum = 0;
  for (const term& part : terms) {
    dim product = part.coefficient;
    for (const atom_ptr& factor : part.factors)
      product *= std::is_eq(compare(factor, old)) ? value : dim::of(factor);
    sum += product;
  }
  return sum;
}

inline bool is_nonnegative(const dim& size, int& budget);

/// Tries to prove `terms >= 0` by replacing one compound atom of `part` with what bounds it.
inline bool is_nonnegative_by_cases(const polynomial& terms, const term& part, const atom_ptr& factor,
                                    int& budget) {
  const dim left = dim::of(factor->left);
  const dim right = dim::of(factor->right);
  const bool linear = part.factors.size() == 1;
  const dim rest = dim::of(terms) - dim::of(polynomial{part});
  if (factor->kind == atom_kind::floor_div) {
    if (!linear || !right.is_constant()) return false;
    const dim scaled_bound = part.coefficient > 0 ? left - right + 1 : left;
    return is_nonnegative((rest * right) + (scaled_bound * part.coefficient), budget);
  }
  const bool either_suffices =
      linear && factor->kind == (part.coefficient > 0 ? atom_kind::max : atom_kind::min);
  if (either_suffices) {
    return is_nonnegative(rest + (left * part.coefficient), budget) ||
           is_nonnegative(rest + (right * part.coefficient), budget);
  }
  return is_nonnegative(with_atom_as(terms, factor, left), budget) &&
         is_nonnegative(with_atom_as(terms, factor, right), budget);
}

inline bool is_nonnegative(const dim& size, int& budget) {
  const interval range = size.range();
  if (range.least >= 0) return true;
  if (!size.is_known() || range.most < 0 || --budget < 0) return false;
  const polynomial terms = size.terms();
  for (const term& part : terms) {
    for (const atom_ptr& factor : part.factors) {
      if (factor->kind > atom_kind::fresh && is_nonnegative_by_cases(terms, part, factor, budget))
        return true;
    }
  }
  // `batch*seq - seq` shows its sign once `batch` is written as 1 + something.
  for (const term& part : terms) {
    for (const atom_ptr& factor : part.factors) {
      if (part.factors.size() < 2 || factor->kind != atom_kind::symbol || factor->range.least <= 0) continue;
      return is_nonnegative(with_atom_as(terms, factor, dim::symbol(factor->name) + factor->range.least),
                            budget);
    }
  }
  return false;
}

inline dim compound(atom_kind kind, const dim& a, const dim& b, interval range) {
  atom made{.kind = kind, .left = a.terms(), .right = b.terms(), .range = range};
  if (kind != atom_kind::floor_div && std::is_gt(compare(made.left, made.right)))
    std::swap(made.left, made.right);
  made.depth = std::max(a.fresh_depth(), b.fresh_depth());
  made.weight = 1 + weight_of(made.left) + weight_of(made.right);
  return dim::of(std::move(made));
}

/// `divisor` is positive.
constexpr std::int64_t floor_quotient(std::int64_t dividend, std::int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

/// Takes out every whole multiple, so that equal quotients have one form. `divisor` is positive.
inline dim floor_div_by_constant(const dim& dividend, std::int64_t divisor) {
  if (const polynomial terms = dividend.terms(); !dividend.is_constant() && terms.front().coefficient < 0) {
    const dim mirrored = divisor - 1 - dividend;
    return mirrored.is_known() ? -floor_div_by_constant(mirrored, divisor) : dim();
  }
  polynomial whole;
  polynomial rest;
  std::int64_t common = divisor;
  for (const term& part : dividend.terms()) {
    const std::int64_t remainder = part.coefficient % divisor;
    whole.push_back({floor_quotient(part.coefficient, divisor), part.factors});
    rest.push_back({remainder < 0 ? remainder + divisor : remainder, part.factors});
    if (!part.factors.empty()) common = std::gcd(common, rest.back().coefficient);
  }
  for (term& part : rest) part.coefficient /= common;
  const dim quotient = dim::of(canonical(std::move(whole)));
  const dim numerator = dim::of(canonical(std::move(rest)));
  const std::int64_t denominator = divisor / common;
  if (!numerator.is_known()) return {};

  // (a//k + b)//n is (a + k*b)//(k*n).
  for (const term& part : numerator.terms()) {
    if (part.coefficient != 1 || part.factors.size() != 1 || part.factors[0]->kind != atom_kind::floor_div)
      continue;
    const dim inner = dim::of(part.factors[0]->right);
    const auto product = (inner * denominator).constant();
    if (!product) continue;
    const dim merged = dim::of(part.factors[0]->left) + ((numerator - dim::of(part.factors[0])) * inner);
    if (merged.is_known()) return quotient + floor_div_by_constant(merged, *product);
  }
  const auto divided = [&](std::int64_t end) {
    return is_infinite(end) ? end : floor_quotient(end, denominator);
  };
  const interval range{divided(numerator.range().least), divided(numerator.range().most)};
  if (range.least == range.most && !is_infinite(range.least)) return quotient + range.least;
  return quotient + compound(atom_kind::floor_div, numerator, denominator, range);
}

}  // namespace detail

/// Whether `a <= b` whatever sizes the symbols have.
inline bool provably_at_most(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known()) return false;
  if (a.is_constant() && b.is_constant()) return a.value() <= b.value();
  if (a == detail::interval::lowest || b == detail::interval::highest) return true;
  int budget = 48;
  return detail::is_nonnegative(b - a, budget);
}

inline bool provably_less(const dim& a, const dim& b) {
  return a.is_constant() && b.is_constant() ? a.value() < b.value() : provably_at_most(a + 1, b);
}
inline bool provably_different(const dim& a, const dim& b) {
  return provably_less(a, b) || provably_less(b, a);
}
inline bool provably_nonnegative(const dim& a) { return provably_at_most(0, a); }
inline bool provably_positive(const dim& a) { return provably_at_most(1, a); }

/// `a / b` where `b` divides `a` as a polynomial, and else unknown. It holds wherever `b` is not 0.
inline dim exact_div(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known()) return {};
  return dim::of(detail::divide_exactly(a.terms(), b.terms()));
}

/// The quotient rounded down. It holds wherever `b` is not 0.
inline dim floor_div(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known() || b == 0) return {};
  if (b.is_constant()) {
    if (b.value() < 0) return floor_div(-a, -b);
    return a.is_constant() ? dim(detail::floor_quotient(a.value(), b.value()))
                           : detail::floor_div_by_constant(a, b.value());
  }
  if (dim exact = exact_div(a, b); exact.is_known()) return exact;
  if (!provably_nonnegative(a) || !provably_nonnegative(b)) return {};
  // A common factor cancels: (batch*seq)//(4*batch) is seq//4.
  const detail::polynomial divisor = b.terms();
  for (const detail::atom_ptr& factor : divisor.front().factors) {
    const dim top = exact_div(a, dim::of(factor));
    const dim bottom = exact_div(b, dim::of(factor));
    if (top.is_known() && bottom.is_known()) return floor_div(top, bottom);
  }
  return detail::compound(detail::atom_kind::floor_div, a, b, {0, a.range().most});
}

inline dim ceil_div(const dim& a, const dim& b) { return -floor_div(-a, b); }

/// The remainder with the sign of `b`, as in Python.
inline dim floor_mod(const dim& a, const dim& b) { return a - (floor_div(a, b) * b); }

inline dim min(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known()) return {};
  if (provably_at_most(a, b)) return a;
  if (provably_at_most(b, a)) return b;
  return detail::compound(
      detail::atom_kind::min, a, b,
      {std::min(a.range().least, b.range().least), std::min(a.range().most, b.range().most)});
}

inline dim max(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known()) return {};
  if (provably_at_most(a, b)) return b;
  if (provably_at_most(b, a)) return a;
  return detail::compound(
      detail::atom_kind::max, a, b,
      {std::max(a.range().least, b.range().least), std::max(a.range().most, b.range().most)});
}

namespace detail {

/// Whether broadcasting the size `a` with the size `b` must give `a`, because `b` is 1 wherever `a` is.
inline bool absorbs(const dim& a, const dim& b) {
  if (a == b || b == 1 || provably_different(a, 1)) return true;
  if (const atom* joined = b.sole_atom(); joined != nullptr && joined->kind == atom_kind::broadcast) {
    if (absorbs(a, dim::of(joined->left)) && absorbs(a, dim::of(joined->right))) return true;
  }
  if (const atom* joined = a.sole_atom(); joined != nullptr && joined->kind == atom_kind::broadcast) {
    return absorbs(dim::of(joined->left), b) || absorbs(dim::of(joined->right), b);
  }
  if (const atom* least = b.sole_atom(); least != nullptr && least->kind == atom_kind::min) {
    const dim left = dim::of(least->left);
    const dim right = dim::of(least->right);
    if ((a == left && provably_positive(right)) || (a == right && provably_positive(left))) return true;
  }
  // A size that divides 1 is 1.
  return !b.is_constant() && exact_div(a, b).is_known();
}

}  // namespace detail

/// The size that broadcasting gives, on runs where it is valid. Either side may be 1.
inline dim broadcast(const dim& a, const dim& b) {
  if (a == 1 || (b.is_constant() && b != 1)) return b;
  if (a.is_known() && detail::absorbs(a, b)) return a;
  if (b.is_known() && detail::absorbs(b, a)) return b;
  if (!a.is_known() || !b.is_known()) return {};
  return detail::compound(detail::atom_kind::broadcast, a, b,
                          {std::max<std::int64_t>(std::min(a.range().least, b.range().least), 0),
                           std::max(a.range().most, b.range().most)});
}

/// `size` with `lookup(name)` in place of each named symbol for which that gives a value.
template <std::invocable<std::string_view> Lookup>
dim substitute(const dim& size, const Lookup& lookup) {
  if (!size.is_known() || size.is_constant()) return size;
  const auto replaced = [&](const detail::atom_ptr& factor) -> dim {
    using enum detail::atom_kind;
    if (factor->kind == fresh) return dim::of(factor);
    if (factor->kind == symbol) return std::optional<dim>(lookup(factor->name)).value_or(dim::of(factor));
    const dim left = substitute(dim::of(factor->left), lookup);
    const dim right = substitute(dim::of(factor->right), lookup);
    if (factor->kind == floor_div) return regraft::floor_div(left, right);
    if (factor->kind == broadcast) return regraft::broadcast(left, right);
    return factor->kind == min ? regraft::min(left, right) : regraft::max(left, right);
  };
  dim sum = 0;
  for (const detail::term& part : size.terms()) {
    dim product = part.coefficient;
    for (const detail::atom_ptr& factor : part.factors) product *= replaced(factor);
    sum += product;
  }
  return sum;
}

}  // namespace regraft
