// One node with its axes in another order: whether it can be so, and making it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "regraft/passes/helpers/elementwise.hpp"
#include "regraft/passes/helpers/reshaping.hpp"
#include "regraft/passes/helpers/weights.hpp"
#include "regraft/passes/layout/views.hpp"

namespace regraft::layouts {

inline bool is_onnx_reshape(node subject) {
  return subject.has(trait::reshape_like) && subject.op().domain.empty();
}

/// The op's axes are the shortest runs of axes that hold the same elements on both sides. An axis of size 1
/// between two runs belongs to its own side alone.
inline std::optional<axis_map> map_of_reshape(const shape& from, const shape& to) {
  if (!from.has_rank() || !to.has_rank()) return std::nullopt;
  axis_map map{.inputs = {{}}, .outputs = {{}}, .keeps_bits = true};
  ints& before = map.inputs.front();
  ints& after = map.outputs.front();
  const auto add_run = [&](std::size_t taken, std::size_t given) {
    before.insert(before.end(), taken, static_cast<std::int64_t>(map.rank));
    after.insert(after.end(), given, static_cast<std::int64_t>(map.rank++));
  };
  const auto add_shortest_run = [&] {
    const auto left = std::span(from.sizes()).subspan(before.size());
    const auto right = std::span(to.sizes()).subspan(after.size());
    if (!right.empty() && right[0] == 1) return add_run(0, 1), true;
    if (!left.empty() && left[0] == 1) return add_run(1, 0), true;
    dims products;
    dim held = 1;
    for (std::size_t taken = 0; taken < left.size(); ++taken) {
      held *= left[taken];
      for (std::size_t given = 0; given < right.size(); ++given) {
        if (given == products.size())
          products.push_back(given == 0 ? right[0] : products.back() * right[given]);
        if (held == products[given]) return add_run(taken + 1, given + 1), true;
      }
    }
    return false;
  };
  while (before.size() < from.rank() || after.size() < to.rank()) {
    if (!add_shortest_run()) return std::nullopt;
  }
  return map;
}

inline std::optional<axis_map> map_of(node subject) {
  if (const axis_rule rule = subject.description().map_axes) return rule(subject);
  if (subject.output_count() != 1 || !subject.operand(0) || subject.has_bodies()) return std::nullopt;
  if (is_onnx_reshape(subject)) return map_of_reshape(subject.operand(0).shape(), subject.out().shape());
  if (!subject.has(trait::elementwise | trait::pure)) return std::nullopt;
  std::optional<axis_map> map = axis_map::broadcasting(subject, subject.input_count());
  if (map) map->keeps_bits = !helpers::may_round_by_layout(subject);
  return map;
}

/// Whether a pass may put a permuted copy in the place of the operand, at no cost when the model runs.
inline bool is_free_constant(const out_port& operand) {
  return is<builtin_ops::constant>(operand) && helpers::may_change(operand) &&
         bit_width(operand.element()) > 0;
}

class reordering {
 public:
  /// The one under which the node has `wanted` as the `perm` of a port, if it can work so. The op's axes that
  /// the port lacks keep their places.
  static std::optional<reordering> of(node subject, bool is_input, std::size_t index, const ints& wanted) {
    std::optional<axis_map> map = map_of(subject);
    if (!map) return std::nullopt;
    map->inputs.resize(subject.input_count());
    map->outputs.resize(subject.output_count());
    const ints axes = (is_input ? map->inputs : map->outputs)[index];
    if (axes.size() != wanted.size()) return std::nullopt;
    ints moved = permuted(axes, wanted);
    moved.erase(std::unique(moved.begin(), moved.end()), moved.end());
    ints places = moved;
    std::ranges::sort(places);
    if (std::ranges::adjacent_find(places) != places.end()) return std::nullopt;
    ints order = axis_range(0, map->rank);
    for (std::size_t step = 0; step < moved.size(); ++step)
      order.at(static_cast<std::size_t>(places[step])) = moved[step];
    reordering found(subject, std::move(*map), std::move(order));
    if (found.order_of(axes) != wanted || !found.is_possible()) return std::nullopt;
    return found;
  }

