// Shows how far the writing of a large model has come.
#pragma once

#include <cstdint>
#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

namespace regraft::command {

/// One line on a terminal, which is erased at the end. Nothing in a pipe, or for a small model.
class progress_line {
 public:
  progress_line() = default;
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() {
    if (shown_ >= 0) std::fputs("\r\033[K", stderr);
  }

  void operator()(std::uint64_t done, std::uint64_t total) {
    constexpr std::uint64_t megabyte = 1'000'000;
    if (!on_terminal_ || total < 100 * megabyte) return;
    const auto percent = static_cast<int>(100 * done / total);
    if (percent != shown_) fmt::print(stderr, "\rwriting {} MB: {}%", total / megabyte, percent);
    shown_ = percent;
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  int shown_ = -1;
};

}  // namespace regraft::command
