// Attention, FlexAttention, LinearAttention and RotaryEmbedding  ->  MatMul, Softmax and arithmetic
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "regraft/passes/decompose/decomposition.hpp"
#include "regraft/passes/decompose/steps.hpp"

namespace regraft {
namespace decompositions {

/// [batch, time, heads * size] as [batch, heads, time, size].
inline term by_head(const term& x, std::int64_t heads) {
  return transpose(split_axis(x, 2, {heads, -1}), {0, 2, 1, 3});
}

inline term without_heads(const term& x) { return merge_axes(transpose(x, {0, 2, 1, 3}), 2, 4); }

/// Gives each head of `model` the head of `x` that its group shares.
inline term for_each_head(const term& x, const term& model) {
  if (x.shape()[1] == model.shape()[1]) return x;
  return gather(x, folded(positions(model, 1) / folded(size_of(model, 1) / size_of(x, 1))), 1);
}

/// Q K^T, times `stated` or one over the root of the heads' size. The factor is applied first, and for narrow
/// floats half to each side, so that nothing overflows or vanishes.
inline term scaled_scores(const term& queries, const term& keys, const float* stated) {
  const element_type element = queries.element();
  const element_type wide = element == element_type::f64 ? element : element_type::f32;
  const auto size = queries.shape()[3].constant();
  const double fallback = size > 0 ? 1 / std::sqrt(static_cast<double>(*size)) : 1;
  const term factor =
      stated != nullptr || size
          ? queries.rw()[queries.rw().constant(make_scalar(wide, stated != nullptr ? *stated : fallback))]
          : 1 / sqrt(cast(size_of(queries, 3), wide));
  const term columns = transpose(for_each_head(keys, queries), {0, 1, 3, 2});
  if (element == wide || (stated != nullptr && *stated < 0))
    return matmul(queries * cast(factor, element), columns);
  const term root = folded(cast(sqrt(factor), element));
  return matmul(queries * root, columns * root);
}

/// Which keys each query may see, whatever the mask. Null if all.
inline term visible_keys(const site& op, const term& scores) {
  using tag = o::attention;
  term visible = op.rw()[{}];
  const auto require = [&](const term& condition) {
    visible = visible ? logical_and(visible, condition) : condition;
  };
  const term key = positions(scores, 3);
  term query = coordinates(scores, 2);
  if (op.in(4)) query = query + size_of(op.in(4), 2);
  if (op.in(6)) {
    const term lengths = along_axis(op.in(6), 0, 4);
    query = query + (lengths - size_of(scores, 2));
    require(lengths > key);
  }
  const std::int64_t ahead = op[tag::is_causal] != 0 ? 0 : op[tag::right_window_size];
  if (ahead >= 0) require(query > folded(key + (-1 - ahead)));
  if (op[tag::left_window_size] >= 0) require(folded(key + 1 + op[tag::left_window_size]) > query);
  return visible;
}

/// What is added to the scores. Null if nothing.
inline term attention_bias(const site& op, const term& scores) {
  const term nothing = scalar_like(scores, 0);
  term bias = op.in(3);
  if (bias)
    bias = bias.element() == element_type::boolean ? select(bias, nothing, -infinity)
                                                   : cast(bias, scores.element());
  // From opset 24 on, a mask that is too short hides the last keys.
  if (bias && op.opset() >= 24 && rank_of(bias) > 0 && bias.shape()[-1] != scores.shape()[3]) {
    const term missing = folded(count_of(scores, {3}) - count_of(bias, {-1}));
    bias = make<o::pad>(bias, size_list({numbers(bias, ints((2 * bias.shape().rank()) - 1, 0)), missing}),
                        -infinity);
  }
  const term visible = visible_keys(op, scores);
  return visible ? select(visible, bias ? bias : nothing, -infinity) : bias;
}

inline outcome attention(const site& op) {
  using tag = o::attention;
  const bool has_heads = rank_of(op.in()) == 4;
  const auto heads = [&](std::size_t index) {
    const std::int64_t* count = op.root().find(index == 0 ? tag::q_num_heads : tag::kv_num_heads);
    return count != nullptr ? *count : 0;
  };
  for (std::size_t index = 0; index < 3; ++index) {
    if (rank_of(op.in(index)) != (has_heads ? 4 : 3) || (!has_heads && heads(index) < 1))
      return refuse("its operands have no heads");
  }
  const auto operand = [&](std::size_t index) {
    const term x = has_heads ? op.in(index) : by_head(op.in(index), heads(index));
    return index > 0 && op.in(index + 3) ? concat({op.in(index + 3), x}, 2) : x;
  };
  const term queries = operand(0);
  const term keys = operand(1);
  const term values = operand(2);
  const term scores = scaled_scores(queries, keys, op.root().find(tag::scale));
  const term capped = op[tag::softcap] > 0 ? tanh(scores / op[tag::softcap]) * op[tag::softcap] : scores;
  const term bias = attention_bias(op, scores);
  const term biased = plus(capped, bias);
  const std::int64_t* precision = op.root().find(tag::softmax_precision);
  const term precise = precision != nullptr ? cast(biased, static_cast<element_type>(*precision)) : biased;
  term weights = cast(make<o::softmax>(precise, o::softmax::axis = 3), scores.element());
  // A query that may see no key attends to nothing.
  if (op.in(3) || op.in(6) || op[tag::left_window_size] >= 0) {
    const term best =
        reduce<o::reduce_max>(widened(bias), rank_of(bias) > 0 ? ints{rank_of(bias) - 1} : ints{});
    weights = select(equal(best, -infinity), 0, weights);
  }
  const term y =
      cast(matmul(cast(weights, values.element()), for_each_head(values, queries)), scores.element());
  const std::array stages{scores, capped, biased, weights};
  const auto stage = static_cast<std::size_t>(op[tag::qk_matmul_output_mode]);
  if (stage >= stages.size()) return refuse("its qk_matmul_output_mode is unknown");
  return op.become({has_heads ? y : without_heads(y), keys, values, stages[stage]});
}

struct flex_attention_op : op_tag<"ai.onnx.preview", "FlexAttention"> {
  static constexpr attribute_key<flex_attention_op, float> scale{"scale"};
  static constexpr attribute_key<flex_attention_op, std::int64_t> softmax_precision{"softmax_precision"};
};

inline outcome flex_attention(const site& op) {
  using tag = flex_attention_op;
  for (std::size_t index = 0; index < 3; ++index) {
    if (!op.in(index) || rank_of(op.in(index)) != 4) return refuse("its operands have no heads");
  }
  const term queries = widened(op.in());
  const std::int64_t* precision = op.root().find(tag::softmax_precision);
  term scores = cast(scaled_scores(queries, widened(op.in(1)), op.root().find(tag::scale)),
                     precision != nullptr ? static_cast<element_type>(*precision) : queries.element());
  for (const std::string_view stage : {"score_mod", "prob_mod"}) {
    if (stage == "prob_mod") scores = make<o::softmax>(scores, o::softmax::axis = 3);
    const body modifier = op.root().find_body(stage);
    if (!modifier) continue;
    if (modifier.parameters().size() != 1 || modifier.results().size() != 1)
      return refuse("a modifier does not map one tensor to another");
    scores = spliced(op, modifier, {scores})[0];
  }
  const term y = matmul(cast(scores, queries.element()), for_each_head(widened(op.in(2)), queries));
  return op.become(cast(y, op.in().element()));
}

/// Each step decays a state of [key size, value size] for each head, writes a value under its key, and reads.
template <repetition Way>
outcome linear_attention(const site& op) {
  using tag = o::linear_attention;
  if (outcome fits = check_count(op, Way, op.in().shape()[1]); !fits) return fits;
  const std::int64_t heads = op[tag::v_num_heads] > 0 ? op[tag::v_num_heads] : op[tag::kv_num_heads];
  for (const std::size_t index : {0U, 1U, 2U, 4U, 5U}) {
    if (op.in(index) && rank_of(op.in(index)) != 3) return refuse("an operand is not of rank 3");
  }
  if (heads < 1 || op[tag::q_num_heads] < 1 || op[tag::kv_num_heads] < 1) return refuse("it has no heads");
  const auto operand = [&](std::size_t index, std::int64_t count) {
    return by_head(widened(op.in(index)), count);
  };
  const term values = operand(2, heads);
  const term keys = for_each_head(operand(1, op[tag::kv_num_heads]), values);
  const term own_queries = operand(0, op[tag::q_num_heads]);
  const term queries = op[tag::v_num_heads] > 0 ? for_each_head(own_queries, values) : own_queries;
  const term decay = op.in(4) ? exp(operand(4, heads)) : op.in(4);
  const term rate = op.in(5) ? unsqueeze(transpose(widened(op.in(5)), {0, 2, 1}), {3}) : op.in(5);
  const term state_sizes = size_list({sizes_of(keys, 0, 2), sizes_of(keys, 3, 4), sizes_of(values, 3, 4)});
  const term initial =
      op.in(3) ? cast(op.in(3), keys.element()) : filled(state_sizes, make_scalar(keys.element(), 0));
  const auto step = [&](const term& index, const std::vector<term>& states) {
    const auto row = [&](const term& x) { return unsqueeze(gather(x, index, 2), {2}); };
    const auto column = [&](const term& x) { return unsqueeze(gather(x, index, 2), {3}); };
    term state = decay ? states[0] * column(decay) : states[0];
    state =
        state + column(keys) * (rate ? row(rate) * (row(values) - matmul(row(keys), state)) : row(values));
    stepped next{{state}, {squeeze(matmul(row(queries), for_each_head(state, queries)), {2})}};
    if (op.is_read(2)) next.outputs.push_back(state);
    return next;
  };
  const stepped done = repeat(Way, size_of(keys, 2), {initial}, step);
  if (done.states.empty()) return refuse("its step cannot be made");
  const auto batch_first = [&](const term& x, const term& rest) {
    return move_axis(reshape_by(x, size_list({sizes_of(keys, 2, 3), sizes_of(keys, 0, 1), rest})), 0, 1);
  };
  const term read = batch_first(done.outputs[0], folded(count_of(queries, {1}) * count_of(values, {3})));
  const term y =
      op[tag::scale] != 0 ? read * op[tag::scale] : read / sqrt(cast(size_of(keys, 3), read.element()));
  const element_type kept = op.in(op.in(3) ? 3 : 0).element();
  const out_port all =
      op.is_read(2) ? cast(batch_first(done.outputs[1], slice(state_sizes, 0, 1, 4)), kept) : out_port();
  return op.become({cast(y, op.in().element()), cast(done.states[0], kept), all});
}

inline outcome rotary_embedding(const site& op) {
  using tag = o::rotary_embedding;
  const bool has_heads = rank_of(op.in()) == 4;
  if (!has_heads && (op.root().find(tag::num_heads) == nullptr || op[tag::num_heads] < 1))
    return refuse("it has no heads");
  const term x = has_heads ? op.in() : split_axis(op.in(), 2, {op[tag::num_heads], -1});
  const std::int64_t stated = op[tag::rotary_embedding_dim];
  const term turned = stated == 0 || x.shape()[3] == stated ? x : slice(x, 3, 0, stated);
  const term half = folded(count_of(turned, {3}) / 2);
  const auto wave = [&](const term& cache) {
    return unsqueeze(op.in(3) ? gather(cache, op.in(3)) : cache, {has_heads ? 1 : 2});
  };
  const term cosine = wave(op.in(1));
  const term sine = wave(op.in(2));
  const bool interleaved = op[tag::interleaved] != 0;
  const auto part = [&](std::int64_t which) {
    if (interleaved) return make<o::slice>(turned, ints{which}, ints{open_end}, ints{3}, ints{2});
    return which == 0 ? slice(turned, 3, numbers(x, {0}), half)
                      : slice(turned, 3, half, numbers(x, {open_end}));
  };
  const term a = part(0);
  const term b = part(1);
  std::vector<term> parts{a * cosine - b * sine, a * sine + b * cosine};
  if (interleaved)
    parts = {merge_axes(concat({unsqueeze(parts[0], {4}), unsqueeze(parts[1], {4})}, 4), 3, 5)};
  if (turned != x) parts.push_back(slice(x, 3, stated, open_end));
  const term y = concat(parts, 3);
  return op.become(has_heads ? y : reshape_like(y, op.in()));
}

inline constexpr std::array attention_rules{
    rule<o::attention>(ranked<attention>),
    rule<flex_attention_op>(ranked<flex_attention>),
    rule<o::linear_attention>(ranked<linear_attention<repetition::loop>>),
    rule<o::linear_attention>(ranked<linear_attention<repetition::unrolled>>),
    rule<o::rotary_embedding>(ranked<rotary_embedding>),
};

}  // namespace decompositions

namespace passes {
struct decompose_attention;
}

template <>
struct pass<passes::decompose_attention> : decomposition {
  static constexpr const auto& rules = decompositions::attention_rules;
};

}  // namespace regraft
