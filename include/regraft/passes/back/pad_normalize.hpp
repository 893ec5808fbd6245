// Pad(x, pads, value, axes)  ->  openvino.Pad(x, begin, end, value)
//
// ONNX's Pad in any of its forms, for OpenVINO IR alone. The value is a scalar of the data's type, and is
// passed only in constant mode.
#pragma once

#include <string>
#include <utility>

#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/passes/back/openvino/detail/lowering.hpp"
#include "regraft/passes/reshaping.hpp"

namespace regraft {

namespace passes {
struct pad_normalize;
}

template <>
struct pass<passes::pad_normalize> : detail::to_openvino::openvino_pass {
  static constexpr auto pattern = op<onnx_ops::pad>("x"_c && has_known_rank, etc);

  static outcome rewrite(const auto& m, rewriter& rw) {
    const std::string mode(m.root()[onnx_ops::pad::mode]);
    if (!is_computable(m["x"_c].element())) return refuse("OpenVINO cannot pad elements of this type");
    if (mode == "wrap") return refuse("OpenVINO's Pad cannot wrap");
    const auto [begin, end] = amounts(m.root(), rw);
    if (!begin) return refuse("the number of its pads is unknown");
    const out_port value = mode == "constant" ? fill(m.root(), rw) : out_port();
    return rw.replace(m.root(), rw.make<openvino_ops::pad>(m["x"_c], begin, end, value,
                                                           openvino_ops::pad::pad_mode = mode));
  }

  static std::pair<out_port, out_port> amounts(node pad, rewriter& rw) {
    const auto rank = static_cast<std::int64_t>(pad.operand(0).shape().rank());
    if (const auto known = onnx_semantics::constant_pads(pad)) {
      return {rw.constant(make_tensor(ints(known->begin(), known->begin() + rank))),
              rw.constant(make_tensor(ints(known->begin() + rank, known->end())))};
    }
    const out_port pads = pad.operand(1);
    if (!pads) return {};
    if (!pad.operand(3)) return {make_slice(rw, pads, {0}, {rank}), make_slice(rw, pads, {rank}, {open_end})};
    const auto count = pad.operand(3).shape()[0].constant();
    if (!count) return {};
    const auto spread = [&](std::int64_t first) {
      return rw.make<onnx_ops::scatter_elements>(ints(static_cast<std::size_t>(rank), 0), pad.operand(3),
                                                 make_slice(rw, pads, {first}, {first + *count}));
    };
    return {spread(0), spread(*count)};
  }

  static out_port fill(node pad, rewriter& rw) {
    if (const tensor known = onnx_semantics::pad_fill(pad)) return rw.constant(known.reshaped({}));
    return pad.operand(2) ? make_reshaped(rw, pad.operand(2), shape::scalar()) : out_port();
  }
};

}  // namespace regraft
