// Open files, and the errors of writing them.
#pragma once

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

#include "regraft/core/error.hpp"

namespace regraft::detail {

/// Fails with `errno` as the cause.
inline void require_written(bool succeeded, const std::filesystem::path& path) {
  if (succeeded) return;
  const std::string cause = std::generic_category().message(errno);
  fail("cannot write ", path.string(), ": ", cause);
}

inline bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

class descriptor {
 public:
  descriptor() = default;
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { reset(-1); }

  /// Takes over what `open` returned, and says whether that was a file.
  bool reset(int number) {
    if (number_ >= 0) ::close(number_);
    number_ = number;
    return number >= 0;
  }

  [[nodiscard]] int number() const { return number_; }

  [[nodiscard]] struct stat status() const {
    struct stat found{};
    ::fstat(number_, &found);
    return found;
  }

 private:
  int number_ = -1;
};

}  // namespace regraft::detail
