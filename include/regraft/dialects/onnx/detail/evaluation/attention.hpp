// Attention and rotary embeddings.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "regraft/dialects/onnx/detail/evaluation/products.hpp"
#include "regraft/dialects/onnx/detail/evaluation/reductions.hpp"

namespace regraft::detail::evaluators {

/// As [batch, head, position, feature]. An operand of rank 3 has `heads` heads side by side.
inline tensor split_heads(const tensor& x, const std::int64_t* heads) {
  if (x.rank() == 4) return x;
  if (x.rank() != 3 || heads == nullptr || *heads < 1 || *heads > x.extents()[2]) return {};
  return permuted(reshaped(x, {x.extents()[0], x.extents()[1], *heads, x.extents()[2] / *heads}),
                  {0, 2, 1, 3});
}

/// In the order that input 0 has.
inline tensor merge_heads(const evaluation& op, const tensor& x) {
  return op.input(0).rank() == 3 ? permuted(x, {0, 2, 1, 3}) : x;
}

/// Minus infinity where causality, the window or a sample's length hides a key: [batch, 1, query, key].
inline tensor visibility_bias(const evaluation& op, std::int64_t queries, std::int64_t keys,
                              std::int64_t past) {
  using onnx_ops::attention;
  const auto lengths = op.has_input(6) ? integers(op.input(6)) : ints{keys};
  if (!lengths || !is_manageable({std::ssize(*lengths), queries, keys})) return {};
  const std::int64_t behind = op[attention::left_window_size];
  const std::int64_t ahead = op[attention::is_causal] != 0 ? 0 : op[attention::right_window_size];
  std::vector<double> bias;
  for (const std::int64_t length : *lengths) {
    if (length < 0 || length > keys) return {};
    for (std::int64_t query = 0; query < queries; ++query) {
      for (std::int64_t key = 0; key < keys; ++key) {
        const std::int64_t lead = key - query - (op.has_input(6) ? length - queries : past);
        const bool visible = key < length && (behind < 0 || -lead <= behind) && (ahead < 0 || lead <= ahead);
        bias.push_back(visible ? 0 : -infinity);
      }
    }
  }
  return make_tensor(element_type::f64, {std::ssize(*lengths), 1, queries, keys}, bias);
}

inline tensor mask_bias(const evaluation& op, std::int64_t keys) {
  if (!op.has_input(3)) return make_scalar(0.0);
  const tensor& mask = op.input(3);
  // A last axis of size 1 is broadcast by the specification, and padded by ONNX's reference.
  if (mask.rank() == 0 || (mask.extents().back() == 1 && keys != 1)) return {};
  const tensor hidden = make_scalar(-infinity);
  const tensor bias =
      mask.element() == element_type::boolean ? chosen(mask, make_scalar(0.0), hidden) : real(mask);
  return padded(bias, mask.rank() - 1, 0, keys - mask.extents().back(), hidden);
}

inline tensor attention(evaluation& op) {
  using onnx_ops::attention;
  const auto with_past = [&](std::size_t index) {
    const tensor fresh = split_heads(op.input(index), op.subject().find(attention::kv_num_heads));
    const tensor all = op.has_input(index + 3) ? joined({op.input(index + 3), fresh}, 2) : fresh;
    deliver(op, index, all);
    return all;
  };
  const tensor queries = split_heads(op.input(0), op.subject().find(attention::q_num_heads));
  const tensor keys = with_past(1);
  const tensor values = with_past(2);
  if (!queries || !keys || keys.size() == 0 || (op.has_input(4) && op.has_input(6))) return {};
  ints shared = counting(queries.extents()[1]);
  for (std::int64_t& head : shared) head = head * keys.extents()[1] / queries.extents()[1];
  const float* scale = op.subject().find(attention::scale);
  const double cap = op[attention::softcap];
  const std::int64_t count = keys.extents()[2];
  const std::int64_t past = op.has_input(4) ? op.input(4).extents()[2] : 0;
  // The specification takes the root of the scale.
  if (scale != nullptr && *scale < 0) return {};
  // After a past, ONNX Runtime lets a lone query see every key.
  if (op[attention::is_causal] != 0 && op.has_input(4) && queries.extents()[2] == 1 && count > past + 1)
    return {};
  const tensor bias = plus(mask_bias(op, count), visibility_bias(op, queries.extents()[2], count, past));
  // The stages that `qk_matmul_output_mode` chooses from.
  tensors stages{
      scaled(matrix_product(queries, flipped(taken(keys, 1, shared))),
             scale != nullptr ? *scale : 1 / std::sqrt(static_cast<double>(queries.extents()[3])))};
  stages.push_back(cap > 0 ? mapped(stages[0], [&](double score) { return cap * std::tanh(score / cap); })
                           : stages[0]);
  stages.push_back(plus(stages[1], bias));
  stages.push_back(combined_reals(softmax_over(stages[2], {3}), maximum_over(bias, {3}),
                                  [](double weight, double best) { return best == -infinity ? 0 : weight; }));
  // With a cap, implementations differ on whether stage 0 has it.
  const std::size_t mode = as_size(op[attention::qk_matmul_output_mode]);
  if (mode < stages.size() && (mode > 0 || cap <= 0)) deliver(op, 3, stages[mode]);
  return merge_heads(op, matrix_product(stages[3], taken(values, 1, shared)));
}

inline tensor rotary_embedding(evaluation& op) {
  using onnx_ops::rotary_embedding;
  const tensor x = real(split_heads(op.input(0), op.subject().find(rotary_embedding::num_heads)));
  const auto positions = op.has_input(3) ? integers(op.input(3)) : ints{};
  if (!x || !positions) return {};
  const ints& extents = x.extents();
  const std::int64_t stated = op[rotary_embedding::rotary_embedding_dim];
  const std::int64_t half = (stated != 0 ? stated : extents[3]) / 2;
  if (half < 1 || half > extents[3] / 2) return {};
  const auto table = [&](std::size_t index) {
    const tensor rows = op.has_input(3) ? taken(op.input(index), 0, *positions) : op.input(index);
    return real(reshaped(rows, {extents[0], 1, extents[2], half, 1}));
  };
  // The features that turn together lie side by side, or half the rotated width apart.
  const bool interleaved = op[rotary_embedding::interleaved] != 0;
  const tensor rotated = part_of(x, 3, 0, 2 * half);
  const tensor pairs = interleaved
                           ? reshaped(rotated, {extents[0], extents[1], extents[2], half, 2})
                           : flipped(reshaped(rotated, {extents[0], extents[1], extents[2], 2, half}));
  const tensor crossed = times(taken(pairs, 4, {1, 0}), make_tensor(std::vector{-1.0, 1.0}));
  const tensor turned = plus(times(pairs, table(1)), times(crossed, table(2)));
  const tensor rest = part_of(x, 3, 2 * half, extents[3] - (2 * half));
  return merge_heads(op,
                     joined({reshaped(interleaved ? turned : flipped(turned), rotated.extents()), rest}, 3));
}

inline void add_attention(dialect& ops) {
  define<onnx_ops::attention, attention, 3>(ops);
  define<onnx_ops::rotary_embedding, rotary_embedding, 3>(ops);
}

}  // namespace regraft::detail::evaluators
