// Pad(x, pads, mode = "wrap")  ->  a Gather along each padded axis, since OpenVINO's Pad cannot wrap
//
// What a negative amount removes is gone before the other end wraps around.
#pragma once

#include <array>
#include <cstdint>

#include "regraft/passes/back/pad_normalize.hpp"

namespace regraft {

namespace passes {
struct lower_wrapping_pad;
}

template <>
struct pass<passes::lower_wrapping_pad> {
  static outcome wrap(const site& op) {
    using namespace formulas;
    if (op[onnx_ops::pad::mode] != "wrap") return refuse("it does not wrap");
    const auto [begin, end] = pass<passes::pad_normalize>::amounts(op.root(), op.rw());
    if (!begin) return refuse("the number of its pads is unknown");
    term x = op.in();
    for (const std::int64_t axis : axis_range(0, rank_of(x))) {
      const term before = folded(gather(op.rw()[begin], axis));
      const term after = folded(gather(op.rw()[end], axis));
      if (before.known().integers() == ints{0} && after.known().integers() == ints{0}) continue;
      const term size = size_of(x, axis);
      const term first = folded(max(-before, 0));
      const term kept = folded(size - first + min(after, 0));
      const term places = counting(folded(size + before + after)) - max(before, 0);
      x = gather(x, make<onnx_ops::mod>(places, max(kept, 1)) + first, axis);
    }
    return x == op.in() ? to_openvino::pass_through(op) : op.become(x);
  }

  static constexpr std::array rules{rule<onnx_ops::pad>(to_openvino::checked<wrap>)};
};

}  // namespace regraft
