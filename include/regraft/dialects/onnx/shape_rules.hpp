// The traits, shape rules, axis maps and signatures of ONNX's default domain.
#pragma once

#include "regraft/dialects/onnx/detail/shapes/axis_maps.hpp"
#include "regraft/dialects/onnx/detail/shapes/containers.hpp"
#include "regraft/dialects/onnx/detail/shapes/control_flow.hpp"
#include "regraft/dialects/onnx/detail/shapes/elementwise.hpp"
#include "regraft/dialects/onnx/detail/shapes/generators.hpp"
#include "regraft/dialects/onnx/detail/shapes/images.hpp"
#include "regraft/dialects/onnx/detail/shapes/indexing.hpp"
#include "regraft/dialects/onnx/detail/shapes/layers.hpp"
#include "regraft/dialects/onnx/detail/shapes/movement.hpp"
#include "regraft/dialects/onnx/detail/shapes/products.hpp"
#include "regraft/dialects/onnx/detail/shapes/quantization.hpp"
#include "regraft/dialects/onnx/detail/shapes/reductions.hpp"
#include "regraft/dialects/onnx/detail/shapes/reshaping.hpp"
#include "regraft/dialects/onnx/detail/shapes/signals.hpp"
#include "regraft/dialects/onnx/detail/shapes/text.hpp"
#include "regraft/dialects/onnx/detail/shapes/windows.hpp"
#include "regraft/dialects/onnx/signatures.hpp"

namespace regraft {

inline void add_onnx_shape_rules(dialect& ops) {
  using namespace detail::onnx_shapes;
  ops.support("", oldest_onnx_opset, newest_onnx_opset);
  add_container_rules(ops);
  add_control_flow_rules(ops);
  add_elementwise_rules(ops);
  add_generator_rules(ops);
  add_image_rules(ops);
  add_indexing_rules(ops);
  add_layer_rules(ops);
  add_movement_rules(ops);
  add_product_rules(ops);
  add_quantization_rules(ops);
  add_reduction_rules(ops);
  add_reshaping_rules(ops);
  add_signal_rules(ops);
  add_text_rules(ops);
  add_window_rules(ops);
  detail::onnx_axes::add_axis_maps(ops);
  add_onnx_signatures(ops);
}

}  // namespace regraft
