// Resizing, moving blocks and selecting boxes, for TFLite.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "regraft/passes/back/tflite/helpers/shapes.hpp"
#include "regraft/passes/helpers/resampling.hpp"

namespace regraft {
namespace to_tflite {

using resampling::resizing;

/// The axes that a Resize changes, if its scales are just the ratios of its sizes, as TFLite's are.
inline std::optional<ints> axes_scaled_by_size(const site& op, const resizing& plan) {
  if (!plan.by_sizes && !plan.amounts.value()) return std::nullopt;
  constexpr double unit = 256;
  ints changed;
  for (std::size_t index = 0; index < plan.axes.size(); ++index) {
    const dim& before = op.in().shape()[plan.axes[index]];
    const dim& after = op.out().shape()[plan.axes[index]];
    const double scale = plan.by_sizes ? 0 : to_vector<double>(plan.amounts.value()).at(index) * unit;
    if (!plan.by_sizes &&
        (scale != std::floor(scale) || scale > 0x1p31 ||
         after * static_cast<std::int64_t>(unit) != before * static_cast<std::int64_t>(scale)))
      return std::nullopt;
    if (after != before) changed.push_back(plan.axes[index]);
  }
  return changed;
}

/// Whether a nearest Resize by whole factors simply repeats each element.
inline bool repeats_elements(const resizing& plan) {
  if (plan.mapping.ends_with("half_pixel")) return plan.rounding.starts_with("round");
  return (plan.mapping == "asymmetric" || plan.mapping == "tf_half_pixel_for_nn") &&
         (plan.rounding == "floor" || plan.rounding == "simple");
}

/// By TFLite's own ops, for images in either layout. Null if they would compute something else.
inline term resized_natively(const site& op, const resizing& plan) {
  const term none = op.rw()[{}];
  const auto axes = axes_scaled_by_size(op, plan);
  if (!axes || axes->empty() || rank_of(op.in()) != 4 || op.in().element() != element_type::f32) return none;
  const std::int64_t height = std::ranges::max(*axes) == 3 || (axes->size() == 1 && axes->front() == 2 &&
                                                               is<from::transpose>(op.in()))
                                  ? 2
                                  : 1;
  if (std::ranges::min(*axes) < height) return none;
  const dims after{op.out().shape()[height], op.out().shape()[height + 1]};
  bool is_right = plan.mode == "nearest" ? repeats_elements(plan)
                                         : plan.mode == "linear" && plan.mapping != "tf_half_pixel_for_nn";
  bool is_centred = plan.mode == "linear" && plan.mapping.ends_with("half_pixel");
  for (const std::int64_t axis : *axes) {
    const auto factor = exact_div(op.out().shape()[axis], op.in().shape()[axis]).constant();
    if (plan.mode == "nearest") is_right = is_right && factor > 0;
    if (plan.mapping == "pytorch_half_pixel")
      is_right = is_right && (factor || provably_less(1, op.out().shape()[axis]) ||
                              provably_at_most(op.in().shape()[axis], op.out().shape()[axis]));
    // Only at the centres is a third's rounding harmless.
    if (plan.mode == "nearest" && factor > 0 && (*factor & (*factor - 1)) != 0) is_centred = true;
  }
  term sizes = is_right ? word_list(op, after) : none;
  if (is_right && !sizes && plan.by_sizes && std::ranges::is_sorted(plan.axes) && plan.axes.size() == 2 &&
      plan.axes.front() == height && plan.axes.back() == height + 1)
    sizes = as_words(op, plan.amounts);
  if (!sizes) return none;
  const term x = height == 2 ? channels_last(op.in()) : op.in();
  using tag = to::resize_bilinear;
  const std::vector<attribute> options{(tag::align_corners = plan.mapping == "align_corners" ? 1 : 0).setting,
                                       (tag::half_pixel_centers = is_centred ? 1 : 0).setting};
  const term y = plan.mode == "linear" ? make<tag>(x, sizes, options)
                                       : make<to::resize_nearest_neighbor>(x, sizes, options);
  return height == 2 ? channels_first(y) : y;
}

inline outcome resize(const site& op) {
  const resizing plan = resampling::plan_resize(op);
  if (outcome possible = resampling::check_plan(op, plan); !possible) return possible;
  const term native = resized_natively(op, plan);
  return op.become(native ? native : resampling::resampled(op, plan));
}

/// TFLite has ONNX's mode DCR. For CRD the channels change places.
inline outcome move_blocks(const site& op) {
  const std::int64_t block = op[from::depth_to_space::blocksize];
  const bool spreads = op.root().is<from::depth_to_space>();
  const auto channels = (spreads ? op.in().shape()[1] : op.out().shape()[1]).constant();
  const bool reorders = op[from::depth_to_space::mode] != "DCR" && channels != block * block;
  if (reorders && !channels) return refuse("its channels are not static");
  const auto reordered = [&](const term& x) {
    if (!reorders) return x;
    const ints rows = spreads ? ints{*channels / (block * block), block * block}
                              : ints{block * block, *channels / (block * block)};
    return gather(
        x, transposed(make_tensor(axis_range(0, *channels)).reshaped(rows), {1, 0}).reshaped({*channels}), 3);
  };
  const term x = channels_last(op.in());
  return op.become(channels_first(
      spreads ? make<to::depth_to_space>(reordered(x), to::depth_to_space::block_size = block)
              : reordered(make<to::space_to_depth>(x, to::space_to_depth::block_size = block))));
}

/// TFLite's op takes one class of one image, and drops a box at its threshold as well as above it.
inline outcome suppress_boxes(const site& op) {
  constexpr std::int64_t most_copies = 128;
  const auto images = op.in(1).shape()[0].constant();
  const auto classes = op.in(1).shape()[1].constant();
  if (!images || !classes || *images * *classes < 1 || *images * *classes > most_copies)
    return refuse("its images and classes must be static, and 128 pairs at most");
  if (!op.in(2) || (op.in(3) && !op.in(3).value()))
    return refuse("it needs a limit, and a constant threshold of overlap");
  const float overlap = std::nextafter(op.in(3) ? to_scalar<float>(op.in(3).value()) : 0.0F, 1.0F);
  const term least_score =
      op.in(4) ? as_scalar(op.in(4)) : op.constant(make_scalar(std::numeric_limits<float>::lowest()));
  const term limit = folded(cast(min(max(as_scalar(op.in(2)), 0), size_of(op.in(), 1)), element_type::i32));
  term boxes = op.in(0);
  if (op[from::non_max_suppression::center_point_box] != 0) {
    const term centres = slice(boxes, 2, 0, 2);
    const term reach = slice(boxes, 2, 2, 4) * 0.5;
    boxes = concat({centres - reach, centres + reach}, 2);
  }
  std::vector<term> rows;
  for (const std::int64_t image : axis_range(0, *images)) {
    const term own = gather(boxes, image);
    const term scores = gather(op.in(1), image);
    for (const std::int64_t kind : axis_range(0, *classes)) {
      const term picked = make<to::non_max_suppression_v4>(own, gather(scores, kind), limit,
                                                           make_scalar(overlap), least_score, outputs{2});
      const term triples =
          (unsqueeze(cast(picked, element_type::i64), {1}) * ints{0, 0, 1}) + ints{image, kind, 0};
      const term count = reshape(op.rw()[picked.producer().out(1)], {1});
      rows.push_back(make<to::slice>(triples, words({0, 0}), concat({count, op.constant(words({3}))})));
    }
  }
  return op.become(concat(rows));
}

inline constexpr std::array image_rules{
    rule<from::depth_to_space, from::space_to_depth>(kernel<move_blocks, movable_numbers>),
    rule<from::non_max_suppression>(kernel<suppress_boxes, reals>),
    rule<from::resize, from::upsample>(kernel<resize>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_images;
}

template <>
struct pass<passes::lower_tflite_images> {
  static constexpr const auto& rules = to_tflite::image_rules;
};

}  // namespace regraft
