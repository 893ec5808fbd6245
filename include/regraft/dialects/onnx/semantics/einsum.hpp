// What an Einsum's equation says.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/dialects/onnx/semantics/op_view.hpp"

namespace regraft::detail::onnx_forms {

inline constexpr std::string_view ellipsis = "...";

/// With `unnamed` axes in place of the ellipsis.
inline std::optional<ints> term_labels(std::string term, std::int64_t unnamed) {
  const std::size_t gap = term.find(ellipsis);
  if (gap != std::string::npos) term.erase(gap, ellipsis.size());
  if (!std::ranges::all_of(term, [](char letter) { return letter >= 'A' && letter <= 'z'; }))
    return std::nullopt;
  ints labels(term.begin(), term.end());
  for (std::int64_t place = 1; gap != std::string::npos && place <= unnamed; ++place) {
    labels.insert(labels.begin() + static_cast<std::ptrdiff_t>(gap), -place);
  }
  return labels;
}

}  // namespace regraft::detail::onnx_forms

namespace regraft::onnx_semantics {

/// A label for each axis: a letter, or for an axis under an ellipsis, its negative place within that.
struct einsum_labels {
  std::vector<ints> inputs;
  ints output;
};

/// Nothing unless the equation suits the inputs' ranks, which must be known.
inline std::optional<einsum_labels> labelled_axes(const op_view& op) {
  std::string equation(op[onnx_ops::einsum::equation]);
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::string terms = equation.substr(0, arrow) + ',';
  einsum_labels all;
  std::map<std::int64_t, int> uses;
  for (std::size_t first = 0; first < terms.size(); first = terms.find(',', first) + 1) {
    const std::string term = terms.substr(first, terms.find(',', first) - first);
    const shape& operand = op.input(all.inputs.size()).shape;
    const auto unnamed =
        std::ssize(operand.sizes()) + std::ssize(detail::onnx_forms::ellipsis) - std::ssize(term);
    const auto labels = detail::onnx_forms::term_labels(term, unnamed);
    if (!labels || !operand.has_rank(labels->size())) return std::nullopt;
    for (const std::int64_t label : *labels) ++uses[label];
    all.inputs.push_back(*labels);
  }
  std::string implicit(detail::onnx_forms::ellipsis);
  for (const auto& [label, count] : uses) {
    if (label > 0 && count == 1) implicit += static_cast<char>(label);
  }
  auto output =
      detail::onnx_forms::term_labels(arrow == std::string::npos ? implicit : equation.substr(arrow + 2),
                                      uses.empty() ? 0 : -uses.begin()->first);
  if (!output || op.has_input(all.inputs.size())) return std::nullopt;
  if (std::ranges::any_of(*output, [&](std::int64_t label) { return uses.erase(label) == 0; }))
    return std::nullopt;
  all.output = std::move(*output);
  return all;
}

}  // namespace regraft::onnx_semantics
