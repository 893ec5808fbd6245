// A file that is being written, and that nobody else can see yet.
#pragma once

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <fcntl.h>

#include "regraft/io/detail/bytes.hpp"
#include "regraft/io/detail/descriptor.hpp"

namespace regraft::detail {

/// Lies in the folder of `target`. Where the system allows, it has no name, and so goes with its process
/// however that ends. Elsewhere it is called `interim_path`. Errors name the target.
class draft_file {
 public:
  draft_file(std::filesystem::path target, mode_t mode) : target_(std::move(target)) {
    std::random_device random;
    interim_ = target_.parent_path() / message("regraft-", random(), random(), ".partial");
#ifdef O_TMPFILE
    if (::access("/proc/self/fd", X_OK) == 0)
      file_.reset(::open((target_.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
#endif
    if (file_.number() >= 0) return;
    require(file_.reset(::open(interim_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)));
    named_ = true;
  }
  draft_file(const draft_file&) = delete;
  draft_file& operator=(const draft_file&) = delete;
  ~draft_file() { discard(); }

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  [[nodiscard]] const std::filesystem::path& interim_path() const { return interim_; }
  [[nodiscard]] bool is_named() const { return named_; }
  [[nodiscard]] const descriptor& file() const { return file_; }

  void write(byte_span bytes) {
    if (bytes.empty()) return;
    if (!stream_) {
      stream_.reset(::fdopen(::fcntl(file_.number(), F_DUPFD_CLOEXEC, 0), "wb"));
      require(stream_ != nullptr);
      buffer_.resize(std::size_t{64} << 10U);
      std::setvbuf(stream_.get(), buffer_.data(), _IOFBF, buffer_.size());
    }
    reserve_for(bytes.size());
    require(std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
  }

  /// Ends the writing, where a full disk may yet show.
  void finish() {
    if (stream_) require(std::fclose(stream_.release()) == 0);
    if (std::exchange(reserved_, 0) > written_) require(::ftruncate(file_.number(), written_) == 0);
  }

  void discard() {
    if (std::exchange(named_, false)) ::unlink(interim_.c_str());
  }

  void take_interim_name() {
    if (!named_) require(link_unnamed(interim_));
    named_ = true;
  }

  /// An earlier file is never opened, so tensors may still be borrowed from it.
  void replace_target() {
    if (!named_ && link_unnamed(target_)) return;
    take_interim_name();
    require(std::rename(interim_.c_str(), target_.c_str()) == 0);
    named_ = false;
  }

  /// For a draft that another file refers to by its interim name: that stays, whatever happens, for the
  /// caller to remove. On a file system without hard links it is moved after all.
  void replace_target_keeping_name() {
    named_ = false;
    const std::filesystem::path second = std::filesystem::path(interim_) += ".link";
    const bool linked = ::link(interim_.c_str(), second.c_str()) == 0;
    require(std::rename((linked ? second : interim_).c_str(), target_.c_str()) == 0);
  }

 private:
  struct closer {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  void require(bool succeeded) const { require_written(succeeded, target_); }

  /// Claiming a large file's blocks ahead saves the file system doing so one by one. If it fails, so may the
  /// write, which then tells why.
  void reserve_for([[maybe_unused]] std::size_t count) {
#ifdef FALLOC_FL_KEEP_SIZE
    constexpr off_t stretch = off_t{32} << 20U;
    const off_t start = std::exchange(written_, written_ + static_cast<off_t>(count));
    if (written_ <= std::max(reserved_, stretch)) return;
    reserved_ = written_ + stretch;
    static_cast<void>(::fallocate(file_.number(), FALLOC_FL_KEEP_SIZE, start, reserved_ - start));
#endif
  }

  [[nodiscard]] bool link_unnamed(const std::filesystem::path& name) const {
    const std::string self = message("/proc/self/fd/", file_.number());
    return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  std::filesystem::path target_;
  std::filesystem::path interim_;
  descriptor file_;
  bool named_ = false;
  off_t written_ = 0;
  off_t reserved_ = 0;
  std::vector<char> buffer_;
  std::unique_ptr<std::FILE, closer> stream_;
};

}  // namespace regraft::detail
