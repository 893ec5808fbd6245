// What the stock front passes share.
#pragma once

#include <string_view>

#include "regraft/rewrite/pass.hpp"

namespace regraft {

/// The stock front passes take turns until none applies, since the shapes behind a custom layer are unknown
/// until it is lowered. A pass that derives from this joins them.
struct front_pass {
  static constexpr phase stage = phase::front;
  static constexpr std::string_view group = "lowering";
};

}  // namespace regraft
