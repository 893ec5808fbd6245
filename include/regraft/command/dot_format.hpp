// A drawing for Graphviz, for a converter's command. It shows what the target does not take, too.
#pragma once

#include <optional>

#include "regraft/command/converter.hpp"
#include "regraft/io/dot.hpp"

namespace regraft::command {

inline writer dot_writer() {
  return {{".dot"},
          std::nullopt,
          [](const graph& model, const request& asked) { write_dot(model, asked.output); },
          "Graphviz"};
}

}  // namespace regraft::command
