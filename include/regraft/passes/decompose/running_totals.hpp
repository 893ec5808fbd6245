// CumSum, CumProd and LogCumSumExp  ->  log2(n) shifts along a static axis, or else one masked reduction
//
// The masked reduction takes n times the memory of its operand.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// What the three ops differ in.
class running_total {
 public:
  explicit running_total(const site& op) : op_(op) {}

  [[nodiscard]] std::optional<std::int64_t> axis() const {
    const auto given = is_log() ? ints{op_[o::log_cum_sum_exp::axis]} : op_.in(1).known().integers();
    const auto found =
        given && given->size() == 1 ? normalize_axis(given->front(), op_.in().shape().rank()) : std::nullopt;
    return found ? std::optional(static_cast<std::int64_t>(*found)) : std::nullopt;
  }

  [[nodiscard]] double neutral() const {
    return is_log() ? -infinity : (is<o::cum_prod>(op_.root()) ? 1 : 0);
  }

  [[nodiscard]] term combined(const term& a, const term& b) const {
    if (is_log()) return reduced(concat({unsqueeze(a, {0}), unsqueeze(b, {0})}), 0);
    return is<o::cum_prod>(op_.root()) ? a * b : a + b;
  }

  [[nodiscard]] term reduced(const term& x, std::int64_t axis) const {
    if (is_log()) return reduce<o::reduce_log_sum_exp>(x, {axis}, false);
    return is<o::cum_prod>(op_.root()) ? reduce<o::reduce_prod>(x, {axis}, false)
                                       : reduce<o::reduce_sum>(x, {axis}, false);
  }

 private:
  [[nodiscard]] bool is_log() const { return is<o::log_cum_sum_exp>(op_.root()); }

  site op_;
};

inline outcome total_by_doubling(const site& op) {
  const running_total total(op);
  const auto axis = total.axis();
  const auto size = axis ? op.in().shape()[*axis].constant() : std::nullopt;
  if (!size) return refuse("its axis, or the size of that, is not static");
  const bool backward = op[o::cum_sum::reverse] != 0;
  const auto shifted = [&](const term& x, std::int64_t distance) {
    ints amounts(2 * x.shape().rank(), 0);
    amounts[static_cast<std::size_t>(*axis + (backward ? rank_of(x) : 0))] = distance;
    const term longer = pad(x, amounts, total.neutral());
    return backward ? slice(longer, *axis, distance, open_end) : slice(longer, *axis, 0, *size);
  };
  term y = op[o::cum_sum::exclusive] != 0 ? shifted(widened(op.in()), 1) : widened(op.in());
  for (std::int64_t distance = 1; distance < *size; distance *= 2)
    y = total.combined(y, shifted(y, distance));
  return op.become(cast(y, op.in().element()));
}

inline outcome total_by_mask(const site& op) {
  constexpr std::int64_t most_copies = 64;
  const running_total total(op);
  const auto axis = total.axis();
  if (!axis) return refuse("its axis is unknown");
  if (op.in().shape()[*axis].constant() > most_copies) return refuse("shifts need less memory");
  const term x = widened(op.in());
  const term source = coordinates(x, *axis);
  const term result = unsqueeze(source, {1});
  const bool backward = op[o::cum_sum::reverse] != 0;
  const term earlier = backward ? result : source;
  const term later = backward ? source : result;
  const term terms = unsqueeze(x, {*axis});
  const term masked = op[o::cum_sum::exclusive] != 0 ? select(later > earlier, terms, total.neutral())
                                                     : select(earlier > later, total.neutral(), terms);
  return op.become(cast(total.reduced(masked, *axis + 1), op.in().element()));
}

inline constexpr std::array running_total_rules{
    rule<o::cum_prod, o::cum_sum, o::log_cum_sum_exp>(ranked<total_by_doubling>),
    rule<o::cum_prod, o::cum_sum, o::log_cum_sum_exp>(ranked<total_by_mask>),
};

}  // namespace decompositions

namespace passes {
struct decompose_running_totals;
}

template <>
struct pass<passes::decompose_running_totals> : decomposition {
  static constexpr const auto& rules = decompositions::running_total_rules;
};

}  // namespace regraft
