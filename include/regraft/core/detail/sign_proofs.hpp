// Proves that an expression is never negative: what every comparison of dimensions comes down to.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "regraft/core/dim.hpp"

namespace regraft::detail {

/// `divisor` is positive.
constexpr std::int64_t floor_quotient(std::int64_t dividend, std::int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

/// `terms` with `value` for each top-level occurrence of `old`.
inline dim with_atom_as(const polynomial& terms, const atom_ptr& old, const dim& value) {
  dim sum = 0;
  for (const term& part : terms) {
    dim product = part.coefficient;
    for (const atom_ptr& factor : part.factors)
      product *= std::is_eq(compare(factor, old)) ? value : dim_of(factor);
    sum += product;
  }
  return sum;
}

inline constexpr unsigned probe_count = 3;

/// The value with the symbols at their lower bounds (`probe` 0), or at scattered larger sizes. Nothing
/// where it is undefined.
inline std::optional<std::int64_t> sampled(const polynomial& terms, unsigned probe);

inline std::optional<std::int64_t> sampled(const atom& factor, unsigned probe) {
  if (factor.kind <= atom_kind::fresh) {
    std::size_t scattered = 0;
    for (const char letter : factor.name)
      scattered = (scattered + static_cast<unsigned char>(letter)) * 389 % 997;
    const std::size_t above = probe == 0 ? 0 : (probe == 1 ? scattered : 997 - scattered);
    const auto value = checked_add(factor.range.least, static_cast<std::int64_t>(above));
    return value ? std::min(value, std::optional(factor.range.most)) : value;
  }
  const auto a = sampled(factor.left, probe);
  const auto b = sampled(factor.right, probe);
  if (!a || !b) return std::nullopt;
  if (factor.kind == atom_kind::min) return std::min(*a, *b);
  if (factor.kind == atom_kind::floor_div)
    return *b > 0 ? std::optional(floor_quotient(*a, *b)) : std::nullopt;
  if (*a < 0 || *b < 0 || (*a != *b && *a != 1 && *b != 1)) return std::nullopt;
  return *a == 1 ? b : a;
}

inline std::optional<std::int64_t> sampled(const polynomial& terms, unsigned probe) {
  std::optional<std::int64_t> sum = 0;
  for (const term& part : terms) {
    std::optional<std::int64_t> product = part.coefficient;
    for (const atom_ptr& factor : part.factors) {
      const auto value = product ? sampled(*factor, probe) : std::nullopt;
      product = value ? checked_multiply(*product, *value) : std::nullopt;
    }
    sum = sum && product ? checked_add(*sum, *product) : std::nullopt;
  }
  return sum;
}

inline std::optional<std::int64_t> sampled(const dim& size, unsigned probe) {
  const polynomial* terms = expression_of(size);
  return terms != nullptr ? sampled(*terms, probe) : size.constant();
}

inline bool is_nonnegative(const dim& size, int& budget);

/// Tries to prove `terms >= 0` by replacing one compound atom of `part` with what bounds it.
inline bool is_nonnegative_by_cases(const polynomial& terms, const term& part, const atom_ptr& factor,
                                    int& budget) {
  const dim left = dim_of(factor->left);
  const dim right = dim_of(factor->right);
  const bool linear = part.factors.size() == 1;
  const dim rest = dim_of(terms) - dim_of(polynomial{part});
  if (factor->kind == atom_kind::floor_div) {
    if (!linear || !right.is_constant()) return false;
    const dim scaled_bound = part.coefficient > 0 ? left - right + 1 : left;
    return is_nonnegative((rest * right) + (scaled_bound * part.coefficient), budget);
  }
  if (linear && factor->kind == atom_kind::min && part.coefficient < 0) {
    return is_nonnegative(rest + (left * part.coefficient), budget) ||
           is_nonnegative(rest + (right * part.coefficient), budget);
  }
  return is_nonnegative(with_atom_as(terms, factor, left), budget) &&
         is_nonnegative(with_atom_as(terms, factor, right), budget);
}

/// A product shows its sign once a factor is written as its lower bound plus a slack: `batch*seq - seq`
/// with `batch` as 1 + slack, and `(h - min(h, 3))*w` with `h` as min(h, 3) + slack.
inline std::optional<dim> with_slack(const polynomial& terms, int serial) {
  const dim slack = dim_of(atom{.kind = atom_kind::fresh, .name = message(serial), .range = {.least = 0}});
  for (const term& part : terms) {
    if (part.factors.size() < 2) continue;
    for (const atom_ptr& factor : part.factors) {
      if (factor->kind != atom_kind::min) continue;
      for (const polynomial* side : {&factor->left, &factor->right}) {
        if (sole_atom_of(dim_of(*side)) == nullptr) continue;
        dim shifted = with_atom_as(terms, side->front().factors.front(), dim_of(factor) + slack);
        if (shifted != dim_of(terms)) return shifted;
      }
    }
  }
  for (const term& part : terms) {
    for (const atom_ptr& factor : part.factors) {
      if (part.factors.size() > 1 && factor->range.least > 0)
        return with_atom_as(terms, factor, slack + factor->range.least);
    }
  }
  return std::nullopt;
}

inline bool is_nonnegative(const dim& size, int& budget) {
  const interval range = range_of(size);
  if (range.least >= 0) return true;
  if (expression_of(size) == nullptr || range.most < 0 || --budget < 0) return false;
  const polynomial& terms = *expression_of(size);
  // Most questions have the answer no, which a counterexample gives far sooner than a failed proof.
  for (unsigned probe = 0; probe < probe_count; ++probe) {
    if (sampled(terms, probe).value_or(0) < 0) return false;
  }
  if (const auto shifted = with_slack(terms, budget); shifted && is_nonnegative(*shifted, budget))
    return true;
  for (const term& part : terms) {
    for (const atom_ptr& factor : part.factors) {
      if (factor->kind > atom_kind::fresh && is_nonnegative_by_cases(terms, part, factor, budget))
        return true;
    }
  }
  return false;
}

}  // namespace regraft::detail
