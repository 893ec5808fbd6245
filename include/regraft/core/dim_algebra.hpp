// Proofs about dimensions, and the operations on them that need proofs.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>

#include "regraft/core/detail/sign_proofs.hpp"
#include "regraft/core/dim.hpp"

namespace regraft {
namespace detail {

inline dim compound(atom_kind kind, const dim& a, const dim& b, interval range) {
  atom made{.kind = kind, .left = terms_of(a), .right = terms_of(b), .range = range};
  if (kind != atom_kind::floor_div && std::is_gt(compare(made.left, made.right)))
    std::swap(made.left, made.right);
  made.depth = std::max(fresh_depth_of(a), fresh_depth_of(b));
  made.weight = 1 + weight_of(made.left) + weight_of(made.right);
  return dim_of(std::move(made));
}

/// Takes out every whole multiple, so that equal quotients have one form. `divisor` is positive.
inline dim floor_div_by_constant(const dim& dividend, std::int64_t divisor) {
  if (const polynomial* terms = expression_of(dividend); terms != nullptr && terms->front().coefficient < 0) {
    const dim mirrored = divisor - 1 - dividend;
    return mirrored.is_known() ? -floor_div_by_constant(mirrored, divisor) : dim();
  }
  polynomial whole;
  polynomial rest;
  std::int64_t common = divisor;
  for (const term& part : terms_of(dividend)) {
    const std::int64_t remainder = part.coefficient % divisor;
    whole.push_back({floor_quotient(part.coefficient, divisor), part.factors});
    rest.push_back({remainder < 0 ? remainder + divisor : remainder, part.factors});
    if (!part.factors.empty()) common = std::gcd(common, rest.back().coefficient);
  }
  for (term& part : rest) part.coefficient /= common;
  const dim quotient = dim_of(canonical(std::move(whole)));
  const dim numerator = dim_of(canonical(std::move(rest)));
  const std::int64_t denominator = divisor / common;
  if (!numerator.is_known()) return {};

  // (a//k + b)//n is (a + k*b)//(k*n).
  for (const term& part : terms_of(numerator)) {
    if (part.coefficient != 1 || part.factors.size() != 1 || part.factors[0]->kind != atom_kind::floor_div)
      continue;
    const dim inner = dim_of(part.factors[0]->right);
    const auto product = (inner * denominator).constant();
    if (!product) continue;
    const dim merged = dim_of(part.factors[0]->left) + ((numerator - dim_of(part.factors[0])) * inner);
    if (merged.is_known()) return quotient + floor_div_by_constant(merged, *product);
  }
  const auto divided = [&](std::int64_t end) {
    return is_infinite(end) ? end : floor_quotient(end, denominator);
  };
  const interval range{divided(range_of(numerator).least), divided(range_of(numerator).most)};
  if (range.least == range.most && !is_infinite(range.least)) return quotient + range.least;
  return quotient + compound(atom_kind::floor_div, numerator, denominator, range);
}

}  // namespace detail

/// Whether `a <= b` whatever sizes the symbols have.
inline bool provably_at_most(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known()) return false;
  if (a.is_constant() && b.is_constant()) return a.value() <= b.value();
  if (a == detail::interval::lowest || b == detail::interval::highest) return true;
  if (a == b) return true;
  // Most questions set an expression against a number, and are settled without forming the difference.
  if (a.is_constant() || b.is_constant()) {
    const std::int64_t most = detail::range_of(a).most;
    if (!detail::is_infinite(most) && most <= detail::range_of(b).least) return true;
    for (unsigned probe = 0; probe < detail::probe_count; ++probe) {
      const auto left = detail::sampled(a, probe);
      const auto right = detail::sampled(b, probe);
      if (left && right && *left > *right) return false;
    }
  }
  int budget = 48;
  return detail::is_nonnegative(b - a, budget);
}

