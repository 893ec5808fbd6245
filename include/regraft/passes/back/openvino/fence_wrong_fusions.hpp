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
                                          picks_from_split,
                                          passes_for_shuffle,
                                          passes_for_group,
                                          passes_for_reversal,
                                          is_scaled_by_place,
                                          rescales_search,
                                          divides_by_double,
                                          merges_into_quantizer,
                                          requantizes_concat,
                                          may_overwrite_invariant,
                                          may_broadcast_into_convolution,
                                          sinks_into_concat,
                                          may_lose_conversion,
                                          may_merge_transposes,
                                          scales_unusual_product,
                                          pads_beyond_window,
                                          shares_number_across_attention,
                                          ends_attention_with_choice};

inline bool is_fusible(node reader) {
  const auto has_rank = [](const out_port& value) { return value && value.shape().has_rank(); };
  return reader.op().domain == to::domain && std::ranges::all_of(reader.operands(), has_rank);
}

inline outcome add_leading_axes(node reader, std::size_t input, std::int64_t count, rewriter& rw) {
  reader.set_operand(input, make<to::unsqueeze>(rw[reader.operand(input)], axis_range(0, count)));
  return {};
}

inline bool needs_fence(node reader, std::size_t input) {
  return !is_fence(reader) && !is_fence(reader.operand(input).producer()) &&
         std::ranges::any_of(wrong_fusions, [&](const auto is_wrong) { return is_wrong(reader, input); });
}

}  // namespace to_openvino

namespace passes {
struct fence_wrong_fusions;
struct untie_weights;
}  // namespace passes

template <>
struct pass<passes::fence_wrong_fusions> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::untie_weights>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    constexpr std::size_t most_fused_inputs = 3;
    for (const node reader : scope.nodes()) {
      if (!is_fusible(reader)) continue;
      for (std::size_t input = 0; input < std::min(reader.input_count(), most_fused_inputs); ++input) {
        const std::int64_t added = axes_added_by_constant(reader, input);
        if (added > 0) rw.attempt(reader, [&] { return add_leading_axes(reader, input, added, rw); });
        if (added > 0 || needs_fence(reader, input))
          rw.attempt(reader, [&] { return fence(reader, input, rw); });
      }
    }
  }
};

}  // namespace regraft
