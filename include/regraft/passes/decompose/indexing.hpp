// Ops that pick elements by their places  ->  Gather, ScatterND, Where, Slice and Pad
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "regraft/dialects/onnx/semantics/slice.hpp"
#include "regraft/passes/decompose/decomposition.hpp"

namespace regraft {
namespace decompositions {

/// Indices along `axis` of `x` that may count from the back, as int64 from the front.
inline term wrapped(const term& indices, const term& x, std::int64_t axis) {
  const term given = cast(indices, element_type::i64);
  return select(given < 0, given + size_of(x, axis), given);
}

/// For each entry of `indices`, its place along each axis of operand 0: along `axis` what it says, and along
/// the others its own.
inline std::vector<term> places_of(const site& op, const term& indices, std::int64_t axis) {
  std::vector<term> places;
  for (std::int64_t other = 0; other < rank_of(indices); ++other)
    places.push_back(other == axis ? wrapped(indices, op.in(), axis) : coordinates(indices, other));
  return places;
}

/// `x` at the given places along its first axes.
inline term gather_at(const term& x, const std::vector<term>& places) {
  term flat = places.at(0);
  for (std::size_t axis = 1; axis < places.size(); ++axis)
    flat = flat * size_of(x, static_cast<std::int64_t>(axis)) + places[axis];
  return gather(merge_axes(x, 0, std::ssize(places)), flat);
}

/// The places, each broadcast to `sizes`, as ScatterND takes them.
inline term index_tuples(std::vector<term> places, const term& sizes) {
  const std::int64_t rank = sizes.shape()[0].value();
  for (term& place : places) place = unsqueeze(make<o::expand>(place, sizes), {rank});
  return concat(places, rank);
}

inline outcome gather_elements(const site& op) {
  return op.become(
      gather_at(op.in(), places_of(op, op.in(1), from_front(op[o::gather_elements::axis], op.in()))));
}

inline outcome gather_nd(const site& op) {
  const term tuples = op.in(1);
  const auto length = tuples.shape()[-1].constant();
  const std::int64_t batch = op[o::gather_nd::batch_dims];
  if (!length || *length < 1 || batch + *length > rank_of(op.in()))
    return refuse("the length of its indices is unknown");
  std::vector<term> places;
  for (std::int64_t axis = 0; axis < batch; ++axis)
    places.push_back(along_axis(positions(tuples, axis), axis, rank_of(tuples) - 1));
  for (std::int64_t index = 0; index < *length; ++index)
    places.push_back(wrapped(gather(tuples, index, -1), op.in(), batch + index));
  return op.become(gather_at(op.in(), places));
}

inline outcome scatter_elements(const site& op) {
  using tag = o::scatter_elements;
  const term tuples =
      index_tuples(places_of(op, op.in(1), from_front(op[tag::axis], op.in())), shape_of(op.in(1)));
  if (op[tag::reduction] == "none") return op.become<o::scatter_nd>(op.in(), tuples, op.in(2));
  return op.become<o::scatter_nd>(op.in(), tuples, op.in(2),
                                  o::scatter_nd::reduction = std::string(op[tag::reduction]));
}

inline outcome tensor_scatter(const site& op) {
  const term update = op.in(1);
  const std::int64_t axis = from_front(op[o::tensor_scatter::axis], op.in());
  if (axis < 1 || axis >= rank_of(update)) return refuse("its axis is out of range");
  std::vector<term> places;
  for (std::int64_t other = 0; other <= axis; ++other)
    places.push_back(along_axis(positions(update, other), other, axis + 1));
  if (op.in(2)) places.back() = places.back() + along_axis(op.in(2), 0, axis + 1);
  if (op[o::tensor_scatter::mode] == "circular")
    places.back() = make<o::mod>(places.back(), size_of(op.in(), axis));
  return op.become<o::scatter_nd>(op.in(), index_tuples(places, sizes_of(update, 0, axis + 1)), update);
}

inline outcome reverse_sequence(const site& op) {
  const term x = op.in();
  const std::int64_t axis = op[o::reverse_sequence::time_axis];
  if (rank_of(x) < 2 || axis < 0 || axis > 1) return refuse("it has no axes of time and batch");
  const term time = along_axis(positions(x, axis), axis, 2);
  const term batch = along_axis(positions(x, 1 - axis), 1 - axis, 2);
  const term lengths = along_axis(op.in(1), 1 - axis, 2);
  const term source = select(lengths > time, lengths - 1 - time, time);
  return op.become(gather_at(x, axis == 0 ? std::vector{source, batch} : std::vector{batch, source}));
}

inline outcome slice_as_gather(const site& op) {
  const auto entries = onnx_semantics::listed_bounds(op.root());
  if (!entries) return refuse("its axes are unknown");
  term y = op.in();
  for (std::size_t index = 0; index < entries->size(); ++index) {
    const onnx_semantics::slice_bounds& entry = (*entries)[index];
    const std::int64_t step = entry.step.constant().value_or(0);
    if (step == 0 || !normalize_axis(entry.axis, y.shape().rank())) return refuse("its steps are unknown");
    const term size = size_of(y, entry.axis);
    const auto bound = [&](const dim& known, std::size_t input, std::int64_t least) {
      const term given = known.is_constant() ? op.constant(make_scalar(known.value()))
                                             : cast(gather(op.in(input), static_cast<std::int64_t>(index)),
                                                    element_type::i64);
      const term inside = min(given, size);
      const term from_start = max(select(inside < 0, inside + size, inside), least);
      return folded(step > 0 ? from_start : min(from_start, size - 1));
    };
    const term start = bound(entry.start, 1, 0);
    y = gather(y, folded(make<o::range>(start, bound(entry.end, 2, step > 0 ? 0 : -1), step)), entry.axis);
  }
  return op.become(y);
}

inline outcome one_hot(const site& op) {
  const std::int64_t rank = rank_of(op.in()) + 1;
  const std::int64_t axis = op[o::one_hot::axis] + (op[o::one_hot::axis] < 0 ? rank : 0);
  const term depth = folded(cast(as_scalar(op.in(1)), element_type::i64));
  const term given = unsqueeze(cast(op.in(), element_type::i64), {axis});
  const term index = op.opset() < 11 ? given : select(given < 0, given + depth, given);
  const term is_hot = equal(index, along_axis(counting(depth), axis, rank));
  return op.become(gather(op.in(2), cast(is_hot, element_type::i64)));
}

inline outcome trilu(const site& op) {
  const term x = op.in();
  if (rank_of(x) < 2 || !is_computable(x.element())) return refuse("it has no matrices of numbers");
  const term diagonal = op.in(1) ? folded(coordinates(x, -2) + as_scalar(op.in(1))) : coordinates(x, -2);
  const term dropped = op[o::trilu::upper] != 0 ? diagonal > positions(x, -1) : positions(x, -1) > diagonal;
  if (x.element() == element_type::boolean) return op.become(logical_and(logical_not(dropped), x));
  return op.become(select(dropped, 0, x));
}

inline outcome eye_like(const site& op) {
  const term x = op.in();
  if (rank_of(x) != 2) return refuse("it has no matrix");
  return op.become(cast(equal(coordinates(x, 0) + op[o::eye_like::k], positions(x, 1)), op.out().element()));
}

inline outcome center_crop_pad(const site& op) {
  const term x = op.in();
  const ints& listed = op[o::center_crop_pad::axes];
  const auto axes =
      onnx_semantics::normalize_axes(listed.empty() ? axis_range(0, rank_of(x)) : listed, x.shape().rank());
  if (!axes) return refuse("an axis is out of range");
  ints sources = axis_range(0, rank_of(x));
  for (std::size_t index = 0; index < axes->size(); ++index)
    sources[(*axes)[index]] = rank_of(x) + static_cast<std::int64_t>(index);
  const term wanted = folded(gather(size_list({shape_of(x), cast(op.in(1), element_type::i64)}), sources));
  const term start = folded(max(shape_of(x) - wanted, 0) / 2);
  const term missing = max(wanted - shape_of(x), 0);
  const term before = folded(missing / 2);
  return op.become<o::pad>(make<o::slice>(x, start, folded(start + wanted)),
                           size_list({before, missing - before}));
}

inline constexpr std::array indexing_rules{
    rule<o::center_crop_pad>(ranked<center_crop_pad>),
    rule<o::eye_like>(ranked<eye_like>),
    rule<o::gather_elements>(ranked<gather_elements>),
    rule<o::gather_nd>(ranked<gather_nd>),
    rule<o::one_hot>(ranked<one_hot>),
    rule<o::reverse_sequence>(ranked<reverse_sequence>),
    rule<o::scatter_elements>(ranked<scatter_elements>),
    rule<o::slice>(ranked<slice_as_gather>),
    rule<o::tensor_scatter>(ranked<tensor_scatter>),
    rule<o::trilu>(ranked<trilu>),
};

}  // namespace decompositions

namespace passes {
struct decompose_indexing;
}

template <>
struct pass<passes::decompose_indexing> : decomposition {
  static constexpr const auto& rules = decompositions::indexing_rules;
};

}  // namespace regraft
