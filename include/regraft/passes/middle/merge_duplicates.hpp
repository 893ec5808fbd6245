// Two pure nodes with the same op, attributes and inputs  ->  the first of them, and so for constants
//
// Quantization nodes stay apart, since runtimes expect one for each reader. Of a large weight only the first
// bytes are read, unless another has the same type, shape and first bytes.
#pragma once

#include <algorithm>
#include <vector>

#include "regraft/passes/middle/detail/earlier_values.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct merge_duplicates;
}

template <>
struct pass<passes::merge_duplicates> : simplification {
  using table = detail::earlier_values<node>;

  static void run(body scope, rewriter& rw) {
    if (scope.parent()) return;  // The walk from its root has been here.
    table().walk(scope, [&](node member, table& earlier) {
      if (!is_pure(member) || member.has_bodies() || !is_comparable(member)) return;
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
    for (std::size_t index = 0; index < member.output_count(); ++index) {
      const out_port output = member.out(index);
      if (output.known().kind > value_kind::tensor && output.is_result()) return false;
    }
    return true;
  }

  static std::size_t hash(node member) {
    std::size_t state = member.record().kind->index;
    for (std::size_t index = 0; index < member.input_count(); ++index) {
      state = (state * (member.has(trait::commutative) ? 1 : 0x100000001b3)) +
              (std::hash<out_port>()(member.operand(index)) * 0x9e3779b97f4a7c15);
    }
    if (!member.is<builtin_ops::constant>()) return state;
    const tensor& value = member.out().value();
    const byte_span head = value.bytes().first(std::min<std::size_t>(value.byte_size(), 256));
    state = std::hash<std::string_view>()({reinterpret_cast<const char*>(head.data()), head.size()});
    value.storage()->release();
    return state + value.byte_size();
  }

  static bool same(node a, node b) {
    const auto same_setting = [&](const attribute& setting) {
      const attribute* other = b.find(setting.name);
      return other != nullptr && detail::same_value(setting.value, other->value);
    };
    if (a.op() != b.op() || a.output_count() != b.output_count()) return false;
    for (std::size_t index = 0; index < a.output_count(); ++index) {
      if (a.out(index).is_omitted() != b.out(index).is_omitted()) return false;
    }
    return same_operands(a, b) && a.attributes().size() == b.attributes().size() &&
           std::ranges::all_of(a.attributes(), same_setting);
  }

  /// Min and Max of a NaN, or of 0 and -0, may depend on the order.
  static bool same_operands(node a, node b) {
    const bool may_swap =
        a.has(trait::commutative) && a.input_count() == 2 && a.op().name != "Min" && a.op().name != "Max";
    return a.operands() == b.operands() ||
           (may_swap && b.operands() == std::vector{a.operand(1), a.operand(0)});
  }
};

}  // namespace regraft
