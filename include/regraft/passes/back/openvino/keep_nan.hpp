// ReLU, Clamp, Maximum, Minimum, Exp or a softmax of what may be NaN  ->  layers that hand the NaN on
//
// The runtime makes a number of it, so that a damaged input would give a plausible output.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "regraft/passes/back/openvino/helpers/nan_masks.hpp"

namespace regraft {
namespace to_openvino {

/// The note on a layer whose NaN other layers put back.
struct nan_is_kept {};

/// Whether the readers make the same of one NaN among zeros along the last axis as of NaN all along it. So it
/// is in attention, whose kernel a further layer would take apart.
inline bool spreads_along_rows(const out_port& rows, int steps = 4) {
  const auto is_test = [&](node step) {
    return step.is<to::not_equal>() && step.operand(0) == rows && step.operand(1) == rows;
  };
  const auto zeroes_nan = [&](node step) {
    return step.is<to::select>() && is_test(step.operand(0).producer()) && step.operand(2) == rows &&
           all_elements(step.operand(1).value(), [](double number) { return number == 0; });
  };
  return steps > 0 && !rows.any_destination([&](const in_port& use) {
    const node reader = use.consumer();
    if (reader.is<to::shape_of>() || zeroes_nan(reader)) return false;
    if (reader.is<to::matmul>()) return use.index() != 0 || reader[to::matmul::transpose_a] != 0;
    if (is_test(reader))
      return reader.out().any_destination([&](const in_port& next) { return !zeroes_nan(next.consumer()); });
    return !reader.is<to::convert, to::multiply, to::reshape>() || !is_floating(reader.out().element()) ||
           rank_of(reader.out()) == 0 || reader.out().shape()[-1] != rows.shape()[-1] ||
           !spreads_along_rows(reader.out(), steps - 1);
  });
}

/// The runtime's Gelu makes NaN of infinity. So would most sums, which keep the layer free to be fused.
inline bool drops_infinity(node layer) {
  return layer.is<to::gelu>() && layer.notes().find<nan_is_kept>() == nullptr &&
         layer.out().any_destination([](const in_port& use) {
           return !is_product(use.consumer()) && !use.consumer().is<to::shape_of>();
         });
}

inline bool drops_nan(node layer) {
  if (drops_infinity(layer)) return true;
  if (!layer.is<to::relu, to::clamp, to::maximum, to::minimum, to::exp, to::softmax, to::log_softmax>())
    return false;
  if (!is_floating(layer.out().element()) || is_fence(layer) || layer.notes().find<nan_is_kept>() != nullptr)
    return false;
  return !layer.is<to::softmax>() || layer[to::softmax::axis] + 1 != rank_of(layer.out()) ||
         !spreads_along_rows(layer.out());
}

inline term noted_as_kept(const term& value) {
  annotate(value.producer(), nan_is_kept{});
  return value;
}

/// Maximum and Minimum give their second operand if either is NaN. The runtime may swap the two, but not
/// where the second has another reader, as `x` has in what makes `bounded`.
template <op_type Op>
term or_nan_of(const term& bounded, const out_port& x) {
  return noted_as_kept(broadcasting<Op>(noted_as_kept(bounded), x));
}

/// ReLU, in two layers that a convolution takes in. Elu alone would give -0.
inline term rectified(const term& x) { return make<to::abs>(make<to::elu>(x, to::elu::alpha = 0.0F)); }

/// A softmax keeps a NaN in its place, but gives numbers for the rest of its axis.
inline term with_nan_along_axis(const term& shares) {
  const node layer = shares.producer();
  const term bounded = layer.is<to::softmax>() ? shares : make<to::elu>(shares, to::elu::alpha = 0.0F);
  const term sum =
      make<to::reduce_sum>(bounded, ints{layer[to::softmax::axis]}, to::reduce_sum::keep_dims = 1);
  return broadcasting<to::add>(noted_as_kept(shares), broadcasting<to::multiply>(sum, 0));
}

/// `sources` are the operands that may be NaN.
inline term keeping_nan(node layer, const std::vector<out_port>& sources, rewriter& rw) {
  const term x = rw[sources.front()];
  if (layer.is<to::relu>()) return rectified(x);
  if (layer.is<to::clamp>()) {
    const auto again = [&](const term& given) { return rw[rw.make_like(layer, given)]; };
    const term raised = layer[to::clamp::min] == 0 ? rectified(x) : or_nan_of<to::maximum>(again(x), x);
    return or_nan_of<to::minimum>(again(raised), raised);
  }
  const term plain = rw[rw.make_like(layer, layer.operands())];
  if (layer.is<to::gelu>()) {
    const term is_infinite = broadcasting<to::equal>(x, std::numeric_limits<double>::infinity());
    return broadcasting<to::select>(is_infinite, x, noted_as_kept(plain));
  }
  if (layer.is<to::softmax, to::log_softmax>()) return with_nan_along_axis(plain);
  const auto or_nan = layer.is<to::minimum>() ? or_nan_of<to::minimum> : or_nan_of<to::maximum>;
  const term result = or_nan(plain, sources.back());
  if (sources.size() == 1) return result;
  return broadcasting<to::select>(broadcasting<to::not_equal>(x, x), x, result);
}

}  // namespace to_openvino

namespace passes {
struct keep_nan;
struct correct_quotients;
}  // namespace passes

template <>
struct pass<passes::keep_nan> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::correct_quotients>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    if (std::ranges::none_of(scope.nodes(), drops_nan)) return;
    const special_values known(scope);
    const std::vector<node> layers = scope.nodes();
    nan_masks masks(scope, known);
    const std::vector<node> masked = masks.activations();
    if (std::ranges::any_of(masked, drops_nan)) {
      rw.attempt(masked.front(), [&] {
        masks.restore(rw);
        for (const node layer : masked) annotate(layer, nan_is_kept{});
        return outcome();
      });
    }
    // A value that is new to `known` stands for one that may be NaN, and counts as such.
    for (const node layer : layers) {
      if (!layer || !drops_nan(layer)) continue;
      std::vector<out_port> sources = layer.operands();
      std::erase_if(sources, [&](const out_port& x) { return !known.may_be_nan(x); });
      if (sources.empty()) continue;
      rw.attempt(layer, [&] { return rw.replace(layer, keeping_nan(layer, sources, rw)); });
    }
  }
};

}  // namespace regraft
