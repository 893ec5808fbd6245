// Seeded inputs for a graph.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "regraft/core/graph.hpp"

namespace regraft {

/// What to make a graph's inputs from. The same recipe gives the same inputs everywhere.
struct input_recipe {
  std::uint32_t seed = 1;
  /// Values for named sizes. One outside the bounds of its size gives way to the nearer bound.
  std::map<std::string, std::int64_t, std::less<>> sizes{};
  /// For the other named sizes, and for unknown ones.
  std::int64_t default_size = 2;
  /// Floats lie between minus this and this. Integers are 0 or 1.
  double magnitude = 2;
};

namespace detail {

/// Null if the type cannot be computed with, or the tensor would be too large to be worth running.
inline tensor seeded_tensor(element_type element, ints extents, double magnitude, std::mt19937& random) {
  constexpr std::int64_t most_elements = std::int64_t{1} << 27;
  const auto count = checked_product(extents);
  if (!is_computable(element) || !count || *count > most_elements) return {};
  std::vector<double> values(static_cast<std::size_t>(*count));
  for (double& value : values) {
    value = is_floating(element) ? ((static_cast<double>(random()) * 0x1p-31) - 1) * magnitude
                                 : static_cast<double>(random() % 2);
  }
  return make_tensor(element, std::move(extents), values);
}

/// The recipe's value for each named size of the inputs, within its bounds. Inference may have found one size
/// to be a sum of others, which then shrink until it is within its bounds too.
inline std::map<std::string, std::int64_t, std::less<>> seeded_sizes(body main, const input_recipe& recipe) {
  std::map<std::string, std::int64_t, std::less<>> sizes = recipe.sizes;
  std::map<std::string, size_range, std::less<>> bounds;
  for (const node input : main.parameters()) {
    for (const dim& size : input[builtin_ops::parameter::type].shape) {
      const auto name = size.symbol_name();
      if (!name) continue;
      const size_range range = bounds[std::string(*name)] = bounds_of(size);
      std::int64_t& value = sizes.try_emplace(std::string(*name), recipe.default_size).first->second;
      value = std::max(range.least, std::min(value, range.most));
    }
  }
  const auto value_of = [&](const dim& size) {
    const auto lookup = [&](std::string_view name) {
      return sizes.try_emplace(std::string(name), recipe.default_size).first->second;
    };
    return substitute(size, lookup).constant().value_or(recipe.default_size);
  };
  const auto fit = [&](const dim& derived, std::int64_t most) {
    for (const auto& [name, range] : bounds) {
      const std::int64_t now = value_of(derived);
      if (now <= most) return;
      std::int64_t& value = sizes[name];
      const std::int64_t before = value++;
      const std::int64_t slope = value_of(derived) - now;
      value = slope > 0 ? std::max(range.least, before - ((now - most + slope - 1) / slope)) : before;
    }
  };
  for (const node input : main.parameters()) {
    const shape& declared = input[builtin_ops::parameter::type].shape;
    for (std::size_t axis = 0; axis < declared.sizes().size(); ++axis) {
      if (declared[axis].symbol_name()) fit(input.out().shape()[axis], bounds_of(declared[axis]).most);
    }
  }
  return sizes;
}

}  // namespace detail

/// A tensor for each parameter of the main body: its default if it has one. Null for a parameter that is no
/// tensor of known type and rank.
inline tensors make_inputs(const graph& whole, const input_recipe& recipe = {}) {
  std::mt19937 random(recipe.seed);
  const auto sizes = detail::seeded_sizes(whole.main(), recipe);
  const auto size_named = [&](std::string_view name) {
    const auto found = sizes.find(name);
    return found != sizes.end() ? found->second : recipe.default_size;
  };
  tensors inputs;
  for (const node parameter : whole.main().parameters()) {
    const facts& known = parameter.out().known();
    inputs.push_back(parameter[builtin_ops::parameter::default_value]);
    if (inputs.back() || known.kind != value_kind::tensor || !known.shape.has_rank()) continue;
    ints extents;
    for (const dim& size : known.shape)
      extents.push_back(substitute(size, size_named).constant().value_or(recipe.default_size));
    inputs.back() = detail::seeded_tensor(known.element, std::move(extents), recipe.magnitude, random);
  }
  return inputs;
}

}  // namespace regraft
