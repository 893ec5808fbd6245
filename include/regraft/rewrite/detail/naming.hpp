// Names what a rewrite made after what it replaced, since calibration tables and device logs go by name.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regraft/core/detail/journal_scope.hpp"

namespace regraft::detail {

inline constexpr std::string_view derived_mark = "__";

/// `name` without the op that an earlier derivation added, so that names do not grow.
inline std::string_view stem_of(std::string_view name) {
  const std::size_t mark = name.rfind(derived_mark);
  if (mark == std::string_view::npos || mark == 0) return name;
  const std::string_view rest = name.substr(mark + derived_mark.size());
  const bool names_op = !rest.empty() && rest.front() >= 'A' && rest.front() <= 'Z' &&
                        rest.find_first_of("_./:") == std::string_view::npos;
  return names_op ? name.substr(0, mark) : name;
}

/// A new replacement takes the names and annotations that it lacks.
[[gnu::noinline]] inline void inherit_labels(const out_port& old, const out_port& heir) {
  const auto pass_on = [](const auto& from, const auto& to) {
    if (to.name().empty() && !from.name().empty()) to.set_name(from.name());
    if (from.notes().empty()) return;
    annotations notes = to.notes();
    notes.inherit(from.notes());
    to.set_notes(std::move(notes));
  };
  pass_on(old, heir);
  pass_on(old.producer(), heir.producer());
}

/// The names of a rewrite's root, which stay readable once it is erased.
struct root_names {
  std::string_view own;
  std::string_view value;

  explicit root_names(const node_record& root)
      : own(root.name), value(root.outputs.empty() ? root.name : root.outputs[0].name) {}
};

/// Gives a nameless new weight the name of an erased one of its size, and all else that of the root with the
/// op added, as in `conv1__Mul`. The edits must be settled.
[[gnu::noinline]] inline void derive_names(const journal_scope& edits, const root_names& root) {
  const auto size_of = [](const node_record& member) {
    const bool is_weight = member.kind->hash == constant_hash && member.outputs[0].known.value;
    return is_weight ? member.outputs[0].known.value.size() : 0;
  };
  constexpr std::int64_t least_weight = 8;
  constexpr std::size_t most_compared = 16;
  std::vector<node> made;
  std::vector<const node_record*> weights;
  for (const journal_entry& entry : edits.entries()) {
    if (entry.kind == edit_kind::added && entry.subject->alive) made.emplace_back(entry.subject);
    if (is_erasure(entry) && size_of(*entry.subject) >= least_weight &&
        !entry.subject->outputs[0].name.empty() && weights.size() < most_compared)
      weights.push_back(entry.subject);
  }
  for (const node member : made) {
    const auto derived = [&](std::string_view base) {
      return message(stem_of(base), derived_mark, member.op().name);
    };
    if (member.name().empty() && !root.own.empty() && is_operation(member))
      member.set_name(derived(root.own));
    for (const out_port& output : member.outputs()) {
      if (!output.name().empty()) continue;
      const auto twin = std::ranges::find_if(
          weights, [&](const node_record* old) { return size_of(*old) == size_of(record_of(member)); });
      if (twin != weights.end()) {
        output.set_name((*twin)->outputs[0].name);
        weights.erase(twin);
      } else if (!root.value.empty() || !root.own.empty()) {
        output.set_name(derived(root.value.empty() ? root.own : root.value));
      }
    }
  }
}

}  // namespace regraft::detail
