// Writes ONNX models. Each function starts with `infer_shapes`, and gives the same bytes for the same graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/io/onnx/detail/model_writer.hpp"
#include "regraft/io/onnx/detail/text_printer.hpp"
#include "regraft/io/output_files.hpp"
#include "regraft/io/text_file.hpp"

namespace regraft {

struct onnx_options {
  /// Whether to state the types of the values between the inputs and the outputs.
  bool value_info = true;
  /// Whether text starts with the `<ir_version: ...>` block, without which it cannot be read back.
  bool header = true;
  /// Puts the weights of a binary file in a data file, even if the source had none and they would fit.
  bool external_data = false;
  /// Told, while a binary file is written, how many of how many bytes are done.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress{};
};

namespace detail::onnx_io {

/// Protobuf refuses longer messages.
inline constexpr std::size_t longest_message = 0x7fff'ffff;

/// `model.onnx.data`, unless that would destroy the weights of a source which is not being replaced.
inline std::filesystem::path data_path_for(const std::filesystem::path& path, const source_files& sources) {
  std::error_code ignored;
  const auto place = [&](const std::filesystem::path& file) {
    return weakly_canonical(absolute(file, ignored).parent_path(), ignored) / file.filename();
  };
  const bool in_place = sources.model && place(path) == place(sources.model->path);
  for (int attempt = 0;; ++attempt) {
    std::filesystem::path data = path;
    data += attempt == 0 ? ".data" : message(".", attempt, ".data");
    const auto is_same = [&](const source_file& used) { return equivalent(used.path, data, ignored); };
    if (in_place || std::ranges::none_of(sources.weights, is_same)) return data;
  }
}

inline void write_binary(const graph& whole, const std::filesystem::path& path, const onnx_options& options) {
  const source_files sources = source_files_of(whole);
  const std::filesystem::path data_path = data_path_for(path, sources);
  const auto encode = [&](const std::filesystem::path& data_file) {
    return write_model(whole, {.value_info = options.value_info, .location = data_file.filename().string()});
  };
  const bool had_external_data = note_in<model_note>(whole.main().notes()).has_external_data;
  model_writer::outcome encoded = encode(options.external_data || had_external_data ? data_path : "");
  if (encoded.model.size() > longest_message) encoded = encode(data_path);
  if (encoded.model.size() > longest_message) {
    fail("the model passes ONNX's limit of 2 GB even without its weights");
  }

  std::uint64_t done = 0;
  const auto fill = [&](const output_files::file& file, const wire_message& contents) {
    contents.stream([&](byte_span piece) {
      file.write(piece);
      done += piece.size();
      if (options.progress) options.progress(done, encoded.model.size() + encoded.external_data.size());
    });
  };
  output_files files(sources);
  fill(files.add(path), encoded.model);
  if (encoded.external_data.size() > 0) fill(files.add(data_path), encoded.external_data);
  files.commit([&](const output_files::file& model, const std::vector<std::string>& names) {
    encode(names.front()).model.stream([&](byte_span piece) { model.write(piece); });
  });
}

}  // namespace detail::onnx_io

/// The model with its weights inside, which must come to less than 2 GB.
inline byte_buffer to_onnx_bytes(const graph& whole, const onnx_options& options = {}) {
  using namespace detail::onnx_io;
  infer_shapes(whole);
  const detail::wire_message model = write_model(whole, {.value_info = options.value_info}).model;
  if (model.size() > longest_message)
    fail("the model passes ONNX's limit of 2 GB; only a file can have external data");
  return model.flattened();
}

/// The model in ONNX's textual syntax. What that has no place for, such as most doc strings, is in comments.
inline std::string to_onnx_text(const graph& whole, const onnx_options& options = {}) {
  return detail::onnx_io::bytes_to_text(to_onnx_bytes(whole, options), options.header);
}

/// Writes text if the extension is `.onnxtxt`, and else a binary model. Its weights go to `<path>.data` if
/// the source had external data or they would not fit. `path` may be the file that the graph was read from.
inline void write_onnx(const graph& whole, const std::filesystem::path& path,
                       const onnx_options& options = {}) {
  infer_shapes(whole);
  if (!detail::has_extension(path, ".onnxtxt")) return detail::onnx_io::write_binary(whole, path, options);
  write_text_file(path, to_onnx_text(whole, options), source_files_of(whole));
}

}  // namespace regraft
