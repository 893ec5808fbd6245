// What a pipeline knows of a pass before it runs.
#pragma once

#include <cstdint>
#include <string_view>

namespace regraft {

enum class phase : std::uint8_t {
  /// Lowers a source's ops to the working ops.
  front,
  /// Simplifies.
  middle,
  /// Lowers the working ops to a target's.
  back,
  /// Comes once the graph is lowered. What it makes is lowered in turn, but not simplified.
  last,
};

/// The members are those that pass.hpp lists.
struct pass_info {
  /// Its tag's name, without namespaces.
  std::string_view name;
  phase stage = phase::middle;
  std::string_view group{};
  bool enabled = true;
  bool enters_bodies = true;
  bool changes_rounding = false;
  bool clean_up = false;
  bool reinfer = false;
  bool reruns = false;
  bool on_demand = false;
  bool loses_precision = false;
};

}  // namespace regraft
