// Operations that make tensors from shapes, ranges or chance.
#pragma once

#include "regraft/dialects/onnx/ops/tag.hpp"

namespace regraft::onnx_ops {

struct bernoulli : detail::onnx_tag<"Bernoulli", 15, trait::none> {
  static constexpr attribute_key<bernoulli, std::int64_t> dtype{"dtype"};
  static constexpr attribute_key<bernoulli, float> seed{"seed"};
};

struct constant : detail::onnx_tag<"Constant", 1> {
  static constexpr attribute_key<constant, tensor> value{"value"};
  static constexpr attribute_key<constant, float> value_float{"value_float"};          // from opset 12
  static constexpr attribute_key<constant, floats> value_floats{"value_floats"};       // from opset 12
  static constexpr attribute_key<constant, std::int64_t> value_int{"value_int"};       // from opset 12
  static constexpr attribute_key<constant, ints> value_ints{"value_ints"};             // from opset 12
  static constexpr attribute_key<constant, std::string> value_string{"value_string"};  // from opset 12
  static constexpr attribute_key<constant, strings> value_strings{"value_strings"};    // from opset 12
};

struct constant_of_shape : detail::onnx_tag<"ConstantOfShape", 9> {
  static constexpr attribute_key<constant_of_shape, tensor> value{"value"};
};

struct eye_like : detail::onnx_tag<"EyeLike", 9> {
  static constexpr attribute_key<eye_like, std::int64_t> dtype{"dtype"};
  static constexpr attribute_key<eye_like, std::int64_t> k{"k", 0};
};

struct multinomial : detail::onnx_tag<"Multinomial", 7, trait::none> {
  static constexpr attribute_key<multinomial, std::int64_t> dtype{"dtype", 6};
  static constexpr attribute_key<multinomial, std::int64_t> sample_size{"sample_size", 1};
  static constexpr attribute_key<multinomial, float> seed{"seed"};
};

struct random_normal : detail::onnx_tag<"RandomNormal", 1, trait::none> {
  static constexpr attribute_key<random_normal, std::int64_t> dtype{"dtype", 1};
  static constexpr attribute_key<random_normal, float> mean{"mean", 0.0F};
  static constexpr attribute_key<random_normal, float> scale{"scale", 1.0F};
  static constexpr attribute_key<random_normal, float> seed{"seed"};
  static constexpr attribute_key<random_normal, ints> shape{"shape"};
};

struct random_normal_like : detail::onnx_tag<"RandomNormalLike", 1, trait::none> {
  static constexpr attribute_key<random_normal_like, std::int64_t> dtype{"dtype"};
  static constexpr attribute_key<random_normal_like, float> mean{"mean", 0.0F};
  static constexpr attribute_key<random_normal_like, float> scale{"scale", 1.0F};
  static constexpr attribute_key<random_normal_like, float> seed{"seed"};
};

struct random_uniform : detail::onnx_tag<"RandomUniform", 1, trait::none> {
  static constexpr attribute_key<random_uniform, std::int64_t> dtype{"dtype", 1};
  static constexpr attribute_key<random_uniform, float> high{"high", 1.0F};
  static constexpr attribute_key<random_uniform, float> low{"low", 0.0F};
  static constexpr attribute_key<random_uniform, float> seed{"seed"};
  static constexpr attribute_key<random_uniform, ints> shape{"shape"};
};

struct random_uniform_like : detail::onnx_tag<"RandomUniformLike", 1, trait::none> {
  static constexpr attribute_key<random_uniform_like, std::int64_t> dtype{"dtype"};
  static constexpr attribute_key<random_uniform_like, float> high{"high", 1.0F};
  static constexpr attribute_key<random_uniform_like, float> low{"low", 0.0F};
  static constexpr attribute_key<random_uniform_like, float> seed{"seed"};
};

struct range : detail::onnx_tag<"Range", 11> {
  static constexpr attribute_key<range, std::int64_t> stash_type{"stash_type", 1};  // from opset 27
};

}  // namespace regraft::onnx_ops
