// Writes TFLite models. It only serializes: the passes must have run, with the target "tflite". It needs
// FlatBuffers' headers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>

#include "regraft/core/graph.hpp"
#include "regraft/io/output_files.hpp"
#include "regraft/io/tflite/detail/model_writer.hpp"

namespace regraft {

struct tflite_write_options {
  /// In a file of more bytes, the weights lie after the flatbuffer, where only newer runtimes look for them.
  std::uint64_t most_inside = FLATBUFFERS_MAX_BUFFER_SIZE - 1;
  /// Told, while the file is written, how many of how many bytes are done.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress{};
};

/// Hands the file to `sink` piece by piece. The same graph gives the same bytes.
inline void stream_tflite(const graph& whole, const byte_sink& sink,
                          const tflite_write_options& options = {}) {
  infer_shapes(whole);
  detail::tflite_io::flat_writer out;
  out.finish(detail::tflite_io::model_writer(whole.main(), out).write(),
             std::min(options.most_inside, tflite_write_options().most_inside));
  std::uint64_t done = 0;
  out.stream([&](byte_span bytes) {
    sink(bytes);
    done += bytes.size();
    if (options.progress) options.progress(done, out.size());
  });
}

/// After an error the file is not touched.
inline void write_tflite(const graph& whole, const std::filesystem::path& path,
                         const tflite_write_options& options = {}) {
  output_files files(source_files_of(whole));
  const output_files::file model = files.add(path);
  stream_tflite(whole, [&](byte_span bytes) { model.write(bytes); }, options);
  files.commit();
}

}  // namespace regraft
