// Sorts passes, at compile time for `pipeline` and at run time for `any_pipeline`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "regraft/rewrite/detail/erased_pass.hpp"

namespace regraft::detail {

constexpr bool must_precede(const linked_info& first, const linked_info& second) {
  // Plain loops cost a constant evaluator far fewer steps than ranges::find does.
  for (const std::uint64_t id : second.run_after) {
    if (id == first.id) return true;
  }
  for (const std::uint64_t id : first.run_before) {
    if (id == second.id) return true;
  }
  return false;
}

/// Keeps the listed order within each phase, but pulls a pass forward to just before one that must follow it.
class pass_sorter {
 public:
  constexpr explicit pass_sorter(std::span<const linked_info> passes) : passes_(passes) {
    for (std::size_t index = 0; index < passes.size(); ++index) {
      placed_.push_back(0);
      if (!passes[index].run_before.empty()) early_.push_back(index);
    }
    for (const phase stage : {phase::front, phase::middle, phase::back, phase::last}) {
      for (std::size_t index = 0; index < passes.size() && !cyclic_; ++index) {
        if (passes[index].stage == stage) place(index);
      }
    }
  }

  [[nodiscard]] constexpr bool is_cyclic() const { return cyclic_; }
  /// The order in which to run the passes; or those of one cycle, each having to follow the next.
  [[nodiscard]] constexpr const std::vector<std::size_t>& indices() const { return cyclic_ ? path_ : order_; }

 private:
  constexpr void place(std::size_t index) {
    if (placed_[index] != 0) return;
    if (const auto again = std::ranges::find(path_, index); again != path_.end()) {
      path_.erase(path_.begin(), again);
      cyclic_ = true;
      return;
    }
    path_.push_back(index);
    const auto place_if_earlier = [&](std::size_t other) {
      if (cyclic_ || !must_precede(passes_[other], passes_[index])) return;
      if (passes_[other].stage <= passes_[index].stage) return place(other);
      path_ = {index, other};
      cyclic_ = true;
    };
    if (passes_[index].run_after.empty()) {
      for (const std::size_t other : early_) place_if_earlier(other);
    } else {
      for (std::size_t other = 0; other < passes_.size(); ++other) place_if_earlier(other);
    }
    if (cyclic_) return;
    path_.pop_back();
    placed_[index] = 1;
    order_.push_back(index);
  }

  std::span<const linked_info> passes_;
  std::vector<char> placed_;
  std::vector<std::size_t> early_;
  std::vector<std::size_t> path_;
  std::vector<std::size_t> order_;
  bool cyclic_ = false;
};

}  // namespace regraft::detail
