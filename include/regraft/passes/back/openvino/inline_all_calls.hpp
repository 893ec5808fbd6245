// `inline_functions`, switched on for OpenVINO IR, which has no functions. It runs with the middle passes.
#pragma once

#include "regraft/passes/back/openvino/detail/lowering.hpp"
#include "regraft/passes/middle/inline_functions.hpp"

namespace regraft {

namespace passes {
struct inline_all_calls;
}

template <>
struct pass<passes::inline_all_calls> : pass<passes::inline_functions>, detail::to_openvino::openvino_pass {
  static constexpr phase stage = phase::middle;
  static constexpr bool enabled = true;
};

}  // namespace regraft
