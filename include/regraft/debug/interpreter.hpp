// Runs a graph with its dialect's evaluators. It is for checking rewrites, and is in no hurry.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/ops.hpp"

namespace regraft {

/// What to make a graph's inputs from. The same recipe gives the same inputs everywhere.
struct input_recipe {
  std::uint32_t seed = 1;
  /// Values for named sizes.
  std::map<std::string, std::int64_t, std::less<>> sizes{};
  /// For the other named sizes, and for unknown ones.
  std::int64_t default_size = 2;
};

/// A tensor for each parameter of the main body: its default if it has one, else floats in [-2, 2) or
/// integers 0 and 1. Null for a parameter that is no tensor of known type and rank.
inline tensors make_inputs(const graph& whole, const input_recipe& recipe = {}) {
  std::mt19937 random(recipe.seed);
  const auto size_named = [&](std::string_view name) {
    const auto found = recipe.sizes.find(name);
    return found != recipe.sizes.end() ? found->second : recipe.default_size;
  };
  tensors inputs;
  for (const node parameter : whole.main().parameters()) {
    const facts& known = parameter.out().known();
    inputs.push_back(parameter[builtin_ops::parameter::default_value]);
    if (inputs.back() || known.kind != value_kind::tensor || !is_computable(known.element) || !known.shape.has_rank()) continue;
    ints extents;
    for (const dim& size : known.shape) extents.push_back(substitute(size, size_named).constant().value_or(recipe.default_size));
    std::vector<double> values(static_cast<std::size_t>(checked_product(extents).value_or(0)));
    for (double& value : values) {
      value = is_floating(known.element) ? (static_cast<double>(random()) * 0x1p-30) - 2 : static_cast<double>(random() % 2);
    }
    inputs.back() = make_tensor(known.element, std::move(extents), values);
  }
  return inputs;
}

/// Says how `found` departs from `expected`, or nothing if it does not. Floats may differ by `tolerance`
/// times the sum of their own size and the tensor's typical one.
inline std::optional<std::string> difference(const tensor& expected, const tensor& found, double tolerance) {
  if (expected == found) return std::nullopt;
  if (!expected || !found || expected.element() != found.element() || expected.extents() != found.extents() ||
      !is_floating(expected.element()) || !is_computable(expected.element())) {
    return message("expected ", expected, ", found ", found);
  }
  const std::vector<double> wanted = to_vector<double>(expected);
  const std::vector<double> got = to_vector<double>(found);
  // Masks hold huge numbers, which would hide every other difference.
  constexpr double most_typical = 100;
  double typical = 0;
  for (const double value : wanted) typical += std::abs(value) < most_typical ? std::abs(value) / static_cast<double>(wanted.size()) : 0;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const bool same = wanted[index] == got[index] || (std::isnan(wanted[index]) && std::isnan(got[index]));
    const bool close = std::isfinite(wanted[index]) && std::abs(wanted[index] - got[index]) <= tolerance * (std::abs(wanted[index]) + typical);
    if (!same && !close) return message("element ", index, " should be ", wanted[index], ", but is ", got[index]);
  }
  return std::nullopt;
}

/// Holds a value for each output that it has computed. Of control flow it knows If alone.
class interpreter {
 public:
  /// Returns the values of the body's results. One is null if it needs an op that cannot be evaluated.
  tensors run(body scope, const tensors& arguments) {
    const std::vector<node> parameters = scope.parameters();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      values_[parameters[index].out()] = index < arguments.size() ? arguments[index] : tensor();
    }
    for (const node member : scope.nodes()) {
      if (!member.is<builtin_ops::parameter>()) compute(member);
    }
    tensors returned;
    for (const node result : scope.results()) returned.push_back((*this)[result.operand(0)]);
    return returned;
  }

  /// Computes a node's outputs anew from the values held for its inputs.
  void compute(node subject) {
    tensors found = outputs_of(subject).value_or(tensors{});
    found.resize(subject.output_count());
    for (std::size_t index = 0; index < found.size(); ++index) values_[subject.out(index)] = std::move(found[index]);
  }

  /// Null if the value was not, or could not be, computed.
  [[nodiscard]] tensor operator[](const out_port& value) const {
    const auto found = values_.find(value);
    return found != values_.end() ? found->second : tensor();
  }

 private:
  std::optional<tensors> outputs_of(node subject) {
    if (subject.is<builtin_ops::constant>()) return tensors{subject[builtin_ops::constant::value]};
    tensors inputs;
    for (const out_port& operand : subject.operands()) {
      inputs.push_back((*this)[operand]);
      if (operand && !inputs.back()) return std::nullopt;
    }
    if (subject.is<onnx_ops::if_>() && inputs.size() == 1 && inputs[0] && inputs[0].size() == 1) {
      return run(subject.find_body(to_scalar<bool>(inputs[0]) ? onnx_ops::if_::then_branch : onnx_ops::if_::else_branch), {});
    }
    return evaluate(subject, inputs);
  }

  std::unordered_map<out_port, tensor> values_;
};

}  // namespace regraft
