// Pad(x, pads, value, axes)  ->  openvino.Pad(x, begin, end, value)
//
// ONNX's Pad in any of its forms, for OpenVINO IR. The value is a scalar of the data's type, and is
// passed only in constant mode. A Pad that may remove what its other end adds becomes two.
#pragma once

#include <array>
#include <string>
#include <utility>

#include "regraft/dialects/onnx/semantics/pad.hpp"
#include "regraft/passes/back/openvino/helpers/lowering.hpp"
#include "regraft/passes/helpers/reshaping.hpp"

namespace regraft {

namespace passes {
struct pad_normalize;
}

template <>
struct pass<passes::pad_normalize> {
  static constexpr auto pattern = op<onnx_ops::pad>("x"_c && has_known_rank, etc);

  static outcome rewrite(const auto& m, rewriter& rw) { return normalize(m.root(), m["x"_c], rw); }

  static outcome normalize(node pad, const out_port& x, rewriter& rw) {
    const std::string mode(pad[onnx_ops::pad::mode]);
    if (pad.operand(1) && pad.find(onnx_ops::pad::pads) != nullptr)
      fail("it has pads both as an attribute and as an input");
    if (!is_computable(x.element())) return refuse("OpenVINO cannot pad elements of this type");
    if (mode == "wrap") return refuse("OpenVINO's Pad cannot wrap");
    const auto [begin, end] = amounts(pad, rw);
    if (!begin) return refuse("the number of its pads is unknown");
    const bool crops_apart = mode == "constant" && may_cut_into_pads(pad);
    const auto once = [&](const out_port& data, const out_port& before, const out_port& after,
                          const out_port& value) {
      return rw.make<openvino_ops::pad>(data, before, after, value, openvino_ops::pad::pad_mode = mode);
    };
    const auto padded = [&, before = rw[begin], after = rw[end]](const out_port& data,
                                                                 const out_port& value) {
      if (!crops_apart) return once(data, before, after, value);
      const std::array added{max(before, 0), max(after, 0)};
      const std::array removed{min(before, 0), min(after, 0)};
      return once(once(data, added[0], added[1], value), removed[0], removed[1], value);
    };
    const out_port value = mode == "constant" ? fill(pad, rw) : out_port();
    if (!value || value.value()) return rw.replace(pad, padded(x, value));
    // The runtime reads the value before it is computed, so the pads are filled afterwards.
    const term one = rw[rw.constant(make_scalar(1.0F))];
    const term inside = rw[padded(to_openvino::broadcast_to(one, shape_of(rw[x])), {})] > 0;
    return rw.replace(pad, formulas::select(inside, rw[padded(x, {})], value));
  }

  /// Whether one end of an axis may lose more than the data has, which crashes the runtime.
  static bool may_cut_into_pads(node pad) {
    const auto all = onnx_semantics::pad_amounts(pad);
    for (std::size_t axis = 0; all && axis < all->size(); ++axis) {
      const auto& [before, after] = (*all)[axis];
      const dim& size = pad.operand(0).shape()[axis];
      const auto fits = [&](const dim& amount, const dim& other) {
        return provably_nonnegative(size + amount) || provably_at_most(other, 0);
      };
      if (!fits(before, after) || !fits(after, before)) return true;
    }
    return !all;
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
    return pad.operand(2) ? helpers::make_reshaped(rw, pad.operand(2), shape::scalar()) : out_port();
  }
};

}  // namespace regraft
