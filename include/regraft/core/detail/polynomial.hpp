// Integer polynomials over opaque atoms, in a canonical order: the representation behind `dim`.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regraft/core/integers.hpp"

namespace regraft::detail {

struct atom;
using atom_ptr = std::shared_ptr<const atom>;

/// A coefficient times atoms, which are sorted and may repeat.
struct term {
  std::int64_t coefficient = 0;
  std::vector<atom_ptr> factors;
};

/// Terms in falling graded order, none of them zero. A constant term comes last.
using polynomial = std::vector<term>;

/// Both ends included. The least and the greatest integer stand for the infinities.
struct interval {
  static constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

  std::int64_t least = lowest;
  std::int64_t most = highest;
};

enum class atom_kind : std::uint8_t { symbol, fresh, floor_div, min, broadcast };

struct atom {
  atom_kind kind = atom_kind::symbol;
  std::string name{};
  /// Of the deepest body that holds one of the fresh symbols within; -1 if there is none.
  int depth = -1;
  polynomial left{};
  polynomial right{};
  interval range{};
  std::size_t weight = 1;
  /// Equal for atoms that `compare` equal.
  std::size_t hash = 0;
};

constexpr std::size_t mixed(std::size_t state, std::size_t next) {
  return (state * static_cast<std::size_t>(0x100000001b3)) + next;
}

inline std::size_t hash_of(const polynomial& terms) {
  std::size_t state = 0;
  for (const term& part : terms) {
    state = mixed(state, static_cast<std::size_t>(part.coefficient));
    for (const atom_ptr& factor : part.factors) state = mixed(state, factor->hash);
  }
  return state;
}

inline std::strong_ordering compare(const polynomial& a, const polynomial& b);

inline std::strong_ordering compare(const atom_ptr& a, const atom_ptr& b) {
  if (a == b) return std::strong_ordering::equal;
  if (a->kind != b->kind) return a->kind <=> b->kind;
  if (const int order = a->name.compare(b->name); order != 0) return order <=> 0;
  if (a->depth != b->depth) return a->depth <=> b->depth;
  const auto first = compare(a->left, b->left);
  return std::is_neq(first) ? first : compare(a->right, b->right);
}

inline bool atom_before(const atom_ptr& a, const atom_ptr& b) { return std::is_lt(compare(a, b)); }

/// Higher degrees first. Multiplying both sides by one atom keeps the order, which division relies on.
inline std::strong_ordering compare_factors(const term& a, const term& b) {
  if (a.factors.size() != b.factors.size()) return b.factors.size() <=> a.factors.size();
  return std::lexicographical_compare_three_way(
      a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(),
      [](const atom_ptr& x, const atom_ptr& y) { return compare(x, y); });
}

inline std::strong_ordering compare(const polynomial& a, const polynomial& b) {
  return std::lexicographical_compare_three_way(
      a.begin(), a.end(), b.begin(), b.end(), [](const term& x, const term& y) {
        const auto order = compare_factors(x, y);
        return std::is_neq(order) ? order : x.coefficient <=> y.coefficient;
      });
}

inline std::size_t weight_of(const polynomial& terms) {
  std::size_t weight = terms.size();
  for (const term& part : terms) {
    for (const atom_ptr& factor : part.factors) weight += factor->weight;
  }
  return weight;
}

inline int depth_of(const polynomial& terms) {
  int depth = -1;
  for (const term& part : terms) {
    for (const atom_ptr& factor : part.factors) depth = std::max(depth, factor->depth);
  }
  return depth;
}

/// Sorts and merges. Like the operations below, it gives nothing on overflow.
inline std::optional<polynomial> canonical(polynomial terms) {
  std::ranges::sort(terms, [](const term& a, const term& b) { return std::is_lt(compare_factors(a, b)); });
  for (std::size_t index = 1; index < terms.size(); ++index) {
    if (std::is_neq(compare_factors(terms[index - 1], terms[index]))) continue;
    const auto sum = checked_add(std::exchange(terms[index - 1].coefficient, 0), terms[index].coefficient);
    if (!sum) return std::nullopt;
    terms[index].coefficient = *sum;
  }
  std::erase_if(terms, [](const term& part) { return part.coefficient == 0; });
  return terms;
}

/// `a + factor * b`.
inline std::optional<polynomial> add(polynomial a, const polynomial& b, std::int64_t factor = 1) {
  a.reserve(a.size() + b.size());
  for (const term& part : b) {
    const auto coefficient = checked_multiply(part.coefficient, factor);
    if (!coefficient) return std::nullopt;
    a.push_back({*coefficient, part.factors});
  }
  return canonical(std::move(a));
}

inline std::optional<polynomial> multiply(const polynomial& a, const polynomial& b) {
  polynomial product;
  product.reserve(a.size() * b.size());
  for (const term& x : a) {
    for (const term& y : b) {
      const auto coefficient = checked_multiply(x.coefficient, y.coefficient);
      if (!coefficient) return std::nullopt;
      product.push_back({*coefficient, std::vector<atom_ptr>(x.factors.size() + y.factors.size())});
      std::ranges::merge(x.factors, y.factors, product.back().factors.begin(), atom_before);
    }
  }
  return canonical(std::move(product));
}

/// The polynomial `q` with `q * divisor == dividend`, if a short one exists.
inline std::optional<polynomial> divide_exactly(polynomial dividend, const polynomial& divisor) {
  constexpr std::size_t most_terms = 64;
  if (divisor.empty()) return std::nullopt;
  const term& lead = divisor.front();
  polynomial quotient;
  while (!dividend.empty()) {
    const term& top = dividend.front();
    if (quotient.size() == most_terms || top.coefficient == interval::lowest ||
        top.coefficient % lead.coefficient != 0 ||
        !std::ranges::includes(top.factors, lead.factors, atom_before)) {
      return std::nullopt;
    }
    term step{top.coefficient / lead.coefficient, {}};
    std::ranges::set_difference(top.factors, lead.factors, std::back_inserter(step.factors), atom_before);
    if (dividend.size() == 1 && divisor.size() == 1) {
      quotient.push_back(std::move(step));
      break;
    }
    const auto taken = multiply({step}, divisor);
    auto rest = taken ? add(std::move(dividend), *taken, -1) : std::nullopt;
    if (!rest) return std::nullopt;
    dividend = std::move(*rest);
    quotient.push_back(std::move(step));
  }
  return quotient;
}

inline bool is_infinite(std::int64_t end) { return end == interval::lowest || end == interval::highest; }

inline std::int64_t saturating_multiply(std::int64_t a, std::int64_t b) {
  if (a == 0 || b == 0) return 0;
  const auto product = is_infinite(a) || is_infinite(b) ? std::nullopt : checked_multiply(a, b);
  return product.value_or((a < 0) == (b < 0) ? interval::highest : interval::lowest);
}

inline interval range_of(const term& part) {
  interval range{part.coefficient, part.coefficient};
  for (const atom_ptr& factor : part.factors) {
    const auto [least, most] = std::minmax({saturating_multiply(range.least, factor->range.least),
                                            saturating_multiply(range.least, factor->range.most),
                                            saturating_multiply(range.most, factor->range.least),
                                            saturating_multiply(range.most, factor->range.most)});
    range = {least, most};
  }
  return range;
}

inline interval range_of(const polynomial& terms) {
  const auto add_ends = [](std::int64_t a, std::int64_t b, std::int64_t open) {
    return a == open || b == open ? open
                                  : checked_add(a, b).value_or(a < 0 ? interval::lowest : interval::highest);
  };
  interval sum{0, 0};
  for (const term& part : terms) {
    const interval range = range_of(part);
    sum = {add_ends(sum.least, range.least, interval::lowest),
           add_ends(sum.most, range.most, interval::highest)};
  }
  return sum;
}

}  // namespace regraft::detail