  [[nodiscard]] node subject() const { return subject_; }
  [[nodiscard]] bool keeps_bits() const { return map_.keeps_bits; }

  /// The `perm` that gives the new node's port from the old one's. Empty for a port that stays as it is.
  [[nodiscard]] ints input_order(std::size_t index) const { return order_of(map_.inputs[index]); }
  [[nodiscard]] ints output_order(std::size_t index) const { return order_of(map_.outputs[index]); }

  /// Whether the new node needs the input's value in another layout, or may.
  [[nodiscard]] bool converts(std::size_t input) const {
    return !map_.inputs[input].empty() && !is_free_constant(subject_.operand(input));
  }

  /// How many nodes `make` adds beside the new one.
  [[nodiscard]] std::int64_t extra_nodes() const {
    std::int64_t count = std::ranges::count_if(map_.settings, [&](const axis_setting& setting) {
      return setting.holds == axis_setting::form::per_axis && setting.attribute.empty() &&
             !subject_.operand(setting.input).value();
    });
    for (std::size_t index = 0; index < map_.inputs.size(); ++index)
      count += converts(index) && !gaps_in(index).empty() ? 1 : 0;
    return count;
  }

  /// Makes the new node from `operands`, in which each that it `converts` is in its new order. Returns what
  /// stands for each output.
  [[nodiscard]] std::vector<out_port> make(rewriter& rw, std::vector<out_port> operands) const {
    for (std::size_t index = 0; index < map_.inputs.size(); ++index) {
      if (!map_.inputs[index].empty()) operands[index] = lined_up(rw, operands[index], index);
    }
    if (is_onnx_reshape(subject_)) {
      const auto [from, to] = reshaped_sizes();
      return {helpers::make_reshaped(rw, operands[0], from, to)};
    }
    std::vector<attribute> changed;
    for (const axis_setting& setting : map_.settings) {
      if (!setting.attribute.empty()) {
        changed.push_back({std::string(setting.attribute), new_attribute(setting)});
      } else {
        operands.resize(std::max(operands.size(), setting.input + 1));
        operands[setting.input] = new_input(rw, setting);
      }
    }
    const std::vector<out_port> outputs = rw.make_like(subject_, operands, changed).producer().outputs();
    for (const out_port& output : outputs) {
      const out_port old = subject_.out(output.index());
      // An op without a shape rule has only what was vouched for it.
      if (output.shape().has_rank() || !old.shape().has_rank()) continue;
      const ints order = output_order(output.index());
      output.vouch(
          tensor_type(old.element(), order.empty() ? old.shape() : permuted(old.shape().sizes(), order)));
    }
    return outputs;
  }

 private:
  reordering(node subject, axis_map map, ints order)
      : subject_(subject),
        map_(std::move(map)),
        order_(std::move(order)),
        places_(inverse_permutation(order_)) {}

  [[nodiscard]] ints order_of(const ints& axes) const {
    const ints places = permuted(places_, axes);
    ints order = axis_range(0, axes.size());
    std::ranges::sort(order, {}, [&](std::int64_t axis) {
      return std::pair(places[static_cast<std::size_t>(axis)], axis);
    });
    return order;
  }

  [[nodiscard]] std::pair<shape, shape> reshaped_sizes() const {
    return {permuted(subject_.operand(0).shape().sizes(), input_order(0)),
            permuted(subject_.out().shape().sizes(), output_order(0))};
  }

