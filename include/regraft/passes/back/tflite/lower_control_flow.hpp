// If and Loop, as TFLite's IF and WHILE. Their bodies still read from outside: the writer hands those values
// in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "regraft/core/copy.hpp"
#include "regraft/passes/back/tflite/helpers/shapes.hpp"

namespace regraft {
namespace to_tflite {

inline outcome branch(const site& op) {
  const node made = op.rw().scope().add_node(to::if_::id, op.root().operands(), op.root().output_count());
  for (const auto& [old, name] : {std::pair(from::if_::then_branch, to::if_::then_body),
                                  std::pair(from::if_::else_branch, to::if_::else_body)}) {
    const body into = made.add_body(name);
    for (const out_port& value : copier().splice(op.root().find_body(old), into)) into.add_result("", value);
  }
  return op.become(made.outputs());
}

/// A WHILE carries the number of the pass, the condition if that can end it, the Loop's own values, and what
/// its scan outputs have come to.
class loop_lowering {
 public:
  explicit loop_lowering(const site& op)
      : op_(op), old_(op.root().find_body(from::loop::body)), carried_(old_.parameters().size() - 2) {
    for (const node result : old_.results()) returned_.push_back(result.operand(0));
    may_stop_ =
        !op.in(0) || (op.in(1) && only_element(op.in(1)) != 1) || only_element(returned_.front()) != 1;
  }

  outcome lower() {
    for (const node parameter : old_.parameters()) {
      if (!parameter.out().shape().has_rank())
        return refuse("the rank of a value that it carries is unknown");
    }
    start_ = {op_.constant(make_scalar(std::int64_t{0}))};
    if (may_stop_) start_.push_back(op_.in(1) ? as_scalar(op_.in(1)) : op_.constant(make_scalar(true)));
    for (std::size_t index = 0; index < carried_; ++index) {
      if (!op_.in(index + 2)) return refuse("a value that it carries is absent");
      start_.push_back(wrapped(op_.in(index + 2), index));
    }
    for (std::size_t index = carried_ + 1; index < returned_.size(); ++index) {
      if (outcome started = start_scan(returned_[index]); !started) return started;
    }
    const term limit = op_.in(0) ? as_scalar(op_.in(0)) : op_.in(0);
    const node made = op_.rw().scope().add_node(to::while_::id, start_, start_.size());
    const bool has_bodies =
        add_body(made, to::while_::condition,
                 [&](const std::vector<term>& state) {
                   if (!may_stop_) return std::vector{state[0] < limit};
                   return std::vector{limit ? logical_and(state[0] < limit, state[1]) : state[1]};
                 }) &&
        add_body(made, to::while_::body, [&](const std::vector<term>& state) { return step(state); });
    return has_bodies ? finish(made) : refuse("its bodies cannot be built");
  }

 private:
  /// Where the pieces of a scan output go. If their number and shape are known ahead, that is a tensor of its
  /// final size. Otherwise it is a row that grows, and the piece's shape is carried next to it.
  struct scan {
    std::size_t place;
    element_type element;
    std::int64_t rank;
    bool grows;
  };

  [[nodiscard]] std::size_t first_carried() const { return may_stop_ ? 2 : 1; }

  /// The runtime overlooks a first size that changes between 0 and 1, so such a value gets a new first axis.
  [[nodiscard]] bool is_wrapped(std::size_t index) const {
    const shape& sizes = old_.parameters()[index + 2].out().shape();
    return sizes.rank() > 0 && sizes[0] != op_.in(index + 2).shape()[0];
  }
  [[nodiscard]] term wrapped(const term& x, std::size_t index) const {
    return is_wrapped(index) ? make<to::expand_dims>(x, word(0)) : x;
  }
  [[nodiscard]] term unwrapped(const term& x, std::size_t index) const {
    return is_wrapped(index) ? make<to::squeeze>(x, to::squeeze::squeeze_dims = ints{0}) : x;
  }

  outcome start_scan(const out_port& piece) {
    const element_type element = carrier_of(piece.element(), plain_values);
    if (element == element_type::unknown || !piece.shape().has_rank())
      return refuse("it cannot stack ", piece.known().type());
    const term sizes = may_stop_ ? op_.rw()[{}] : word_list(op_, piece.shape().sizes());
    scans_.push_back({start_.size(), element, rank_of(piece), !sizes});
    if (sizes) {
      // The runtime checks that a piece fits even if there is none.
      const term rows = reshape(op_.in(0), {1});
      const term room = as_words(op_, provably_positive(only_element(rows)) ? rows : max(rows, 1));
      start_.push_back(make<to::fill>(size_list({room, sizes}), make_scalar(element, 0)));
      return {};
    }
    ints declared{1};
    for (const dim& size : piece.shape()) declared.push_back(size.constant().value_or(0));
    start_.insert(start_.end(),
                  {op_.constant(tensor::owning(element, {1, 0}, {})), op_.constant(words(declared))});
    return {};
  }

