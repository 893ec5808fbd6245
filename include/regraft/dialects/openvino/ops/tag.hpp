// What the tags of OpenVINO's operations share.
#pragma once

#include <string>
#include <string_view>

#include "regraft/core/handles.hpp"

namespace regraft::openvino_ops {

inline constexpr std::string_view domain = "openvino";

/// `Type` is the layer's type, with `-N` after it for the form of opset N, as in "Gather-8". Without that it
/// is the form of opset 1. Attribute keys are named as in the IR, and a flag is 0 or 1.
template <fixed_string Type>
struct operation : op_tag<"openvino", Type> {
  static constexpr trait traits = trait::pure;
};

/// A layer that the runtime gets from an extension. `Name` is its type, a dash and its operation set, as in
/// "Warp-extension". Its attributes are written as they are set.
template <fixed_string Name>
struct extension : op_tag<"openvino", Name> {
  static_assert(Name.view().find('-') != std::string_view::npos,
                "name an extension's type and its operation set, as in \"Warp-extension\"");
};

/// What each elementwise op of several operands is given.
inline attribute numpy_broadcast() { return {"auto_broadcast", std::string("numpy")}; }

}  // namespace regraft::openvino_ops
