// Lets one writer at a time, of any process or thread, replace a set of files.
#pragma once

#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>

#include "regraft/core/op.hpp"
#include "regraft/io/detail/descriptor.hpp"

namespace regraft::detail {

/// Locks an empty file beside `guarded`, and removes it again. `guarded` itself is about to be replaced, and
/// its folder may be locked by whoever started this process.
class file_lock {
 public:
  explicit file_lock(const std::filesystem::path& guarded)
      : path_(guarded.parent_path() /
              message(".regraft-", op_id{"", guarded.filename().native()}.hash(), ".lock")) {
    // A lock on a file that its last holder has removed excludes nobody.
    for (struct stat named{}; ::lstat(path_.c_str(), &named) != 0 || !is_same_file(named, file_.status());) {
      require_written(file_.reset(::open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)),
                      path_);
      while (::flock(file_.number(), LOCK_EX) != 0 && errno == EINTR) {
      }
    }
  }
  file_lock(const file_lock&) = delete;
  file_lock& operator=(const file_lock&) = delete;
  ~file_lock() { ::unlink(path_.c_str()); }

 private:
  std::filesystem::path path_;
  descriptor file_;
};

}  // namespace regraft::detail
