// Bytes, text and file names, as every format needs them.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include <boost/algorithm/string/predicate.hpp>

#include "regraft/core/tensor.hpp"

namespace regraft::detail {

inline std::string_view as_text(byte_span bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline byte_span bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

inline bool same_but_for_case(std::string_view a, std::string_view b) {
  return boost::algorithm::iequals(a, b, std::locale::classic());
}

/// `extension` starts with its dot. Case does not matter.
inline bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  return same_but_for_case(path.extension().string(), extension);
}

}  // namespace regraft::detail
