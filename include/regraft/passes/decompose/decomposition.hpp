// What the decompositions share. They go from working ops to simpler ones, so every target can use them.
#pragma once

#include "regraft/passes/formulas.hpp"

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

}  // namespace regraft
