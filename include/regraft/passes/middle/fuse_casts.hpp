// Cast(Cast(x))  ->  Cast(x), where the inner type holds every value of the type of x
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct fuse_casts;
}

template <>
struct pass<passes::fuse_casts> : simplification {
  static constexpr auto pattern = op<onnx_ops::cast>("middle"_c = op<onnx_ops::cast>("x"_c));

  static outcome rewrite(const auto& m, rewriter& /*rw*/) {
    const element_type from = m["x"_c].element();
    const element_type middle = m["middle"_c].element();
    const element_type to = m.root().out().element();
    if (!is_computable(to) || !holds_every_value(middle, from))
      return refuse("the inner Cast may lose something");
    // An integer wraps into a narrower one where a float saturates.
    if (is_floating(middle) && !is_floating(from) && is_integer(to) && !holds_every_value(to, from)) {
      return refuse("the value may not fit the last type");
    }
    m.root().in(0).connect(m["x"_c]);
    return {};
  }

  static constexpr bool holds_every_value(element_type wide, element_type narrow) {
    if (!is_computable(wide) || !is_computable(narrow)) return false;
    if (wide == narrow || narrow == element_type::boolean) return true;
    if (is_floating(narrow)) return is_floating(wide) && bit_width(wide) > bit_width(narrow);
    if (is_signed_integer(narrow) && is_unsigned_integer(wide)) return false;
    // Each float has at least half its bits for digits.
    return wide != element_type::boolean && bit_width(wide) > bit_width(narrow);
  }
};

}  // namespace regraft
