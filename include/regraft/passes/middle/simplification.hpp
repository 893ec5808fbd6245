// What the stock middle passes share.
#pragma once

#include <string_view>

#include "regraft/rewrite/pass.hpp"

namespace regraft {

/// The stock middle passes take turns until none applies. A pass that derives from this joins them. One
/// with options names the group instead, since g++ warns of designated initializers that skip a base.
struct simplification {
  static constexpr std::string_view group = "simplification";
  static constexpr bool reruns = true;
};

/// One that gives the same results in exact arithmetic, but may round them differently.
struct rounding_simplification : simplification {
  static constexpr bool changes_rounding = true;
};

}  // namespace regraft
