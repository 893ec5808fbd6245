// A node of another opset than its body's  ->  the same op as that opset spells it
// Upsample  <->  Resize, and Scatter  <->  ScatterElements
// An op on elements that the opset's version of it lacks  ->  the same on wider ones, between Casts
//
// What the other opset cannot say in one node is left to the decompositions.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "regraft/core/signature.hpp"
#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/opset/arithmetic.hpp"
#include "regraft/passes/opset/layers.hpp"
#include "regraft/passes/opset/movement.hpp"

namespace regraft {
namespace restatements {

/// `Rule`, at a node that is not of its body's opset. At others it has nothing to say.
template <outcome (*Rule)(const site&)>
outcome if_astray(const site& at) {
  return means_the_same_at(at.root(), at.rw().scope().opset()) ? refuse("") : Rule(at);
}

inline outcome in_place(const site& at) {
  const node root = at.root();
  const int wanted = at.rw().scope().opset();
  // The ops that have an older twin go as far as they can, and then become that.
  const int destination = root.is<o::resize>()     ? std::max(wanted, 10)
                          : root.is<o::upsample>() ? std::min(wanted, 9)
                                                   : wanted;
  if (root.description().signatures.empty()) return refuse("nothing is known of its versions");
  if (destination < root.description().since || means_the_same_at(root, destination)) return refuse("");
  restatement op(at, destination);
  restate_arithmetic(op);
  restate_layers(op);
  restate_movement(op);
  count_from_front(op);
  if (!op.obstacle().empty()) return refuse("at opset ", destination, " ", op.obstacle());
  root.set_opset(destination);
  return {};
}

inline outcome upsample_as_resize(const site& at) {
  using tag = o::resize;
  if (at.rw().scope().opset() < 10) return refuse("");
  const term scales = at.in(1) ? at.in(1) : at.constant(make_tensor(at[o::upsample::scales]));
  const auto mode = tag::mode = std::string(at[o::upsample::mode]);
  if (at.rw().scope().opset() == 10) return at.become<tag>(at.in(), scales, mode);
  return at.become<tag>(at.in(), out_port(), scales, mode, tag::coordinate_transformation_mode = "asymmetric",
                        tag::nearest_mode = "floor", at_opset{13});
}

inline outcome resize_as_upsample(const site& at) {
  if (at.opset() != 10 || at.rw().scope().opset() >= 10) return refuse("");
  if (rounding_for(scales_in(at.in(1))) != "floor") return refuse("an Upsample only enlarges");
  return at.become<o::upsample>(at.in(), at.in(1), o::upsample::mode = std::string(at[o::resize::mode]),
                                at_opset{9});
}

inline outcome scatter_as_scatter_elements(const site& at) {
  if (at.rw().scope().opset() < 11) return refuse("");
  return at.become<o::scatter_elements>(at.root().operands(),
                                        o::scatter_elements::axis = at[o::scatter::axis]);
}

inline outcome scatter_elements_as_scatter(const site& at) {
  const int wanted = at.rw().scope().opset();
  if (wanted < 9 || wanted > 10) return refuse("");
  if (at[o::scatter_elements::reduction] != "none") return refuse("a Scatter has no reduction");
  restatement op(at, wanted);
  index_from_front(op);
  if (!op.obstacle().empty()) return refuse("", op.obstacle());
  return at.become<o::scatter>(at.root().operands(), o::scatter::axis = at[o::scatter_elements::axis]);
}

/// `wide` holds every value of the narrow type. An integer that then overflows wraps in the Cast back.
inline outcome in_type(const site& at, element_type wide) {
  const element_type narrow = at.in(is<o::where>(at.root()) ? 1 : 0).element();
  if (wide == element_type::unknown) return refuse("");
  std::vector<out_port> operands = at.root().operands();
  for (std::size_t index = is<o::where>(at.root()) ? 1 : 0; index < operands.size(); ++index) {
    if (operands[index] && operands[index].element() == narrow) operands[index] = cast(at.in(index), wide);
  }
  std::vector<out_port> results = at.rw().make_like(at.root(), operands).producer().outputs();
  for (out_port& result : results) {
    if (at.is_read(result.index())) result = cast(at.rw()[result], at.out(result.index()).element());
  }
  return at.become(results);
}

inline bool is_short_integer(element_type element) {
  return element == element_type::boolean ||
         (is_integer(element) && is_computable(element) && bit_width(element) <= 16);
}

inline outcome in_wider_type(const site& at) {
  using enum element_type;
  const element_type narrow = at.in(is<o::where>(at.root()) ? 1 : 0).element();
  return in_type(at, narrow == f16 || narrow == bf16 ? f32
                     : is_short_integer(narrow)      ? i32
                     : narrow == u32                 ? i64
                                                     : unknown);
}

/// For the ops that only compare and move elements.
inline outcome in_floats(const site& at) {
  using enum element_type;
  const element_type narrow = at.in().element();
  return in_type(at, is_short_integer(narrow) ? f32 : narrow == i32 || narrow == u32 ? f64 : unknown);
}

}  // namespace restatements

namespace passes {
struct restate_at_opset;
struct restate_as_other_op;
}  // namespace passes

template <>
struct pass<passes::restate_at_opset> : decomposition {
  static constexpr auto pattern = any_op_of<"">;

  static outcome rewrite(const auto& m, rewriter& rw) {
    return restatements::if_astray<restatements::in_place>(site(m.root(), rw));
  }
};

namespace restatements {

inline constexpr std::array other_op_rules{
    rule<o::upsample>(if_astray<upsample_as_resize>),
    rule<o::resize>(if_astray<resize_as_upsample>),
    rule<o::scatter>(if_astray<scatter_as_scatter_elements>),
    rule<o::scatter_elements>(if_astray<scatter_elements_as_scatter>),
    rule<o::add, o::cum_sum, o::div, o::equal, o::is_inf, o::mul, o::reduce_max, o::reduce_min, o::sub,
         o::where>(if_astray<in_wider_type>),
    rule<o::clip, o::flatten, o::greater, o::less, o::max, o::max_pool, o::min, o::pad, o::relu, o::top_k>(
        if_astray<in_floats>),
};

}  // namespace restatements

template <>
struct pass<passes::restate_as_other_op> : decomposition {
  static constexpr const auto& rules = restatements::other_op_rules;
};

}  // namespace regraft
