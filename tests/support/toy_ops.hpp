// A dialect of a few ops, so that the engine is tested apart from any real one.
#pragma once

#include "regraft/core/graph.hpp"
#include "regraft/core/inference.hpp"

namespace regraft::test::toy {

template <fixed_string Name, trait Traits = trait::pure>
struct tag : op_tag<"toy", Name> {
  static constexpr trait traits = Traits;
};

struct neg : tag<"Neg"> {};
struct relu : tag<"Relu"> {};
struct add : tag<"Add", trait::pure | trait::commutative> {};
struct sub : tag<"Sub"> {};
struct sum : tag<"Sum"> {};
struct halves : tag<"Halves"> {};
struct branch : tag<"Branch"> {};
struct log : tag<"Log", trait::has_effects> {};
struct scale : tag<"Scale"> {
  static constexpr attribute_key<scale, float> factor{"factor", 1.0F};
};
/// Appends `count` elements to a vector.
struct grow : tag<"Grow"> {
  static constexpr attribute_key<grow, std::int64_t> count{"count"};
};

inline const dialect& ops() {
  static const dialect table = [] {
    dialect made;
    made.declare<log, sum>();
    made.infer<neg, relu, scale>([](inference& op) { op.output() = op.input(0).type(); });
    made.infer<add, sub>([](inference& op) {
      op.output() = tensor_type(op.input(0).element,
                                {op.require_equal(op.input(0).shape[0], op.input(1).shape[0], "lengths")});
    });
    made.infer<grow>([](inference& op) {
      op.output() = tensor_type(op.input(0).element, {op.input(0).shape[0] + op[grow::count]});
    });
    made.infer<halves>([](inference& op) {
      op.output(0) = op.output(1) = tensor_type(op.input(0).element, {floor_div(op.input(0).shape[0], 2)});
    });
    made.infer<branch>([](inference& op) { op.output() = op.infer_body(op.subject().bodies().at(0)).at(0); });
    return made;
  }();
  return table;
}

inline out_port vector_input(body scope, std::string_view name, const dim& length = 4) {
  return scope.add_parameter(name, tensor_type(element_type::f32, {length}));
}

/// The expression that computes `value`, such as `Add(Neg(x), y)`.
inline std::string expression(const out_port& value) {
  if (!value) return "_";
  const node producer = value.producer();
  if (producer.is<builtin_ops::parameter>()) return std::string(value.name());
  std::string text = message(producer.op().name, value.index() > 0 ? message(".", value.index()) : "", "(");
  for (const out_port& operand : producer.operands())
    text += (text.back() == '(' ? "" : ", ") + expression(operand);
  return text + ")";
}

inline std::string expression(const graph& whole) {
  return expression(whole.main().results().at(0).operand(0));
}

}  // namespace regraft::test::toy
