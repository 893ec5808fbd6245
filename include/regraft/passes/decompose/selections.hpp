// Where and Pad  ->  Gather and Concat, which move elements without computing on them
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// Both choices go into one table. It is their places in it that are broadcast and chosen among.
inline outcome where_as_gather(const site& op) {
  const auto flat = [](const term& x) { return merge_axes(x, 0, rank_of(x)); };
  const term yes = flat(op.in(1));
  const term no = flat(op.in(2));
  const term yes_places = reshape_like(positions(yes, 0) + size_of(no, 0), op.in(1));
  const term no_places = reshape_like(positions(no, 0), op.in(2));
  return op.become(
      gather(concat({no, yes}), no_places + cast(op.in(), element_type::i64) * (yes_places - no_places)));
}

/// `x` with `before` and `after` copies of the scalar `fill` along `axis`.
inline term with_borders(const term& x, std::int64_t axis, std::int64_t before, std::int64_t after,
                         const term& fill) {
  const auto border = [&](std::int64_t width) {
    return make<o::expand>(
        fill, size_list({sizes_of(x, 0, axis), numbers(x, {width}), sizes_of(x, axis + 1, rank_of(x))}));
  };
  std::vector<term> parts{x};
  if (before > 0) parts.insert(parts.begin(), border(before));
  if (after > 0) parts.push_back(border(after));
  return concat(parts, axis);
}

/// The element that stands at each of `places`, which may lie outside an axis of `size`.
inline term padded_places(std::string_view mode, const term& places, const term& size) {
  if (mode == "edge") return min(max(places, 0), size - 1);
  if (mode == "wrap") return make<o::mod>(places, size);
  const term period = max(size * 2 - 2, 1);
  const term phase = make<o::mod>(places, period);
  return min(phase, period - phase);
}

inline outcome pad_by_axis(const site& op) {
  const auto amounts = onnx_semantics::constant_pads(op.root());
  if (!amounts) return refuse("its amounts are not constant");
  const std::string_view mode = op[o::pad::mode];
  if (mode != "constant" && mode != "edge" && mode != "wrap" && mode != "reflect")
    return refuse("its mode is unknown");
  const tensor stated = onnx_semantics::pad_fill(op.root());
  if (!op.in(2) && !stated) return refuse("its elements have no known zero");
  const term fill = op.in(2) ? as_scalar(op.in(2)) : op.constant(stated);
  term y = op.in();
  for (std::int64_t axis = 0; axis < rank_of(y); ++axis) {
    const std::int64_t before = (*amounts)[static_cast<std::size_t>(axis)];
    const std::int64_t after = (*amounts)[static_cast<std::size_t>(axis + rank_of(y))];
    if (before < 0 || after < 0) return refuse("it crops");
    if (before == 0 && after == 0) continue;
    const term size = size_of(y, axis);
    y = mode == "constant"
            ? with_borders(y, axis, before, after, fill)
            : gather(y, padded_places(mode, counting(folded(size + (before + after))) - before, size), axis);
  }
  return op.become(y);
}

inline constexpr std::array selection_rules{
    rule<o::pad>(ranked<pad_by_axis>),
    rule<o::where>(ranked<where_as_gather>),
};

}  // namespace decompositions

namespace passes {
struct decompose_selections;
}

template <>
struct pass<passes::decompose_selections> : decomposition {
  static constexpr const auto& rules = decompositions::selection_rules;
};

}  // namespace regraft
