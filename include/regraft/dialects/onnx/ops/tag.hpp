// What the tags of ONNX's default domain share.
#pragma once

#include "regraft/core/handles.hpp"

namespace regraft::detail {

inline constexpr trait pure_elementwise = trait::pure | trait::elementwise;
inline constexpr trait pure_commutative = pure_elementwise | trait::commutative;

template <fixed_string Name, int Since, trait Traits = trait::pure>
struct onnx_tag : op_tag<"", Name, Since> {
  static constexpr trait traits = Traits;
};

}  // namespace regraft::detail
