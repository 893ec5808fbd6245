// ONNX Runtime's own ops, defined by ONNX's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regraft/dialects/microsoft/ops.hpp"
#include "regraft/passes/formulas.hpp"
#include "regraft/rewrite/definition.hpp"

namespace regraft {
namespace microsoft_definitions {

inline outcome gelu(const site& at) { return at.become<onnx_ops::gelu>(plus(at.in(0), at.in(1))); }

inline outcome fast_gelu(const site& at) {
  return at.become<onnx_ops::gelu>(plus(at.in(0), at.in(1)), onnx_ops::gelu::approximate = "tanh");
}

inline outcome quick_gelu(const site& at) {
  const float alpha = at[microsoft_ops::quick_gelu::alpha];
  return at.become(at.in() * sigmoid(scaled(at.in(), alpha)));
}

// Normalizations.

inline term rms_normalized(const term& x, const term& scale, std::int64_t axis, float epsilon) {
  using op = onnx_ops::rms_normalization;
  return formulas::make<op>(x, scale, op::axis = axis, op::epsilon = epsilon);
}

inline term inverse_rms(const term& x, std::int64_t axis, float epsilon) {
  const term wide = cast(x, element_type::f32);
  const ints axes = axis_range(from_front(axis, x), rank_of(x));
  return 1 / sqrt(formulas::reduce<onnx_ops::reduce_mean>(wide * wide, axes) + epsilon);
}

inline outcome simplified_layer_normalization(const site& at) {
  using op = microsoft_ops::simplified_layer_normalization;
  if (at.is_read(1) && !at.in().shape().has_rank()) return refuse("the rank is unknown");
  return at.become({rms_normalized(at.in(0), at.in(1), at[op::axis], at[op::epsilon]),
                    at.is_read(1) ? inverse_rms(at.in(), at[op::axis], at[op::epsilon]) : out_port()});
}

inline outcome skip_layer_normalization(const site& at) {
  using op = onnx_ops::layer_normalization;
  const term sum = plus(at.in(0) + at.in(1), at.in(4));
  const bool has_statistics = at.is_read(1) || at.is_read(2);
  const node made = at.make<op>(sum, at.in(2), at.in(3), outputs{has_statistics ? 3U : 1U},
                                op::epsilon = at[microsoft_ops::skip_layer_normalization::epsilon])
                        .producer();
  return at.become({made.out(0), out_port(made, 1), out_port(made, 2), sum});
}

/// The runtime leaves output 1, the mean, undefined.
inline outcome skip_simplified_layer_normalization(const site& at) {
  const float epsilon = at[microsoft_ops::skip_simplified_layer_normalization::epsilon];
  const term sum = plus(at.in(0) + at.in(1), at.in(3));
  if (at.is_read(2) && !sum.shape().has_rank()) return refuse("the rank is unknown");
  return at.become({rms_normalized(sum, at.in(2), -1, epsilon), out_port(),
                    at.is_read(2) ? inverse_rms(sum, -1, epsilon) : out_port(), sum});
}

// Products.

inline std::vector<attribute> without_activation(const site& at) {
  std::vector<attribute> rest(at.root().attributes().begin(), at.root().attributes().end());
  std::erase_if(rest, [](const attribute& setting) { return setting.name.starts_with("activation"); });
  return rest;
}

inline outcome become_activated(const site& at, const term& x, std::string_view name, const floats& given) {
  using leaky = onnx_ops::leaky_relu;
  using hard = onnx_ops::hard_sigmoid;
  if (name.empty()) return at.become(x);
  if (name == "Relu") return at.become(relu(x));
  if (name == "Tanh") return at.become(tanh(x));
  if (name == "Sigmoid") return at.become(sigmoid(x));
  if (name == "LeakyRelu" && given.size() == 1) return at.become<leaky>(x, leaky::alpha = given[0]);
  if (name == "Clip" && given.size() == 2) return at.become(clip(x, given[0], given[1]));
  if (name == "HardSigmoid" && given.size() == 2)
    return at.become<hard>(x, hard::alpha = given[0], hard::beta = given[1]);
  return refuse("the activation '", name, "' with ", given.size(), " parameters is unknown");
}

inline outcome fused_conv(const site& at) {
  using op = microsoft_ops::fused_conv;
  const term product = at.make<onnx_ops::conv>(at.in(0), at.in(1), at.in(2), without_activation(at));
  return become_activated(at, plus(product, at.in(3)), at[op::activation], at[op::activation_params]);
}

inline outcome fused_gemm(const site& at) {
  using op = microsoft_ops::fused_gemm;
  floats given;
  if (const float* alpha = at.root().find(op::activation_alpha)) {
    given.push_back(*alpha);
    if (const float* beta = at.root().find(op::activation_beta)) given.push_back(*beta);
  }
  const term product = at.make<onnx_ops::gemm>(at.in(0), at.in(1), at.in(2), without_activation(at));
  return become_activated(at, product, at[op::activation], given);
}

/// `moves_batch` puts axis 0 second to last, and `swaps` then exchanges the last two. A vector stays.
inline term as_factor(const term& x, bool moves_batch, bool swaps) {
  if ((!moves_batch && !swaps) || rank_of(x) < 2) return x;
  ints order = axis_range(0, rank_of(x));
  if (moves_batch) std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
  if (swaps) std::swap(order[order.size() - 2], order.back());
  return transpose(x, order);
}

inline outcome fused_matmul(const site& at) {
  using op = microsoft_ops::fused_matmul;
  if (!at.in(0).shape().has_rank() || !at.in(1).shape().has_rank()) return refuse("a rank is unknown");
  const term left = as_factor(at.in(0), at[op::trans_batch_a] != 0, at[op::trans_a] != 0);
  const term product = matmul(left, as_factor(at.in(1), at[op::trans_batch_b] != 0, at[op::trans_b] != 0));
  return at.become(scaled(product, at[op::alpha]));
}

/// The codes in `packed`, low bits first, as `rows` rows of floats. Every step is exact in any float.
inline term unpacked(const term& packed, std::int64_t bits, std::int64_t rows, element_type element) {
  const term bytes = cast(reshape(packed, {rows, -1, 1}), element);
  if (bits == 8) return reshape(bytes, {rows, -1});
  std::vector<double> places;
  for (std::int64_t shift = 0; shift < 8; shift += bits) places.push_back(1 << shift);
  const term shifted = floor(bytes / make_tensor(element, {8 / bits}, places));
  return reshape(shifted - (floor(shifted / (1 << bits)) * (1 << bits)), {rows, -1});
}

inline outcome matmul_n_bits(const site& at) {
  using op = microsoft_ops::matmul_n_bits;
  const std::int64_t k = at[op::k];
  const std::int64_t n = at[op::n];
  const std::int64_t bits = at[op::bits];
  const std::int64_t block = at[op::block_size];
  const element_type element = at.in(0).element();
  if (!is_floating(element)) return refuse("the type of the input is unknown");
  if (bits != 2 && bits != 4 && bits != 8) return refuse("codes of ", bits, " bits are unknown");
  if (k <= 0 || n <= 0 || block <= 0 || block % 8 != 0) return refuse("the sizes are not valid");
  const std::int64_t blocks = ((k - 1) / block) + 1;
  if (at.in(1).shape().element_count() != dim(n) * blocks * (block / 8) * bits)
    return refuse("the weights are not of the stated size");

  if (at.in(4) && at.in(3) && at.in(3).element() == element_type::u8)
    return refuse("the runtime's kernels disagree on packed zero points beside reordered columns");

  const term codes = unpacked(at.in(1), bits, n, element);
  const term scales = reshape(at.in(2), {n, blocks, 1});
  term zeros = at.in(3);
  if (zeros && zeros.element() == element_type::u8)
    zeros = slice(unpacked(zeros, bits, n, element), 1, 0, blocks);
  zeros = zeros ? cast(reshape(zeros, {n, blocks, 1}), element) : scalar_like(codes, 1 << (bits - 1));
  // Input 4 names the block of each column.
  const auto spread = [&](const term& x) {
    return at.in(4) && rank_of(x) > 0 ? gather(x, slice(at.in(4), 0, 0, k), 1) : x;
  };
  const term grouped =
      at.in(4) ? reshape(slice(codes, 1, 0, k), {n, k, 1}) : reshape(codes, {n, blocks, block});
  term weights = reshape((grouped - spread(zeros)) * spread(scales), {n, -1});
  if (weights.shape() != shape(dims{n, k})) weights = slice(weights, 1, 0, k);
  return at.become(plus(matmul(at.in(0), transpose(weights, {1, 0})), at.in(5)));
}

template <op_type Op>
void add(dialect& ops, outcome (*expand)(const site&), std::string_view signature) {
  define<Op>(ops, expand, written_as::name_alone).sign(Op::id, signature);
}

}  // namespace microsoft_definitions

/// They are written as they came, unless a target lacks them.
inline void add_microsoft_ops(dialect& ops) {
  namespace d = microsoft_definitions;
  namespace o = microsoft_ops;
  d::add<o::gelu>(ops, d::gelu, "1 (T) -> (T) T: floats bf16;");
  d::add<o::bias_gelu>(ops, d::gelu, "1 (T, T) -> (T) T: floats bf16;");
  d::add<o::fast_gelu>(ops, d::fast_gelu, "1 (T, T?) -> (T) T: floats bf16;");
  d::add<o::quick_gelu>(ops, d::quick_gelu, "1 (T) -> (T) <alpha: float> T: floats bf16;");
  d::add<o::simplified_layer_normalization>(
      ops, d::simplified_layer_normalization,
      "1 (T, V) -> (V, f32?) <axis: int, epsilon: float, stash_type: int> T: floats bf16, V: floats bf16;");
  d::add<o::skip_layer_normalization>(
      ops, d::skip_layer_normalization,
      "1 (T, T, T, T?, T?) -> (T, f32?, f32?, T?) <epsilon: float> T: floats bf16;");
  d::add<o::skip_simplified_layer_normalization>(
      ops, d::skip_simplified_layer_normalization,
      "1 (T, T, T, T?) -> (T, f32?, f32?, T?) <epsilon: float> T: floats bf16;");
  d::add<o::fused_conv>(ops, d::fused_conv,
                        "1 (T, T, T?, T?) -> (T) <activation: string, activation_params: floats, "
                        "auto_pad: string, dilations: ints, group: int, kernel_shape: ints, pads: ints, "
                        "strides: ints> T: floats;");
  d::add<o::fused_gemm>(
      ops, d::fused_gemm,
      "1 (T, T, T?) -> (T) <activation: string, activation_alpha: float, "
      "activation_beta: float, alpha: float, beta: float, transA: int, transB: int> T: floats;");
  d::add<o::fused_matmul>(ops, d::fused_matmul,
                          "1 (T, T) -> (T) <alpha: float, transA: int, transB: int, transBatchA: int, "
                          "transBatchB: int> T: floats bf16;");
  d::add<o::matmul_n_bits>(ops, d::matmul_n_bits,
                           "1 (T, u8, T, Z?, i32?, T?) -> (T) <K: int!, N: int!, accuracy_level: int, "
                           "bits: int, block_size: int!> T: floats bf16, Z: u8 floats bf16;");
}

}  // namespace regraft
