// Attention and rotary embeddings, spelled out for OpenVINO IR.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "regraft/passes/back/openvino/detail/steps.hpp"

namespace regraft {
namespace detail::to_openvino {

/// [batch, time, heads * size] as [batch, time, heads, size].
inline out_port with_heads(const lowering& op, const out_port& data, std::int64_t heads) {
  const auto size = floor_div(data.shape()[2], heads).constant();
  return op.rw().make<from::reshape>(data, ints{0, 0, heads, size.value_or(-1)});
}

inline outcome rotary_embedding(const lowering& op) {
  using tag = from::rotary_embedding;
  const bool has_heads = rank_of(op.in()) == 4;
  const out_port x = has_heads ? op.in() : with_heads(op, op.in(), op[tag::num_heads]);
  if (!x.shape()[3].is_constant()) return refuse("the size of its heads is not static");
  const std::int64_t size = x.shape()[3].value();
  const std::int64_t half = (op[tag::rotary_embedding_dim] != 0 ? op[tag::rotary_embedding_dim] : size) / 2;
  const auto wave = [&](const out_port& cache) {
    const out_port rows = sliced(op, op.in(3) ? gathered(op, cache, op.in(3)) : cache, 2, 0, half);
    return make_with_axes<from::unsqueeze>(op.rw(), rows, {has_heads ? 1 : 2});
  };
  const out_port cosine = wave(op.in(1));
  const out_port sine = wave(op.in(2));
  const bool interleaved = op[tag::interleaved] != 0;
  const auto part = [&](std::int64_t which) {
    if (!interleaved) return sliced(op, x, 3, which * half, (which + 1) * half);
    return op.rw().make<from::slice>(x, ints{which}, ints{2 * half}, ints{3}, ints{2});
  };
  const out_port a = part(0);
  const out_port b = part(1);
  const auto times = [&](const out_port& left, const out_port& right) {
    return op.apply<to::multiply>(left, right);
  };
  std::vector<out_port> parts{op.apply<to::subtract>(times(a, cosine), times(b, sine)),
                              op.apply<to::add>(times(a, sine), times(b, cosine))};
  if (interleaved) {
    for (out_port& item : parts) item = make_with_axes<from::unsqueeze>(op.rw(), item, {4});
    parts = {op.rw().make<from::reshape>(joined(op, parts, 4), ints{0, 0, 0, 2 * half})};
  }
  if (2 * half < size) parts.push_back(sliced(op, x, 3, 2 * half, size));
  const out_port rotated = joined(op, parts, 3);
  return op.become(has_heads ? rotated : reshaped_like(op, rotated, op.in()));
}

/// Gives each of `heads` query heads the keys or values of its group.
inline out_port for_each_head(const lowering& op, const out_port& data, std::int64_t heads) {
  const std::int64_t groups = data.shape()[1].value();
  if (groups == heads) return data;
  ints owners = range_of_axes(0, heads);
  for (std::int64_t& owner : owners) owner = owner * groups / heads;
  return gathered(op, data, owners, 1);
}

inline out_port masked_scores(const lowering& op, out_port scores) {
  const out_port never = op.scalar(-std::numeric_limits<double>::infinity(), scores.element());
  if (const out_port mask = op.in(3)) {
    scores = mask.element() == element_type::boolean
                 ? op.select(mask, scores, never)
                 : op.apply<to::add>(scores, converted(op, mask, scores.element()));
  }
  if (op[from::attention::is_causal] == 0) return scores;
  const out_port past = op.in(4) ? size_of(op, op.in(4), 2) : op.scalar(0, element_type::i64);
  return op.select(op.apply<to::less_equal>(diagonals(op, scores), past), scores, never);
}

inline outcome attention(const lowering& op) {
  using tag = from::attention;
  if (op.in(6) || op.is_read(3) || op[tag::softcap] != 0 || op[tag::left_window_size] >= 0 ||
      op[tag::right_window_size] >= 0)
    return refuse("it uses nonpad_kv_seqlen, qk_matmul_output, softcap or a window");
  const bool has_heads = rank_of(op.in()) == 4;
  const auto by_head = [&](std::size_t index) {
    out_port data = op.in(index);
    if (!has_heads)
      data = permuted(op, with_heads(op, data, op[index == 0 ? tag::q_num_heads : tag::kv_num_heads]),
                      {0, 2, 1, 3});
    return index > 0 && op.in(index + 3) ? joined(op, {op.in(index + 3), data}, 2) : data;
  };
  const out_port queries = by_head(0);
  const out_port keys = by_head(1);
  const out_port values = by_head(2);
  const auto sizes =
      to_ints(dims{queries.shape()[1], queries.shape()[3], keys.shape()[1], values.shape()[1]});
  if (!sizes) return refuse("the number or size of its heads is not static");
  // From opset 24 on, a mask may be shorter than the keys.
  if (op.in(3) && op.subject().opset() >= 24 && op.in(3).shape()[-1] != keys.shape()[2])
    return refuse("its mask may not cover all keys");
  const std::int64_t heads = sizes->front();
  const float* given = op.subject().find(tag::scale);
  const double scale = given != nullptr ? *given : 1 / std::sqrt(static_cast<double>((*sizes)[1]));
  const out_port scores = masked_scores(
      op, op.rw().make<from::matmul>(scaled(op, queries, scale),
                                     permuted(op, for_each_head(op, keys, heads), {0, 1, 3, 2})));
  out_port weights = op.rw().make<from::softmax>(scores);
  if (op.in(3)) {
    // A query that may see no key attends to nothing.
    const out_port hidden = converted(op, op.apply<to::is_inf>(scores), element_type::i32);
    const out_port blind = op.apply<to::equal>(reduced<to::reduce_min>(op, hidden, {3}), 1);
    weights = op.select(blind, op.scalar(0, weights.element()), weights);
  }
  out_port y =
      op.rw().make<from::matmul>(weights, converted(op, for_each_head(op, values, heads), weights.element()));
  if (!has_heads) y = op.rw().make<from::reshape>(permuted(op, y, {0, 2, 1, 3}), ints{0, 0, -1});
  return op.become(std::array{y, keys, values});
}

inline constexpr std::array attention_rules{
    rule<from::attention>(attention),
    rule<from::rotary_embedding>(rotary_embedding),
};

}  // namespace detail::to_openvino

namespace passes {
struct lower_attention;
}

template <>
struct pass<passes::lower_attention> : detail::to_openvino::table_pass<detail::to_openvino::attention_rules> {
};

}  // namespace regraft
