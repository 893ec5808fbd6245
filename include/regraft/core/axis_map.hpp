// How an op's axes run through its ports, so that a node can work on its operands in another layout.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {

/// An attribute, or else an input, that must change when the op's axes change places.
struct axis_setting {
  enum class form : std::uint8_t {
    /// One integer, which names an axis.
    axis,
    /// A list of integers, which name axes.
    axes,
    /// A list with an entry for each axis, or several such lists in a row, as a Pad has.
    per_axis,
  };

  form holds = form::axis;
  std::string_view attribute{};
  std::size_t input = 0;
  /// The axes that it names now, or means by being absent, counted from the front.
  ints axes{};
  /// Of an input that names axes.
  element_type element = element_type::i64;
};

/// The op has `rank` axes of its own. Putting them in another order puts those of each port in that order.
struct axis_map {
  std::size_t rank = 0;
  /// For each axis of a port, the op's axis. Neighbours that share one stay together. A port without entries
  /// is left as it is.
  std::vector<ints> inputs{};
  std::vector<ints> outputs{};
  std::vector<axis_setting> settings{};
  /// Whether an input with fewer axes than the op lines up with its last ones, as in NumPy.
  bool broadcasts = false;
  /// So many of the last axes must stay where they are.
  std::size_t fixed_at_back = 0;
  /// Whether the results are the same, bit for bit, in every order. Otherwise an exact run leaves the node.
  bool keeps_bits = false;
  /// Any further limit. Axis `i` of the new node is axis `order[i]` of the old one.
  bool (*accepts)(node, const ints& order) = nullptr;

  /// The first `input_count` inputs and all outputs have the axes of input 0. Nothing unless their ranks are
  /// known to be the same.
  static std::optional<axis_map> shared(node subject, std::size_t input_count = 1) {
    if (!subject.operand(0) || !subject.operand(0).shape().has_rank()) return std::nullopt;
    axis_map map{.rank = subject.operand(0).shape().rank()};
    const auto add = [&](std::vector<ints>& ports, const out_port& value) {
      const bool is_absent = !value || value.is_omitted();
      ports.push_back(is_absent ? ints() : axis_range(0, map.rank));
      return is_absent || value.shape().has_rank(map.rank);
    };
    for (std::size_t index = 0; index < input_count; ++index) {
      if (!add(map.inputs, subject.operand(index))) return std::nullopt;
    }
    for (const out_port& output : subject.outputs()) {
      if (!add(map.outputs, output)) return std::nullopt;
    }
    return map;
  }

  /// The first `input_count` inputs broadcast to the only output. Nothing unless all ranks are known.
  static std::optional<axis_map> broadcasting(node subject, std::size_t input_count) {
    if (subject.output_count() != 1 || !subject.out().shape().has_rank()) return std::nullopt;
    axis_map map{.rank = subject.out().shape().rank(), .broadcasts = true};
    map.outputs = {axis_range(0, map.rank)};
    for (std::size_t index = 0; index < input_count; ++index) {
      const shape sizes = subject.operand(index) ? subject.operand(index).shape() : shape::scalar();
      if (!sizes.has_rank() || sizes.rank() > map.rank) return std::nullopt;
      const bool is_one_number = std::ranges::all_of(sizes, [](const dim& size) { return size == 1; });
      map.inputs.push_back(is_one_number ? ints() : axis_range(map.rank - sizes.rank(), map.rank));
    }
    return map;
  }

  /// Adds an attribute that names one axis, which may count from the back. False if there is no such axis.
  [[nodiscard]] bool name_axis(std::string_view attribute, std::int64_t axis) {
    const auto from_front = normalize_axis(axis, rank);
    if (from_front)
      settings.push_back({.attribute = attribute, .axes = {static_cast<std::int64_t>(*from_front)}});
    return from_front.has_value();
  }
};

/// The `perm` of a Transpose from [batch, channels, ...] to [batch, ..., channels]. `rank` is at least 2.
inline ints channels_last_order(std::size_t rank) {
  ints order = axis_range(0, rank);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

/// The reverse of that.
inline ints channels_first_order(std::size_t rank) { return inverse_permutation(channels_last_order(rank)); }

/// Item `i` of the result is `items[order[i]]`, as for the sizes of a Transpose's output.
template <class Item>
std::vector<Item> permuted(const std::vector<Item>& items, const ints& order) {
  std::vector<Item> picked;
  picked.reserve(order.size());
  for (const std::int64_t index : order) picked.push_back(items.at(static_cast<std::size_t>(index)));
  return picked;
}

}  // namespace regraft
