// TFLite as a target: it takes TFLite's builtin operators, and these passes make them. `tflite_pipeline` adds
// the fusions that follow.
#pragma once

#include <array>
#include <cstddef>

#include "regraft/passes/back/freeze_default_inputs.hpp"
#include "regraft/passes/back/tflite/compute_in_float32.hpp"
#include "regraft/passes/back/tflite/fuse_activations.hpp"
#include "regraft/passes/back/tflite/lower_arithmetic.hpp"
#include "regraft/passes/back/tflite/lower_control_flow.hpp"
#include "regraft/passes/back/tflite/lower_images.hpp"
#include "regraft/passes/back/tflite/lower_indexing.hpp"
#include "regraft/passes/back/tflite/lower_movement.hpp"
#include "regraft/passes/back/tflite/lower_normalization.hpp"
#include "regraft/passes/back/tflite/lower_quantization.hpp"
#include "regraft/passes/back/tflite/lower_reductions.hpp"
#include "regraft/passes/back/tflite/lower_windows.hpp"
#include "regraft/rewrite/target.hpp"

namespace regraft {

namespace targets {
struct tflite;
}

template <>
struct target<targets::tflite> {
  static constexpr auto legal =
      patterns(any_op_of<"tflite"> && where("a constant bias, if it is quantized", [](node layer) {
                 const auto form = tflite_ops::weighted_form_of(layer);
                 const out_port bias =
                     form && tflite_ops::result_quantization(layer) ? layer.operand(form->bias) : out_port();
                 return !bias || is<builtin_ops::constant>(bias);
               }));
  static constexpr std::size_t max_rank = 5;
  static constexpr auto channels_last = patterns(
      op<onnx_ops::average_pool, onnx_ops::batch_normalization, onnx_ops::lrn, onnx_ops::conv,
         onnx_ops::conv_transpose, onnx_ops::depth_to_space, onnx_ops::global_average_pool,
         onnx_ops::global_max_pool, onnx_ops::max_pool, onnx_ops::space_to_depth>,
      op<onnx_ops::instance_normalization> && !has_rank(3),
      op<onnx_ops::resize, onnx_ops::upsample>&& has_rank(4) &&
          where("images that keep their channels",
                [](node resize) { return resize.out().shape()[1] == resize.operand(0).shape()[1]; }));

  using lowerings =
      list<passes::freeze_default_inputs, passes::compute_in_float32, passes::lower_tflite_gelu,
           passes::lower_tflite_hard_swish, passes::lower_tflite_arithmetic, passes::lower_tflite_images,
           passes::lower_tflite_indexing, passes::lower_tflite_movement, passes::lower_tflite_normalization,
           passes::lower_tflite_quantization, passes::lower_tflite_reductions, passes::lower_tflite_windows,
           passes::lower_tflite_control_flow>;
};

}  // namespace regraft
