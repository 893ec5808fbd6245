// Small text files, such as lists, reports and pictures.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "regraft/io/detail/mapped_file.hpp"
#include "regraft/io/detail/text_scanner.hpp"
#include "regraft/io/output_files.hpp"

namespace regraft {

/// Without a byte order mark. Errors name the file.
inline std::string read_text_file(const std::filesystem::path& path) {
  const error_context where([&] { return path.string(); });
  return std::string(detail::without_byte_order_mark(detail::mapped_file(path).text()));
}

/// The file appears whole or not at all, and is no more readable than any of `sources`.
inline void write_text_file(const std::filesystem::path& path, std::string_view text,
                            const source_files& sources = {}) {
  output_files files(sources);
  files.add(path).write(text);
  files.commit();
}

}  // namespace regraft
