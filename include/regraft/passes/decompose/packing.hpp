// Pack and Unpack  ->  arithmetic on int64
//
// Both change the base of a row of digits twice: between codes and bits, and between bits and words.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// `count` digits below `base` make one number, the least significant first.
struct digit_group {
  std::int64_t base;
  std::int64_t count;

  [[nodiscard]] ints place_values() const {
    ints values{1};
    while (std::ssize(values) < count) values.push_back(values.back() * base);
    return values;
  }

  /// Along the last axis, which is padded with zeros to whole groups.
  [[nodiscard]] term joined(const term& digits) const {
    if (count == 1) return digits;
    const term size = count_of(digits, {-1});
    const term missing = folded((size + (count - 1)) / count * count - size);
    const term amounts = size_list({numbers(digits, ints((2 * digits.shape().rank()) - 1, 0)), missing});
    const term groups = split_axis(make<o::pad>(digits, amounts), -1, {-1, count});
    return reduce<o::reduce_sum>(groups * place_values(), {rank_of(digits)}, false);
  }

  [[nodiscard]] term parted(const term& whole) const {
    if (count == 1) return whole;
    const std::int64_t rank = rank_of(whole);
    return merge_axes(make<o::mod>(unsqueeze(whole, {rank}) / place_values(), base), rank - 1, rank + 1);
  }
};

inline outcome packing(const site& op) {
  using tag = o::pack;
  const std::int64_t* bits = op.root().find(tag::bits);
  const bool is_stated =
      bits != nullptr ? *bits >= 1 && *bits <= 8
                      : op.root().find(tag::radix) != nullptr && op.root().find(tag::group_size) != nullptr;
  if (!is_stated || rank_of(op.in()) < 1) return refuse("it has no rows of codes");
  const digit_group codes = bits != nullptr ? digit_group{std::int64_t{1} << *bits, 1}
                                            : digit_group{op[tag::radix], op[tag::group_size]};
  const bool is_sound = codes.base >= 2 && codes.count >= 1 && codes.count < 64;
  const auto range =
      is_sound ? checked_product(ints(static_cast<std::size_t>(codes.count), codes.base)) : std::nullopt;
  if (!range) return refuse("its groups do not fit in int64");
  const digit_group group{2,
                          static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(*range - 1)))};
  const bool packs = is<tag>(op.root());
  const digit_group word{2, bit_width((packs ? op.out() : op.in()).element())};
  if (word.count == 0) return refuse("the type of its words is unknown");
  const term rows = move_axis(cast(op.in(), element_type::i64), op[tag::axis], -1);
  const term y = packs ? word.joined(group.parted(codes.joined(rows)))
                       : slice(codes.parted(group.joined(word.parted(rows))), -1, numbers(rows, {0}),
                               unsqueeze(op.in(1), {0}));
  return op.become(cast(move_axis(y, -1, op[tag::axis]), op.out().element()));
}

inline constexpr std::array packing_rules{rule<o::pack, o::unpack>(ranked<packing>)};

}  // namespace decompositions

namespace passes {
struct decompose_packing;
}

template <>
struct pass<passes::decompose_packing> : decomposition {
  static constexpr const auto& rules = decompositions::packing_rules;
};

}  // namespace regraft
