// What the passes that lower Caffe's layers share, a user's own among them.
#pragma once

#include <cstddef>
#include <vector>

#include "regraft/dialects/caffe/semantics.hpp"
#include "regraft/dialects/caffe/settings.hpp"
#include "regraft/passes/front/front_pass.hpp"
#include "regraft/passes/helpers/reshaping.hpp"

namespace regraft {

/// The base of a pass that matches `Layers` once they have their weights, and their bottoms' ranks are known.
template <op_type... Layers>
struct caffe_lowering : front_pass {
  static constexpr auto pattern =
      op<Layers...> && where("a layer with weights and known ranks", [](node layer) {
        return !caffe_semantics::lacks_weights(layer) && caffe_semantics::knows_ranks(layer);
      });
};

}  // namespace regraft

namespace regraft::from_caffe {

using namespace caffe_semantics;
using helpers::make_reshaped;

/// `Lower`, at a layer that has its weights, and whose bottoms have known ranks.
template <outcome (*Lower)(const site&)>
outcome when_ready(const site& op) {
  if (lacks_weights(op.root())) return refuse("it has no weights; name the .caffemodel with --weights");
  if (!knows_ranks(op.root()))
    return refuse("no shape is known for a bottom; state the inputs' shapes with --input-shape");
  return Lower(op);
}

/// Bounds a constant that is made from a layer's settings, and not read from its weights.
inline constexpr std::int64_t most_made_elements = std::int64_t{1} << 24;

/// Null if the layer has no such blob.
inline out_port blob(node layer, std::size_t index) { return layer.operand(bottom_count(layer) + index); }

/// `value` in another shape of as many elements. A constant keeps its bytes and its name. Null stays null.
inline out_port reshaped(rewriter& rw, const out_port& value, const dims& sizes) {
  if (!value || value.shape() == shape(sizes)) return value;
  if (const auto extents = to_ints(sizes); extents && value.value()) {
    const out_port made = rw.constant(value.value().reshaped(*extents));
    made.set_name(value.name());
    return made;
  }
  const out_port made = make_reshaped(rw, value, sizes);
  if (!made) fail("no constant target turns ", value.shape(), " into ", sizes, "; pin the inputs' sizes");
  return made;
}

/// `value`, of the shape `sizes`, made to broadcast against `data` from `axis` on.
inline out_port aligned(rewriter& rw, const out_port& value, dims sizes, const out_port& data,
                        std::size_t axis) {
  if (!sizes.empty()) sizes.resize(data.shape().rank() - axis, 1);
  return reshaped(rw, value, sizes);
}

inline tensor scalar_like(const out_port& value, double number) {
  return make_scalar(value.element(), number);
}

/// `scale * x + shift`, without the steps that change nothing.
inline out_port make_affine(rewriter& rw, out_port x, double scale, double shift = 0) {
  if (scale != 1) x = rw.make<onnx_ops::mul>(x, scalar_like(x, scale));
  return shift != 0 ? rw.make<onnx_ops::add>(x, scalar_like(x, shift)) : x;
}

inline out_port make_cast(rewriter& rw, const out_port& x, element_type to) {
  return rw.make<onnx_ops::cast>(x, onnx_ops::cast::to = static_cast<std::int64_t>(to));
}

/// The axes from `first` up to `end`.
inline ints axes_between(std::size_t first, std::size_t end) {
  return axis_range(static_cast<std::int64_t>(first), static_cast<std::int64_t>(end));
}

}  // namespace regraft::from_caffe
