// Passes with planted faults, of the kinds that people make, and their sound twins.
#pragma once

#include "regraft/dialects/onnx/ops.hpp"
#include "regraft/rewrite/pass.hpp"

namespace regraft::test {

struct square_as_mul {
  static constexpr auto pattern = op<onnx_ops::pow>("x"_c, scalar_equal(2));
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::mul>(m["x"_c], m["x"_c]));
  }
};

struct reversed_permutation {
  using transpose = onnx_ops::transpose;
  static constexpr auto pattern = op<transpose>("inner"_c = op<transpose>("x"_c));
  static outcome rewrite(const auto& m, rewriter& rw) {
    ints order = m["inner"_c][transpose::perm];
    for (std::int64_t& axis : order) axis = m.root()[transpose::perm].at(static_cast<std::size_t>(axis));
    return rw.replace(m.root(), rw.make<transpose>(m["x"_c], transpose::perm = order));
  }
};

struct dropped_epsilon {
  static constexpr auto pattern = op<onnx_ops::sqrt>(op<onnx_ops::add>("x"_c && !constant, constant));
  static outcome rewrite(const auto& m, rewriter& /*rw*/) {
    m.root().in(0).connect(m["x"_c]);
    return {};
  }
};

struct swapped_ports {
  static constexpr auto pattern = op<onnx_ops::add>("a"_c, op<onnx_ops::neg>("b"_c));
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::sub>(m["b"_c], m["a"_c]));
  }
};

struct wrong_axis {
  static constexpr auto pattern = op<onnx_ops::log>(op<onnx_ops::softmax>("x"_c));
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::log_softmax>(m["x"_c]));
  }
};

struct dropped_bound {
  static constexpr auto pattern = op<onnx_ops::clip>("x"_c, scalar_equal(0), constant);
  static outcome rewrite(const auto& m, rewriter& rw) {
    return rw.replace(m.root(), rw.make<onnx_ops::relu>(m["x"_c]));
  }
};

/// Sound where the weight has no other reader.
struct weight_changed_in_place {
  static constexpr auto pattern =
      op<onnx_ops::neg>("product"_c = op<onnx_ops::matmul>(anything, "w"_c = constant));
  static outcome rewrite(const auto& m, rewriter& rw) {
    floats values = to_vector<float>(m["w"_c].value());
    for (float& value : values) value = -value;
    m["w"_c].producer().set(builtin_ops::constant::value =
                                make_tensor(values).reshaped(m["w"_c].value().extents()));
    return rw.replace(m.root(), m["product"_c]);
  }
};

}  // namespace regraft::test