inline bool provably_less(const dim& a, const dim& b) {
  if (a.is_constant() && b.is_constant()) return a.value() < b.value();
  if (b.is_constant() && b != detail::interval::highest) return provably_at_most(a, b - 1);
  return a != b && provably_at_most(a + 1, b);
}
inline bool provably_different(const dim& a, const dim& b) {
  return provably_less(a, b) || provably_less(b, a);
}
inline bool provably_nonnegative(const dim& a) { return provably_at_most(0, a); }
inline bool provably_positive(const dim& a) { return provably_at_most(1, a); }

/// `a / b` where `b` divides `a` as a polynomial, and else unknown. It holds wherever `b` is not 0.
inline dim exact_div(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known()) return {};
  return detail::dim_of(detail::divide_exactly(detail::terms_of(a), detail::terms_of(b)));
}

/// The quotient rounded down. It holds wherever `b` is not 0.
inline dim floor_div(const dim& a, const dim& b) {
  if (!a.is_known() || !b.is_known() || b == 0) return {};
  if (b.is_constant()) {
    if (b.value() == 1) return a;
    if (b.value() < 0) return floor_div(-a, -b);
    return a.is_constant() ? dim(detail::floor_quotient(a.value(), b.value()))
                           : detail::floor_div_by_constant(a, b.value());
  }
  if (dim exact = exact_div(a, b); exact.is_known()) return exact;
  if (!provably_nonnegative(a) || !provably_nonnegative(b)) return {};
  // A common factor cancels: (batch*seq)//(4*batch) is seq//4.
  const detail::polynomial divisor = detail::terms_of(b);
  for (const detail::atom_ptr& factor : divisor.front().factors) {
    const dim top = exact_div(a, detail::dim_of(factor));
    const dim bottom = exact_div(b, detail::dim_of(factor));
    if (top.is_known() && bottom.is_known()) return floor_div(top, bottom);
  }
  return detail::compound(detail::atom_kind::floor_div, a, b, {0, detail::range_of(a).most});
}

inline dim ceil_div(const dim& a, const dim& b) { return -floor_div(-a, b); }

/// The remainder with the sign of `b`, as in Python.
inline dim floor_mod(const dim& a, const dim& b) { return a - (floor_div(a, b) * b); }

namespace detail {

inline dim negative_part(const dim& size);

/// `min(size, 0)`, where `size` adds a minimum of which one side cannot make it negative.
inline dim negative_part_of_one_side(const dim& size) {
  for (const term& part : terms_of(size)) {
    if (part.coefficient < 0 || part.factors.size() != 1 || part.factors[0]->kind != atom_kind::min) continue;
    const dim rest = size - dim_of(polynomial{part});
    const dim left = rest + (dim_of(part.factors[0]->left) * part.coefficient);
    const dim right = rest + (dim_of(part.factors[0]->right) * part.coefficient);
    if (provably_nonnegative(left)) return negative_part(right);
    if (provably_nonnegative(right)) return negative_part(left);
  }
  return {};
}

/// `min(size, 0)`. The sides of the minimum share no term and no divisor, so equal ones have one form.
inline dim negative_part(const dim& size) {
  if (!size.is_known() || provably_at_most(size, 0)) return size;
  if (provably_nonnegative(size)) return 0;
  if (dim simpler = negative_part_of_one_side(size); simpler.is_known()) return simpler;
  if (const dim simpler = negative_part_of_one_side(-size); simpler.is_known()) return size + simpler;
  std::int64_t common = 0;
  for (const term& part : terms_of(size)) {
    if (part.coefficient == interval::lowest) return {};
    common = std::gcd(common, part.coefficient);
  }
  polynomial added;
  polynomial taken;
  for (const term& part : terms_of(size))
    (part.coefficient > 0 ? added : taken).push_back({std::abs(part.coefficient / common), part.factors});
  const dim a = dim_of(std::move(added));
  const dim b = dim_of(std::move(taken));
  const interval range{std::min(range_of(a).least, range_of(b).least),
                       std::min(range_of(a).most, range_of(b).most)};
  return (compound(atom_kind::min, a, b, range) - b) * common;
}

}  // namespace detail

inline dim min(const dim& a, const dim& b) {
  if (provably_at_most(a, b)) return a;
  if (provably_at_most(b, a)) return b;
  return b + detail::negative_part(a - b);
}

