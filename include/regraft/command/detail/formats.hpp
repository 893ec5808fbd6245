// Chooses the reader and the writer by the files' extensions.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

#include "regraft/command/converter.hpp"

namespace regraft::command::detail {

template <class T>
concept format = std::same_as<T, reader> || std::same_as<T, writer>;

inline std::string extension_of(const std::filesystem::path& file) {
  return boost::algorithm::to_lower_copy(file.extension().string(), std::locale::classic());
}

/// Such as `.onnx, .onnxtxt or .prototxt`.
inline std::string any_of(const std::vector<std::string>& choices) {
  std::string text;
  for (std::size_t index = 0; index < choices.size(); ++index) {
    if (index > 0) text += index + 1 < choices.size() ? ", " : " or ";
    text += choices[index];
  }
  return text;
}

template <format Format>
std::string described(const std::vector<Format>& formats) {
  std::string text;
  for (const Format& one : formats)
    text +=
        message(text.empty() ? "" : "; ", any_of(one.extensions), one.name.empty() ? "" : " for ", one.name);
  return text;
}

template <format Format>
const Format& format_of(const std::filesystem::path& file, const std::vector<Format>& formats) {
  std::vector<std::string> known;
  for (const Format& one : formats) {
    if (std::ranges::count(one.extensions, extension_of(file)) > 0) return one;
    known.insert(known.end(), one.extensions.begin(), one.extensions.end());
  }
  fail(file.string(), ": the extension must be ", any_of(known));
}

inline const reader& reader_for(const request& asked, const converter& tool) {
  for (const reader& one : tool.readers) {
    for (const auto& [extension, advice] : one.mistaken) {
      if (extension == extension_of(asked.input)) fail(asked.input.string(), ": ", advice);
    }
  }
  return format_of(asked.input, tool.readers);
}

/// A flag of a format that is not in use would do nothing. `sink` is null if nothing is written.
inline void refuse_idle_flags(const request& asked, const converter& tool, const reader& source,
                              const writer* sink) {
  for (const auto& setting : asked.settings) {
    const std::string& name = setting.first;
    const auto has_it = [&](const auto& one) { return std::ranges::count(one.flags, name, &flag::name) > 0; };
    if (has_it(source) || (sink != nullptr && has_it(*sink))) continue;
    const auto refuse = [&](const auto& formats, const char* file) {
      const auto owner = std::ranges::find_if(formats, has_it);
      if (owner == formats.end()) return;
      fail(name, " is for ", owner->name.empty() ? "another format" : owner->name, " alone; name an ", file,
           " that ends in ", any_of(owner->extensions));
    };
    refuse(tool.readers, "input");
    refuse(tool.writers, "output");
  }
}

}  // namespace regraft::command::detail
