// Holder(x of the sizes [N, 0])  ->  Holder(Broadcast(0, [N, N - N]))
//
// Where the runtime knows that an input of an If or a Loop is empty, it takes all its open sizes to be 0 too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {

namespace passes {
struct hide_empty_sizes;
struct enclose_bodies;
}  // namespace passes

template <>
struct pass<passes::hide_empty_sizes> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::enclose_bodies>;

  static void run(body scope, rewriter& rw) {
    for (const node holder : scope.nodes()) {
      if (!holder.is<openvino_ops::if_, openvino_ops::loop>()) continue;
      for (std::size_t input = 0; input < holder.input_count(); ++input) {
        const out_port x = holder.operand(input);
        if (x.shape().is_static() || x.shape().element_count() != 0 || is_hidden(x)) continue;
        rw.attempt(holder, [&] {
          holder.set_operand(input, with_hidden_sizes(rw[x]));
          return outcome();
        });
      }
    }
  }

  static bool is_hidden(const out_port& x) {
    return is<openvino_ops::broadcast>(x) && is<openvino_ops::maximum>(x.producer().operand(1)) &&
           is<openvino_ops::subtract>(x.producer().operand(1).producer().operand(0));
  }

  static term with_hidden_sizes(const term& x) {
    using namespace to_openvino;
    const auto is_open = [](const dim& size) { return !size.is_constant(); };
    const std::int64_t open = std::ranges::find_if(x.shape(), is_open) - x.shape().begin();
    ints picks = axis_range(0, rank_of(x));
    ints factors(picks.size(), 0);
    for (std::size_t axis = 0; axis < picks.size(); ++axis) {
      if (x.shape()[axis] != 0) continue;
      picks[axis] = open;
      factors[axis] = 1;
    }
    const term sizes = make<to::gather>(make<to::shape_of>(x, to::shape_of::output_type = "i64"), picks,
                                        make_scalar(std::int64_t{0}), to::gather::batch_dims = 0);
    const term hidden = broadcasting<to::subtract>(sizes, broadcasting<to::multiply>(sizes, factors));
    return broadcast_to(scalar_like(x, 0), broadcasting<to::maximum>(hidden, 0));
  }
};

}  // namespace regraft
