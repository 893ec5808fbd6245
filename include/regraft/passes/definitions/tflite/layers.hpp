// TFLite's convolutions, pools, products and resizes, in ONNX's ops. Those on images stand between
// Transposes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "regraft/passes/definitions/tflite/call.hpp"

namespace regraft::tflite_definitions {

inline term channels_first(const term& x) { return move_axis(x, -1, 1); }

inline outcome give_channels_last(const call& op, const term& y) {
  return y.shape().has_rank() ? op.give(move_axis(y, 1, -1)) : refuse("its operands do not fit");
}

/// The weights of operand 1 with their axes in `order`. Quantized ones are moved before they are dequantized.
inline term weights_in(const call& op, const ints& order) {
  t::quantization steps = t::operand_quantization(op.root(), 1);
  const term stored = op.site::in(1);
  steps.axis = std::ranges::find(order, steps.axis) - order.begin();
  const node widening = stored.producer();
  if (widening.is<t::dequantize, o::cast>() && widening.operand(0).value() &&
      !t::operand_quantization(widening, 0))
    return cast(op.constant(transposed(widening.operand(0).value(), order)), stored.element());
  return dequantized(
      stored.value() ? in_place_of(stored, transposed(stored.value(), order)) : transpose(stored, order),
      steps);
}

/// The strides, and the pads as numbers wherever the sizes of `x`, which is channels-last, settle them.
inline std::vector<attribute> window_settings(const call& op, const term& x, const dims& kernel,
                                              const ints& strides, const ints& dilations) {
  std::vector<attribute> settings{(o::conv::strides = strides).setting};
  if (std::ranges::max(dilations) > 1) settings.push_back((o::conv::dilations = dilations).setting);
  if (op[t::conv_2d::padding] != t::same_padding) return settings;
  dims pads(2 * kernel.size());
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    const dim& size = x.shape()[axis + 1];
    const dim reach =
        ((ceil_div(size, strides[axis]) - 1) * strides[axis]) + ((kernel[axis] - 1) * dilations[axis]) + 1;
    const dim total = max(reach - size, 0);
    pads[axis] = floor_div(total, 2);
    pads[kernel.size() + axis] = total - pads[axis];
  }
  const auto stated = to_ints(pads);
  settings.push_back(stated ? (o::conv::pads = *stated).setting : (o::conv::auto_pad = "SAME_UPPER").setting);
  return settings;
}

inline std::vector<attribute> plane_settings(const call& op, const dim& height, const dim& width) {
  using tag = t::conv_2d;
  return window_settings(op, op.in(), {height, width}, {op[tag::stride_h], op[tag::stride_w]},
                         {op[tag::dilation_h_factor], op[tag::dilation_w_factor]});
}

inline outcome convolve(const call& op) {
  const shape sizes = op.in(1).shape();
  if (rank_of(op.in()) != 4 || !sizes.has_rank(4)) return refuse("its images and weights must have rank 4");
  const bool is_depthwise = op.root().is<t::depthwise_conv_2d>();
  dim groups = is_depthwise ? op.in().shape()[3] : floor_div(op.in().shape()[3], sizes[3]);
  if (!groups.is_constant())
    groups = is_depthwise ? floor_div(sizes[3], op[t::depthwise_conv_2d::depth_multiplier]) : 1;
  if (!groups.is_constant()) return refuse("its channels are not static");
  const term x = channels_first(op.in());
  const term weights = weights_in(op, is_depthwise ? ints{3, 0, 1, 2} : ints{0, 3, 1, 2});
  return give_channels_last(op, make<o::conv>(x, weights, op.in(2), o::conv::group = groups.value(),
                                              plane_settings(op, sizes[1], sizes[2])));
}

inline outcome convolve_volumes(const call& op) {
  using tag = t::conv_3d;
  const shape sizes = op.in(1).shape();
  if (rank_of(op.in()) != 5 || !sizes.has_rank(5)) return refuse("its volumes and weights must have rank 5");
  const auto settings = window_settings(
      op, op.in(), {sizes[0], sizes[1], sizes[2]}, {op[tag::stride_d], op[tag::stride_h], op[tag::stride_w]},
      {op[tag::dilation_d_factor], op[tag::dilation_h_factor], op[tag::dilation_w_factor]});
  const term x = channels_first(op.in());
  return give_channels_last(op, make<o::conv>(x, weights_in(op, {4, 3, 0, 1, 2}), op.in(2), settings));
}

/// The wanted sizes start where a convolution of them would have its first pad.
inline outcome convolve_backward(const call& op) {
  using tag = o::conv_transpose;
  const auto wanted = op.in(0).known().elements();
  const shape sizes = op.in(1).shape();
  if (!wanted || wanted->size() != 4 || rank_of(op.in(2)) != 4 || !sizes.has_rank(4))
    return refuse("its images, weights and result must have rank 4");
  const ints strides{op[t::transpose_conv::stride_h], op[t::transpose_conv::stride_w]};
  dims pads(4);
  dims extra(2);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const dim surplus =
        ((op.in(2).shape()[axis + 1] - 1) * strides[axis]) + sizes[axis + 1] - (*wanted)[axis + 1];
    pads[axis] = floor_div(max(surplus, 0), 2);
    pads[axis + 2] = max(surplus, 0) - pads[axis];
    extra[axis] = max(-surplus, 0);
  }
  const auto cut = to_ints(pads);
  const auto added = to_ints(extra);
  const term x = channels_first(op.in(2));
  const term weights = weights_in(op, {3, 0, 1, 2});
  if (!cut || !added) {
    const term whole = make<tag>(x, weights, tag::strides = strides);
    if (!whole.shape().has_rank()) return refuse("its operands do not fit");
    const term surplus = shape_of(whole) - gather(op.longs(0), ints{0, 3, 1, 2});
    const term before = max(surplus, 0) / 2;
    const term y = make<o::pad>(whole, size_list({-before, before - surplus}));
    return give_channels_last(op, op.in(3) ? y + along_axis(op.in(3), 1, 4) : y);
  }
  return give_channels_last(op, make<tag>(x, weights, op.in(3), tag::strides = strides, tag::pads = *cut,
                                          tag::output_padding = *added));
}

