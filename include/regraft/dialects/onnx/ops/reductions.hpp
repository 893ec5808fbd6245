// Reductions along axes.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct arg_max : detail::onnx_tag<"ArgMax", 1> {
  static constexpr attribute_key<arg_max, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<arg_max, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<arg_max, std::int64_t> select_last_index{"select_last_index",
                                                                          0};  // from opset 12
};

struct arg_min : detail::onnx_tag<"ArgMin", 1> {
  static constexpr attribute_key<arg_min, std::int64_t> axis{"axis", 0};
  static constexpr attribute_key<arg_min, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<arg_min, std::int64_t> select_last_index{"select_last_index",
                                                                          0};  // from opset 12
};

struct reduce_l1 : detail::onnx_tag<"ReduceL1", 1> {
  static constexpr attribute_key<reduce_l1, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_l1, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_l1, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                               0};  // from opset 18
};

struct reduce_l2 : detail::onnx_tag<"ReduceL2", 1> {
  static constexpr attribute_key<reduce_l2, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_l2, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_l2, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                               0};  // from opset 18
};

struct reduce_log_sum : detail::onnx_tag<"ReduceLogSum", 1> {
  static constexpr attribute_key<reduce_log_sum, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_log_sum, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_log_sum, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                                    0};  // from opset 18
};

struct reduce_log_sum_exp : detail::onnx_tag<"ReduceLogSumExp", 1> {
  static constexpr attribute_key<reduce_log_sum_exp, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_log_sum_exp, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_log_sum_exp, std::int64_t> noop_with_empty_axes{
      "noop_with_empty_axes", 0};  // from opset 18
};

struct reduce_max : detail::onnx_tag<"ReduceMax", 1> {
  static constexpr attribute_key<reduce_max, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_max, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_max, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                                0};  // from opset 18
};

struct reduce_mean : detail::onnx_tag<"ReduceMean", 1> {
  static constexpr attribute_key<reduce_mean, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_mean, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_mean, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                                 0};  // from opset 18
};

struct reduce_min : detail::onnx_tag<"ReduceMin", 1> {
  static constexpr attribute_key<reduce_min, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_min, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_min, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                                0};  // from opset 18
};

struct reduce_prod : detail::onnx_tag<"ReduceProd", 1> {
  static constexpr attribute_key<reduce_prod, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_prod, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_prod, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                                 0};  // from opset 18
};

struct reduce_sum : detail::onnx_tag<"ReduceSum", 1> {
  static constexpr attribute_key<reduce_sum, ints> axes{"axes"};  // before opset 13
  static constexpr attribute_key<reduce_sum, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_sum, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                                0};  // from opset 13
};

struct reduce_sum_square : detail::onnx_tag<"ReduceSumSquare", 1> {
  static constexpr attribute_key<reduce_sum_square, ints> axes{"axes"};  // before opset 18
  static constexpr attribute_key<reduce_sum_square, std::int64_t> keepdims{"keepdims", 1};
  static constexpr attribute_key<reduce_sum_square, std::int64_t> noop_with_empty_axes{"noop_with_empty_axes",
                                                                                       0};  // from opset 18
};

}  // namespace regraft::onnx_ops
