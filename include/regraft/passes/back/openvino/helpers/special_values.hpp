// Which values of a body may hold NaN or an infinity. Sums and products of finite numbers count as finite,
// since the guarantees stop at overflow.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>

#include "regraft/passes/back/openvino/helpers/integer_kernels.hpp"

namespace regraft::to_openvino {

/// Each takes in the one before.
enum class specials : std::uint8_t { none, nan, nan_or_infinity };

class special_values {
 public:
  explicit special_values(body scope) {
    for (const node member : scope.nodes()) {
      if (member.output_count() > 0 && is_floating(member.out().element())) classify(member);
    }
  }

  [[nodiscard]] specials in(const out_port& value) const {
    if (!value || !is_floating(value.element())) return specials::none;
    const auto found = computed_.find(value);
    if (found != computed_.end()) return found->second;
    return is_weight(value, deepest_weight, is_finite) ? specials::none : specials::nan_or_infinity;
  }

  [[nodiscard]] bool may_be_nan(const out_port& value) const { return in(value) != specials::none; }

 private:
  static constexpr int deepest_weight = 5;

  static bool keeps_finite(node step) {
    return is_product(step) || moves_bytes(step) ||
           step.is<to::abs, to::add, to::avg_pool, to::ceiling, to::convert, to::decompress, to::elu,
                   to::floor, to::gelu, to::hswish, to::interpolate, to::prelu, to::sigmoid, to::swish,
                   to::tanh, to::maximum, to::minimum, to::multiply, to::negative, to::pad, to::relu,
                   to::round, to::select, to::subtract>();
  }

  static bool is_finite(const tensor& stored) {
    return !is_floating(stored.element()) ||
           all_elements(stored, [](double number) { return std::isfinite(number); });
  }

  /// Whether `value` comes, within `steps` layers that keep numbers finite, from constants that pass `test`.
  static bool is_weight(const out_port& value, int steps, bool (*test)(const tensor&)) {
    const node step = value.producer();
    if (step.is<builtin_ops::constant>()) return test(value.value());
    return steps > 0 && keeps_finite(step) && step.input_count() <= 2 &&
           std::ranges::all_of(step.operands(),
                               [&](const out_port& given) { return is_weight(given, steps - 1, test); });
  }

  static bool is_weight(const out_port& value) {
    return value && is_weight(value, deepest_weight, [](const tensor& /*stored*/) { return true; });
  }

  /// Weights are read only where they decide.
  void classify(node step) {
    if (is_weight(step.out())) return;
    specials found = specials::nan_or_infinity;
    if (step.is<to::fake_quantize>()) {
      found = specials::none;
    } else if (step.is<to::clamp>()) {
      found = std::min(in(step.operand(0)), specials::nan);
    } else if (keeps_finite(step)) {
      found = specials::none;
      for (const bool weights : {false, true}) {
        for (const out_port& given : step.operands()) {
          if (found != specials::nan_or_infinity && is_weight(given) == weights)
            found = std::max(found, in(given));
        }
      }
    }
    computed_.emplace(step.out(), found);
  }

  std::unordered_map<out_port, specials> computed_;
};

}  // namespace regraft::to_openvino
