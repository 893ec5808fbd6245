// Text output, for reports and pictures.
#pragma once

#include <filesystem>
#include <string_view>

#include "regraft/io/output_files.hpp"

namespace regraft {

/// The file appears whole or not at all, and is no more readable than any of `sources`.
inline void write_text_file(const std::filesystem::path& path, std::string_view text,
                            const source_files& sources = {}) {
  output_files files(sources);
  files.add(path).write(text);
  files.commit();
}

}  // namespace regraft
