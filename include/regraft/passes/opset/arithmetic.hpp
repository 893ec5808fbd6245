// What changed between opsets in the ops that compute on elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "regraft/dialects/onnx/semantics.hpp"
#include "regraft/passes/opset/restatement.hpp"

namespace regraft::restatements {

inline void restate_reduction(restatement& op) {
  using tag = o::reduce_sum;
  const int version = is<tag>(op.root()) ? 13 : 18;
  if (op.falls_below(version) && op.in(1) && provably_positive(op.in(1).shape().element_count()))
    op.root().unset(tag::noop_with_empty_axes.name);
  op.brought(version, tag::noop_with_empty_axes);
  op.moved(version, tag::axes, 1);
}

/// Before opset 13 it runs from its axis to the last, as one.
inline void restate_softmax(restatement& op) {
  if (!op.crosses(13)) return;
  const bool is_last =
      op.root().find(o::softmax::axis) != nullptr ? op[o::softmax::axis] == -1 : op.opset() >= 13;
  const auto axes = onnx_semantics::softmax_axes(op.root());
  if (op.require(is_last || (axes && axes->front() + 1 == op.in().shape().rank()), "it works on other axes"))
    op.root().set(o::softmax::axis = -1);
}

inline void restate_clip(restatement& op) {
  if (!op.crosses(11) || !op.require(is_floating(op.in().element()), "it takes floats alone")) return;
  // An absent bound is the largest float32 before opset 11, and the largest of its type from then on.
  const bool is_wide = op.in().element() == element_type::f64;
  std::size_t input = 0;
  for (const auto& key : {o::clip::min, o::clip::max}) {
    const term bound = op.in(++input);
    if (op.rises_to(11) && (is_wide || op.root().find(key) != nullptr)) {
      op.root().set_operand(input, scalar_like(op.in(), op[key]));
      op.root().unset(key.name);
    } else if (op.falls_below(11) && (is_wide || bound)) {
      const bool fits =
          bound && bound.value() && to_scalar<float>(bound.value()) == to_scalar<double>(bound.value());
      if (op.require(fits, "its bounds are constants of float32"))
        op.root().set(key = to_scalar<float>(bound.value()));
    }
  }
  if (op.falls_below(11)) op.keep_inputs(1);
}

inline void restate_pow(restatement& op) {
  const element_type base = op.in().element();
  if (op.falls_below(12) && is_floating(base) && bit_width(base) >= 32 &&
      op.in(1).element() != element_type::f64)
    op.root().set_operand(1, cast(op.in(1), base));
}

inline bool is_unsigned_zero_float(element_type element) {
  return element == element_type::f8e4m3fnuz || element == element_type::f8e5m2fnuz;
}

/// Its later attributes concern types that the earlier versions refuse anyway.
inline void restate_cast(restatement& op) {
  if (op.crosses(24))
    op.require(!is_unsigned_zero_float(op.out().element()), "an infinity becomes something else");
  if (op.falls_below(24)) op.root().unset(o::cast::round_mode.name);
  if (op.falls_below(19)) op.root().unset(o::cast::saturate.name);
}

inline void restate_quantizer(restatement& op) {
  using tag = o::quantize_linear;
  const term scale = op.in(1);
  const element_type result = op.out().element();
  const bool rounds = is<tag>(op.root());
  if (op.falls_below(23) && op[tag::precision] == static_cast<std::int64_t>(scale.element()))
    op.root().unset(tag::precision.name);
  op.brought(23, tag::precision);
  if (op.falls_below(rounds ? 21 : 23)) {
    const auto extents = scale.shape().extents();
    if (rounds && !op.in(2) && extents && is_integer(result) && is_computable(result))
      op.root().set_operand(2, op.constant(broadcast_to(make_scalar(result, 0), *extents)));
    const element_type implied = !rounds ? scale.element() : op.in(2) ? op.in(2).element() : element_type::u8;
    op.require(implied == result, "it has no output_dtype");
    op.root().unset(tag::output_dtype.name);
  }
  op.brought(21, tag::block_size);
  if (op.falls_below(19)) op.root().unset(tag::saturate.name);
  if (op.falls_below(13) && op.require(scale.shape().element_count() == 1, "it has one scale")) {
    op.root().unset(tag::axis.name);
    for (const std::size_t input : {1U, 2U}) {
      if (op.in(input)) op.root().set_operand(input, reshape(op.in(input), {}));
    }
  }
}

inline void restate_dropout(restatement& op) {
  if (!op.crosses(10) && !op.crosses(12)) return;
  const bool trains = op.in(2) && (!op.in(2).value() || to_scalar<bool>(op.in(2).value()));
  op.require(!trains && !op.is_read(1), "its mask and its training differ");
  op.root().unset(o::dropout::ratio.name);
  op.root().unset(o::dropout::seed.name);
  op.keep_inputs(1);
}

inline void restate_shift(restatement& op) {
  if (!op.falls_below(28)) return;
  const auto amounts = op.in(1).known().integers();
  const auto fits = [&](std::int64_t amount) { return amount >= 0 && amount < bit_width(op.in().element()); };
  op.require(amounts && std::ranges::all_of(*amounts, fits), "a shift past the width is undefined");
}

inline void restate_arithmetic(restatement& op) {
  const node root = op.root();
  if (root.is<o::reduce_l1, o::reduce_l2, o::reduce_log_sum, o::reduce_log_sum_exp, o::reduce_max,
              o::reduce_mean, o::reduce_min, o::reduce_prod, o::reduce_sum, o::reduce_sum_square>())
    restate_reduction(op);
  if (root.is<o::softmax, o::log_softmax, o::hardmax>()) restate_softmax(op);
  if (root.is<o::clip>()) restate_clip(op);
  if (root.is<o::pow>()) restate_pow(op);
  if (root.is<o::cast, o::cast_like>()) restate_cast(op);
  if (root.is<o::quantize_linear, o::dequantize_linear>()) restate_quantizer(op);
  if (root.is<o::dropout>()) restate_dropout(op);
  if (root.is<o::bit_shift>()) restate_shift(op);
  if (root.is<o::arg_max, o::arg_min>()) op.brought(12, o::arg_max::select_last_index);
  if (root.is<o::range>() && op.falls_below(27)) root.unset(o::range::stash_type.name);
  if (root.is<o::mod>() && op.falls_below(28))
    op.require(is_integer(op.in().element()) || op[o::mod::fmod] != 0, "floats need fmod");
  if (root.is<o::max, o::mean, o::min, o::sum>() && op.falls_below(8)) {
    for (const out_port& operand : root.operands())
      op.require(operand.shape() == op.in().shape(), "it does not broadcast");
  }
}

}  // namespace regraft::restatements
