// The IR version that a model is written with.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "regraft/core/held_constant.hpp"
#include "regraft/io/onnx/detail/notes.hpp"

namespace regraft::detail::onnx_io {

inline std::int64_t ir_for_function(std::string_view overload) {
  constexpr std::int64_t ir_with_functions = 8;
  constexpr std::int64_t ir_with_overloads = 10;
  return overload.empty() ? ir_with_functions : ir_with_overloads;
}

inline std::int64_t ir_for_opset(int opset) {
  constexpr std::array first_opsets{10, 11, 12, 15, 19, 21, 23, 24, 25, 28};  // of IR versions 5, 6, ...
  return ir_with_constants + (std::ranges::upper_bound(first_opsets, opset) - first_opsets.begin());
}

/// Whether the model holds what its opset's own IR version may not know.
inline bool may_need_later_ir(const graph& whole) {
  bool needs = note_in<model_note>(whole.main().notes()).has_training;
  for (const body function : whole.functions()) needs = needs || !function.attribute_defaults().empty();
  for_each_node(whole, [&](node member) {
    for (const out_port& value : member.outputs())
      needs = needs || value.element() > element_type::bf16 || value.known().kind > value_kind::sequence;
  });
  return needs;
}

/// The source's, unless the graph has outgrown it or has gone to an older opset; else the opset's.
inline std::int64_t ir_version_for(const graph& whole) {
  const auto& source = note_in<model_note>(whole.main().notes());
  const int opset = whole.main().opset();
  const bool starts_anew = source.ir_version == 0 || (opset < source.opset && !may_need_later_ir(whole));
  std::int64_t version = starts_anew ? 0 : source.ir_version;
  if (starts_anew || source.opset != opset) version = std::max(version, ir_for_opset(opset));
  for (const body function : whole.functions()) {
    if (starts_anew || function.notes().find<function_note>() == nullptr)
      version = std::max(version, ir_for_function(function.overload()));
  }
  for (const node input : whole.main().parameters()) {
    if (input[builtin_ops::parameter::default_value] && !is_held_constant(input))
      version = std::max(version, ir_with_constants);
  }
  return version;
}

}  // namespace regraft::detail::onnx_io
