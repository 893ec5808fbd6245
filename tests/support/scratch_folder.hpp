// A temporary folder, with a space and letters beyond ASCII in its name.
#pragma once

#include <filesystem>
#include <random>
#include <set>
#include <string>

#include "regraft/io/detail/mapped_file.hpp"
#include "regraft/io/text_file.hpp"

namespace regraft::test {

struct scratch_folder {
  std::filesystem::path root =
      std::filesystem::temp_directory_path() / message("regraft größe ", std::random_device()());

  scratch_folder() { create_directory(root); }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { remove_all(root); }

  void put(const std::filesystem::path& name, std::string_view contents) const {
    create_directories((root / name).parent_path());
    write_text_file(root / name, contents);
  }

  [[nodiscard]] std::string text_of(const std::filesystem::path& name) const {
    return std::string(detail::mapped_file(root / name).text());
  }

  [[nodiscard]] std::set<std::string> listing() const {
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(root))
      found.insert(entry.path().filename().string());
    return found;
  }
};

}  // namespace regraft::test
