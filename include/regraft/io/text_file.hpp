// Text output, for reports and pictures.
#pragma once

#include <filesystem>
#include <string_view>

#include "regraft/io/detail/output_file.hpp"

namespace regraft {

/// The file appears whole or not at all.
inline void write_text_file(const std::filesystem::path& path, std::string_view text) {
  detail::output_file file(path);
  file.write(text);
  file.commit();
}

}  // namespace regraft
