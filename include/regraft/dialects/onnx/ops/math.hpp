// Arithmetic, activations, matrix products and signal processing.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct abs : detail::onnx_tag<"Abs", 1, detail::pure_elementwise> {};
struct acos : detail::onnx_tag<"Acos", 7, detail::pure_elementwise> {};
struct acosh : detail::onnx_tag<"Acosh", 9, detail::pure_elementwise> {};
struct add : detail::onnx_tag<"Add", 1, detail::pure_commutative> {};
struct asin : detail::onnx_tag<"Asin", 7, detail::pure_elementwise> {};
struct asinh : detail::onnx_tag<"Asinh", 9, detail::pure_elementwise> {};
struct atan : detail::onnx_tag<"Atan", 7, detail::pure_elementwise> {};
struct atanh : detail::onnx_tag<"Atanh", 9, detail::pure_elementwise> {};

struct blackman_window : detail::onnx_tag<"BlackmanWindow", 17> {
  static constexpr attribute_key<blackman_window, std::int64_t> output_datatype{"output_datatype", 1};
  static constexpr attribute_key<blackman_window, std::int64_t> periodic{"periodic", 1};
};

struct ceil : detail::onnx_tag<"Ceil", 1, detail::pure_elementwise> {};

struct celu : detail::onnx_tag<"Celu", 12, detail::pure_elementwise> {
  static constexpr attribute_key<celu, float> alpha{"alpha", 1.0F};
};

struct clip : detail::onnx_tag<"Clip", 1, detail::pure_elementwise> {
  static constexpr attribute_key<clip, float> max{"max", 3.4028235e+38F};   // before opset 11
  static constexpr attribute_key<clip, float> min{"min", -3.4028235e+38F};  // before opset 11
};

struct cos : detail::onnx_tag<"Cos", 7, detail::pure_elementwise> {};
struct cosh : detail::onnx_tag<"Cosh", 9, detail::pure_elementwise> {};

struct cum_prod : detail::onnx_tag<"CumProd", 26> {
  static constexpr attribute_key<cum_prod, std::int64_t> exclusive{"exclusive", 0};
  static constexpr attribute_key<cum_prod, std::int64_t> reverse{"reverse", 0};
};

struct cum_sum : detail::onnx_tag<"CumSum", 11> {
  static constexpr attribute_key<cum_sum, std::int64_t> exclusive{"exclusive", 0};
  static constexpr attribute_key<cum_sum, std::int64_t> reverse{"reverse", 0};
};

struct dft : detail::onnx_tag<"DFT", 17> {
  static constexpr attribute_key<dft, std::int64_t> axis{"axis", 1};  // before opset 20
  static constexpr attribute_key<dft, std::int64_t> inverse{"inverse", 0};
  static constexpr attribute_key<dft, std::int64_t> onesided{"onesided", 0};
};

struct det : detail::onnx_tag<"Det", 11> {};
struct div : detail::onnx_tag<"Div", 1, detail::pure_elementwise> {};

struct einsum : detail::onnx_tag<"Einsum", 12> {
  static constexpr attribute_key<einsum, std::string> equation{"equation"};
};

struct elu : detail::onnx_tag<"Elu", 1, detail::pure_elementwise> {
  static constexpr attribute_key<elu, float> alpha{"alpha", 1.0F};
};

struct erf : detail::onnx_tag<"Erf", 9, detail::pure_elementwise> {};
struct exp : detail::onnx_tag<"Exp", 1, detail::pure_elementwise> {};
struct expand : detail::onnx_tag<"Expand", 8> {};
struct expm1 : detail::onnx_tag<"Expm1", 29, detail::pure_elementwise> {};
struct floor : detail::onnx_tag<"Floor", 1, detail::pure_elementwise> {};

struct geglu : detail::onnx_tag<"GeGLU", 29> {
  static constexpr attribute_key<geglu, std::string> approximate{"approximate", "none"};
};

