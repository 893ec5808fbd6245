// What a run is headed for, with its type erased. target.hpp declares one.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "regraft/core/handles.hpp"

namespace regraft {
namespace detail {
struct access;
struct target_rules;
}  // namespace detail

/// A name alone stands for the target of that name among the pipeline's entries. If there is none, every op
/// is taken, and the name serves passes' conditions only.
class any_target {
 public:
  any_target(std::string name) : name_(std::move(name)) {}
  any_target(const char* name) : name_(name) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  operator const std::string&() const { return name_; }
  operator std::string_view() const { return name_; }
  friend bool operator==(const any_target& target, const char* name) { return target.name_ == name; }
  friend bool operator==(const any_target& target, const std::string& name) { return target.name_ == name; }
  friend bool operator==(const any_target& target, std::string_view name) { return target.name_ == name; }

  /// Whether it says which ops it takes. A pass sees its run's target with the name looked up.
  [[nodiscard]] bool is_declared() const { return rules_ != nullptr; }
  /// Whether its runtime runs a model's own functions.
  [[nodiscard]] bool takes_functions() const { return takes_functions_; }
  [[nodiscard]] std::optional<std::size_t> max_rank() const { return max_rank_; }
  [[nodiscard]] bool has_channels_last_ops() const { return channels_last_ != nullptr; }
  /// Whether it computes the node with the channels of its input 0 and its output 0 last.
  [[nodiscard]] bool is_channels_last(node subject) const {
    return channels_last_ && channels_last_(subject);
  }

 private:
  friend class target_builder;
  friend struct detail::access;

  [[nodiscard]] const detail::target_rules& record() const { return *rules_; }

  std::string name_;
  std::shared_ptr<const detail::target_rules> rules_;
  std::optional<std::size_t> max_rank_;
  std::function<bool(node)> channels_last_;
  bool takes_functions_ = false;
};

}  // namespace regraft
