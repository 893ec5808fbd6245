// Reductions, running totals and softmax.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <numeric>

#include "regraft/dialects/onnx/detail/evaluation/arithmetic.hpp"

namespace regraft::detail::evaluators {

inline double total(const line<double>& values) {
  return std::accumulate(values.storage().begin(), values.storage().end(), 0.0);
}

template <class T>
T peak(const line<T>& values, T lowest) {
  return std::accumulate(values.storage().begin(), values.storage().end(), lowest, greatest);
}

inline double log_sum_exp(const line<double>& values) {
  const double shift = peak(values, -infinity);
  return std::isfinite(shift) ? shift + std::log(total(xt::exp(values - shift))) : shift;
}

/// Of floats alone.
inline tensor sum_over(const tensor& x, const axis_list& axes) {
  return reduced<double>(x, axes, [](const line<double>& values) { return total(values); });
}

inline tensor mean_over(const tensor& x, const axis_list& axes) {
  return reduced<double>(
      x, axes, [](const line<double>& values) { return total(values) / static_cast<double>(values.size()); });
}

inline tensor maximum_over(const tensor& x, const axis_list& axes) {
  return with_carrier(x, [&]<class T>(T) {
    const T lowest = bounds_of<T>(x.element()).first;
    return unless_nan(reduced<T>(x, axes, [&](const line<T>& values) { return peak(values, lowest); }));
  });
}

inline tensor minimum_over(const tensor& x, const axis_list& axes) {
  return with_carrier(x, [&]<class T>(T) {
    const T highest = bounds_of<T>(x.element()).second;
    return unless_nan(reduced<T>(x, axes, [&](const line<T>& values) {
      return std::accumulate(values.storage().begin(), values.storage().end(), highest, least);
    }));
  });
}

/// The p-norm of floats, as f64.
inline tensor norm_over(const tensor& x, const axis_list& axes, double p) {
  const tensor powers = mapped(real(x), [&](double value) { return std::pow(std::abs(value), p); });
  return mapped(sum_over(powers, axes), [&](double sum) { return std::pow(sum, 1 / p); });
}

inline tensor log_softmax_over(const tensor& x, const axis_list& axes) {
  return along<double>(x, axes, [](line<double>& values) {
    // Subtracting both at once would lose a small logarithm beside a large peak.
    values -= peak(values, -infinity);
    values -= log_sum_exp(values);
  });
}

inline tensor softmax_over(const tensor& x, const axis_list& axes) {
  return along<double>(x, axes, [](line<double>& values) {
    const double shift = peak(values, -infinity);
    values = xt::exp(values - shift);
    values /= total(values);
  });
}

/// Arithmetic that notices when an integer leaves its type, where some runtimes wrap and others saturate.
template <class T>
class checked {
 public:
  checked(element_type element, bool& defined) : bounds_(bounds_of<T>(element)), defined_(&defined) {}

  [[nodiscard]] T sum(T a, T b) const {
    if constexpr (std::integral<T>) note(__builtin_add_overflow(a, b, &a), a);
    return std::integral<T> ? a : a + b;
  }
  [[nodiscard]] T product(T a, T b) const {
    if constexpr (std::integral<T>) note(__builtin_mul_overflow(a, b, &a), a);
    return std::integral<T> ? a : a * b;
  }

 private:
  void note(bool overflowed, const T& value) const {
    if (overflowed || value < bounds_.first || value > bounds_.second) *defined_ = false;
  }

