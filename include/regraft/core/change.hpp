// What a group of edits did.
#pragma once

#include <string_view>
#include <vector>

#include "regraft/core/handles.hpp"

namespace regraft {

/// The handles of erased nodes in it still compare, hash and give their `id`.
struct change {
  struct removal {
    node was;
    op_id op;
    /// Its own or else its first output's.
    std::string_view name;
  };

  /// An input of an old node, erased since or not, and what it read before.
  struct rewiring {
    in_port reader;
    out_port earlier;
  };

  /// In the order in which they were made.
  std::vector<node> added;
  /// Old nodes whose attributes, ports or bodies were changed.
  std::vector<node> edited;
  std::vector<removal> removed;
  std::vector<rewiring> rewired;
};

}  // namespace regraft
