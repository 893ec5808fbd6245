// A tensor of any rank, held in one of a low rank with the same elements in the same order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "regraft/passes/formulas.hpp"

namespace regraft::decompositions {

struct flat_tensor {
  /// Axes that become one.
  using group = std::vector<std::size_t>;

  term data;
  /// Of each axis, as a vector of one element.
  std::vector<term> sizes;

  /// Holds a value that is of low rank, or a constant.
  static flat_tensor of(const term& x) {
    flat_tensor made{x.value() ? formulas::in_place_of(x, x.value().reshaped({x.value().size()})) : x, {}};
    for (std::int64_t axis = 0; axis < rank_of(x); ++axis) made.sizes.push_back(sizes_of(x, axis, axis + 1));
    return made;
  }

  static group range(std::size_t first, std::size_t end) {
    group axes;
    for (; first < end; ++first) axes.push_back(first);
    return axes;
  }

  [[nodiscard]] std::size_t rank() const { return sizes.size(); }

  [[nodiscard]] term count(const group& axes) const {
    std::int64_t fixed = 1;
    std::optional<term> total;
    for (const std::size_t axis : axes) {
      if (const auto known = sizes[axis].known().integers()) {
        fixed = checked_multiply(fixed, known->at(0)).value_or(0);  // Only an empty tensor can overflow.
      } else {
        total = total ? *total * sizes[axis] : sizes[axis];
      }
    }
    return !total ? numbers(data, {fixed}) : fixed == 1 ? *total : *total * fixed;
  }

  /// With an axis for each group. The groups must list the axes in the order in which `data` has them.
  [[nodiscard]] term view(const std::vector<group>& groups) const {
    if (groups.empty()) return reshape(data, {});
    std::vector<term> counts;
    counts.reserve(groups.size());
    for (const group& axes : groups) counts.push_back(count(axes));
    return reshape_by(data, formulas::size_list(counts));
  }

  /// In three axes: those before `first`, those up to `end`, and the rest.
  [[nodiscard]] term around(std::size_t first, std::size_t end) const {
    return view({range(0, first), range(first, end), range(end, rank())});
  }

  [[nodiscard]] term whole() const {
    std::vector<group> groups;
    for (std::size_t axis = 0; axis < rank(); ++axis) groups.push_back({axis});
    return view(groups);
  }

  /// What an op made of `around(axis, axis + 1)`, where it changed no size but the middle one.
  [[nodiscard]] flat_tensor with_axis(std::size_t axis, const term& result) const {
    flat_tensor made{result, sizes};
    made.sizes[axis] = sizes_of(result, 1, 2);
    return made;
  }

  [[nodiscard]] flat_tensor with_rank(std::size_t wanted) const {
    flat_tensor made = *this;
    made.sizes.insert(made.sizes.begin(), wanted - rank(), numbers(data, {1}));
    return made;
  }

  /// As a Tile along one axis.
  [[nodiscard]] flat_tensor repeated(std::size_t axis, const term& times) const {
    const term one = numbers(data, {1});
    flat_tensor made{
        formulas::make<onnx_ops::expand>(around(axis, axis), formulas::size_list({one, times, one})), sizes};
    made.sizes[axis] = sizes[axis].known().integers() == ints{1} ? times : folded(sizes[axis] * times);
    return made;
  }

  /// By Transposes of at most `most` axes, which is at least 3.
  [[nodiscard]] flat_tensor transposed(const group& order, std::size_t most) const {
    const auto is_unit = [&](std::size_t axis) { return sizes[axis].known().integers() == ints{1}; };
    group now = range(0, rank());
    group wanted = order;
    std::erase_if(now, is_unit);
    std::erase_if(wanted, is_unit);
    flat_tensor moved = *this;
    // Each step brings one more run to its place: with four axes to the front, and with three to the back.
    const std::vector<group> all = runs_of(wanted, now);
    for (std::size_t step = 0, placed = 0; now != wanted; placed += all[step++].size()) {
      group next = now;
      const auto run = std::ranges::find(next, all[step].front());
      const auto end = run + std::ssize(all[step]);
      if (most > 3) std::rotate(next.begin() + static_cast<std::ptrdiff_t>(placed), run, end);
      if (most == 3) std::rotate(run, end, next.end());
      if (runs_of(wanted, now).size() <= most) next = wanted;
      moved.rearrange(now, next);
      now = next;
    }
    for (std::size_t axis = 0; axis < rank(); ++axis) moved.sizes[axis] = sizes[order[axis]];
    return moved;
  }

 private:
  /// `order`, cut into the longest pieces that `other` has too.
  static std::vector<group> runs_of(const group& order, const group& other) {
    std::vector<group> runs;
    for (const std::size_t axis : order) {
      const auto place = std::ranges::find(other, axis);
      if (runs.empty() || place == other.begin() || *(place - 1) != runs.back().back()) runs.emplace_back();
      runs.back().push_back(axis);
    }
    return runs;
  }

  void rearrange(const group& from, const group& to) {
    if (from == to) return;
    const std::vector<group> before = runs_of(from, to);
    ints order;
    for (const group& run : runs_of(to, from))
      order.push_back(std::ranges::find(before, run) - before.begin());
    data = transpose(view(before), order);
  }
};

}  // namespace regraft::decompositions
