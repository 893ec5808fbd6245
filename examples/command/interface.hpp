// The flags that change what a model takes and gives. They are read against the model, whose names may hold
// any character.
#pragma once

#include "regraft/core/graph.hpp"

#include "request.hpp"

namespace command {

/// Cuts the model, and then declares its inputs' sizes. Flags that contradict each other are an error.
void change_interface(regraft::graph& model, const request& asked);

}  // namespace command
