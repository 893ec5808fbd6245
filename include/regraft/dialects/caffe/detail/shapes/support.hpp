// What the shape rules of Caffe's layers share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string_view>

#include "regraft/core/inference.hpp"
#include "regraft/dialects/caffe/semantics.hpp"

namespace regraft::detail::caffe_shapes {

using namespace caffe_semantics;
using caffe_semantics::joined;

/// How many bottoms or tops a layer may have.
struct arity {
  std::size_t least = 1;
  std::size_t most = least;
};

inline constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

inline void require_count(std::size_t count, arity allowed, std::string_view what) {
  if (count >= allowed.least && count <= allowed.most) return;
  const std::string range = allowed.most == many ? " or more" : message(" to ", allowed.most);
  fail("the number of ", what, " must be ", allowed.least, allowed.most == allowed.least ? "" : range,
       ", not ", count);
}

/// Checks what every layer needs, and gives the tops their type. Returns whether all ranks are known.
inline bool begin_layer(inference& op, arity bottoms, arity tops) {
  const node layer = op.subject();
  require_count(bottom_count(layer), bottoms, "bottoms");
  require_count(op.output_count(), tops, "tops");
  if (layer.find(caffe_ops::any_layer::blob_count) != nullptr && blob_count(layer) != blobs_expected(layer))
    fail("the weights hold ", blob_count(layer), " blobs for this layer, which takes ",
         blobs_expected(layer));
  for (std::size_t top = 0; top < op.output_count(); ++top)
    op.output(top) = tensor_type(op.has_input(0) ? op.input(0).element : element_type::f32);
  for (std::size_t index = 0; index < op.input_count(); ++index) {
    if (!op.input(index).shape.has_rank()) return false;
  }
  return true;
}

inline void require_possible_tops(inference& op) {
  for (std::size_t top = 0; top < op.output_count(); ++top) {
    const shape& sizes = op.output(top).shape;
    const auto extents = sizes.extents();
    if (sizes.sizes().size() > most_axes ||
        (extents && checked_product(*extents).value_or(most_elements + 1) > most_elements))
      op.contradiction("no blob can have the shape ", sizes);
  }
}

/// `Rule` with the common checks around it. It runs only once the ranks of all inputs are known.
template <shape_rule Rule, arity Bottoms = arity{}, arity Tops = arity{}>
void layer_rule(inference& op) {
  if (!begin_layer(op, Bottoms, Tops)) return;
  Rule(op);
  require_possible_tops(op);
}

inline bool may_be_equal(const dims& a, const dims& b) {
  return std::ranges::equal(a, b, [](const dim& x, const dim& y) { return !provably_different(x, y); });
}

/// Leading sizes of 1 do not count, since old files pad each blob to four axes. An absent blob passes.
inline void require_blob(inference& op, std::size_t index, const dims& expected) {
  if (index >= blob_count(op.subject())) return;
  const dims& given = op.input(bottom_count(op.subject()) + index).shape.sizes();
  const std::size_t rank = std::max(given.size(), expected.size());
  const auto padded = [&](const dims& sizes) { return joined(dims(rank - sizes.size(), 1), sizes); };
  if (!may_be_equal(padded(given), padded(expected)))
    op.contradiction("blob ", index, " has the shape ", given, ", but must be ", expected);
}

inline void require_same_bottoms(inference& op) {
  for (std::size_t index = 1; index < bottom_count(op.subject()); ++index) {
    if (!may_be_equal(op.input(0).shape.sizes(), op.input(index).shape.sizes()))
      op.contradiction("all bottoms must have one shape");
  }
}

inline void require_rank(const shape& sizes, arity allowed) { require_count(sizes.rank(), allowed, "axes"); }

inline void require_multiple(inference& op, const dim& size, const dim& parts, std::string_view what) {
  if (parts == 0 || provably_different(floor_mod(size, parts), 0))
    op.contradiction("the size ", size, " does not divide evenly among ", parts, " ", what);
}

inline void infer_unchanged(inference& op) {
  for (std::size_t top = 0; top < op.output_count(); ++top) op.output(top).shape = op.input(0).shape;
}

}  // namespace regraft::detail::caffe_shapes