struct gelu : detail::onnx_tag<"Gelu", 20, detail::pure_elementwise> {
  static constexpr attribute_key<gelu, std::string> approximate{"approximate", "none"};
};

struct gemm : detail::onnx_tag<"Gemm", 1> {
  static constexpr attribute_key<gemm, float> alpha{"alpha", 1.0F};
  static constexpr attribute_key<gemm, float> beta{"beta", 1.0F};
  static constexpr attribute_key<gemm, std::int64_t> trans_a{"transA", 0};
  static constexpr attribute_key<gemm, std::int64_t> trans_b{"transB", 0};
};

struct grouped_matmul : detail::onnx_tag<"GroupedMatMul", 29> {
  static constexpr attribute_key<grouped_matmul, std::int64_t> trans_b{"transB", 0};
};

struct hamming_window : detail::onnx_tag<"HammingWindow", 17> {
  static constexpr attribute_key<hamming_window, float> alpha{"alpha", 0.54F};  // from opset 29
  static constexpr attribute_key<hamming_window, float> beta{"beta", 0.46F};    // from opset 29
  static constexpr attribute_key<hamming_window, std::int64_t> output_datatype{"output_datatype", 1};
  static constexpr attribute_key<hamming_window, std::int64_t> periodic{"periodic", 1};
};

struct hann_window : detail::onnx_tag<"HannWindow", 17> {
  static constexpr attribute_key<hann_window, std::int64_t> output_datatype{"output_datatype", 1};
  static constexpr attribute_key<hann_window, std::int64_t> periodic{"periodic", 1};
};

struct hard_sigmoid : detail::onnx_tag<"HardSigmoid", 1, detail::pure_elementwise> {
  static constexpr attribute_key<hard_sigmoid, float> alpha{"alpha", 0.2F};
  static constexpr attribute_key<hard_sigmoid, float> beta{"beta", 0.5F};
};

struct hard_swish : detail::onnx_tag<"HardSwish", 14, detail::pure_elementwise> {};

struct hardmax : detail::onnx_tag<"Hardmax", 1> {
  static constexpr attribute_key<hardmax, std::int64_t> axis{"axis"};
};

struct leaky_relu : detail::onnx_tag<"LeakyRelu", 1, detail::pure_elementwise> {
  static constexpr attribute_key<leaky_relu, float> alpha{"alpha", 0.01F};
};

struct log : detail::onnx_tag<"Log", 1, detail::pure_elementwise> {};
struct log1p : detail::onnx_tag<"Log1p", 29, detail::pure_elementwise> {};

struct log_cum_sum_exp : detail::onnx_tag<"LogCumSumExp", 29> {
  static constexpr attribute_key<log_cum_sum_exp, std::int64_t> axis{"axis", 0};
};

struct log_softmax : detail::onnx_tag<"LogSoftmax", 1> {
  static constexpr attribute_key<log_softmax, std::int64_t> axis{"axis"};
};

struct matmul : detail::onnx_tag<"MatMul", 1> {};
struct matmul_integer : detail::onnx_tag<"MatMulInteger", 10> {};
struct max : detail::onnx_tag<"Max", 1, detail::pure_commutative> {};
struct mean : detail::onnx_tag<"Mean", 1, detail::pure_commutative> {};

struct mel_weight_matrix : detail::onnx_tag<"MelWeightMatrix", 17> {
  static constexpr attribute_key<mel_weight_matrix, std::int64_t> output_datatype{"output_datatype", 1};
};

struct min : detail::onnx_tag<"Min", 1, detail::pure_commutative> {};
struct mish : detail::onnx_tag<"Mish", 18, detail::pure_elementwise> {};

struct mod : detail::onnx_tag<"Mod", 10, detail::pure_elementwise> {
  static constexpr attribute_key<mod, std::int64_t> fmod{"fmod", 0};
};

struct mul : detail::onnx_tag<"Mul", 1, detail::pure_commutative> {};
struct neg : detail::onnx_tag<"Neg", 1, detail::pure_elementwise> {};

