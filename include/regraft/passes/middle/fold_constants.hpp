// f(constants)  ->  its value. So too any value that inference has worked out, such as a static Shape.
//
// It leaves alone impure ops, overridable initializers, quantization, undefined results, and whatever would
// bloat the file or take long. An exact run folds only what every runtime computes alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace helpers {

/// Turns most nodes away before anything is allocated.
inline constexpr auto may_be_constant = [](const out_port& value) {
  const node maker = value.producer();
  for (std::size_t index = 0; !value.value() && value.use_count() > 0 && index < maker.input_count();
       ++index) {
    if (const out_port operand = maker.operand(index); operand && !operand.value()) return false;
  }
  return true;
};

}  // namespace helpers

namespace passes {
struct fold_constants;
}

template <>
struct pass<passes::fold_constants> {
  /// By how many bytes one fold may outgrow the constants that it frees.
  std::int64_t most_growth = 4096;
  /// Bounds the arithmetic steps of one fold, estimated from above.
  std::int64_t most_work = std::int64_t{1} << 30;

  static constexpr std::string_view group = simplification::group;
  /// A copy is remove_identity's business, since an output may need it.
  static constexpr auto pattern = like<trait::pure> && !like<trait::unfoldable> &&
                                  !like<trait::identity_like> && !op<builtin_ops::constant> &&
                                  where("a node of constant inputs", helpers::may_be_constant);

  outcome rewrite(const auto& m, rewriter& rw) const { return fold(m.root(), rw); }

  outcome fold(node root, rewriter& rw) const {
    if (!is_pure(root)) return refuse("its bodies are not pure");
    if (rw.is_exact() && !is_reproducible(root)) return refuse("a runtime may round it differently");
    tensors values;
    for (const out_port& output : root.outputs()) values.push_back(output.value());
    if (!covers_uses(root, values)) {
      tensors inputs;
      for (const out_port& operand : root.operands()) {
        if (operand && !operand.value()) return refuse("an input is not constant");
        inputs.push_back(operand ? operand.value() : tensor());
      }
      const std::int64_t expected = expected_bytes(root);
      if (expected - freed_bytes(root) > most_growth) return refuse("the result would bloat the file");
      if (work(root, inputs) > static_cast<double>(most_work)) return refuse("it would take too long");
      values = evaluate(root, inputs).value_or(tensors{});
      if (!covers_uses(root, values)) return refuse("the result is undefined, or the op has no evaluator");
    }
    std::vector<out_port> folded(values.size());
    std::int64_t added = 0;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (root.out(index).use_count() == 0) continue;
      folded[index] = rw.constant(values[index]);
      added += static_cast<std::int64_t>(values[index].byte_size());
    }
    return added - freed_bytes(root) > most_growth ? refuse("the result would bloat the file")
                                                   : rw.replace(root, folded);
  }

  /// IEEE 754 fixes the result of one basic operation, but not of a longer sum or of a function such as Exp.
  /// Inference evaluates those too, so a float operand counts only once it has itself been folded.
  static bool is_reproducible(node root) {
    namespace o = onnx_ops;
    if (root.is<o::shape, o::size>()) return true;
    bool has_floats = false;
    for (const out_port& operand : root.operands()) {
      if (!operand || !is_floating(operand.element())) continue;
      if (operand.value() && !operand.producer().is<builtin_ops::constant>()) return false;
      has_floats = true;
    }
    for (const out_port& output : root.outputs()) has_floats = has_floats || is_floating(output.element());
    return !has_floats || root.has(trait::reshape_like) || root.has(trait::concat_like) ||
           root.has(trait::split_like) ||
           root.is<o::transpose, o::slice, o::gather, o::gather_elements, o::gather_nd, o::expand, o::tile,
                   o::pad, o::trilu, o::where, o::constant_of_shape, o::eye_like, o::cast, o::cast_like,
                   o::add, o::sub, o::mul, o::div, o::sqrt, o::neg, o::abs, o::floor, o::ceil, o::round,
                   o::equal, o::less, o::less_or_equal, o::greater, o::greater_or_equal, o::is_nan,
                   o::is_inf>();
  }

  static bool covers_uses(node root, const tensors& values) {
    return std::ranges::all_of(root.outputs(), [&](const out_port& output) {
      return output.use_count() == 0 || (output.index() < values.size() && values[output.index()]);
    });
  }

  /// A size that depends on the data counts as 0 here, and is checked once it is known.
  static std::int64_t expected_bytes(node root) {
    dim bytes = 0;
    for (const out_port& output : root.outputs()) {
      if (output.shape().is_static())
        bytes += ceil_div(output.shape().element_count() * std::max(bit_width(output.element()), 8), 8);
    }
    return bytes.constant().value_or(std::numeric_limits<std::int64_t>::max());
  }

  /// A constant with other readers stays in the file, so it frees nothing.
  static std::int64_t freed_bytes(node root) {
    std::int64_t bytes = 0;
    for (const out_port& operand : root.operands()) {
      if (operand && operand.value() && operand.use_count() == 1)
        bytes += static_cast<std::int64_t>(operand.value().byte_size());
    }
    return bytes;
  }

  /// A product of an m x k and a k x n matrix takes the root of mk * kn * mn steps. Other ops take fewer.
  static double work(node root, const tensors& inputs) {
    std::vector<double> sizes{1, 1};
    for (const tensor& input : inputs) sizes.push_back(input ? static_cast<double>(input.size()) : 1);
    std::ranges::sort(sizes, std::greater{});
    const auto produced = static_cast<double>(root.out().shape().element_count().constant().value_or(1));
    const bool linear = root.has(trait::elementwise) || root.has(trait::concat_like);
    return linear ? produced : std::sqrt(sizes[0] * sizes[1] * produced);
  }
};

}  // namespace regraft
