// Reader(x)  ->  Reader(Maximum(x, x)), where the runtime would fuse the reader with what makes x, wrongly
//
// OpenVINO's runtime rewrites a model as it loads it, and some of its patterns check too little.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "regraft/passes/back/openvino/fusions/arithmetic.hpp"
#include "regraft/passes/back/openvino/fusions/movement.hpp"
#include "regraft/passes/back/openvino/fusions/packed_weights.hpp"

namespace regraft {
namespace to_openvino {

inline constexpr std::array wrong_fusions{is_widened_by_constant,
                                          has_dropped_axis,
                                          follows_integer_reduction,
                                          may_broadcast_to_nothing,
                                          may_pad_nothing,
                                          may_reshape_nothing,
                                          may_copy_for_zero,
                                          may_share_transpose,
                                          is_sliced_again,
                                          misplaces_channels,
                                          is_unpacked_wrongly,
                                          passes_for_product,
                                          shares_deconvolution_weights,
                                          pads_deconvolution,
                                          cuts_single_channel,
                                          reduces_added_axes,
                                          passes_for_shuffle,
                                          is_scaled_by_place,
                                          may_overwrite_invariant,
                                          may_broadcast_into_convolution,
                                          follows_widening,
                                          scales_unusual_product,
                                          pads_beyond_window,
                                          shares_number_across_attention};

inline bool needs_fence(node reader, std::size_t input) {
  const auto has_rank = [](const out_port& value) { return value && value.shape().has_rank(); };
  if (reader.op().domain != to::domain || !std::ranges::all_of(reader.operands(), has_rank)) return false;
  return !is_fence(reader) && !is_fence(reader.operand(input).producer()) &&
         std::ranges::any_of(wrong_fusions, [&](const auto is_wrong) { return is_wrong(reader, input); });
}

}  // namespace to_openvino

namespace passes {
struct fence_wrong_fusions;
struct avoid_saturation;
}  // namespace passes

template <>
struct pass<passes::fence_wrong_fusions> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::avoid_saturation>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    constexpr std::size_t most_fused_inputs = 3;
    for (const node reader : scope.nodes()) {
      for (std::size_t input = 0; input < std::min(reader.input_count(), most_fused_inputs); ++input) {
        if (!needs_fence(reader, input)) continue;
        rw.attempt(reader, [&] { return fence(reader, input, rw); });
      }
    }
  }
};

}  // namespace regraft
