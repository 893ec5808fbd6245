// Divide(x, d)  ->  q + (x - q * d) / d, where q = x * (1 / d), if its last digit decides a whole step
//
// The runtime multiplies by the reciprocal, which may miss the last digit: 41 / 41 is then less than 1. With
// both factors split into halves of 12 bits, the remainder x - q * d is exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <unordered_set>
#include <utility>
#include <vector>

#include "regraft/passes/back/openvino/helpers/integer_kernels.hpp"

namespace regraft {
namespace to_openvino {

/// As the bound of a test for infinity.
inline bool is_huge(const out_port& bound) {
  return all_elements(bound.value(),
                      [](double number) { return std::abs(number) >= std::numeric_limits<float>::max(); });
}

/// Whether the last digit of a float at this input may decide a whole step of the result.
inline bool shows_last_digit(node reader, std::size_t input) {
  if (reader.is<to::convert>()) return !is_floating(reader.out().element());
  if (reader.is<to::equal, to::not_equal, to::less, to::less_equal, to::greater, to::greater_equal>())
    return reader.operand(0) != reader.operand(1) && !is_huge(reader.operand(1 - input));
  return reader.is<to::round, to::floor, to::ceiling, to::sign, to::mod, to::floor_mod, to::range,
                   to::top_k>() ||
         (reader.is<to::power>() && input == 1) || (reader.is<to::interpolate>() && input > 0);
}

/// Whether `layer` gives ONNX Runtime's bits if it gets them. Sums of many terms and functions do not.
inline bool is_exact(node layer) {
  return moves_bytes(layer) ||
         layer.is<to::abs, to::add, to::broadcast, to::clamp, to::convert, to::divide, to::gather,
                  to::gather_elements, to::gather_nd, to::identity, to::maximum, to::minimum, to::multiply,
                  to::negative, to::pad, to::reduce_max, to::reduce_min, to::relu, to::select, to::split,
                  to::sqrt, to::subtract, to::tile, to::variadic_split>();
}

/// The layers in and under `root` whose last digit shows, at once or through exact layers. An If or a Loop
/// counts as handing each of its values on to all.
inline std::unordered_set<node> deciding_layers(body root) {
  std::unordered_set<node> found;
  std::vector<node> pending;
  const auto reach = [&](const out_port& x) {
    if (x && is_floating(x.element()) && found.insert(x.producer()).second) pending.push_back(x.producer());
  };
  for_each_node(root, [&](node reader) {
    for (std::size_t input = 0; input < reader.input_count(); ++input) {
      if (shows_last_digit(reader, input)) reach(reader.operand(input));
    }
  });
  while (!pending.empty()) {
    const node layer = pending.back();
    pending.pop_back();
    const node holder = layer.is<builtin_ops::parameter>() ? layer.scope().parent() : node();
    if (holder && found.insert(holder).second) pending.push_back(holder);
    if (is_exact(layer) || layer.has_bodies()) std::ranges::for_each(layer.operands(), reach);
    for (const body nested : layer.bodies()) {
      for (const node result : nested.results()) reach(result.operand(0));
    }
  }
  return found;
}

inline bool has_exact_reciprocal(const out_port& divisor) {
  return all_elements(divisor.value(), [](double number) {
    int exponent = 0;
    return std::abs(std::frexp(number, &exponent)) == 0.5;
  });
}

/// `x`, through a layer that the runtime fuses with none. A kernel with the steps below and more would run
/// out of registers.
inline term set_apart(const term& x) {
  if (is_stored(x) || is<builtin_ops::parameter>(x)) return x;
  const term row = make<to::unsqueeze>(x, ints{0});
  const term same = make<to::cum_sum>(row, make_scalar(std::int64_t{0}), to::cum_sum::exclusive = 0,
                                      to::cum_sum::reverse = 0);
  return make<to::squeeze>(same, ints{0});
}

inline term corrected_quotient(const term& x, const term& divisor) {
  const auto times = [](const term& a, const auto& b) { return computed(broadcasting<to::multiply>(a, b)); };
  const auto minus = [](const term& a, const term& b) { return computed(broadcasting<to::subtract>(a, b)); };
  const auto halves = [&](const term& whole) {
    const term spread = times(whole, 4097);
    const term high = minus(spread, minus(spread, whole));
    return std::pair(high, minus(whole, high));
  };
  const term inverse = computed(broadcasting<to::power>(divisor, -1));
  const term rough = times(x, inverse);
  const auto [rough_high, rough_low] = halves(rough);
  const auto [divisor_high, divisor_low] = halves(divisor);
  term rest = minus(x, times(rough_high, divisor_high));
  rest = minus(rest, times(rough_high, divisor_low));
  rest = minus(rest, times(rough_low, divisor_high));
  rest = minus(rest, times(rough_low, divisor_low));
  const term error = times(rest, inverse);
  // Near an infinity the steps overflow.
  const term is_finite = broadcasting<to::less>(make<to::abs>(error), std::numeric_limits<float>::max());
  return broadcasting<to::select>(is_finite, broadcasting<to::add>(rough, error), rough);
}

}  // namespace to_openvino

namespace passes {
struct correct_quotients;
struct enclose_bodies;
}  // namespace passes

template <>
struct pass<passes::correct_quotients> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::enclose_bodies>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    if (scope.parent()) return;  // The walk from its root has been here.
    const std::unordered_set<node> deciding = deciding_layers(scope);
    std::vector<node> quotients;
    for_each_node(scope, [&](node layer) {
      if (layer.is<to::divide>() && layer.out().element() == element_type::f32 && deciding.contains(layer) &&
          !has_exact_reciprocal(layer.operand(1)))
        quotients.push_back(layer);
    });
    for (const node quotient : quotients) {
      rw.attempt(quotient, [&] {
        const term x = set_apart(rw[quotient.operand(0)]);
        return rw.replace(quotient, set_apart(corrected_quotient(x, set_apart(rw[quotient.operand(1)]))));
      });
    }
  }
};

}  // namespace regraft
