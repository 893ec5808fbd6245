// What the integers of a quantized op stand for. A file says that of each tensor. Here each node says it of
// its own operands and result, in attributes, so that a node's meaning does not depend on its neighbours.
//
// Such a node computes its op on the real numbers, and rounds the result. Its bias may be left in floats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "regraft/dialects/tflite/ops.hpp"

namespace regraft::tflite_ops {

/// The integer q stands for `scale * (q - zero_point)`. It converts to false for plain numbers.
struct quantization {
  /// One, or one for each place along `axis`; and as many zero points.
  floats scales{};
  ints zero_points{};
  std::int64_t axis = 0;

  explicit operator bool() const { return !scales.empty(); }
  [[nodiscard]] bool is_per_tensor() const { return scales.size() == 1; }
  friend bool operator==(const quantization&, const quantization&) = default;

  /// The attributes that say this of an operand.
  [[nodiscard]] std::vector<attribute> of_operand(std::size_t index) const {
    return named(message("_", index));
  }

  /// The attributes that say this of output 0, whose elements are of the given type.
  [[nodiscard]] std::vector<attribute> of_result(element_type element) const {
    std::vector<attribute> settings = named("");
    settings.push_back((quantize::to = static_cast<std::int64_t>(element)).setting);
    return settings;
  }

 private:
  [[nodiscard]] std::vector<attribute> named(const std::string& suffix) const {
    if (!*this) return {};
    std::vector<attribute> settings{{"scale" + suffix, scales}, {"zero_point" + suffix, zero_points}};
    if (!is_per_tensor()) settings.push_back({"quantized_dimension" + suffix, axis});
    return settings;
  }
};

}  // namespace regraft::tflite_ops

namespace regraft::detail {

inline tflite_ops::quantization tflite_quantization(node subject, const std::string& suffix) {
  using tflite_ops::quantize;
  const floats* scales = subject.find(attribute_key<quantize, floats>{"scale" + suffix});
  if (scales == nullptr) return {};
  return {*scales, subject[attribute_key<quantize, ints>{"zero_point" + suffix}],
          subject[attribute_key<quantize, std::int64_t>{"quantized_dimension" + suffix, 0}]};
}

}  // namespace regraft::detail

namespace regraft::tflite_ops {

inline quantization operand_quantization(node subject, std::size_t index) {
  return detail::tflite_quantization(subject, "_" + std::to_string(index));
}

inline quantization result_quantization(node subject) { return detail::tflite_quantization(subject, ""); }

/// For an op that only copies the elements of one operand, whatever they stand for: that operand.
inline std::optional<std::size_t> moved_operand(node subject) {
  if (subject.is<split>()) return 1;
  const bool moves =
      subject
          .is<broadcast_to, depth_to_space, expand_dims, gather, gather_nd, mirror_pad, reshape, reverse_v2,
              slice, space_to_depth, split_v, squeeze, strided_slice, tile, transpose, unpack>();
  return moves ? std::optional<std::size_t>(0) : std::nullopt;
}

/// Where an op with weights has its operands, and its weights their output channels.
struct weighted_form {
  std::size_t data = 0;
  std::size_t bias = 2;
  std::int64_t channel_axis = 0;

  static constexpr std::size_t weights = 1;
};

inline std::optional<weighted_form> weighted_form_of(node subject) {
  if (subject.is<conv_2d, fully_connected>()) return weighted_form{};
  if (subject.is<depthwise_conv_2d>()) return weighted_form{.channel_axis = 3};
  if (subject.is<transpose_conv>()) return weighted_form{.data = 2, .bias = 3};
  return std::nullopt;
}

/// The runtime adds an integer bias to its sums as it is, so this is what that stands for.
inline quantization bias_quantization(const quantization& data, const quantization& weights) {
  quantization sums{.zero_points = ints(weights.scales.size())};
  for (const float scale : weights.scales) sums.scales.push_back(data.scales.at(0) * scale);
  return sums;
}

}  // namespace regraft::tflite_ops
