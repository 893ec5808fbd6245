// Sizes as lists of int32, and the reshapes and transposes that are made with them.
//
// A size is read from the model's inputs wherever it is one of theirs. The runtime then knows it before it
// runs any op, and equal lists are computed once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/dialects/onnx/semantics/axes.hpp"
#include "regraft/passes/back/tflite/helpers/lowering.hpp"

namespace regraft::to_tflite {

inline term word_shape(const term& x) { return make<to::shape>(x, to::shape::to = word_type); }

/// The values whose sizes a rewrite may read, best first. A body would have to be handed an input whole.
inline std::vector<out_port> size_sources(const site& op) {
  const body scope = op.root().scope();
  std::vector<out_port> sources = op.root().operands();
  for (const out_port& value : op.root().captures()) sources.push_back(value);
  std::vector<out_port> inputs;
  for (const node input : scope.root().parameters()) inputs.push_back(input.out());
  sources.insert(scope.parent() ? sources.end() : sources.begin(), inputs.begin(), inputs.end());
  std::erase_if(sources, [](const out_port& value) {
    return !value || value.known().kind != value_kind::tensor || !value.shape().has_rank() ||
           value.shape().is_static();
  });
  return sources;
}

/// `sizes` as a list. Null if one is neither a number nor a product of sizes that are at hand.
inline term word_list(const site& op, const dims& sizes) {
  if (const auto numbers = to_ints(sizes)) return op.constant(words(*numbers));
  const std::vector<out_port> sources = size_sources(op);
  std::vector<term> parts;
  for (auto next = sizes.begin(); next != sizes.end();) {
    const auto axis_in = [&](const out_port& x) {
      return std::ranges::find(x.shape(), *next) - x.shape().begin();
    };
    const auto has_next = [&](const out_port& x) { return !next->is_constant() && axis_in(x) < rank_of(x); };
    ints run;
    if (next->is_constant()) {
      for (; next != sizes.end() && next->is_constant(); ++next) run.push_back(next->value());
      parts.push_back(op.constant(words(run)));
    } else if (const auto source = std::ranges::find_if(sources, has_next); source != sources.end()) {
      for (; next != sizes.end() && has_next(*source); ++next) run.push_back(axis_in(*source));
      const term all = word_shape(op.rw()[*source]);
      parts.push_back(run == axis_range(0, rank_of(*source)) ? all : make<to::gather>(all, words(run)));
    } else {
      term size = op.rw()[{}];
      for (std::size_t index = 0; index < sources.size() && !size; ++index)
        size = size_as_value(*next, {op.rw()[sources[index]]});
      if (!size) return size;
      parts.push_back(cast(size, element_type::i32));
      ++next;
    }
  }
  return concat(parts);
}

/// A vector of sizes that the model computes, as a list.
inline term as_words(const site& op, const term& sizes) {
  if (const auto numbers = sizes.known().integers()) return op.constant(words(*numbers));
  const auto known = sizes.known().elements();
  const term rebuilt = known ? word_list(op, *known) : op.rw()[{}];
  return rebuilt ? rebuilt : cast(sizes, element_type::i32);
}

/// The target that gives `sizes` with no computing: numbers, and at most one -1.
inline std::optional<ints> fixed_target(const shape& sizes) {
  return sizes.is_static() ? sizes.extents() : helpers::constant_target(shape(), sizes);
}

/// `x` in the shape `sizes`, of as many elements. Null if those are not at hand.
inline term reshaped(const site& op, const term& x, const shape& sizes) {
  if (x.shape() == sizes) return x;
  if (const auto target = fixed_target(sizes)) return make<to::reshape>(x, words(*target));
  if (const auto axes = helpers::extra_unit_axes(x.shape(), sizes))
    return make<to::squeeze>(x, to::squeeze::squeeze_dims = *axes);
  if (const auto axes = helpers::extra_unit_axes(sizes, x.shape()); axes && axes->size() == 1)
    return make<to::expand_dims>(x, word(axes->front()));
  const term target = word_list(op, sizes.sizes());
  return target ? make<to::reshape>(x, target) : target;
}

/// The permutation of a Transpose, of either dialect.
inline std::optional<ints> order_of(node subject) {
  if (subject.is<to::transpose>()) {
    auto order = subject.operand(1).known().integers();
    return order && std::ranges::is_permutation(*order, axis_range(0, order->size())) ? order : std::nullopt;
  }
  const auto order = subject.is<from::transpose>() ? onnx_semantics::permutation(subject) : std::nullopt;
  return order ? std::optional(as_ints(*order)) : std::nullopt;
}

/// `x` with its axes in `order`. A Transpose that made `x` is merged with this one.
inline term permuted(term x, ints order) {
  while (const auto earlier = order_of(x.producer())) {
    for (std::int64_t& axis : order) axis = earlier->at(static_cast<std::size_t>(axis));
    x = x.rw()[x.producer().operand(0)];
  }
  if (std::ranges::is_sorted(order)) return x;
  return x.value() ? in_place_of(x, transposed(x.value(), order)) : make<to::transpose>(x, words(order));
}

/// Takes the axis `first` out, and puts it back as the axis `last`. Both count from the front.
inline term with_axis_moved(const term& x, std::int64_t first, std::int64_t last) {
  ints order = axis_range(0, rank_of(x));
  std::erase(order, first);
  order.insert(order.begin() + last, first);
  return permuted(x, order);
}

inline term channels_last(const term& x) { return with_axis_moved(x, 1, rank_of(x) - 1); }
inline term channels_first(const term& x) { return with_axis_moved(x, rank_of(x) - 1, 1); }

}  // namespace regraft::to_tflite
