// A small integer tensor of known expressions  ->  the first value with the same ones
//
// So each distinct size, and each distinct list of sizes, is computed once.
#pragma once

#include <algorithm>

#include "regraft/passes/helpers/earlier_values.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct share_sizes;
}

template <>
struct pass<passes::share_sizes> : simplification {
  using table = helpers::earlier_values<out_port>;

  static void run(body scope, rewriter& rw) {
    if (scope.parent()) return;  // The walk from its root has been here.
    table().walk(scope, [&](node member, table& earlier) {
      if (member.output_count() != 1 || !member.out().known().is_partly_known() || !is_operation(member) ||
          !is_pure(member) || member.has(trait::identity_like))
        return;
      const facts& known = member.out().known();
      const shape elements = known.elements().value_or(dims(1));
      if (!std::ranges::all_of(elements, &dim::is_known)) return;
      const out_port twin =
          earlier.find_or_record(hash_of(elements), member.out(),
                                 [&](const out_port& other) { return identical(other.known(), known); });
      if (twin) rw.attempt(member, [&] { return rw.replace(member, twin); });
    });
  }
};

}  // namespace regraft
