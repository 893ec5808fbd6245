// A source file with one custom pass, as a host that has compiled the stock passes elsewhere would write it.
#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/any_pipeline.hpp"

struct square_as_mul;

template <>
struct regraft::pass<square_as_mul> {
  static constexpr auto pattern = op<onnx_ops::pow>("x"_c, scalar_equal(2));

  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::mul>(m["x"_c], m["x"_c]));
  }
};

regraft::any_pipeline with_my_pass(const regraft::any_pipeline& stock) { return stock.with<square_as_mul>(); }
