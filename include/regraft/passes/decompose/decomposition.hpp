// What the decompositions share. They go from working ops to simpler ones, so every target can use them.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "regraft/passes/formulas.hpp"
#include "regraft/rewrite/rule.hpp"

namespace regraft {

/// A pass that derives from this runs only at a node that the target does not take, and only if what it makes
/// can be made legal in turn. It must be as stable numerically as the op.
struct decomposition {
  static constexpr bool on_demand = true;
};

/// One that comes within 1e-6 of the op. An exact run skips it.
struct approximation : decomposition {
  static constexpr bool changes_rounding = true;
};

/// The stock rules, and the wrappers that go around them in a table.
namespace decompositions {

using namespace formulas;
namespace o = onnx_ops;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// `Rule`, where each operand is a tensor of known type and rank.
template <outcome (*Rule)(const site&)>
outcome ranked(const site& op) {
  for (const out_port& operand : op.root().operands()) {
    if (operand && (operand.known().kind != value_kind::tensor || !operand.shape().has_rank() ||
                    operand.element() == element_type::unknown))
      return refuse("the type or rank of an operand is unknown");
  }
  return Rule(op);
}

/// `Formula` of operand 0, in float32 if that is a narrower float.
template <term (*Formula)(const site&, const term&)>
outcome in_float32(const site& op) {
  if (!is_floating(op.in().element())) return refuse("it is not known to work on floats");
  return op.become(cast(Formula(op, widened(op.in())), op.in().element()));
}

/// For an exchange that is of use only if the target has the op that it makes. To refuse it early keeps the
/// search from going round in circles.
inline outcome unwanted() { return refuse("the target lacks what it would become"); }

/// The one element of a constant operand, if broadcasting it with `other` adds no axis.
inline std::optional<double> lone_number(const term& x, const term& other) {
  const tensor& value = x.value();
  if (!value || value.size() != 1 || !is_computable(value.element()) ||
      value.rank() > other.shape().sizes().size())
    return std::nullopt;
  return to_scalar<double>(value);
}

}  // namespace decompositions
}  // namespace regraft
