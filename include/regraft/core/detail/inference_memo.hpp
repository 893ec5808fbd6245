// Models repeat their layers, so most nodes ask a shape rule just what an earlier node did.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "regraft/core/detail/records.hpp"
#include "regraft/core/equality.hpp"

namespace regraft::detail {

/// Holds the nodes inferred lately, by hash. It is good for one walk over the main body, producers first.
class inference_memo {
 public:
  struct entry {
    const node_record* model = nullptr;
    /// Where its requirements lie among those of the walk.
    std::uint32_t first_requirement = 0;
    std::uint32_t end_requirement = 0;
  };

  /// The place of `subject` and of the nodes like it. Null if its rule might read more than `asks_the_same`
  /// compares, or if an input is a weight, which no other node has.
  entry* place_of(const node_record& subject) {
    const op_description& op = subject.kind->description;
    if (op.infer == nullptr || !includes(op.traits, trait::pure) || subject.has_bodies ||
        subject.scope->depth > 0 || !subject.notes.empty() || subject.outputs.size() != 1 ||
        subject.outputs[0].omitted)
      return nullptr;
    std::size_t hash = subject.kind->index;
    for (const use_link* use : subject.inputs) {
      const facts* known = read_by(use);
      if (known == nullptr || (known->value && known->value.size() > most_tracked_elements)) return nullptr;
      hash = mixed(hash, known->hash_of_copies());
    }
    for (const attribute& setting : subject.attributes) {
      if (const auto* number = std::get_if<std::int64_t>(&setting.value))
        hash = mixed(hash, static_cast<std::size_t>(*number));
    }
    return &recent_[hash_step(hash, 0) % recent_.size()];
  }

  /// Both must have a place.
  static bool asks_the_same(const node_record& a, const node_record& b) {
    const auto same_input = [](const use_link* x, const use_link* y) {
      return read_by(x)->is_copy_of(*read_by(y));
    };
    const auto same_setting = [](const attribute& x, const attribute& y) {
      return x.name == y.name && same_value(x.value, y.value);
    };
    return a.kind == b.kind && std::ranges::equal(a.inputs, b.inputs, same_input) &&
           std::ranges::equal(a.attributes, b.attributes, same_setting);
  }

 private:
  static const facts* read_by(const use_link* use) {
    return use->producer != nullptr ? &use->producer->outputs[use->output].known : nullptr;
  }

  std::array<entry, 512> recent_{};
};

}  // namespace regraft::detail
