// Has a model do its own preprocessing. fold_preprocessing.hpp then folds that into its weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "regraft/core/axis_map.hpp"
#include "regraft/core/graph.hpp"
#include "regraft/dialects/onnx/ops.hpp"

namespace regraft {

/// The new model reverses the channels of its input, subtracts the mean, and divides by the scale.
struct preprocessing {
  bool reverse_channels = false;
  /// Each is empty, one number for all channels, or one for each, in the order that the old model takes.
  std::vector<double> mean{};
  std::vector<double> scale{};
  /// It may count from the back. Single numbers need none.
  std::optional<std::int64_t> channel_axis{};

  [[nodiscard]] bool goes_by_channel() const {
    return reverse_channels || mean.size() > 1 || scale.size() > 1;
  }
};

struct channel_place {
  std::int64_t axis;
  dim count;
};

/// Where the first convolution has an input's channels, if only Transposes, Pads and elementwise ops lead
/// there.
inline std::optional<channel_place> channels_by_convolution(const out_port& input) {
  namespace o = onnx_ops;
  constexpr std::size_t most_visited = 64;
  const std::size_t rank = input.producer()[builtin_ops::parameter::type].shape.sizes().size();
  std::vector<std::pair<out_port, ints>> reached{{input, axis_range(0, rank)}};
  for (std::size_t next = 0; next < std::min(reached.size(), most_visited) && rank > 2; ++next) {
    const auto [value, order] = reached[next];
    for (const in_port& use : value.destinations()) {
      const node reader = use.consumer();
      if (reader.is<o::conv>() && use.index() == 0 && reader.operand(1) &&
          reader.operand(1).shape().has_rank(rank))
        return channel_place{order[1], reader.operand(1).shape()[1] * reader[o::conv::group]};
      if (reader.is<o::transpose>() && std::ranges::is_permutation(reader[o::transpose::perm], order))
        reached.emplace_back(reader.out(), permuted(order, reader[o::transpose::perm]));
      if (reader.output_count() == 1 && (reader.has(trait::elementwise) || reader.is<o::identity, o::pad>()))
        reached.emplace_back(reader.out(), order);
    }
  }
  return std::nullopt;
}

/// The axes of an input that may hold `count` channels: the one that a convolution says, or else those of
/// that size among the usual places.
inline ints likely_channel_axes(const out_port& input, std::int64_t count) {
  if (const auto convolved = channels_by_convolution(input)) return {convolved->axis};
  const shape& sizes = input.producer()[builtin_ops::parameter::type].shape;
  const std::int64_t rank = std::ssize(sizes.sizes());
  ints axes = axis_range(0, rank);
  std::erase_if(axes, [&](std::int64_t axis) {
    const bool is_usual = axis == 1 || axis == rank - 1 || (axis == 0 && rank == 3 && sizes[1] != count);
    return !is_usual || sizes[axis] != count;
  });
  return axes;
}

namespace preprocess {

/// A constant of the input's type that broadcasts along the channels.
inline tensor per_channel(const value_type& input, std::size_t axis, const std::vector<double>& values,
                          std::string_view what) {
  if (!is_floating(input.element) || !is_computable(input.element))
    fail("a ", what, " needs an input of floats, and this one is ", input);
  ints extents;
  if (values.size() > 1) {
    if (provably_different(input.shape[axis], std::ssize(values)))
      fail("the ", what, " has ", values.size(), " values, but ", input, " has ", input.shape[axis],
           " channels on axis ", axis);
    extents.assign(input.shape.rank() - axis, 1);
    extents.front() = std::ssize(values);
  }
  const tensor stored = make_tensor(input.element, extents, values);
  if (!all_elements(stored, [](double value) { return std::isfinite(value); }))
    fail("the ", what, " ", values, " is not finite in ", input.element);
  return stored;
}

/// The input's type, with a number for its channels if its convolution or a list of values gives one.
inline value_type with_channels_counted(const out_port& input, std::size_t axis, const preprocessing& steps) {
  value_type type = input.producer()[builtin_ops::parameter::type];
  if (!steps.goes_by_channel() || type.shape[axis].is_constant()) return type;
  dims sizes = type.shape.sizes();
  const auto convolved = channels_by_convolution(input);
  if (convolved && std::cmp_equal(convolved->axis, axis) && convolved->count.is_constant()) {
    sizes[axis] = convolved->count;
  } else if (steps.mean.size() > 1 || steps.scale.size() > 1) {
    sizes[axis] = std::max(std::ssize(steps.mean), std::ssize(steps.scale));
  }
  type.shape = std::move(sizes);
  return type;
}

}  // namespace preprocess

/// `input` is a parameter of the main body. On an error the graph is as it was.
inline void add_preprocessing(const out_port& input, const preprocessing& steps) {
  namespace o = onnx_ops;
  const error_context where([&] { return message("the input '", input.name(), "'"); });
  value_type type = input.producer()[builtin_ops::parameter::type];
  if (input.any_destination([&](const in_port& use) {
        return use.consumer().is<builtin_ops::result>() && use.consumer().name() == input.name();
      }))
    fail("it is an output too, which would then need another name");
  if (input.producer()[builtin_ops::parameter::default_value])
    fail("it has a default, which would change its meaning");
  const auto axis =
      steps.channel_axis ? normalize_axis(*steps.channel_axis, type.shape.sizes().size()) : std::nullopt;
  if (steps.channel_axis && !axis) fail(type, " has no axis ", *steps.channel_axis);
  if (steps.goes_by_channel() && !axis) fail("the axis of its channels is not given");
  const std::size_t place = axis.value_or(0);
  type = preprocess::with_channels_counted(input, place, steps);
  const tensor mean =
      steps.mean.empty() ? tensor() : preprocess::per_channel(type, place, steps.mean, "mean");
  const tensor scale =
      steps.scale.empty() ? tensor() : preprocess::per_channel(type, place, steps.scale, "scale");
  if (scale && !all_elements(scale, [](double value) { return value != 0; }))
    fail("a scale of 0 cannot be divided by");
  if (steps.reverse_channels && type.shape[place].constant().value_or(0) < 2)
    fail("to be reversed, its channels must be a fixed number from 2 up, and are ", type.shape[place],
         ": fix its shape");

  const body main = input.producer().scope();
  connection readers = input.get_connection();
  out_port value = input;
  if (steps.reverse_channels) {
    ints indices = axis_range(0, type.shape[place].value());
    std::ranges::reverse(indices);
    value = main.add<o::gather>({value, main.add_constant(make_tensor(indices))},
                                o::gather::axis = static_cast<std::int64_t>(place))
                .out();
  }
  if (mean) value = main.add<o::sub>({value, main.add_constant(mean)}).out();
  if (scale) value = main.add<o::div>({value, main.add_constant(scale)}).out();
  readers.set_source(value);
}

}  // namespace regraft
