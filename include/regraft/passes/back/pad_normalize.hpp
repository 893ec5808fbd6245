// Pad(x, pads, value, axes)  ->  openvino.Pad(x, begin, end, value)
//
// ONNX's Pad in any of its forms, for OpenVINO IR alone. The value is a scalar of the data's type, and is
// passed only in constant mode.
#pragma once

#include <string>
#include <utility>

#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/dialects/openvino/ops.hpp"
#include "regraft/passes/reshaping.hpp"

namespace regraft {

namespace passes {
struct pad_normalize;
}

template <>
struct pass<passes::pad_normalize> {
  static constexpr phase stage = phase::back;
  static constexpr auto pattern = op<onnx_ops::pad>("x"_c && has_known_rank, etc);

  static bool condition(const graph& /*whole*/, const run_options& options) {
    return options.target == "openvino";
  }

  static outcome rewrite(const auto& m, rewriter& rw) {
    const std::string mode(m.root()[onnx_ops::pad::mode]);
    if (mode == "wrap") return refuse("OpenVINO's Pad cannot wrap");
    const auto [begin, end] = amounts(m.root(), rw);
    if (!begin) return refuse("the pads are computed, and apply to some axes only");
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
    if (pad.operand(3) || !pad.operand(1)) return {};
    return {make_slice(rw, pad.operand(1), {0}, {rank}), make_slice(rw, pad.operand(1), {rank}, {open_end})};
  }

  static out_port fill(node pad, rewriter& rw) {
    if (const tensor known = onnx_semantics::pad_fill(pad)) return rw.constant(known.reshaped({}));
    return pad.operand(2) ? make_reshaped(rw, pad.operand(2), shape::scalar()) : out_port();
  }
};

}  // namespace regraft
