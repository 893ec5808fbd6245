// The stock front passes, which lower Caffe's layers to the working ops.
#pragma once

#include "regraft/passes/front/caffe_activations.hpp"
#include "regraft/passes/front/caffe_arithmetic.hpp"
#include "regraft/passes/front/caffe_convolution.hpp"
#include "regraft/passes/front/caffe_detection.hpp"
#include "regraft/passes/front/caffe_movement.hpp"
#include "regraft/passes/front/caffe_normalization.hpp"
#include "regraft/passes/front/caffe_pooling.hpp"
#include "regraft/passes/front/decompose_rank.hpp"
#include "regraft/passes/front/flatten_to_reshape.hpp"
#include "regraft/passes/front/slice_to_variadic_split.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using front_pipeline =
    pipeline<passes::remove_caffe_silence, passes::lower_caffe_copy, passes::lower_caffe_convolution,
             passes::lower_caffe_pooling, passes::lower_caffe_spp, passes::lower_caffe_inner_product,
             passes::lower_caffe_embed, passes::lower_caffe_scale_or_bias, passes::lower_caffe_eltwise,
             passes::lower_caffe_reduction, passes::lower_caffe_arg_max, passes::lower_caffe_batch_norm,
             passes::lower_caffe_mvn, passes::lower_caffe_lrn, passes::lower_caffe_normalize,
             passes::lower_caffe_softmax, passes::lower_caffe_activation, passes::lower_caffe_prelu,
             passes::lower_caffe_power, passes::lower_caffe_exp_or_log, passes::lower_caffe_dropout,
             passes::lower_caffe_reshape, passes::lower_caffe_concat, passes::lower_caffe_crop,
             passes::lower_caffe_tile, passes::lower_caffe_permute, passes::lower_caffe_shuffle_channel,
             passes::lower_caffe_batch_reindex, passes::lower_caffe_filter, passes::lower_caffe_prior_box,
             passes::lower_caffe_detection_output, passes::slice_to_variadic_split,
             passes::flatten_to_reshape, passes::decompose_rank>;

}  // namespace regraft
