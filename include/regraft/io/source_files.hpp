// The files that a graph was read from. A reader notes them, so that a writer can spare and protect them.
#pragma once

#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>
#include <vector>

#include <sys/stat.h>

#include "regraft/core/graph.hpp"

namespace regraft {

/// A file as it was when it was read, since it may be gone by the time that the graph is written.
struct source_file {
  explicit source_file(const std::filesystem::path& file) {
    if (::stat(file.c_str(), &status) != 0)
      fail("cannot read the file: ", std::generic_category().message(errno));
    path = std::filesystem::absolute(file);
  }

  std::filesystem::path path;
  struct stat status{};
};

/// An annotation of the main body.
struct source_files {
  std::optional<source_file> model{};
  std::vector<source_file> weights{};

  /// The model's, then the weights'.
  [[nodiscard]] std::vector<source_file> all() const {
    std::vector<source_file> files;
    if (model) files.push_back(*model);
    files.insert(files.end(), weights.begin(), weights.end());
    return files;
  }
};

/// Empty for a graph that was built or parsed in memory.
inline source_files source_files_of(const graph& whole) {
  const auto* noted = whole.main().notes().find<source_files>();
  return noted != nullptr ? *noted : source_files();
}

}  // namespace regraft