  [[nodiscard]] bool is_possible() const {
    for (std::size_t axis = map_.rank - std::min(map_.fixed_at_back, map_.rank); axis < map_.rank; ++axis) {
      if (std::cmp_not_equal(order_[axis], axis)) return false;
    }
    // Runtimes transpose only the usual types.
    const auto fits = [](const out_port& value, const ints& axes) {
      return value && value.shape().has_rank(axes.size()) &&
             (is_computable(value.element()) || is_free_constant(value));
    };
    for (std::size_t index = 0; index < map_.inputs.size(); ++index) {
      if (!map_.inputs[index].empty() && !fits(subject_.operand(index), map_.inputs[index])) return false;
    }
    for (std::size_t index = 0; index < map_.outputs.size(); ++index) {
      if (!map_.outputs[index].empty() && !fits(subject_.out(index), map_.outputs[index])) return false;
    }
    if (!is_onnx_reshape(subject_)) return map_.accepts == nullptr || map_.accepts(subject_, order_);
    const auto [from, to] = reshaped_sizes();
    return from == to || helpers::constant_target(from, to) || helpers::extra_unit_axes(from, to) ||
           helpers::extra_unit_axes(to, from);
  }

  /// Where an input that is broadcast needs new axes of size 1, so that its own meet the op's.
  [[nodiscard]] ints gaps_in(std::size_t input) const {
    if (!map_.broadcasts) return {};
    const ints taken = permuted(places_, map_.inputs[input]);
    const std::int64_t first = std::ranges::min(taken);
    ints gaps;
    for (const std::int64_t place : axis_range(first, map_.rank)) {
      if (std::ranges::find(taken, place) == taken.end()) gaps.push_back(place - first);
    }
    return gaps;
  }

  [[nodiscard]] out_port lined_up(rewriter& rw, const out_port& operand, std::size_t input) const {
    const ints gaps = gaps_in(input);
    if (converts(input))
      return gaps.empty() ? operand : make_with_axes<onnx_ops::unsqueeze>(rw, operand, gaps);
    const tensor moved = transposed(operand.value(), input_order(input));
    ints extents = moved.extents();
    for (const std::int64_t gap : gaps) extents.insert(extents.begin() + gap, 1);
    return rw.constant(moved.reshaped(std::move(extents)));
  }

  /// For a list of `length` entries that go by axis, where each new one comes from.
  [[nodiscard]] ints entry_order(std::size_t length) const {
    ints entries;
    while (entries.size() < length) {
      const std::int64_t start = std::ssize(entries);
      for (const std::int64_t axis : order_) entries.push_back(start + axis);
    }
    return entries;
  }

  [[nodiscard]] attribute_value new_attribute(const axis_setting& setting) const {
    if (setting.holds == axis_setting::form::axes) return permuted(places_, setting.axes);
    if (setting.holds == axis_setting::form::axis) return permuted(places_, setting.axes).at(0);
    const attribute* old = subject_.find(setting.attribute);
    if (old == nullptr) fail("its axis map names the attribute '", setting.attribute, "', which it lacks");
    if (const auto* whole = std::get_if<ints>(&old->value))
      return permuted(*whole, entry_order(whole->size()));
    const auto& fractions = std::get<floats>(old->value);
    return permuted(fractions, entry_order(fractions.size()));
  }

  [[nodiscard]] out_port new_input(rewriter& rw, const axis_setting& setting) const {
    if (setting.holds != axis_setting::form::per_axis) {
      const ints extents =
          setting.holds == axis_setting::form::axis ? ints{} : ints{std::ssize(setting.axes)};
      return rw.constant(make_tensor(setting.element, extents, permuted(places_, setting.axes)));
    }
    const out_port list = subject_.operand(setting.input);
    const ints entries = entry_order(static_cast<std::size_t>(list.shape()[0].value()));
    if (!list.value()) return rw.make<onnx_ops::gather>(list, entries);
    const auto picked = [&](const auto& values) {
      return rw.constant(make_tensor(list.element(), list.value().extents(), permuted(values, entries)));
    };
    return is_floating(list.element()) ? picked(to_vector<double>(list.value()))
                                       : picked(to_vector<std::int64_t>(list.value()));
  }

  node subject_;
  axis_map map_;
  /// For each place, the op's axis that comes to lie there; and for each axis, its place.
  ints order_;
  ints places_;
};

}  // namespace regraft::layouts
