// Identity(x)  ->  x
//
// It stays only where an output needs it: to have a name of its own, or to be made inside its body.
#pragma once

#include "regraft/core/value_names.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_identity;
}

template <>
struct pass<passes::remove_identity> : simplification {
  static constexpr auto pattern = like<trait::identity_like>("x"_c, etc);

  static outcome rewrite(const auto& m, rewriter& /*rw*/) {
    for (const in_port& reader : m.root().out().destinations()) {
      const node consumer = reader.consumer();
      if (!consumer.is<builtin_ops::result>() || !needs_copy(consumer, m["x"_c])) reader.connect(m["x"_c]);
    }
    return {};
  }
};

}  // namespace regraft