  template <class Compute>
  bool add_body(node holder, std::string_view name, const Compute& compute) const {
    const body inside = holder.add_body(name);
    std::vector<term> state;
    for (const out_port& value : start_)
      state.push_back(op_.rw()[inside.add_parameter("", tensor_type(value.element()))]);
    return op_.rw().attempt(state.front().producer(), [&] {
      for (const term& result : compute(state)) inside.add_result("", result);
      return outcome();
    });
  }

  /// Nothing is known yet of the shapes in the new body.
  [[nodiscard]] std::vector<term> step(std::vector<term> state) const {
    rewriter& rw = op_.rw();
    const std::vector<node> parameters = old_.parameters();
    const term pass = state.front();
    std::vector<out_port> arguments{
        parameters[0].out().shape().has_rank(0) ? pass : make<to::reshape>(pass, words({1})),
        rw.constant(make_scalar(true).reshaped(ints(parameters[1].out().shape().rank(), 1)))};
    for (std::size_t index = 0; index < carried_; ++index)
      arguments.push_back(unwrapped(state[first_carried() + index], index));
    const std::vector<out_port> next = copier().splice(old_, rw.scope(), arguments);
    state[0] = pass + 1;
    if (may_stop_)
      state[1] = returned_[0].shape().has_rank(0) ? rw[next[0]] : make<to::reshape>(rw[next[0]], words({}));
    for (std::size_t index = 0; index < carried_; ++index)
      state[first_carried() + index] = wrapped(rw[next[index + 1]], index);
    std::size_t index = carried_;
    for (const scan& each : scans_) {
      const term piece = make<to::expand_dims>(cast(rw[next[++index]], each.element), word(0));
      term& stack = state[each.place];
      if (each.grows) {
        stack = make<to::concatenation>(stack, make<to::reshape>(piece, words({1, -1})),
                                        to::concatenation::axis = 1);
        state[each.place + 1] = word_shape(piece);
      } else {
        stack = make<to::dynamic_update_slice>(stack, piece, along_first(pass, each.rank));
      }
    }
    return state;
  }

  /// The list of `count`, and then `zeros` zeros.
  static term along_first(const term& count, std::int64_t zeros) {
    ints mask(static_cast<std::size_t>(zeros) + 1);
    mask.front() = 1;
    return make<to::mul>(make<to::cast>(count, to::cast::to = word_type), words(mask));
  }

  outcome finish(node made) const {
    const auto last = [&](std::size_t place) { return op_.rw()[made.out(place)]; };
    std::vector<out_port> results;
    for (std::size_t index = 0; index < carried_; ++index)
      results.push_back(unwrapped(last(first_carried() + index), index));
    for (const scan& each : scans_) {
      const out_port old = op_.out(results.size());
      term stack = last(each.place);
      if (each.grows) {
        const term count = make<to::reshape>(make<to::cast>(last(0), to::cast::to = word_type), words({1}));
        term sizes = word_list(op_, returned_[results.size() + 1].shape().sizes());
        if (!sizes) sizes = make<to::slice>(last(each.place + 1), words({1}), words({each.rank}));
        stack = make<to::reshape>(
            stack,
            each.rank > 0 ? make<to::concatenation>(count, sizes, to::concatenation::axis = 0) : count);
      } else if (!provably_positive(only_element(op_.in(0)))) {
        stack = make<from::slice>(stack, ints{0}, max(reshape(op_.in(0), {1}), 0), ints{0});
      }
      results.push_back(old.element() == each.element ? stack : cast(stack, old.element()));
    }
    return op_.become(results);
  }

  site op_;
  body old_;
  std::size_t carried_;
  std::vector<out_port> returned_;
  bool may_stop_;
  std::vector<out_port> start_;
  std::vector<scan> scans_;
};

inline outcome loop(const site& op) { return loop_lowering(op).lower(); }

inline constexpr std::array control_flow_rules{
    rule<from::if_>(kernel<branch>),
    rule<from::loop>(kernel<loop>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_control_flow;
}

template <>
struct pass<passes::lower_tflite_control_flow> {
  static constexpr const auto& rules = to_tflite::control_flow_rules;
};

}  // namespace regraft
