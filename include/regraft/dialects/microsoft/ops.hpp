// ONNX Runtime's own ops that published models hold. passes/definitions/microsoft.hpp defines them.
#pragma once

#include <cstdint>
#include <string>

#include "regraft/core/handles.hpp"

namespace regraft {
namespace detail {

template <fixed_string Name, fixed_string Domain = "com.microsoft">
struct microsoft_tag : op_tag<Domain, Name, 1> {
  static constexpr trait traits = trait::pure;
};

}  // namespace detail

namespace microsoft_ops {

struct bias_gelu : detail::microsoft_tag<"BiasGelu"> {};
struct fast_gelu : detail::microsoft_tag<"FastGelu"> {};
struct gelu : detail::microsoft_tag<"Gelu"> {};

struct quick_gelu : detail::microsoft_tag<"QuickGelu"> {
  static constexpr attribute_key<quick_gelu, float> alpha{"alpha", 1.702F};
};

/// The runtime keeps this one in ONNX's own domain.
struct simplified_layer_normalization : detail::microsoft_tag<"SimplifiedLayerNormalization", ""> {
  static constexpr attribute_key<simplified_layer_normalization, std::int64_t> axis{"axis", -1};
  static constexpr attribute_key<simplified_layer_normalization, float> epsilon{"epsilon", 1e-5F};
};

struct skip_layer_normalization : detail::microsoft_tag<"SkipLayerNormalization"> {
  static constexpr attribute_key<skip_layer_normalization, float> epsilon{"epsilon", 1e-12F};
};

struct skip_simplified_layer_normalization : detail::microsoft_tag<"SkipSimplifiedLayerNormalization"> {
  static constexpr attribute_key<skip_simplified_layer_normalization, float> epsilon{"epsilon", 1e-12F};
};

/// It has Conv's attributes too.
struct fused_conv : detail::microsoft_tag<"FusedConv"> {
  static constexpr attribute_key<fused_conv, std::string> activation{"activation", ""};
  static constexpr attribute_key<fused_conv, floats> activation_params{"activation_params"};
};

/// It has Gemm's attributes too.
struct fused_gemm : detail::microsoft_tag<"FusedGemm"> {
  static constexpr attribute_key<fused_gemm, std::string> activation{"activation", ""};
  static constexpr attribute_key<fused_gemm, float> activation_alpha{"activation_alpha"};
  static constexpr attribute_key<fused_gemm, float> activation_beta{"activation_beta"};
};

struct fused_matmul : detail::microsoft_tag<"FusedMatMul"> {
  static constexpr attribute_key<fused_matmul, float> alpha{"alpha", 1};
  static constexpr attribute_key<fused_matmul, std::int64_t> trans_a{"transA", 0};
  static constexpr attribute_key<fused_matmul, std::int64_t> trans_b{"transB", 0};
  static constexpr attribute_key<fused_matmul, std::int64_t> trans_batch_a{"transBatchA", 0};
  static constexpr attribute_key<fused_matmul, std::int64_t> trans_batch_b{"transBatchB", 0};
};

struct matmul_n_bits : detail::microsoft_tag<"MatMulNBits"> {
  static constexpr attribute_key<matmul_n_bits, std::int64_t> k{"K"};
  static constexpr attribute_key<matmul_n_bits, std::int64_t> n{"N"};
  static constexpr attribute_key<matmul_n_bits, std::int64_t> bits{"bits", 4};
  static constexpr attribute_key<matmul_n_bits, std::int64_t> block_size{"block_size"};
  static constexpr attribute_key<matmul_n_bits, std::int64_t> accuracy_level{"accuracy_level", 0};

  /// At the lowest accuracy the runtime rounds input 0 to 8 bits.
  static bool quantizes(node subject) { return subject[accuracy_level] == 4; }
};

/// An op of which nothing is known but that it quantizes its input.
template <fixed_string Name>
struct quantizer : op_tag<"com.microsoft", Name> {
  static bool quantizes(node /*subject*/) { return true; }
};

}  // namespace microsoft_ops
}  // namespace regraft
