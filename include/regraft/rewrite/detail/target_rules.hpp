// A declared target as plain data.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "regraft/rewrite/detail/erased_pass.hpp"

namespace regraft::detail {

/// One way for a node to be legal.
struct legal_form {
  std::shared_ptr<const void> held;
  bool (*admits)(const void*, const op_kind&);
  /// Null if every node that it admits is legal.
  bool (*matches)(const void*, node, near_miss* closest);
};

struct target_rules {
  std::vector<legal_form> legal;
  /// Names of ops, with their domains, that override `legal`.
  std::set<std::string> forbidden;
  std::optional<std::set<std::string>> only;
  std::optional<int> opset;
  std::optional<std::size_t> max_rank;
  /// Empty for any.
  std::vector<element_type> elements;
  /// Null if there are no such nodes.
  std::function<bool(node)> channels_last;
  bool takes_functions = false;
  std::vector<erased_pass> lowerings;
};

}  // namespace regraft::detail
