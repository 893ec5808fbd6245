// Ops that reshape, join, pad or make tensors, for TFLite.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/passes/back/tflite/helpers/shapes.hpp"

namespace regraft {
namespace to_tflite {

inline outcome pass_through(const site& op) { return op.become(op.in()); }

/// TFLite's target has no 0 that copies a size.
inline outcome reshape_like_result(const site& op) {
  const term x = op.in();
  term made = op.rw()[{}];
  if (op.rw().attempt(op.root(),
                      [&] { return (made = reshaped(op, x, op.out().shape())) ? outcome() : refuse(""); }))
    return op.become(made);
  if (!op.root().is<from::reshape>()) return refuse("the sizes of its result are not at hand");
  term target = op.in(1);
  if (op[from::reshape::allowzero] == 0 && rank_of(x) > 0) {
    ints axes = axis_range(0, rank_of(op.out()));
    for (std::int64_t& axis : axes) axis = std::min(axis, rank_of(x) - 1);
    target = select(equal(target, 0), gather(shape_of(x), axes), target);
  }
  return op.become<to::reshape>(x, cast(target, element_type::i32));
}

inline outcome permute(const site& op) {
  const auto order = order_of(op.root());
  return order ? op.become(permuted(op.in(), *order)) : refuse("its permutation is unknown");
}

inline outcome join(const site& op) {
  const std::int64_t axis = from_front(op[from::concat::axis], op.in());
  std::vector<out_port> parts = op.root().operands();
  std::erase_if(parts, [&](const out_port& part) { return part.shape()[axis] == 0; });
  if (parts.size() < 2) return op.become(parts.empty() ? out_port(op.in()) : parts.front());
  return op.become<to::concatenation>(parts, to::concatenation::axis = axis);
}

inline outcome cut_apart(const site& op) {
  const std::int64_t axis = from_front(op[from::split::axis], op.in());
  const outputs parts{op.root().output_count()};
  const auto count = static_cast<std::int64_t>(parts.count);
  dims sizes;
  for (const out_port& part : op.root().outputs()) sizes.push_back(part.shape()[axis]);
  if (count == 1) return op.become(op.in());
  if (op.in().known().is_partly_known()) return refuse("Slices keep track of the sizes that it holds");
  if (std::ranges::count(sizes, sizes.front()) == count)
    return op.become<to::split>(word(axis), op.in(), to::split::num_splits = count, parts);
  const term lengths = op.in(1) ? as_words(op, op.in(1)) : word_list(op, sizes);
  if (!lengths) return refuse("the sizes of its parts are not at hand");
  return op.become<to::split_v>(op.in(), lengths, word(axis), to::split_v::num_splits = count, parts);
}

inline outcome stretch(const site& op) {
  if (op.in().shape() == op.out().shape()) return op.become(op.in());
  term sizes = word_list(op, op.out().shape().sizes());
  if (!sizes) {
    const term own = word_shape(op.in());
    sizes = op.in().shape().element_count() == 1 && op.in(1).shape()[0] == rank_of(op.out())
                ? as_words(op, op.in(1))
                : make<to::broadcast_args>(own, as_words(op, op.in(1)));
  }
  return op.become<to::broadcast_to>(op.in(), sizes);
}

inline outcome repeat(const site& op) { return op.become<to::tile>(op.in(), as_words(op, op.in(1))); }

inline outcome fill(const site& op) {
  const tensor& given = op[from::constant_of_shape::value];
  const tensor value = given ? given.reshaped({}) : make_scalar(0.0F);
  const element_type carrier = carrier_of(value.element(), plain_values);
  if (carrier == element_type::unknown)
    return refuse("TFLite fills with no elements of type ", value.element());
  const term sizes = as_words(op, op.in());
  return op.become(cast(make<to::fill>(sizes, computed(cast(op.constant(value), carrier))), value.element()));
}

inline outcome sizes(const site& op) {
  const std::int64_t rank = rank_of(op.in());
  const auto within = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(from_front(axis, op.in()), 0, rank);
  };
  const std::int64_t* end = op.root().find(from::shape::end);
  const ints axes = axis_range(within(op[from::shape::start]), within(end != nullptr ? *end : rank));
  const term all = make<to::shape>(op.in(), to::shape::to = static_cast<std::int64_t>(element_type::i64));
  return op.become(std::ssize(axes) == rank ? all : gather(all, axes));
}

/// The kernel refuses a limit that lies behind the start.
inline outcome count_up(const site& op) {
  const term start = as_scalar(op.in(0));
  const term step = as_scalar(op.in(2));
  term limit = as_scalar(op.in(1));
  if (!is_nonnegative(step)) {
    const term farther = max(limit, start);
    limit = select(step > 0, farther, min(limit, start));
  } else if (!provably_at_most(only_element(start), only_element(limit))) {
    limit = max(limit, start);
  }
  return op.become<to::range>(start, limit, step);
}

/// `amounts` has those before each axis, and then those after each; none is negative.
inline term padded(const site& op, const term& amounts) {
  const term x = op.in();
  const term rows = folded(transpose(reshape(as_words(op, amounts), {2, rank_of(x)}), {1, 0}));
  if (op[from::pad::mode] == "reflect") return make<to::mirror_pad>(x, rows);
  const tensor fill = onnx_semantics::pad_fill(op.root());
  if (fill && fill.reshaped({}) == make_scalar(x.element(), 0)) return make<to::pad>(x, rows);
  return make<to::padv2>(x, rows, fill ? op.constant(fill.reshaped({})) : as_scalar(op.in(2)));
}

/// TFLite's amounts cannot crop, so that is done afterwards.
inline outcome pad_or_crop(const site& op) {
  const bool reflects = op[from::pad::mode] == "reflect";
  if (!reflects && op[from::pad::mode] != "constant")
    return refuse("TFLite has no mode ", op[from::pad::mode]);
  const auto fixed = onnx_semantics::constant_pads(op.root());
  if (!fixed && op.in(3)) return refuse("it names its axes, and its amounts are not constant");
  const term amounts = fixed ? numbers(op.in(), *fixed) : op.in(1);
  const std::int64_t rank = rank_of(op.in());
  for (std::int64_t index = 0; reflects && fixed && index < 2 * rank; ++index) {
    const std::int64_t amount = (*fixed)[static_cast<std::size_t>(index)];
    if (amount > 0 && provably_at_most(op.in().shape()[index % rank], amount))
      return refuse("it reflects more than once");
  }
  if (rank == 0) return op.become(op.in());
  if (is_nonnegative(amounts)) return op.become(padded(op, amounts));
  if (reflects) return refuse("it reflects, and may crop");
  const term added = folded(max(amounts, 0));
  const term y =
      added.known().integers() == ints(static_cast<std::size_t>(2 * rank)) ? op.in() : padded(op, added);
  const term cut = folded(added - amounts);
  const term starts = folded(slice(cut, 0, 0, rank));
  return op.become<from::slice>(y, starts, folded(shape_of(y) - slice(cut, 0, rank, 2 * rank)));
}

/// The runtime draws other numbers than ONNX's would, whatever the seed.
inline outcome draw(const site& op) {
  const term sizes = op.in() ? word_shape(op.in()) : op.constant(words(op[from::random_normal::shape]));
  if (op.root().is<from::random_normal, from::random_normal_like>()) {
    const term normal = make<to::random_standard_normal>(sizes);
    return op.become(
        cast((normal * op[from::random_normal::scale]) + op[from::random_normal::mean], op.out().element()));
  }
  const float low = op[from::random_uniform::low];
  const term uniform = make<to::random_uniform>(sizes);
  return op.become(cast((uniform * (op[from::random_uniform::high] - low)) + low, op.out().element()));
}

inline constexpr std::array movement_rules{
    rule<from::concat>(kernel<join, plain_values>),
    rule<from::constant_of_shape>(kernel<fill>),
    rule<from::expand>(kernel<stretch, movable>),
    rule<from::flatten, from::reshape, from::squeeze, from::unsqueeze>(kernel<reshape_like_result, movable>),
    rule<from::identity>(kernel<pass_through>),
    rule<from::pad>(kernel<pad_or_crop, plain_numbers>),
    rule<from::random_normal, from::random_normal_like, from::random_uniform, from::random_uniform_like>(
        kernel<draw>),
    rule<from::range>(kernel<count_up, plain_numbers>),
    rule<from::shape>(kernel<sizes>),
    rule<from::split>(kernel<cut_apart, movable_numbers>),
    rule<from::tile>(kernel<repeat, movable>),
    rule<from::transpose>(kernel<permute, movable>),
};

}  // namespace to_tflite

namespace passes {
struct lower_tflite_movement;
}

template <>
struct pass<passes::lower_tflite_movement> {
  static constexpr const auto& rules = to_tflite::movement_rules;
};

}  // namespace regraft
