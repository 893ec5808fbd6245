// Repeats a step, in a Loop or unrolled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft::decompositions {

/// What one step gives; or after the last, the final states, and the outputs stacked along a new first axis.
struct stepped {
  std::vector<term> states{};
  std::vector<term> outputs{};
};

using step_function = std::function<stepped(const term& index, const std::vector<term>& states)>;

enum class repetition : std::uint8_t { loop, unrolled };

/// What a copy of `nested` gives for `arguments`.
inline std::vector<term> spliced(const site& op, body nested, const std::vector<term>& arguments) {
  std::vector<term> results;
  const std::vector<out_port> ports(arguments.begin(), arguments.end());
  for (const out_port& result : copier().splice(nested, op.rw().scope(), ports))
    results.push_back(op.rw()[result]);
  return results;
}

/// Whether `count` steps may be repeated in that way.
inline outcome check_count(const site& op, repetition way, const dim& count) {
  constexpr std::int64_t most_beside_loop = 8;
  constexpr std::int64_t most = 1024;
  if (way == repetition::loop) return {};
  if (!count.is_constant() || count.value() < 1) return refuse("its number of steps is not static");
  if (op.root().has_bodies() && !is_pure(op.root()))
    return refuse("copies of its body would not draw the same numbers");
  if (count.value() > most) return refuse("it has over 1,024 steps to unroll");
  return count.value() > most_beside_loop && op.rw().takes<o::loop>() ? refuse("a Loop is shorter")
                                                                      : outcome();
}

/// The type as a body declares it, where the names of sizes may mean something else.
inline value_type declared_type(const out_port& value) {
  value_type type = value.known().type();
  dims sizes = type.shape.sizes();
  for (dim& size : sizes) size = size.is_constant() ? size : dim();
  if (type.shape.has_rank()) type.shape = type.kind == value_kind::tensor ? shape(sizes) : shape();
  return type;
}

inline stepped repeat_in_loop(const term& count, const std::vector<term>& states, const step_function& step) {
  rewriter& rw = count.rw();
  std::vector<out_port> operands{count, rw.constant(make_scalar(true))};
  operands.insert(operands.end(), states.begin(), states.end());
  const node loop = rw.scope().add_node(o::loop::id, operands, states.size());
  const body inside = loop.add_body(o::loop::body);
  const term index = rw[inside.add_parameter("", tensor_type(element_type::i64, shape::scalar()))];
  const out_port goes_on = inside.add_parameter("", tensor_type(element_type::boolean, shape::scalar()));
  std::vector<term> current;
  for (const term& state : states) current.push_back(rw[inside.add_parameter("", declared_type(state))]);
  stepped done;
  const bool is_made = rw.attempt(index.producer(), [&] {
    done = step(index, current);
    return outcome();
  });
  if (!is_made) return {};
  inside.add_result("", goes_on, declared_type(goes_on));
  for (std::size_t place = 0; place < states.size(); ++place) {
    inside.add_result("", done.states[place], declared_type(done.states[place]));
    done.states[place] = rw[loop.out(place)];
    done.states[place].vouch(declared_type(states[place]));
  }
  for (term& output : done.outputs) {
    value_type stacked = declared_type(output);
    inside.add_result("", output, stacked);
    dims sizes = stacked.shape.sizes();
    sizes.insert(sizes.begin(), dim());
    if (stacked.shape.has_rank()) stacked.shape = sizes;
    output = rw[loop.add_output()];
    output.vouch(stacked);
  }
  return done;
}

inline stepped repeat_unrolled(const term& count, const std::vector<term>& states,
                               const step_function& step) {
  stepped done{states};
  std::vector<std::vector<term>> rows;
  for (std::int64_t index = 0; index < to_scalar<std::int64_t>(count.value()); ++index) {
    done = step(scalar_like(count, static_cast<double>(index)), done.states);
    rows.resize(done.outputs.size());
    for (std::size_t place = 0; place < rows.size(); ++place)
      rows[place].push_back(unsqueeze(done.outputs[place], {0}));
  }
  for (std::size_t place = 0; place < rows.size(); ++place) done.outputs[place] = concat(rows[place]);
  return done;
}

/// `count` is a scalar of int64 that `check_count` has passed. A step keeps the types of the states.
/// The result is empty if a step makes what cannot stand.
inline stepped repeat(repetition way, const term& count, const std::vector<term>& states,
                      const step_function& step) {
  return way == repetition::loop ? repeat_in_loop(count, states, step) : repeat_unrolled(count, states, step);
}

}  // namespace regraft::decompositions
