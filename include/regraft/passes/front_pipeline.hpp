// The stock front passes, which lower Caffe's layers to the working ops.
#pragma once

#include "regraft/passes/front/decompose_rank.hpp"
#include "regraft/passes/front/flatten_to_reshape.hpp"
#include "regraft/passes/front/slice_to_variadic_split.hpp"
#include "regraft/rewrite/pipeline.hpp"

namespace regraft {

using front_pipeline =
    pipeline<passes::slice_to_variadic_split, passes::flatten_to_reshape, passes::decompose_rank>;

}  // namespace regraft
