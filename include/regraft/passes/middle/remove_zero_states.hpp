// LSTM(x, ..., zeros, zeros)  ->  LSTM(x, ...), and the same for GRU and RNN
//
// Initial states default to 0.
#pragma once

#include <algorithm>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct remove_zero_states;
}

template <>
struct pass<passes::remove_zero_states> : simplification {
  static constexpr auto pattern = op<onnx_ops::lstm, onnx_ops::gru, onnx_ops::rnn>;

  static outcome rewrite(const auto& m, rewriter& /*rw*/) {
    constexpr std::size_t first_state = 5;
    for (std::size_t input = first_state; input < first_state + 2; ++input) {
      if (is_zero(m.root().operand(input))) m.root().in(input).disconnect();
    }
    return {};
  }

  static bool is_zero(out_port value) {
    while (value && !value.value()) {
      const node maker = value.producer();
      if (maker.is<onnx_ops::constant_of_shape>()) {
        const tensor& fill = maker[onnx_ops::constant_of_shape::value];
        return !fill || has_no_bit_set(fill);
      }
      const bool moves =
          maker.has(trait::reshape_like) || maker.has(trait::split_like) ||
          maker
              .is<onnx_ops::slice, onnx_ops::gather, onnx_ops::expand, onnx_ops::tile, onnx_ops::transpose>();
      value = moves ? maker.operand(0) : out_port();
    }
    return value && has_no_bit_set(value.value());
  }

  static bool has_no_bit_set(const tensor& value) {
    return std::ranges::all_of(value.bytes(), [](std::byte bits) { return bits == std::byte{0}; });
  }
};

}  // namespace regraft
