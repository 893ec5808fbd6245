// Shape rules of signal processing.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "regraft/dialects/onnx/detail/shapes/support.hpp"

namespace regraft::detail::onnx_shapes {

inline dim one_side_of(const dim& length) { return floor_div(length, 2) + 1; }

inline void window_function(inference& op) {
  set_tensor(op, element_numbered(op[onnx_ops::hann_window::output_datatype]), {scalar_input(op, 0)});
}

inline void mel_weight_matrix(inference& op) {
  set_tensor(op, element_numbered(op[onnx_ops::mel_weight_matrix::output_datatype]),
             {one_side_of(scalar_input(op, 1)), scalar_input(op, 0)});
}

inline void dft(inference& op) {
  if (!ranked(op, 0, 2)) return set_shape(op, {});
  const shape& x = op.input(0).shape;
  const bool one_sided = op[onnx_ops::dft::onesided] != 0;
  const bool to_real = one_sided && op[onnx_ops::dft::inverse] != 0;
  const dim fallback = op.opset() < 20 ? op[onnx_ops::dft::axis] : -2;
  const auto stated = (op.has_input(2) ? scalar_input(op, 2) : fallback).constant();
  const auto axis = stated ? input_axis(op, *stated) : std::nullopt;
  dims sizes = axis || (!one_sided && !op.has_input(1)) ? x.sizes() : dims(x.rank());
  if (axis) {
    const dim implied = to_real ? (x[*axis] - 1) * 2 : x[*axis];
    const dim length = op.has_input(1) ? scalar_input(op, 1) : implied;
    sizes[*axis] = one_sided && !to_real ? one_side_of(length) : length;
  }
  sizes.back() = to_real ? 1 : 2;
  set_shape(op, std::move(sizes));
}

inline void stft(inference& op) {
  if (!ranked(op, 0, 2, 3)) return set_shape(op, shape::of_rank(4));
  const shape& x = op.input(0).shape;
  const dim frame = op.has_input(2) || op.has_input(3)
                        ? op.require_equal(of_rank(op, 2, 1)[0], scalar_input(op, 3),
                                           "the window's and the frame's lengths")
                        : x[1];
  const dim frames = floor_div(x[1] - frame, scalar_input(op, 1)) + 1;
  set_shape(op, {x[0], frames, op[onnx_ops::stft::onesided] != 0 ? one_side_of(frame) : frame, 2});
}

inline void add_signal_rules(dialect& ops) {
  namespace o = onnx_ops;
  ops.infer<o::blackman_window, o::hamming_window, o::hann_window>(needing<1, window_function>);
  ops.infer<o::mel_weight_matrix>(needing<5, mel_weight_matrix>);
  ops.infer<o::dft>(needing<1, dft>);
  ops.infer<o::stft>(needing<2, stft>);
}

}  // namespace regraft::detail::onnx_shapes
