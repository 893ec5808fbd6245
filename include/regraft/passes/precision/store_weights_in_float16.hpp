// A weight of float32  ->  Cast(the same in float16)
//
// It runs once the graph is lowered, so weights are rounded once, in their last form. A weight stays as it is
// if float16 lacks its range, if its digits count, or if the target wants a constant there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "regraft/passes/helpers/float16.hpp"
#include "regraft/passes/precision/op_kinds.hpp"

namespace regraft {

namespace passes {
struct store_weights_in_float16;
}

template <>
struct pass<passes::store_weights_in_float16> {
  /// Smaller constants are mostly biases and settings, which take little room, and whose errors do not
  /// average out.
  static constexpr std::int64_t fewest_elements = 1024;

  static constexpr phase stage = phase::last;
  static constexpr bool changes_rounding = true;
  static constexpr bool loses_precision = true;

  static void run(body scope, rewriter& rw) {
    for (const node member : scope.nodes()) {
      if (member.is<builtin_ops::constant>() && precision::is_float32(member.out()) &&
          member.out().value().size() >= fewest_elements)
        rw.attempt(member, [&] { return narrow(member.out(), rw); });
    }
  }

  static outcome narrow(const out_port& weight, rewriter& rw) {
    const auto is_no_weight = [](const in_port& use) {
      return use.consumer().has(trait::unfoldable) ||
             use.consumer().is<builtin_ops::mention, builtin_ops::result>();
    };
    if (weight.any_destination(is_no_weight) || helpers::soon_reaches(weight, precision::needs_digits))
      return refuse("its digits count");
    const auto [least, largest] = helpers::magnitudes_of(weight.value());
    const bool divides = weight.any_destination([](const in_port& use) {
      return precision::divides_by(use.consumer(), use.index());
    }) || helpers::soon_reaches(weight, precision::inverts);
    if (largest > helpers::largest_float16 ||
        (largest > 0 && (divides ? least : largest) < helpers::least_normal_float16))
      return refuse("float16 lacks its range");

    std::vector<in_port> readers = weight.destinations();
    std::erase_if(readers, [&](const in_port& use) { return !rw.is_legal(use.consumer()); });
    const out_port wide =
        rw.make<onnx_ops::cast>(helpers::as_float16(weight.value()),
                                onnx_ops::cast::to = static_cast<std::int64_t>(element_type::f32));
    if (!weight.name().empty()) {
      wide.producer().operand(0).set_name(weight.name());
      wide.set_name(message(weight.name(), "__Cast"));
    }
    weight.get_connection().set_source(wide);
    const bool stay_legal =
        std::ranges::all_of(readers, [&](const in_port& use) { return rw.is_legal(use.consumer()); });
    return stay_legal ? outcome() : refuse("the target takes only a constant there");
  }
};

}  // namespace regraft
