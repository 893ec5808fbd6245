// Activations  ->  arithmetic, Max, Min, Exp, Log, Tanh, Sigmoid and Erf
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/helpers/weights.hpp"

namespace regraft {
namespace decompositions {

inline term elu(const term& x, double alpha) { return relu(x) + scaled(exp(min(x, 0)) - 1, alpha); }

inline term elu_formula(const site& op, const term& x) { return elu(x, op[o::elu::alpha]); }

inline term selu_formula(const site& op, const term& x) {
  return elu(x, op[o::selu::alpha]) * op[o::selu::gamma];
}

inline term celu_formula(const site& op, const term& x) {
  const double alpha = op[o::celu::alpha];
  return alpha == 1 ? elu(x, 1) : relu(x) + (exp(min(x, 0) / alpha) - 1) * alpha;
}

inline term gelu_formula(const site& op, const term& x) {
  if (op[o::gelu::approximate] != "tanh") return x * (erf(x * (1 / std::numbers::sqrt2)) * 0.5 + 0.5);
  const double slope = std::sqrt(2 / std::numbers::pi);
  return x * (tanh(x * (x * x * (0.044715 * slope) + slope)) * 0.5 + 0.5);
}

/// The last term restores what rounding took from 1 + e, which is all of the result far below 0.
inline term softplus_formula(const site& /*op*/, const term& x) {
  const term e = exp(-abs(x));
  const term sum = e + 1;
  return relu(x) + (log(sum) + (e - (sum - 1)) / sum);
}

inline term mish_formula(const site& /*op*/, const term& x) { return x * tanh(make<o::softplus>(x)); }

inline term sigmoid_formula(const site& /*op*/, const term& x) { return 1 / (exp(-x) + 1); }

inline term geglu_formula(const site& op, const term& x) {
  const std::string form(op[o::geglu::approximate]);
  return make<o::gelu>(x, o::gelu::approximate = form) * widened(op.in(1));
}

inline outcome leaky_relu_as_max(const site& op) {
  const term x = op.in();
  const double alpha = op[o::leaky_relu::alpha];
  return op.become(alpha > 0 && alpha <= 1 ? max(x, x * alpha) : relu(x) + min(x, 0) * alpha);
}

inline outcome leaky_relu_as_prelu(const site& op) {
  if (!op.rw().takes<o::prelu>()) return unwanted();
  return op.become<o::prelu>(op.in(), op[o::leaky_relu::alpha]);
}

inline outcome prelu_as_sum(const site& op) {
  const tensor& slope = op.in(1).value();
  if (!slope || !helpers::is_finite(slope)) return refuse("its slope may be infinite");
  return op.become(relu(op.in()) + min(op.in(), 0) * op.in(1));
}

inline outcome shrink(const site& op) {
  const term x = is_integer(op.in().element()) ? cast(op.in(), element_type::f64) : op.in();
  const double bias = op[o::shrink::bias];
  const double bound = op[o::shrink::lambd];
  return op.become(cast(select(x < -bound, x + bias, select(x > bound, x - bias, 0)), op.in().element()));
}

inline constexpr std::array activation_rules{
    rule<o::celu>(in_float32<celu_formula>),
    rule<o::elu>(in_float32<elu_formula>),
    rule<o::geglu>(in_float32<geglu_formula>),
    rule<o::gelu>(in_float32<gelu_formula>),
    rule<o::hard_sigmoid>([](const site& op) {
      return op.become(clip(op.in() * op[o::hard_sigmoid::alpha] + op[o::hard_sigmoid::beta], 0, 1));
    }),
    rule<o::hard_swish>([](const site& op) {
      if (op.in().element() == element_type::f64 || !op.rw().takes<o::hard_sigmoid>())
        return op.become(op.in() * clip(op.in() * (1.0 / 6) + 0.5, 0, 1));
      return op.become(op.in() * make<o::hard_sigmoid>(op.in(), o::hard_sigmoid::alpha = 1.0F / 6));
    }),
    rule<o::leaky_relu>(leaky_relu_as_prelu),
    rule<o::leaky_relu>(leaky_relu_as_max),
    rule<o::mish>(in_float32<mish_formula>),
    rule<o::prelu>(
        [](const site& op) { return op.become(select(op.in() < 0, op.in() * op.in(1), op.in())); }),
    rule<o::prelu>(prelu_as_sum),
    rule<o::selu>(in_float32<selu_formula>),
    rule<o::shrink>(shrink),
    rule<o::sigmoid>(in_float32<sigmoid_formula>),
    rule<o::softplus>(in_float32<softplus_formula>),
    rule<o::softsign>([](const site& op) { return op.become(op.in() / (abs(op.in()) + 1)); }),
    rule<o::swiglu>([](const site& op) {
      return op.become(make<o::swish>(op.in(), o::swish::alpha = op[o::swiglu::alpha]) * op.in(1));
    }),
    rule<o::swish>(
        [](const site& op) { return op.become(op.in() * sigmoid(scaled(op.in(), op[o::swish::alpha]))); }),
    rule<o::thresholded_relu>([](const site& op) {
      return op.become(select(op.in() > op[o::thresholded_relu::alpha], op.in(), 0));
    }),
};

}  // namespace decompositions

namespace passes {
struct decompose_activations;
}

template <>
struct pass<passes::decompose_activations> : decomposition {
  static constexpr const auto& rules = decompositions::activation_rules;
};

}  // namespace regraft
