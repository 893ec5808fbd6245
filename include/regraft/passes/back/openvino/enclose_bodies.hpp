// Holder{reads x from outside}  ->  Holder(x){reads its parameter}
//
// A body in OpenVINO IR reads nothing from outside. It gets its own copy of a constant. This comes after the
// simplifications, which share values across bodies.
#pragma once

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft {

namespace passes {
struct enclose_bodies;
struct lower_control_flow;
}  // namespace passes

template <>
struct pass<passes::enclose_bodies> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::lower_control_flow>;

  static void run(body scope, rewriter& rw) {
    for (const node holder : scope.nodes()) {
      if (!holder.is<openvino_ops::if_, openvino_ops::loop>() || holder.captures().empty()) continue;
      rw.attempt(holder, [&] {
        const std::vector<out_port> handed = hand_over_variables(holder);
        for (const body nested : holder.bodies()) enclose(nested, handed);
        return outcome();
      });
    }
  }

  static std::vector<out_port> hand_over_variables(node holder) {
    std::vector<out_port> handed;
    for (const out_port& value : holder.captures()) {
      if (is<builtin_ops::constant>(value) || std::ranges::count(handed, value) > 0) continue;
      handed.push_back(value);
      holder.add_input().connect(value);
    }
    return handed;
  }

  static void enclose(body nested, const std::vector<out_port>& handed) {
    std::unordered_map<out_port, out_port> inside;
    for (const out_port& value : handed) inside[value] = nested.add_parameter("", value.known().type());
    for_each_node(nested, [&](node reader) {
      for (std::size_t index = 0; index < reader.input_count(); ++index) {
        const out_port source = reader.operand(index);
        if (!source || nested.encloses(source.producer().scope())) continue;
        if (!inside.contains(source)) inside[source] = nested.add_constant(source.value());
        reader.set_operand(index, inside[source]);
      }
    });
  }
};

}  // namespace regraft
