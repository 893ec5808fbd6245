// Two pure nodes with the same op, attributes and inputs  ->  the first of them, and so for constants
//
// Quantization nodes stay apart, since runtimes expect one for each reader. Of a large weight only the first
// bytes are read, unless another has the same type, shape and first bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "regraft/core/equality.hpp"
#include "regraft/passes/helpers/earlier_values.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct merge_duplicates;
}

template <>
struct pass<passes::merge_duplicates> : simplification {
  using table = helpers::earlier_values;

  static void run(body scope, rewriter& rw) {
    if (scope.parent()) return;  // The walk from its root has been here.
    table earlier;
    earlier.walk(scope, key_of, [&](node member, std::size_t key) {
      const node twin = find_or_record(member, key, earlier);
      return twin && rw.attempt(member, [&] { return rw.replace(member, twin); });
    });
  }

  static bool is_large(node member) {
    constexpr std::size_t most_read_whole = 4096;
    return member.is<builtin_ops::constant>() && member.out().value().byte_size() > most_read_whole;
  }

  static std::size_t key_of(node member) {
    constexpr std::size_t head_size = 256;
    if (!member.has(trait::pure) || member.has_bodies() || !is_comparable(member)) return table::no_key;
    if (!member.is<builtin_ops::constant>()) return hash(member);
    return is_large(member) ? hash_of(member.out().value(), head_size) : hash_of(member.out().value());
  }

  /// A large constant goes by its first bytes, unless another has taken that place.
  static node find_or_record(node member, std::size_t key, table& earlier) {
    const auto is_twin = [&](node other) { return same(member, other); };
    if (!is_large(member)) return earlier.find_or_record(key, is_twin);
    const node first = earlier.find_or_record(key, [](node) { return true; });
    if (!first || is_twin(first)) return first;
    return earlier.find_or_record(hash_of(member.out().value()), is_twin);
  }

  /// The copies that remove_identity leaves are there to be distinct. An output that lost its own node would
  /// need such a copy, which older opsets have for tensors alone.
  static bool is_comparable(node member) {
    if (member.has(trait::unfoldable) || member.has(trait::identity_like)) return false;
    if (member.is<builtin_ops::constant>()) return member.out().value().storage()->is_at_hand();
    const auto equals_itself = [](const attribute& setting) {
      return same_value(setting.value, setting.value);
    };
    if (!std::ranges::all_of(member.attributes(), equals_itself)) return false;
    for (std::size_t index = 0; index < member.output_count(); ++index) {
      const out_port output = member.out(index);
      if (output.known().kind > value_kind::tensor && output.is_result()) return false;
    }
    return true;
  }

  /// Commuting operands, and attributes, are summed, so that their order does not count.
  static std::size_t hash(node member) {
    std::size_t state = std::hash<const void*>()(&member.description()) + member.output_count();
    const bool is_ordered = !member.has(trait::commutative) || member.input_count() != 2;
    for (std::size_t index = 0; index < member.input_count(); ++index)
      state += hash_step(std::hash<out_port>()(member.operand(index)), is_ordered ? index : 0);
    for (const attribute& setting : member.attributes())
      state += hash_step(std::hash<std::string>()(setting.name), hash_of(setting.value));
    return state;
  }

  static bool same(node a, node b) {
    const auto same_setting = [&](const attribute& setting) {
      const attribute* other = b.find(setting.name);
      return other != nullptr && same_value(setting.value, other->value);
    };
    if (&a.description() != &b.description() || a.output_count() != b.output_count()) return false;
    for (std::size_t index = 0; index < a.output_count(); ++index) {
      if (a.out(index).is_omitted() != b.out(index).is_omitted()) return false;
    }
    return same_operands(a, b) && a.attributes().size() == b.attributes().size() &&
           std::ranges::all_of(a.attributes(), same_setting);
  }

  /// Min and Max of a NaN, or of 0 and -0, may depend on the order.
  static bool may_swap_operands(node member) {
    return member.has(trait::commutative) && member.input_count() == 2 && member.op().name != "Min" &&
           member.op().name != "Max";
  }

  static bool same_operands(node a, node b) {
    return a.operands() == b.operands() ||
           (may_swap_operands(a) && b.operands() == std::vector{a.operand(1), a.operand(0)});
  }
};

}  // namespace regraft
