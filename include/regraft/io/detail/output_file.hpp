// Output files that appear whole or not at all.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "regraft/io/detail/bytes.hpp"

namespace regraft::detail {

/// Writes a draft beside `path`, which takes its place on `commit` and is otherwise removed. An earlier
/// file of that name is never opened, so tensors may still be borrowed from it. Errors name the file.
class output_file {
 public:
  explicit output_file(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code ignored;
    const std::filesystem::file_status earlier = std::filesystem::status(path_, ignored);
    if (exists(earlier) && !is_regular_file(earlier)) refuse("it is not a regular file");
    for (int attempt = 1; file_ == nullptr; ++attempt) {
      draft_ = path_.parent_path() / message("regraft-", attempt, ".partial");
      file_ = std::fopen(draft_.string().c_str(), "wbx");
      if (file_ == nullptr && errno != EEXIST) refuse_with_errno();
    }
    std::setvbuf(file_, buffer_.data(), _IOFBF, buffer_.size());
    if (exists(earlier)) std::filesystem::permissions(draft_, earlier.permissions(), ignored);
  }

  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  ~output_file() {
    if (file_ != nullptr) std::fclose(file_);
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
  }

  void write(byte_span bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
      refuse_with_errno();
    }
  }
  void write(std::string_view text) { write(bytes_of(text)); }

  /// Ends the writing, where a full disk may yet show. Close all files of a model before committing any.
  void close() {
    if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0) refuse_with_errno();
  }

  void commit() {
    close();
    move_into_place(draft_);
    draft_.clear();
  }

  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

  /// For a closed draft that another file refers to: it stays, whatever happens, for the caller to remove.
  /// On a file system without hard links it is moved after all.
  void commit_keeping_draft() {
    const std::filesystem::path kept = std::exchange(draft_, {});
    const std::filesystem::path link = std::filesystem::path(kept) += ".link";
    std::error_code no_link;
    std::filesystem::create_hard_link(kept, link, no_link);
    move_into_place(no_link ? kept : link);
  }

 private:
  void move_into_place(const std::filesystem::path& file) const {
    std::error_code problem;
    std::filesystem::rename(file, path_, problem);
    if (problem) refuse(problem.message());
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    fail("cannot write ", path_.string(), ": ", cause);
  }
  [[noreturn]] void refuse_with_errno() const { refuse(std::generic_category().message(errno)); }

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10U);
  std::FILE* file_ = nullptr;
};

}  // namespace regraft::detail
