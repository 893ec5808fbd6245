// Measures the time that each pass takes.
#pragma once

#include <chrono>
#include <map>
#include <string_view>

#include "regraft/rewrite/observer.hpp"

namespace regraft {

/// A pass's time covers matching, rewriting, the inference that follows, and other observers' work.
class pass_timer : public observer {
 public:
  /// 0 for a pass that never had a turn.
  [[nodiscard]] double seconds(std::string_view pass) const {
    const auto found = spent_.find(pass);
    return found != spent_.end() ? std::chrono::duration<double>(found->second).count() : 0;
  }

  void entering(const pass_info& /*pass*/) override { start_ = clock::now(); }
  void leaving(const pass_info& pass) override {
    const clock::duration turn = clock::now() - start_;
    spent_[pass.name] += turn;
  }

 private:
  using clock = std::chrono::steady_clock;

  clock::time_point start_;
  std::map<std::string_view, clock::duration> spent_;
};

}  // namespace regraft
