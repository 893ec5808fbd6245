// A small integer tensor of known expressions  ->  the first value with the same ones
//
// So each distinct size, and each distinct list of sizes, is computed once.
#pragma once

#include <algorithm>
#include <cstddef>

#include "regraft/passes/helpers/earlier_values.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct share_sizes;
}

template <>
struct pass<passes::share_sizes> : simplification {
  using table = helpers::earlier_values;

  static void run(body scope, rewriter& rw) {
    if (scope.parent()) return;  // The walk from its root has been here.
    table earlier;
    earlier.walk(scope, key_of, [&](node member, std::size_t key) {
      const node twin = earlier.find_or_record(
          key, [&](node other) { return identical(other.out().known(), member.out().known()); });
      return twin && rw.attempt(member, [&] { return rw.replace(member, twin.out()); });
    });
  }

  static std::size_t key_of(node member) {
    if (member.output_count() != 1 || !member.out().known().is_partly_known() || !is_operation(member) ||
        !is_pure(member) || member.has(trait::identity_like))
      return table::no_key;
    const shape elements = member.out().known().elements().value_or(dims(1));
    if (!std::ranges::all_of(elements, &dim::is_known)) return table::no_key;
    return hash_step(hash_of(elements), 1);
  }
};

}  // namespace regraft
