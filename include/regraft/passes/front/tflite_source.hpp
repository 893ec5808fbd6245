// TFLite's operators  ->  the working ops, by their definitions; IF and WHILE  ->  If and Loop
//
// An op on images comes to stand between Transposes, which the choice of layouts removes.
#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/passes/definitions/tflite/recurrence.hpp"
#include "regraft/passes/front/front_pass.hpp"

namespace regraft {
namespace from_tflite {

using namespace tflite_definitions;

inline outcome branch(const site& op) {
  std::vector<out_port> values = op.root().operands();
  const node made = op.rw().scope().add_node(o::if_::id, std::array{values.at(0)}, op.root().output_count());
  values.erase(values.begin());
  for (const auto& [old, name] : {std::pair(t::if_::then_body, o::if_::then_branch),
                                  std::pair(t::if_::else_body, o::if_::else_branch)}) {
    const body into = made.add_body(name);
    for (const out_port& value : copier().splice(op.root().find_body(old), into, values))
      into.add_result("", value);
  }
  return op.become(made.outputs());
}

/// A Loop asks whether to go on before its first pass, and at the end of each.
inline outcome loop(const site& op) {
  const auto goes_on = [&](body scope, const std::vector<out_port>& values) {
    const out_port answer = copier().splice(op.root().find_body(t::while_::condition), scope, values).at(0);
    return scope.add<o::reshape>({answer, scope.add_constant(make_tensor(ints{}))}).out();
  };
  std::vector<out_port> operands = op.root().operands();
  operands.insert(operands.begin(), {out_port(), goes_on(op.rw().scope(), operands)});
  const node made = op.rw().scope().add_node(o::loop::id, operands, op.root().output_count());
  const body into = made.add_body(o::loop::body);
  for (const element_type element : {element_type::i64, element_type::boolean})
    into.add_parameter("", tensor_type(element, shape::scalar()));
  std::vector<out_port> values;
  for (const out_port& value : op.root().operands())
    values.push_back(into.add_parameter("", tensor_type(value.element())));
  values = copier().splice(op.root().find_body(t::while_::body), into, values);
  into.add_result("", goes_on(into, values));
  for (const out_port& value : values) into.add_result("", value);
  return op.become(made.outputs());
}

}  // namespace from_tflite

namespace passes {
struct lower_tflite_source;
struct lower_tflite_source_loops;
}  // namespace passes

template <>
struct pass<passes::lower_tflite_source_loops> : front_pass {
  static constexpr std::array rules{
      rule<tflite_ops::if_>(from_tflite::branch),
      rule<tflite_ops::while_>(from_tflite::loop),
      rule<tflite_ops::unidirectional_sequence_lstm>(
          from_tflite::with<1, from_tflite::lstm<from_tflite::repetition::loop>>),
      rule<tflite_ops::unidirectional_sequence_rnn>(
          from_tflite::with<5, from_tflite::rnn<from_tflite::repetition::loop>>),
  };
};

template <>
struct pass<passes::lower_tflite_source> : front_pass {
  static constexpr auto pattern = any_op_of<"tflite"> && any_defined_op;

  static outcome rewrite(const auto& m, rewriter& rw) {
    const node root = m.root();
    return root.description().definition.expand(site(root, rw));
  }
};

}  // namespace regraft
