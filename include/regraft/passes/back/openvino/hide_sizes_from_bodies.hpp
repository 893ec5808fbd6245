// Holder(x)  ->  Holder(a Slice or a Reshape that gives x again), where the runtime would misapply x's sizes
//
// It takes a size of a Loop's carried value for the one that it started with, and so for any other that was
// equal then. And where it knows that an input or a scanned piece is empty, it sets all its open sizes to 0.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/passes/back/openvino/helpers/fences.hpp"

namespace regraft {
namespace to_openvino {

/// The runtime may know that a size is 0 where inference does not, as it knows more of a body's inputs.
inline bool may_be_hollow(const out_port& x) {
  const auto may_be_none = [](const dim& size) { return !provably_positive(size); };
  const auto is_none = [](const dim& size) { return size == 0 || !size.follows_from_inputs(); };
  return std::ranges::count_if(x.shape(), may_be_none) > 1 && std::ranges::any_of(x.shape(), is_none);
}

/// Whether the input of a Loop starts a carried value of changing shape.
inline bool changes_shape(node holder, std::size_t input) {
  constexpr std::size_t first_carried = 2;
  if (!holder.is<to::loop>() || input < first_carried ||
      input - first_carried >= static_cast<std::size_t>(holder[to::loop::carried]))
    return false;
  const node parameter = holder.find_body(to::loop::body).parameters().at(input - 1);
  return parameter.out().shape() != holder.operand(input).shape();
}

/// To all but the static sizes of 1 or more, it adds the sum of the sizes less itself.
inline term without_bounds(const term& x) {
  ints hidden;
  for (const dim& size : x.shape()) hidden.push_back(size.constant() > 0 ? 0 : 1);
  const term sizes = make<to::shape_of>(x, to::shape_of::output_type = "i64");
  const term total = make<to::reduce_sum>(sizes, ints{0}, to::reduce_sum::keep_dims = 1);
  const term nothing = broadcasting<to::multiply>(broadcasting<to::subtract>(total, total), hidden);
  return make<to::reshape>(x, broadcasting<to::maximum>(broadcasting<to::add>(sizes, nothing), 0),
                           to::reshape::special_zero = 0);
}

/// The note on the last layer that hides them.
struct hides_sizes {};

inline void hide_sizes(node reader, std::size_t input, rewriter& rw) {
  term x = rw[reader.operand(input)];
  if (!x.shape().has_rank() || x.shape().is_static() || x.producer().notes().find<hides_sizes>() != nullptr)
    return;
  const bool changes = changes_shape(reader, input);
  if (!changes && !may_be_hollow(x)) return;
  rw.attempt(reader, [&] {
    if (may_be_hollow(x)) x = without_bounds(x);
    if (changes) x = whole_slice(x);
    annotate(x.producer(), hides_sizes{});
    reader.set_operand(input, x);
    return outcome();
  });
}

}  // namespace to_openvino

namespace passes {
struct hide_sizes_from_bodies;
struct enclose_bodies;
}  // namespace passes

template <>
struct pass<passes::hide_sizes_from_bodies> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::enclose_bodies>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    for (const node reader : scope.nodes()) {
      const bool is_piece = reader.is<to::unsqueeze>() && scope.parent() && scope.parent().is<to::loop>() &&
                            reader.out().is_result();
      if (!is_piece && !reader.is<to::if_, to::loop>()) continue;
      for (std::size_t input = 0; input < reader.input_count(); ++input) hide_sizes(reader, input, rw);
    }
  }
};

}  // namespace regraft
