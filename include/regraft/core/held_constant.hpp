// Weights that must stay as they are, such as those that training changes.
#pragma once

#include "regraft/core/handles.hpp"

namespace regraft {

/// Annotates a parameter that the source has as a constant, and that rewrites must not take for one. It has
/// the value as its default, and callers give it none.
struct held_constant {};

inline bool is_held_constant(node subject) {
  return subject.is<builtin_ops::parameter>() && subject.notes().find<held_constant>() != nullptr;
}

}  // namespace regraft