struct negative_log_likelihood_loss : detail::onnx_tag<"NegativeLogLikelihoodLoss", 12> {
  static constexpr attribute_key<negative_log_likelihood_loss, std::int64_t> ignore_index{"ignore_index"};
  static constexpr attribute_key<negative_log_likelihood_loss, std::string> reduction{"reduction", "mean"};
};

struct prelu : detail::onnx_tag<"PRelu", 1, detail::pure_elementwise> {};
struct pow : detail::onnx_tag<"Pow", 1, detail::pure_elementwise> {};
struct qlinear_matmul : detail::onnx_tag<"QLinearMatMul", 10> {};
struct reciprocal : detail::onnx_tag<"Reciprocal", 1, detail::pure_elementwise> {};
struct relu : detail::onnx_tag<"Relu", 1, detail::pure_elementwise> {};
struct round : detail::onnx_tag<"Round", 11, detail::pure_elementwise> {
  static bool quantizes(node /*subject*/) { return true; }
};

struct stft : detail::onnx_tag<"STFT", 17> {
  static constexpr attribute_key<stft, std::int64_t> onesided{"onesided", 1};
};

struct selu : detail::onnx_tag<"Selu", 1, detail::pure_elementwise> {
  static constexpr attribute_key<selu, float> alpha{"alpha", 1.6732632F};
  static constexpr attribute_key<selu, float> gamma{"gamma", 1.050701F};
};

struct sigmoid : detail::onnx_tag<"Sigmoid", 1, detail::pure_elementwise> {};
struct sign : detail::onnx_tag<"Sign", 9, detail::pure_elementwise> {};
struct sin : detail::onnx_tag<"Sin", 7, detail::pure_elementwise> {};
struct sinh : detail::onnx_tag<"Sinh", 9, detail::pure_elementwise> {};

struct softmax : detail::onnx_tag<"Softmax", 1> {
  static constexpr attribute_key<softmax, std::int64_t> axis{"axis"};
};

struct softmax_cross_entropy_loss : detail::onnx_tag<"SoftmaxCrossEntropyLoss", 12> {
  static constexpr attribute_key<softmax_cross_entropy_loss, std::int64_t> ignore_index{"ignore_index"};
  static constexpr attribute_key<softmax_cross_entropy_loss, std::string> reduction{"reduction", "mean"};
};

struct softplus : detail::onnx_tag<"Softplus", 1, detail::pure_elementwise> {};
struct softsign : detail::onnx_tag<"Softsign", 1, detail::pure_elementwise> {};
struct sqrt : detail::onnx_tag<"Sqrt", 1, detail::pure_elementwise> {};
struct sub : detail::onnx_tag<"Sub", 1, detail::pure_elementwise> {};
struct sum : detail::onnx_tag<"Sum", 1, detail::pure_commutative> {};

struct swiglu : detail::onnx_tag<"SwiGLU", 28> {
  static constexpr attribute_key<swiglu, float> alpha{"alpha", 1.0F};
};

struct swish : detail::onnx_tag<"Swish", 24, detail::pure_elementwise> {
  static constexpr attribute_key<swish, float> alpha{"alpha", 1.0F};
};

struct tan : detail::onnx_tag<"Tan", 7, detail::pure_elementwise> {};
struct tanh : detail::onnx_tag<"Tanh", 1, detail::pure_elementwise> {};

struct thresholded_relu : detail::onnx_tag<"ThresholdedRelu", 10, detail::pure_elementwise> {
  static constexpr attribute_key<thresholded_relu, float> alpha{"alpha", 1.0F};
};

struct top_k : detail::onnx_tag<"TopK", 1> {
  static constexpr attribute_key<top_k, std::int64_t> axis{"axis", -1};
  static constexpr attribute_key<top_k, std::int64_t> k{"k"};                 // before opset 10
  static constexpr attribute_key<top_k, std::int64_t> largest{"largest", 1};  // from opset 11
  static constexpr attribute_key<top_k, std::int64_t> sorted{"sorted", 1};    // from opset 11
};

}  // namespace regraft::onnx_ops