template <op_type Twin>
term pooled(const call& op, const term& x) {
  const ints kernel{op[t::max_pool_2d::filter_height], op[t::max_pool_2d::filter_width]};
  return make<Twin>(channels_first(x), Twin::kernel_shape = kernel, plane_settings(op, kernel[0], kernel[1]));
}

inline outcome pool(const call& op) {
  const term x = op.in();
  if (rank_of(x) != 4) return refuse("its images must have rank 4");
  if (op.root().is<t::max_pool_2d>()) return give_channels_last(op, pooled<o::max_pool>(op, x));
  if (op.root().is<t::l2_pool_2d>()) return give_channels_last(op, sqrt(pooled<o::average_pool>(op, x * x)));
  return give_channels_last(op, pooled<o::average_pool>(op, x));
}

inline outcome fully_connected(const call& op) {
  const shape sizes = op.in(1).shape();
  if (op[t::fully_connected::weights_format] != 0) return refuse("its weights are shuffled");
  if (!sizes.has_rank(2) || !sizes[1].is_constant())
    return refuse("its weights are no matrix of a static width");
  if (op[t::fully_connected::keep_num_dims] != 0 && rank_of(op.in()) != 2)
    return op.give(plus(matmul(op.in(), weights_in(op, {1, 0})), op.in(2)));
  const bool is_flat = rank_of(op.in()) == 2 && op.in().shape()[1] == sizes[1];
  const term rows = is_flat ? op.in() : reshape(op.in(), {-1, sizes[1].value()});
  return op.give(make<o::gemm>(rows, op.in(1), op.in(2), o::gemm::trans_b = 1));
}

inline outcome batch_matmul(const call& op) {
  if (std::min(rank_of(op.in(0)), rank_of(op.in(1))) < 2) return refuse("its operands must be matrices");
  const term left = op[t::batch_matmul::adj_x] != 0 ? move_axis(op.in(0), -1, -2) : op.in(0);
  return op.give(matmul(left, op[t::batch_matmul::adj_y] != 0 ? move_axis(op.in(1), -1, -2) : op.in(1)));
}

inline outcome resize(const call& op) {
  using tag = o::resize;
  if (rank_of(op.in()) != 4) return refuse("its images must have rank 4");
  const bool is_aligned = op[t::resize_bilinear::align_corners] != 0;
  const bool is_centred = op[t::resize_bilinear::half_pixel_centers] != 0;
  if (is_aligned && is_centred) return refuse("it aligns both the corners and the centres");
  const term x = channels_first(op.in());
  const term absent = op.rw()[{}];
  const term sizes = size_list({sizes_of(x, 0, 2), op.longs(1)});
  const char* const unaligned = is_centred ? "half_pixel" : "asymmetric";
  const term y = make<tag>(x, absent, absent, sizes,
                           tag::coordinate_transformation_mode = is_aligned ? "align_corners" : unaligned,
                           tag::mode = op.root().is<t::resize_bilinear>() ? "linear" : "nearest",
                           tag::nearest_mode = is_aligned || is_centred ? "round_prefer_ceil" : "floor");
  return give_channels_last(op, y);
}

template <op_type Twin>
outcome move_blocks(const call& op) {
  if (rank_of(op.in()) != 4) return refuse("its images must have rank 4");
  return give_channels_last(
      op, make<Twin>(channels_first(op.in()), Twin::blocksize = op[t::depth_to_space::block_size]));
}

inline outcome local_response(const call& op) {
  using tag = t::local_response_normalization;
  if (rank_of(op.in()) != 4) return refuse("its images must have rank 4");
  const std::int64_t size = (2 * op[tag::radius]) + 1;
  return give_channels_last(
      op,
      make<o::lrn>(channels_first(op.in()), o::lrn::size = size, o::lrn::bias = op[tag::bias],
                   o::lrn::alpha = op[tag::alpha] * static_cast<float>(size), o::lrn::beta = op[tag::beta]));
}

inline void define_layers(dialect& ops) {
  define_builtin<t::average_pool_2d>(ops, with<1, pool>);
  define_builtin<t::batch_matmul>(ops, with<2, batch_matmul>);
  define_builtin<t::conv_2d>(ops, with<2, convolve>);
  define_builtin<t::conv_3d>(ops, with<2, convolve_volumes>);
  define_builtin<t::depth_to_space>(ops, with<1, move_blocks<o::depth_to_space>>);
  define_builtin<t::depthwise_conv_2d>(ops, with<2, convolve>);
  define_builtin<t::fully_connected>(ops, with<2, fully_connected>);
  define_builtin<t::l2_pool_2d>(ops, with<1, pool>);
  define_builtin<t::local_response_normalization>(ops, with<1, local_response>);
  define_builtin<t::max_pool_2d>(ops, with<1, pool>);
  define_builtin<t::resize_bilinear>(ops, with<2, resize>);
  define_builtin<t::resize_nearest_neighbor>(ops, with<2, resize>);
  define_builtin<t::space_to_depth>(ops, with<1, move_blocks<o::space_to_depth>>);
  define_builtin<t::transpose_conv>(ops, with<3, convolve_backward>);
}

}  // namespace regraft::tflite_definitions