/// Spelled with `min`, so that the pieces of a cut add up to the whole.
inline dim max(const dim& a, const dim& b) {
  if (provably_at_most(a, b)) return b;
  if (provably_at_most(b, a)) return a;
  return a - detail::negative_part(a - b);
}

inline dim broadcast(const dim& a, const dim& b);

namespace detail {

/// `size` with `replace(atom)` in place of each atom, at any depth, for which that gives a value.
template <std::invocable<const atom_ptr&> Replace>
dim rewritten(const dim& size, const Replace& replace) {
  if (!size.is_known() || size.is_constant()) return size;
  const auto replaced = [&](const atom_ptr& factor) -> dim {
    if (const std::optional<dim> given = replace(factor)) return *given;
    if (factor->kind <= atom_kind::fresh) return dim_of(factor);
    const dim left = rewritten(dim_of(factor->left), replace);
    const dim right = rewritten(dim_of(factor->right), replace);
    if (factor->kind == atom_kind::floor_div) return floor_div(left, right);
    return factor->kind == atom_kind::min ? min(left, right) : broadcast(left, right);
  };
  dim sum = 0;
  for (const term& part : *expression_of(size)) {
    dim product = part.coefficient;
    for (const atom_ptr& factor : part.factors) product *= replaced(factor);
    sum += product;
  }
  return sum;
}

/// Whether broadcasting the size `a` with the size `b` must give `a`, because `b` is 1 wherever `a` is.
inline bool absorbs(const dim& a, const dim& b) {
  if (a == b || b == 1 || provably_different(a, 1)) return true;
  if (!b.is_known() || b.is_constant()) return false;
  if (const atom* joined = sole_atom_of(b); joined != nullptr && joined->kind == atom_kind::broadcast) {
    if (absorbs(a, dim_of(joined->left)) && absorbs(a, dim_of(joined->right))) return true;
  }
  if (const atom* joined = sole_atom_of(a); joined != nullptr && joined->kind == atom_kind::broadcast) {
    if (absorbs(dim_of(joined->left), b) || absorbs(dim_of(joined->right), b)) return true;
  }
  // A size that divides 1 is 1.
  if (exact_div(a, b).is_known()) return true;
  // Solve `a == 1` for one atom, and see what becomes of `b`. Rewriting a broadcast would come back here.
  return std::ranges::any_of(terms_of(a), [&](const term& part) {
    if (part.coefficient != 1 || part.factors.size() != 1) return false;
    const dim solution = dim_of(part.factors[0]) + 1 - a;
    return 1 == rewritten(b, [&](const atom_ptr& factor) -> std::optional<dim> {
             if (std::is_eq(compare(factor, part.factors[0]))) return solution;
             return factor->kind == atom_kind::broadcast ? std::optional(dim_of(factor)) : std::nullopt;
           });
  });
}

}  // namespace detail

/// The size that broadcasting gives, on runs where it is valid. Either side may be 1.
inline dim broadcast(const dim& a, const dim& b) {
  if (a == 1 || (b.is_constant() && b != 1)) return b;
  if (a.is_known() && detail::absorbs(a, b)) return a;
  if (b.is_known() && detail::absorbs(b, a)) return b;
  if (!a.is_known() || !b.is_known()) return {};
  return detail::compound(
      detail::atom_kind::broadcast, a, b,
      {std::max<std::int64_t>(std::min(detail::range_of(a).least, detail::range_of(b).least), 0),
       std::max(detail::range_of(a).most, detail::range_of(b).most)});
}

/// `size` with `lookup(name)` in place of each named symbol for which that gives a value.
template <std::invocable<std::string_view> Lookup>
dim substitute(const dim& size, const Lookup& lookup) {
  return detail::rewritten(size, [&](const detail::atom_ptr& factor) {
    return factor->kind == detail::atom_kind::symbol ? std::optional<dim>(lookup(factor->name))
                                                     : std::nullopt;
  });
}

}  // namespace regraft
