// Element-wise functions of floats.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

#include "regraft/dialects/onnx/detail/evaluation/definition.hpp"

namespace regraft::detail::evaluators {

inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }
inline double soft_plus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

inline tensor gelu_of(const tensor& gate, std::string_view approximation) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  if (approximation == "none") return mapped(gate, [](double x) { return x * std::erfc(-x / sqrt2) / 2; });
  if (approximation != "tanh") return {};
  return mapped(gate,
                [](double x) { return x * logistic(2 * sqrt2 * inv_sqrtpi * (x + (0.044715 * x * x * x))); });
}

inline tensor swish_of(const tensor& gate, double alpha) {
  return mapped(gate, [&](double x) { return x * logistic(alpha * x); });
}

template <op_type Op, class Function>
void define_function(dialect& ops, Function /*function*/) {
  define<Op>(ops, [](evaluation& op) { return mapped(op.input(0), Function{}); });
}

/// `Function` takes the op's `alpha` after the element.
template <op_type Op, class Function>
void define_with_alpha(dialect& ops, Function /*function*/) {
  define<Op>(ops, [](evaluation& op) {
    return combined_reals(op.input(0), make_scalar(op[Op::alpha]), Function{});
  });
}

inline void add_functions(dialect& ops) {
  define_function<onnx_ops::acos>(ops, [](double x) { return std::acos(x); });
  define_function<onnx_ops::acosh>(ops, [](double x) { return std::acosh(x); });
  define_function<onnx_ops::asin>(ops, [](double x) { return std::asin(x); });
  define_function<onnx_ops::asinh>(ops, [](double x) { return std::asinh(x); });
  define_function<onnx_ops::atan>(ops, [](double x) { return std::atan(x); });
  define_function<onnx_ops::atanh>(ops, [](double x) { return std::atanh(x); });
  define_function<onnx_ops::ceil>(ops, [](double x) { return std::ceil(x); });
  define_function<onnx_ops::cos>(ops, [](double x) { return std::cos(x); });
  define_function<onnx_ops::cosh>(ops, [](double x) { return std::cosh(x); });
  define_function<onnx_ops::erf>(ops, [](double x) { return std::erf(x); });
  define_function<onnx_ops::exp>(ops, [](double x) { return std::exp(x); });
  define_function<onnx_ops::expm1>(ops, [](double x) { return std::expm1(x); });
  define_function<onnx_ops::floor>(ops, [](double x) { return std::floor(x); });
  define_function<onnx_ops::log>(ops, [](double x) { return std::log(x); });
  define_function<onnx_ops::log1p>(ops, [](double x) { return std::log1p(x); });
  define_function<onnx_ops::reciprocal>(ops, [](double x) { return 1 / x; });
  define_function<onnx_ops::round>(ops, [](double x) { return std::rint(x); });
  define_function<onnx_ops::sin>(ops, [](double x) { return std::sin(x); });
  define_function<onnx_ops::sinh>(ops, [](double x) { return std::sinh(x); });
  define_function<onnx_ops::sqrt>(ops, [](double x) { return std::sqrt(x); });
  define_function<onnx_ops::tan>(ops, [](double x) { return std::tan(x); });
  define_function<onnx_ops::tanh>(ops, [](double x) { return std::tanh(x); });
}

inline void add_activations(dialect& ops) {
  using namespace onnx_ops;
  define_function<hard_swish>(ops, [](double x) { return x * std::clamp((x / 6) + 0.5, 0.0, 1.0); });
  define_function<mish>(ops, [](double x) { return x * std::tanh(soft_plus(x)); });
  define_function<sigmoid>(ops, [](double x) { return logistic(x); });
  define_function<softplus>(ops, [](double x) { return soft_plus(x); });
  define_function<softsign>(ops, [](double x) { return x / (1 + std::abs(x)); });
  define_with_alpha<celu>(ops,
                          [](double x, double alpha) { return x < 0 ? alpha * std::expm1(x / alpha) : x; });
  define_with_alpha<elu>(ops, [](double x, double alpha) { return x < 0 ? alpha * std::expm1(x) : x; });
  define_with_alpha<leaky_relu>(ops, [](double x, double alpha) { return x < 0 ? alpha * x : x; });
  define_with_alpha<thresholded_relu>(ops, [](double x, double alpha) { return x > alpha ? x : 0; });
  define<gelu>(ops, [](evaluation& op) { return gelu_of(op.input(0), op[gelu::approximate]); });
  define<swish>(ops, [](evaluation& op) { return swish_of(op.input(0), op[swish::alpha]); });
  define<geglu, 2>(ops, [](evaluation& op) {
    return times(gelu_of(real(op.input(0)), op[geglu::approximate]), real(op.input(1)));
  });
  define<swiglu, 2>(ops, [](evaluation& op) {
    return times(swish_of(real(op.input(0)), op[swiglu::alpha]), real(op.input(1)));
  });
  define<hard_sigmoid>(ops, [](evaluation& op) {
    const double alpha = op[hard_sigmoid::alpha];
    const double beta = op[hard_sigmoid::beta];
    return mapped(op.input(0), [&](double x) { return std::clamp((alpha * x) + beta, 0.0, 1.0); });
  });
  define<selu>(ops, [](evaluation& op) {
    const double alpha = op[selu::alpha];
    const double factor = op[selu::gamma];
    return mapped(op.input(0), [&](double x) { return factor * (x > 0 ? x : alpha * std::expm1(x)); });
  });
  define<shrink>(ops, [](evaluation& op) {
    const double bias = op[shrink::bias];
    const double threshold = op[shrink::lambd];
    return mapped(op.input(0), [&](double x) {
      if (x < -threshold) return x + bias;
      return x > threshold ? x - bias : 0;
    });
  });
}

}  // namespace regraft::detail::evaluators
