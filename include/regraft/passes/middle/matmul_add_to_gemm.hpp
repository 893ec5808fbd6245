// MatMul(a, b) + c  ->  Gemm(a, b, c), for float matrices, where c does not enlarge the product
#pragma once

#include <vector>

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/passes/helpers/weights.hpp"
#include "regraft/passes/middle/simplification.hpp"

namespace regraft {

namespace passes {
struct matmul_add_to_gemm;
}

template <>
struct pass<passes::matmul_add_to_gemm> : rounding_simplification {
  static constexpr auto matrix = has_rank(2) && !where("a dequantized value", helpers::is_dequantized);
  static constexpr auto pattern = op<onnx_ops::add>(
      "product"_c =
          op<onnx_ops::matmul, onnx_ops::gemm>("a"_c && matrix, "b"_c && matrix) && used_once && is_float,
      "c"_c);

  static outcome rewrite(const auto& m, rewriter& rw) {
    if (m.root().out().shape() != m["product"_c].shape()) return refuse("the addend may enlarge the product");
    return rw.replace(m.root(), rw.make<onnx_ops::gemm>(m["a"_c], m["b"_c], m["c"_c],
                                                        settings_of(m["product"_c].producer())));
  }

  /// Those of a Gemm without an addend, where `beta` meant nothing.
  static std::vector<attribute> settings_of(node product) {
    std::vector<attribute> settings(product.attributes().begin(), product.attributes().end());
    std::erase_if(settings,
                  [](const attribute& setting) { return setting.name == onnx_ops::gemm::beta.name; });
    return settings;
  }
};

}  // namespace regraft
