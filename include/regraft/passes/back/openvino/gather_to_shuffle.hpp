// Gather(x, [0, n, 1, n + 1, ...], axis)  ->  openvino.ShuffleChannels(x, axis, groups)
//
// The indices transpose the axis as a matrix with a row for each group. The runtime shuffles in any layout,
// and gathers in the plain one alone.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "regraft/passes/back/openvino/helpers/lowering.hpp"

namespace regraft {

namespace passes {
struct gather_to_shuffle;
}

template <>
struct pass<passes::gather_to_shuffle> {
  static outcome shuffle(const site& op) {
    using openvino_ops::shuffle_channels;
    const std::int64_t axis = formulas::from_front(op[onnx_ops::gather::axis], op.in());
    const auto indices = op.in(1).shape().has_rank(1) ? op.in(1).known().integers() : std::nullopt;
    if (!indices || indices->size() < 4 || op.in().shape()[axis] != indices->size() ||
        !is_floating(op.in().element()))
      return refuse("it does not permute an axis of floats");
    const std::int64_t members = (*indices)[1];
    if (members < 2 || std::ssize(*indices) % members != 0) return refuse("its indices are no shuffle");
    const std::int64_t groups = std::ssize(*indices) / members;
    for (std::int64_t place = 0; const std::int64_t index : *indices) {
      if (index != (place % groups * members) + (place / groups)) return refuse("its indices are no shuffle");
      ++place;
    }
    return op.become<shuffle_channels>(op.in(), shuffle_channels::axis = axis,
                                       shuffle_channels::group = groups);
  }

  static constexpr std::array rules{rule<onnx_ops::gather>(to_openvino::checked<shuffle>)};
};

}  // namespace regraft
