// Product(quantized x, bytes w)  ->  Product(x, clip(w, -64, 64)) + Product(x, the rest of w)
//
// On x86 without VNNI, an integer kernel adds two products of bytes in 16 bits, and saturates. Weights within
// 64 of 0 cannot reach that bound. A product whose second factor cannot be split so is kept in floats.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "regraft/passes/back/openvino/helpers/integer_kernels.hpp"

namespace regraft {
namespace to_openvino {

inline constexpr int safe_weight = 64;

/// Stored bytes, less a zero point, on their way to a product.
struct byte_weights {
  out_port codes;
  int zero = 0;
  /// The layers that scale and move them, the product's nearest first.
  std::vector<node> layers{};

  [[nodiscard]] bool lie_within(int bound) const {
    return all_elements(codes.value(), [&](double code) { return std::abs(code - zero) <= bound; });
  }

  /// What is safe of each, or else the rest.
  [[nodiscard]] tensor part(bool is_rest) const {
    const auto produce = [source = codes.value(), middle = zero, is_rest](const byte_sink& sink) {
      source.stream([&](byte_span piece) {
        byte_buffer made(piece.size());
        std::ranges::transform(piece, made.begin(), [&](std::byte code) {
          const int bits = std::to_integer<int>(code);
          const int weight = (is_signed_integer(source.element()) && bits > 127 ? bits - 256 : bits) - middle;
          const int safe = std::clamp(weight, -safe_weight, safe_weight);
          return static_cast<std::byte>(is_rest ? weight - safe : safe);
        });
        sink(made);
      });
    };
    return tensor::deferred(element_type::i8, codes.value().extents(), produce);
  }
};

inline std::optional<byte_weights> byte_weights_of(const out_port& weights) {
  byte_weights found;
  node step = weights.producer();
  while (step.is<to::reshape, to::transpose, to::squeeze, to::unsqueeze, to::multiply>() &&
         is_stored(step.operand(1))) {
    found.layers.push_back(step);
    step = step.operand(0).producer();
  }
  if (step.is<to::subtract>()) {
    const node zeros = step.operand(1).producer();
    const auto points = zeros.is<to::decompress>() ? zeros.operand(0).known().integers() : std::nullopt;
    if (!points || points->empty() || std::ranges::min(*points) != std::ranges::max(*points))
      return std::nullopt;
    found.zero = static_cast<int>(points->front());
    step = step.operand(0).producer();
  }
  if (!step.is<to::decompress>()) return std::nullopt;
  found.codes = step.operand(0);
  if (!is_byte(found.codes.element())) return std::nullopt;
  return found;
}

/// A depthwise convolution's kernel works in 32 bits.
inline bool may_saturate(node product) {
  if (!is_product(product)) return false;
  const shape& sizes = product.operand(1).shape();
  if (product.is<to::group_convolution>() && sizes[1] == 1 && sizes[2] == 1) return false;
  return is_floating(product.out().element()) && may_be_bytes(product.operand(0)) &&
         may_be_bytes(product.operand(1));
}

inline term product_with_part(node product, const byte_weights& weights, bool is_rest, rewriter& rw) {
  out_port factor = decompressed(rw[rw.constant(weights.part(is_rest))], product.out().element());
  for (auto layer = weights.layers.rbegin(); layer != weights.layers.rend(); ++layer)
    factor = rw.make_like(*layer, factor, layer->operand(1));
  return rw[rw.make_like(product, product.operand(0), factor)];
}

}  // namespace to_openvino

namespace passes {
struct avoid_saturation;
struct confine_integer_kernels;
}  // namespace passes

template <>
struct pass<passes::avoid_saturation> {
  static constexpr phase stage = phase::back;
  using run_after = list<passes::confine_integer_kernels>;

  static void run(body scope, rewriter& rw) {
    using namespace to_openvino;
    if (!may_get_integer_kernels(scope)) return;
    for (const node product : scope.nodes()) {
      if (!product || !may_saturate(product)) continue;
      const auto weights = byte_weights_of(product.operand(1));
      const bool is_plain = weights && weights->zero == 0 && is_signed_integer(weights->codes.element());
      if (is_plain && weights->lie_within(safe_weight)) continue;
      rw.attempt(product, [&] {
        if (!weights || !weights->lie_within(2 * safe_weight)) return fence(product, 1, rw);
        const term safe = product_with_part(product, *weights, false, rw);
        if (weights->lie_within(safe_weight)) return rw.replace(product, safe);
        return rw.replace(product,
                          broadcasting<to::add>(safe, product_with_part(product, *weights, true, rw)));
      });
    }
  }
};

}  // namespace regraft