  std::pair<T, T> bounds_;
  bool* defined_;
};

enum class aggregate : std::uint8_t { sum, mean, magnitudes, squares, product };

template <class T>
T aggregated(aggregate kind, const line<T>& values, const checked<T>& exact) {
  T result = kind == aggregate::product ? 1 : 0;
  for (T value : values.storage()) {
    if (kind == aggregate::squares) value = exact.product(value, value);
    if (kind == aggregate::magnitudes && is_negative(value)) value = exact.product(value, static_cast<T>(-1));
    result = kind == aggregate::product ? exact.product(result, value) : exact.sum(result, value);
  }
  return kind == aggregate::mean ? result / static_cast<T>(values.size()) : result;
}

template <aggregate Kind>
tensor aggregate_over(const tensor& x, const axis_list& axes) {
  if (Kind == aggregate::mean && x.size() == 0) return {};
  return with_carrier(x, [&]<class T>(T) {
    bool defined = true;
    const checked<T> exact(x.element(), defined);
    const tensor result =
        reduced<T>(x, axes, [&](const line<T>& values) { return aggregated(Kind, values, exact); });
    return defined ? result : tensor();
  });
}

/// CumSum and CumProd.
inline tensor running_total(evaluation& op) {
  const tensor& x = op.input(0);
  const auto listed = integers(op.input(1));
  const auto axes = listed ? onnx_semantics::normalize_axes(*listed, x.rank()) : std::nullopt;
  if (!axes || axes->size() != 1) return {};
  const bool multiplies = op.subject().is<onnx_ops::cum_prod>();
  const bool exclusive = op[onnx_ops::cum_sum::exclusive] != 0;
  const bool backward = op[onnx_ops::cum_sum::reverse] != 0;
  return with_carrier(x, [&]<class T>(T) {
    return along<T>(x, *axes, [&](line<T>& values) {
      T running = multiplies ? 1 : 0;
      for (std::size_t step = 0; step < values.size(); ++step) {
        T& value = values.storage()[backward ? values.size() - 1 - step : step];
        const T before = std::exchange(running, multiplies ? multiply(running, value) : add(running, value));
        value = exclusive ? before : running;
      }
    });
  });
}

inline tensor log_cum_sum_exp(evaluation& op) {
  const auto axis = axis_of(op, onnx_ops::log_cum_sum_exp::axis);
  if (!axis) return {};
  return along<double>(op.input(0), {*axis}, [](line<double>& values) {
    double running = -infinity;
    for (double& value : values.storage()) {
      const double high = greatest(running, value);
      running = std::isfinite(high) ? high + std::log1p(std::exp(least(running, value) - high)) : high;
      value = running;
    }
  });
}

using axis_function = tensor (*)(const tensor&, const axis_list&);

inline tensor over_axes(const evaluation& op, const std::optional<axis_list>& axes, axis_function function) {
  return axes ? function(op.input(0), *axes) : tensor();
}

template <axis_function Function>
tensor reduce(evaluation& op) {
  return over_axes(op, onnx_semantics::reduced_axes(op), Function);
}

template <axis_function Function>
tensor softmax_like(evaluation& op) {
  return over_axes(op, onnx_semantics::softmax_axes(op), Function);
}

inline tensor euclidean_norm_over(const tensor& x, const axis_list& axes) { return norm_over(x, axes, 2); }

inline tensor log_sum_over(const tensor& x, const axis_list& axes) {
  return reduced<double>(x, axes, [](const line<double>& values) { return std::log(total(values)); });
}

inline tensor log_sum_exp_over(const tensor& x, const axis_list& axes) {
  return unless_nan(reduced<double>(x, axes, [](const line<double>& values) { return log_sum_exp(values); }));
}

inline void add_reductions(dialect& ops) {
  define<onnx_ops::reduce_l1, reduce<aggregate_over<aggregate::magnitudes>>>(ops);
  define<onnx_ops::reduce_l2, reduce<euclidean_norm_over>>(ops);
  define<onnx_ops::reduce_log_sum, reduce<log_sum_over>>(ops);
  define<onnx_ops::reduce_log_sum_exp, reduce<log_sum_exp_over>>(ops);
  define<onnx_ops::reduce_max, reduce<maximum_over>>(ops);
  define<onnx_ops::reduce_mean, reduce<aggregate_over<aggregate::mean>>>(ops);
  define<onnx_ops::reduce_min, reduce<minimum_over>>(ops);
  define<onnx_ops::reduce_prod, reduce<aggregate_over<aggregate::product>>>(ops);
  define<onnx_ops::reduce_sum, reduce<aggregate_over<aggregate::sum>>>(ops);
  define<onnx_ops::reduce_sum_square, reduce<aggregate_over<aggregate::squares>>>(ops);
  define<onnx_ops::cum_prod, running_total, 2>(ops);
  define<onnx_ops::cum_sum, running_total, 2>(ops);
  define<onnx_ops::log_cum_sum_exp, log_cum_sum_exp>(ops);
  define<onnx_ops::log_softmax, softmax_like<log_softmax_over>>(ops);
  define<onnx_ops::softmax, softmax_like<softmax_over>>(ops);
}

}  // namespace regraft::detail::evaluators
