// Result(x)  ->  Result(CAST(x)) to the same type, where x may be empty and its op sizes it as it runs
//
// Such a tensor has memory even without elements, and LiteRT's Python module then refuses to hand it out.
#pragma once

#include <algorithm>

#include "regraft/passes/back/tflite/fuse_ops.hpp"

namespace regraft {
namespace to_tflite {

inline bool is_sized_as_it_runs(const out_port& x) {
  const node maker = x.producer();
  if (maker.is<to::if_, to::range, to::slice, to::strided_slice, to::where, to::while_>()) return true;
  const auto is_computed_size = [&](const out_port& given) {
    return given && !is<builtin_ops::constant>(given) && is_integer(given.element()) &&
           given.shape().is_static();
  };
  return maker.is<to::broadcast_to, to::fill, to::mirror_pad, to::pad, to::padv2, to::reshape,
                  to::resize_bilinear, to::resize_nearest_neighbor, to::scatter_nd, to::split_v, to::tile,
                  to::topk_v2, to::transpose_conv>() &&
         std::ranges::any_of(maker.operands(), is_computed_size);
}

}  // namespace to_tflite

namespace passes {
struct copy_open_outputs;
struct guard_empty_batch;
}  // namespace passes

template <>
struct pass<passes::copy_open_outputs> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::guard_empty_batch>;
  static constexpr auto condition = tflite_fusion::condition;
  static constexpr bool enters_bodies = false;

  static void run(body scope, rewriter& rw) {
    using namespace to_tflite;
    for (const node result : scope.results()) {
      const out_port x = result.operand(0);
      if (provably_positive(x.shape().element_count()) || !is_sized_as_it_runs(x)) continue;
      rw.attempt(result, [&] {
        result.set_operand(0, rw.make<to::cast>(x, to::cast::to = static_cast<std::int64_t>(x.element())));
        return outcome();
      });
    }
  }
};

}  // namespace regraft
