// Two pure nodes with the same op, attributes and inputs  ->  the first of them, and so for constants
//
// Quantization nodes stay apart, since runtimes expect one for each reader. Of a large weight only the first
// bytes are read, unless another has the same type, shape and first bytes.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_map>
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
  using table = helpers::earlier_values<node>;

  static void run(body scope, rewriter& rw) {
    if (scope.parent()) return;  // The walk from its root has been here.
    std::optional<std::unordered_map<std::size_t, std::size_t>> count_by_head;
    table().walk(scope, [&](node member, table& earlier) {
      if (!is_pure(member) || member.has_bodies() || !is_comparable(member)) return;
      if (is_large_constant(member)) {
        if (!count_by_head) count_by_head = count_heads(scope);
        if ((*count_by_head)[hash_of_head(member)] < 2) return;
      }
      const node twin =
          earlier.find_or_record(hash(member), member, [&](node other) { return same(member, other); });
      if (twin) rw.attempt(member, [&] { return rw.replace(member, twin); });
    });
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

  static constexpr std::size_t head_size = 256;

  static bool is_large_constant(node member) {
    return member.is<builtin_ops::constant>() && member.out().value().byte_size() > head_size;
  }

  static std::size_t hash_of_head(node weight) { return hash_of(weight.out().value(), head_size); }

  static std::unordered_map<std::size_t, std::size_t> count_heads(body scope) {
    std::unordered_map<std::size_t, std::size_t> counts;
    for_each_node(scope, [&](node member) {
      if (is_large_constant(member) && is_comparable(member)) ++counts[hash_of_head(member)];
    });
    return counts;
  }

  /// Operands that may be swapped, and attributes, are summed, so that their order does not count.
  static std::size_t hash(node member) {
    std::size_t state = hash_step(member.op().hash(), member.output_count());
    const bool is_ordered = !may_swap_operands(member);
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
    if (a.op() != b.op() || a.output_count() != b.output_count()) return false;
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
