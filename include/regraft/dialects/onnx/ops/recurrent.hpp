// Recurrent layers.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct gru : detail::onnx_tag<"GRU", 1> {
  static constexpr attribute_key<gru, floats> activation_alpha{"activation_alpha"};
  static constexpr attribute_key<gru, floats> activation_beta{"activation_beta"};
  static constexpr attribute_key<gru, strings> activations{"activations"};
  static constexpr attribute_key<gru, float> clip{"clip"};
  static constexpr attribute_key<gru, std::string> direction{"direction", "forward"};
  static constexpr attribute_key<gru, std::int64_t> hidden_size{"hidden_size"};
  static constexpr attribute_key<gru, std::int64_t> layout{"layout", 0};  // from opset 14
  static constexpr attribute_key<gru, std::int64_t> linear_before_reset{"linear_before_reset", 0};
};

struct lstm : detail::onnx_tag<"LSTM", 1> {
  static constexpr attribute_key<lstm, floats> activation_alpha{"activation_alpha"};
  static constexpr attribute_key<lstm, floats> activation_beta{"activation_beta"};
  static constexpr attribute_key<lstm, strings> activations{"activations"};
  static constexpr attribute_key<lstm, float> clip{"clip"};
  static constexpr attribute_key<lstm, std::string> direction{"direction", "forward"};
  static constexpr attribute_key<lstm, std::int64_t> hidden_size{"hidden_size"};
  static constexpr attribute_key<lstm, std::int64_t> input_forget{"input_forget", 0};
  static constexpr attribute_key<lstm, std::int64_t> layout{"layout", 0};  // from opset 14
};

struct rnn : detail::onnx_tag<"RNN", 1> {
  static constexpr attribute_key<rnn, floats> activation_alpha{"activation_alpha"};
  static constexpr attribute_key<rnn, floats> activation_beta{"activation_beta"};
  static constexpr attribute_key<rnn, strings> activations{"activations"};
  static constexpr attribute_key<rnn, float> clip{"clip"};
  static constexpr attribute_key<rnn, std::string> direction{"direction", "forward"};
  static constexpr attribute_key<rnn, std::int64_t> hidden_size{"hidden_size"};
  static constexpr attribute_key<rnn, std::int64_t> layout{"layout", 0};  // from opset 14
};

}  // namespace regraft::onnx_ops
