// Gather(x, [0, n, 1, n + 1, ...], axis)  ->  openvino.ShuffleChannels(x, axis, groups)
//
// The indices transpose the axis as a matrix with a row for each group. The runtime shuffles in any layout,
// and gathers in the plain one alone.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"
#include "regraft/passes/helpers/gathering.hpp"

namespace regraft {

namespace passes {
struct gather_to_shuffle;
}

template <>
struct pass<passes::gather_to_shuffle> {
  static outcome shuffle(const site& op) {
    using openvino_ops::shuffle_channels;
    const std::int64_t axis = formulas::from_front(op[onnx_ops::gather::axis], op.in());
    const auto groups = helpers::shuffled_groups(op.root());
    if (!groups || !is_floating(op.in().element())) return refuse("it does not shuffle an axis of floats");
    return op.become<shuffle_channels>(op.in(), shuffle_channels::axis = axis,
                                       shuffle_channels::group = *groups);
  }

  static constexpr std::array rules{rule<onnx_ops::gather>(to_openvino::checked<shuffle>)};
};

}  // namespace regraft
